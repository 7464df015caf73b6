"""readings, confirm"""

from typing import Annotated

import typer

from core.cli.common import Json, Workspace, announce_memory, emit
from core.engine import readings as checks
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.errors import BadInput
from core.evidence.readings import to_check

commands = typer.Typer()


@commands.command()
def readings(
    report_id: Annotated[str | None, typer.Argument(metavar="[REPORT-ID]")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List what waits to be checked."""
    waiting = checks.readings(connect(workspace), report_id)
    lines = [f"{one.id}  {one.title}  {one.label}: {one.shown}  ({one.where}: {one.quote})" for one in waiting]
    emit(as_json, waiting, "\n".join(lines) or "Nothing waits to be checked.")


@commands.command()
def confirm(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID...]", help="As `readings` lists them.")] = None,
    value: Annotated[str | None, typer.Option(help="The right value.")] = None,
    field: Annotated[str | None, typer.Option(help="What it really is, such as planned_mrr.")] = None,
    drop: Annotated[bool, typer.Option("--no", help="It is not there.")] = False,
    report: Annotated[str | None, typer.Option(metavar="REPORT-ID", help="Goes with --all or --take-back.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every reading that waits in that report.")] = False,
    take_back: Annotated[bool, typer.Option("--take-back", help="Withdraw what was said of them.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Accept, correct or drop readings. Their reports are worked out again."""
    if take_back and (not ids or not report or value is not None or field or drop):
        raise BadInput("--take-back takes the ids of readings and --report REPORT-ID, and nothing else.")
    if bool(ids) == everything or (everything or take_back) != bool(report):
        raise BadInput("Give the ids of readings, or else --report REPORT-ID --all.")
    caller = connect(workspace)
    ids = ids or [one.id for one in checks.readings(caller, report)]
    if ids:
        announce_memory(caller)
    if take_back and report:
        reports = [checks.unconfirm(caller, report, ids)]
    else:
        reports = checks.confirm(caller, ids, value, field=field, drop=drop)
    lines = [
        f"{one.id}  {one.verdict_words.upper()}. {one.summary} Left to check: {len(to_check(one.readings))}."
        for one in reports
    ]
    emit(as_json, {"checked": ids, "reports": reports}, "\n".join(lines) or "Nothing waited to be checked.")
