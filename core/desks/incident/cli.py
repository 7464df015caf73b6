"""incident, record, and the group incidents: inbox, runbooks, corrections and the webhook"""

import sys
from datetime import date
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from core.cli.answers import Encoding, Out, check_switches, run_desk, show_report
from core.cli.common import (
    Compare,
    Json,
    NoMemory,
    Workspace,
    announce_memory,
    catch_up,
    day_option,
    emit,
    emit_recorded,
)
from core.desks.incident.details import TriageDetails
from core.desks.incident.records import RESULT_WORDS, Result
from core.desks.incident.rules.outcomes import Correction, Happened
from core.desks.incident.service import cases, inbox, postmortems, runbooks, tokens
from core.engine.answers import answer
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.errors import BadInput

commands = typer.Typer()
recording = typer.Typer()
incidents = typer.Typer(help="Incident triage: its inbox, runbooks, postmortems and webhook.", no_args_is_help=True)
commands.add_typer(incidents, name="incidents")

Key = Annotated[str, typer.Argument(metavar="KEY")]
Logs = Annotated[
    list[Path] | None, typer.Option("--log", metavar="FILE", help="A log that goes with it; may be gzipped.")
]
Service = Annotated[str | None, typer.Option(help="The service's name, where it is missed or misread.")]
Chat = Annotated[bool, typer.Option("--chat", help="Print only the plan, as text for a chat channel.")]
Step = Annotated[list[str] | None, typer.Option(metavar="STEP", help="In your words, or its number in details.steps.")]
People = Annotated[list[str] | None, typer.Option("--by", metavar="NAME", help="Who fixed it.")]
Day = Annotated[date | None, day_option("The day of the incident.")]
Pipeline = Annotated[bool | None, typer.Option(help="Whether the service loads data, so that Metric why can cite it.")]


@commands.command()
def incident(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An alert, logs or a vendor's JSON; - reads the input.")],
    logs: Logs = None,
    service: Service = None,
    encoding: Encoding = None,
    chat: Chat = False,
    out: Out = None,
    no_memory: NoMemory = False,
    compare: Compare = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Triage an alert and its logs."""
    check_switches(no_memory, compare)
    if chat and (compare or out):
        raise BadInput("--chat prints one plan, so it cannot take --compare or --out.")
    case = cases.read(sys.stdin.buffer if str(file) == "-" else file, logs or (), service=service, encoding=encoding)
    caller = connect(workspace)
    if chat:
        text = TriageDetails.of(answer(caller, case, memory=not no_memory, model=False)).chat
        emit(as_json, text, text)
    else:
        run_desk(caller, case, no_memory, compare, out, as_json)


@recording.command()
def record(
    report_id: Annotated[str, typer.Argument(metavar="REPORT-ID")],
    confirm: Annotated[bool, typer.Option("--confirm", help="The report's diagnosis was the cause.")] = False,
    cause: Annotated[str, typer.Option(metavar="TEXT", help="What the cause was, if it was another.")] = "",
    worked: Step = None,
    no_effect: Step = None,
    worse: Step = None,
    not_tried: Step = None,
    people: People = None,
    service: Service = None,
    on: Day = None,
    pipeline: Pipeline = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Say what the cause was and what became of each step. Only this becomes memory."""
    caller = connect(workspace)
    steps = _steps(worked, no_effect, worse, not_tried)
    happened = Happened(
        cause=cause, confirm=confirm, steps=steps, people=people or [], service=service,
        on=on, pipeline=pipeline,
    )  # fmt: skip
    emit_recorded(caller, postmortems.record(caller, report_id, happened), as_json)


@incidents.command("inbox")
def list_inbox(
    everything: Annotated[bool, typer.Option("--all", help="Also those triaged, dismissed or resolved.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List the alerts that the webhook received."""
    found = inbox.inbox(connect(workspace), everything=everything)
    lines = [f"{r.key}  {r.body.received:%Y-%m-%d %H:%M}  {r.body.account()}  {r.body.report}".strip() for r in found]
    emit(as_json, [record.to_json() for record in found], "\n".join(lines) or "No alert waits.")


@incidents.command()
def triage(
    key: Key, logs: Logs = None, out: Out = None, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False
) -> None:
    """Triage an alert of the inbox."""
    caller = connect(workspace)
    case = cases.with_logs(inbox.case_of(caller, key), logs or ())
    announce_memory(caller)
    show_report(inbox.mark_triaged(caller, case, answer(caller, case)), out, as_json)


@incidents.command()
def dismiss(
    key: Key,
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Take an alert out of the inbox."""
    inbox.dismiss(connect(workspace), key, undo=undo)
    emit(as_json, {"put_back" if undo else "dismissed": key}, f"{'Put back' if undo else 'Dismissed'} {key}.")


@incidents.command()
def runbook(
    service: Annotated[str | None, typer.Argument(metavar="[SERVICE]", help="Without one, lists the services.")] = None,
    out: Out = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """How a service fails, what worked and what backfired."""
    caller = connect(workspace)
    if service:
        announce_memory(caller)
        show_report(runbooks.runbook(caller, service), out, as_json)
    else:
        counts = runbooks.services(caller)
        emit(as_json, counts, "\n".join(f"{name}: {count}" for name, count in counts.items()) or "No incidents yet.")


@incidents.command()
def show(key: Key, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """What was read from a postmortem, with its quotations."""
    found = postmortems.postmortem(connect(workspace), key)
    quotes = [(part, quote.where, quote.text) for part, quotes in found.body.quotes.items() for quote in quotes]
    quotes += [
        (RESULT_WORDS[a.result] + ", to check" * (a.status == "to_check"), a.where, a.quote or a.text)
        for a in found.body.actions
    ]
    lines = [found.body.account(), *(f"  {part} ({where}): {text}" for part, where, text in quotes)]
    emit(as_json, found.to_json(), "\n".join([*lines, f"Not found: {', '.join(found.body.missing) or 'nothing'}."]))


@incidents.command()
def correct(
    key: Key,
    title: Annotated[str | None, typer.Option()] = None,
    date: Day = None,
    service: Service = None,
    symptom: Annotated[list[str] | None, typer.Option(metavar="TEXT")] = None,
    log_line: Annotated[list[str] | None, typer.Option(metavar="TEXT")] = None,
    signature: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A log line, component or metric.")
    ] = None,
    trigger: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    cause: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    checked: Annotated[
        bool, typer.Option("--checked", help="You have been through it: plans stop quoting it.")
    ] = False,
    worked: Annotated[list[str] | None, typer.Option(metavar="STEP")] = None,
    no_effect: Annotated[list[str] | None, typer.Option(metavar="STEP")] = None,
    worse: Annotated[list[str] | None, typer.Option(metavar="STEP")] = None,
    people: People = None,
    pipeline: Pipeline = None,
    repeats: Annotated[str | None, typer.Option(metavar="KEY", help="An earlier incident with this trigger.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Correct a postmortem. Each option replaces its part, the steps those with that result; '' empties it."""
    caller = connect(workspace)
    steps = _steps(worked, no_effect, worse)
    correction = Correction(
        title=title, date=date, service=service, symptoms=symptom, logs=log_line, signature=signature,
        cause=cause, marks=steps, people=people, pipeline=pipeline, repeats=repeats,
        trigger=trigger, checked=checked or None,
    )  # fmt: skip
    if not correction.model_dump(exclude_defaults=True):
        raise BadInput("Say what to correct, such as --cause TEXT.")
    before, record = postmortems.postmortem(caller, key), postmortems.correct(caller, key, correction)
    if record.revision == before.revision:
        emit(as_json, record.to_json(), "Nothing was changed: the postmortem already says that.")
    else:
        emit_recorded(caller, record, as_json)


@incidents.command()
def reread(
    keys: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY]...", help="Default: all that it has not read.")
    ] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Have the model read postmortems. What it finds is to check."""
    caller = connect(workspace)
    notes = postmortems.read_with_model(caller, keys or None)
    catch_up(caller)
    emit(as_json, notes, "\n".join(notes) or "No postmortem waits for the model.")


@incidents.command()
def token(
    revoke: Annotated[bool, typer.Option("--revoke", help="Turn the webhook off.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Turn the webhook on with a new token, which is shown once and ends any earlier one."""
    caller = connect(workspace)
    if revoke:
        tokens.revoke_token(caller)
        emit(as_json, {"token": None, "path": None}, "The webhook is off.")
        return
    made = {"token": tokens.make_token(caller), "path": f"/hooks/incident/{quote(caller.workspace)}"}
    lines = [
        f"POST alerts to {made['path']} on the dashboard's address, with the header",
        f"Authorization: Bearer {made['token']}",
        "The token is not shown again.",
    ]
    emit(as_json, made, "\n".join(lines))


def _steps(*given: list[str] | None) -> list[tuple[str, Result]]:
    results: tuple[Result, ...] = ("worked", "no_effect", "worse", "unknown")
    marked = dict(zip(results, given, strict=False))
    return [(step, result) for result, steps in marked.items() for step in steps or ()]
