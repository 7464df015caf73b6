"""replay"""

from collections.abc import Sequence
from typing import Annotated

import typer

from core.cli.common import Json, Workspace, announce_memory, emit, indexing_progress
from core.engine import replays, saved_replays
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.engine.replays import LATEST_CASES
from core.errors import BadInput
from core.evidence import proof_text
from core.evidence.proof import Proof

commands = typer.Typer()


@commands.command()
def replay(
    desk: Annotated[str, typer.Argument(metavar="DESK")],
    cases: Annotated[int, typer.Option(min=1, help="How many of the latest cases.")] = LATEST_CASES,
    runs: Annotated[int, typer.Option(min=0, max=20, help="Let the model answer the last ten this often.")] = 0,
    saved: Annotated[bool, typer.Option("--saved", help="Show the last replay, and run none.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Answer your own past cases with memory, with the ledger alone and with neither. Changes no record."""
    caller = connect(workspace)
    if saved:
        if not (last := saved_replays.last_replay(caller, desk)):
            raise BadInput(f"No replay of {desk} is saved in {workspace}. Make one with: precedent replay {desk}")
        emit(as_json, last, f"{proof_text.when(last)}\n{_text(last)}")
        return
    announce_memory(caller)
    with indexing_progress("Replaying") as progress:
        proof = replays.replay(caller, desk, cases, runs, lambda done, total: progress(total - done))
    emit(as_json, proof, _text(proof))


def _text(proof: Proof) -> str:
    lines = [proof_text.headline(proof), *proof.notes, proof.method]
    for title, control in (("Cases with a precedent or a rule", False), ("The control group", True)):
        if rows := proof_text.rows(proof, control):
            lines += ["", title, *_aligned([proof_text.HEADER[: len(rows[0])], *rows])]
    if proof.cases:
        lines += ["", "What Hindsight adds", *proof_text.on_hindsight(proof), proof.hindsight_job]
        if rows := proof_text.hindsight_rows(proof):
            lines += _aligned([proof_text.HINDSIGHT_HEADER, *rows])
        lines += ["", proof_text.control_line(proof), f"Cases that memory made worse: {len(proof.made_worse)}."]
        lines += [f"  {case.day}  {case.title}  {proof_text.worsened(proof, case)}" for case in proof.made_worse]
        lines += proof_text.costs(proof)
    return "\n".join(lines)


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
