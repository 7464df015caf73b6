"""overview"""

from typing import Annotated

import typer

from core.cli.common import Json, Workspace, emit
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.engine.overview import waiting
from core.engine.registry import listing
from core.engine.trends import COUNTED, Period, Step, trends
from core.evidence.work import show_totals

commands = typer.Typer()

_ROW = "{:<10}  {:>6}  {:>9}  {:>18}  {}"


@commands.command()
def overview(
    by: Annotated[Step | None, typer.Option(help="The last 14 days, 12 weeks or 12 months.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Show what waits for a person, and the figures of Home's charts."""
    caller = connect(workspace)
    waits, found = waiting(caller), trends(caller, by)
    lines = [f"{listing(desk).title}: {one.text}  {one.report}".strip() for desk, own in waits.items() for one in own]
    lines = [*(lines or ["Nothing waits."]), ""]
    if rows := [_row(one) for one in found.periods if one.cases]:
        heading = _ROW.format(found.by.capitalize(), "Cases", "Touchless", "Questions per case", "Cleared by beliefs")
        lines += [heading, *rows]
    else:
        lines.append(f"No case came since {found.periods[0].starts}.")
    emit(as_json, {"waiting": waits, "by": found.by, "periods": found.periods, "counted": COUNTED}, "\n".join(lines))


def _row(period: Period) -> str:
    share = "" if period.touchless_share is None else f"{period.touchless_share:.0%}"
    cases, asked = f"{sum(period.cases.values()):,}", f"{period.questions_per_case:.2f}"
    return _ROW.format(f"{period.starts}", cases, share, asked, show_totals(period.cleared))
