"""search, inspect, correct, erase, ask, count, insights, promote, reflection"""

import shlex
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any

import typer

from core.cli.answers import Out, show_report
from core.cli.common import Json, Workspace, announce_memory, catch_up, day_option, emit, emit_recorded, pairs, warn
from core.engine import erasure, inspector, promotion
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.engine.configuration import switch_reflection
from core.engine.corrections import apply_correction
from core.engine.inspector import hindsight_facts, search_records
from core.engine.memory_questions import ask_memory
from core.engine.reflection import check_reflection
from core.errors import BadInput, MemoryUnavailable
from core.evidence.counts import Count
from core.evidence.records import Standing
from core.ledger.browsing import Search

commands = typer.Typer()

Kind = Annotated[str, typer.Argument(metavar="KIND", help="As `records` lists it.")]
Key = Annotated[str, typer.Argument(metavar="KEY", help="As `records` lists it.")]
Day = Annotated[date | None, day_option("By the day that it happened.")]


@commands.command()
def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="WORD...", help="All must be in the record.")] = None,
    desk: str | None = None,
    kind: str | None = None,
    standing: Standing | None = None,
    since: Day = None,
    until: Day = None,
    retracted: Annotated[bool, typer.Option("--retracted", help="Search the retracted ones instead.")] = False,
    page: Annotated[int, typer.Option(min=1, max=1_000_000)] = 1,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Search and browse the records of all desks, fifty a page."""
    wanted = Search(" ".join(words or []), desk, kind, standing, since, until, retracted)
    found = search_records(connect(workspace), wanted, page)
    mark = "[retracted]  " * retracted
    lines = [
        f"{line.kind}  {line.key}  [{line.standing}]  {mark}{' '.join(line.account.split())[:200]}"
        for line in found.lines
    ]
    emit(as_json, found, "\n".join([*lines, f"Shown: {len(lines)} of {found.total:,}."]))


@commands.command()
def inspect(kind: Kind, key: Key, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Show a record's source, its revisions, what Hindsight holds for it, and the reports that cite it."""
    caller, facts = connect(workspace), None
    found = inspector.inspect(caller, kind, key)
    if found.record.body.standing.may_be_precedent:
        announce_memory(caller)
        try:
            facts = hindsight_facts(caller, kind, key)
        except MemoryUnavailable as error:
            warn(str(error))
    lines = [found.record.body.account(), f"From {found.record.source}. In memory: {found.indexing}. {found.refusal}"]
    lines += ["It is retracted, and counts nowhere."] if found.record.retracted else []
    lines += [
        f"  {r.revision}  {r.recorded_at:%Y-%m-%d %H:%M}  {r.author} {r.action} it: {r.why}" for r in found.revisions
    ]
    lines += [f"  Hindsight holds a {fact.type} fact for its {fact.part}: {fact.text}" for fact in facts or []]
    lines += [f"  Cited by {line.id}: {line.title}" for line in found.cited_by]
    emit(as_json, vars(found) | {"record": found.record.to_json(), "facts": facts}, "\n".join(lines))


@commands.command()
def correct(
    kind: Kind,
    key: Key,
    changes: Annotated[list[str], typer.Option("--set", metavar="FIELD=VALUE", help="A blank value clears the field.")],
    why: Annotated[str, typer.Option(metavar="TEXT", help="Kept with the record's revisions.")],
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Correct fields of a record. A repeated import does not undo it."""
    caller = connect(workspace)
    done = apply_correction(caller, kind, key, pairs(changes, "--set", "FIELD=VALUE"), why)
    record = done.record
    if done.changed and record.body.standing.may_be_precedent:
        catch_up(caller)
    now = f"\nRevision {record.revision}: {record.body.account()}" if done.changed else ""
    emit(as_json, record.to_json() | {"changed": done.changed, "kept": done.kept}, done.sentence() + now)


@commands.command()
def erase(
    kind: Kind,
    key: Key,
    yes: Annotated[bool, typer.Option("--yes", help="It cannot be undone.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go and what would stay.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Remove a record's text from the ledger, from reports and from Hindsight, for personal data."""
    erased = erasure.erase(connect(workspace), kind, key, dry_run=dry_run or not yes)
    if not (yes or dry_run):
        raise BadInput(f"Erasing cannot be undone. Add --yes.\n{erased.text()}")
    emit(as_json, erased, erased.text())


@commands.command()
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    out: Out = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Ask memory a question across desks. The answer cites its records."""
    caller = connect(workspace)
    announce_memory(caller)
    report = ask_memory(caller, question)
    show_report(report, out, as_json)
    if report.verdict == "not_counted" and not as_json:
        warn(f"Say what to count with: {_as_command(report.details['count'], workspace)}")


def _as_command(controls: Mapping[str, Any], workspace: str) -> str:
    words = ["precedent", "count", controls["of"] or "WHAT"]
    for facet, values in controls["where"].items():
        words += [word for value in values for word in ("--where", f"{facet}={value}")]
    options = {name: value for name, value in controls.items() if value and name not in ("of", "where")}
    words += [word for name, value in (options | {"workspace": workspace}).items() for word in (f"--{name}", value)]
    return shlex.join(words)


@commands.command()
def count(
    of: Annotated[str, typer.Argument(metavar="WHAT", help="Such as deals, invoices, incidents or posts.")],
    total: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Also add this up.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="FACET=VALUE", help="Repeat a facet for any of several.")
    ] = None,
    since: Annotated[date | None, day_option("The first day.")] = None,
    until: Annotated[date | None, day_option("The last day.")] = None,
    dated: Annotated[str | None, typer.Option(metavar="NAME", help="Which date the period is about.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="FACET", help="Split by this, or by month, quarter or year.")
    ] = None,
    words: Annotated[str, typer.Option(metavar="TEXT", help="All must be in the record.")] = "",
    out: Out = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Count records, or add up their amounts, from the ledger."""
    wanted: dict[str, list[str]] = {}
    for one in where or ():
        [(facet, value)] = pairs([one], "--where", "FACET=VALUE").items()
        wanted.setdefault(facet, []).append(value)
    controls = Count(of=of, total=total, where=wanted, since=since, until=until, dated=dated, by=by, words=words)
    show_report(ask_memory(connect(workspace), controls.model_dump()), out, as_json)


@commands.command()
def insights(workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """List Hindsight's own observations and mental models. They are generated, and need it to have a model."""
    caller = connect(workspace)
    catch_up(caller)
    made = inspector.insights(caller)
    found = [
        vars(one) | {"id": promotion.id_of(one), "records": [record.ref for record in one.records]} for one in made
    ]
    lines = [
        f"[generated {one.form}] {one.text or 'Withheld.'} ({', '.join(record.key for record in one.records)})"
        + f" Its id is {promotion.id_of(one)}." * promotion.can_be_promoted(one)
        for one in made
    ]
    emit(as_json, found, "\n".join(lines) or "Hindsight has made none.")


@commands.command()
def promote(
    id: Annotated[str, typer.Argument(metavar="ID", help="As `insights` lists it.")],
    desk: Annotated[str | None, typer.Option(help="Where its records are of several desks.")] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The rule, in your own words.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Make a standing rule of one of Hindsight's observations."""
    caller = connect(workspace)
    catch_up(caller)
    emit_recorded(caller, promotion.promote(caller, id, desk, text), as_json)


@commands.command()
def reflection(
    on: Annotated[bool | None, typer.Option("--on/--off", help="With neither, the key is only tested.")] = None,
    as_json: Json = False,
) -> None:
    """Test whether the key allows reflection and observations, or switch them."""
    caller = connect()
    if on is None:
        found = check_reflection(caller)
        ok, said = found.ok, found.detail
    else:
        ok, said = True, switch_reflection(caller, on)
    emit(as_json, {"ok": ok, "on": bool(connect().services.settings.memory_model), "detail": said}, said)
