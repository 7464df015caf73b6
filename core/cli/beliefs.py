"""beliefs, belief"""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from core.cli.common import Json, Workspace, day_option, emit, out_option
from core.engine import beliefs as beliefs_service
from core.engine import reviews, trends
from core.engine.beliefs import beliefs_digest
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.engine.reviews import Ruling, preview_review
from core.evidence.beliefs import Action, Status
from core.evidence.reviewed import ReviewedBelief
from core.evidence.wording import joined

commands = typer.Typer()

_ACTIONS: dict[str, Action] = {
    "confirm": "confirmed", "correct": "corrected", "retire": "retired", "restore": "restored", "pin": "pinned",
}  # fmt: skip


@commands.command()
def beliefs(
    desk: Annotated[str | None, typer.Option(help="Only this desk's.")] = None,
    on: Annotated[date | None, day_option("What was believed on that day.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only those with this status.")] = None,
    acts_alone: Annotated[bool, typer.Option("--acts-alone", help="Only those that act with no person.")] = False,
    to_review: Annotated[bool, typer.Option("--to-review", help="Only those that need a manager.")] = False,
    out: Annotated[Path | None, out_option("Also write a digest, as Markdown.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List what the desks have come to believe."""
    caller = connect(workspace)
    found = [held for held in beliefs_service.beliefs(caller, desk, on) if held.needs or not to_review]
    found = [held for held in found if status in (None, held.status) and (held.acts_alone or not acts_alone)]
    rests = trends.reliance(caller, found)
    if out:
        out.write_text(beliefs_digest(caller, desk, on), encoding="utf-8")
    lines = [joined(_line(held), rests[held.id].sentence() if held.acts_alone and not on else "") for held in found]
    listed = [held.to_json() | {"rests_on_it": None if on else rests[held.id]} for held in found]
    emit(as_json, listed, "\n".join(lines) or f"No such beliefs in {workspace}.")


@commands.command()
def belief(
    action: Annotated[
        Literal["show", "confirm", "correct", "retire", "restore", "pin"],
        typer.Argument(metavar="ACTION", help="show, confirm, correct, retire, restore or pin."),
    ],
    id: Annotated[str, typer.Argument(metavar="ID")],
    why: Annotated[
        str, typer.Option(metavar="TEXT", help="The reason; for correct, the rule that holds instead.")
    ] = "",
    limit: Annotated[str | None, typer.Option(help="For AP: the most that the policy allows.")] = None,
    until: Annotated[date | None, day_option("For AP: its last day.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Open one belief, or review it. The desk obeys from its next answer on."""
    caller = connect(workspace)
    if action == "show":
        opened = beliefs_service.belief(caller, id)
        rests = trends.reliance(caller, [opened.belief])[id]
        lines = [_line(opened.belief), opened.belief.effect, rests.sentence(), ""]
        lines += [f"  {moment.day or 'undated'!s:10}  {moment.what:9}  {moment.text}" for moment in opened.timeline]
        lines += ["", f"Decisions that relied on it: {len(opened.decisions)}."]
        lines += [f"  {line.id}  {line.heading}  {line.title}" for line in opened.decisions]
        emit(
            as_json,
            opened.belief.to_json()
            | {"timeline": opened.timeline, "decisions": opened.decisions, "rests_on_it": rests},
            "\n".join(lines),
        )
        return
    ruling = Ruling(_ACTIONS[action], why, limit, until)
    foreseen = preview_review(caller, id, ruling)
    held = beliefs_service.belief(caller, id).belief if dry_run else reviews.review(caller, id, ruling)
    done = "Nothing was changed." if dry_run else f"{ruling.action.capitalize()}: {_line(held)}"
    emit(as_json, held.to_json() | {"consequences": foreseen}, "\n".join([*foreseen.lines, done]))


def _line(held: ReviewedBelief) -> str:
    needs = f"  [{', '.join(held.needs)}]" if held.needs else ""
    return f"{held.id}  {held.status}  {held.text}{needs}"
