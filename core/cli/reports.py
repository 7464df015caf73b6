"""reports, report"""

from typing import Annotated

import typer

from core import api
from core.cli.answers import Out, show_report
from core.cli.common import Json, Workspace, emit, warn

commands = typer.Typer()


@commands.command()
def reports(workspace: Workspace = api.DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """List the saved reports, latest first."""
    found = api.reports(api.connect(workspace))
    lines = [f"{line.id}  {line.created_at:%Y-%m-%d}  {line.desk}  {line.verdict}  {line.title}" for line in found]
    emit(as_json, found, "\n".join(lines) or f"No reports in {workspace}.")


@commands.command()
def report(
    report_id: Annotated[str, typer.Argument(metavar="REPORT-ID")],
    out: Out = None,
    workspace: Workspace = api.DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Show or export a saved report."""
    saved = api.report(api.connect(workspace), report_id)
    if saved.withdrawn:
        warn(f"This report cites records that were retracted since: {', '.join(r.key for r in saved.withdrawn)}.")
    show_report(saved.report, out, as_json)
