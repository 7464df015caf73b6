"""reports, report, record"""

import re
from importlib import import_module
from typing import Annotated

import typer

from core.cli.answers import Out, show_report
from core.cli.common import Json, Workspace, emit, warn
from core.engine import answers
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.errors import BadInput
from core.evidence.export import withdrawal

commands = typer.Typer()


@commands.command()
def reports(workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """List the saved reports, latest first."""
    found = answers.reports(connect(workspace))
    lines = [
        f"{line.id}  {line.created_at:%Y-%m-%d}  {line.desk}  {line.heading}  {line.title}"
        + "  [cites a withdrawn record]" * line.marked
        for line in found
    ]
    emit(as_json, found, "\n".join(lines) or f"No reports in {workspace}.")


@commands.command()
def report(
    report_id: Annotated[str, typer.Argument(metavar="REPORT-ID")],
    out: Out = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Show or export a saved report."""
    saved = answers.report(connect(workspace), report_id)
    if saved.withdrawn:
        warn(withdrawal(saved.report))
    show_report(saved.report, out, as_json)


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def record(context: typer.Context, workspace: Workspace = DEFAULT_WORKSPACE) -> None:
    """Say what happened after a report. Each desk asks for its own things: record REPORT-ID --help."""
    report_id = next((word for word in context.args if re.fullmatch(r"r-\w+", word)), None)
    if report_id is None and "--help" in context.args:
        print(f"Usage: precedent record REPORT-ID [OPTIONS]\n\n  {record.__doc__}")
        return
    if report_id is None:
        raise BadInput("record takes a report's id, such as r-7f3a. List them with: precedent reports")
    desk = answers.report(connect(workspace), report_id).report.desk
    if not (recording := vars(import_module(f"core.desks.{desk}.cli")).get("recording")):
        raise BadInput(f"Nothing is recorded after a report of the desk {desk}.")
    command = typer.main.get_command(recording)
    command.params = [option for option in command.params if "completion" not in (option.name or "")]
    command.main([*context.args, "--workspace", workspace], prog_name="precedent record")
