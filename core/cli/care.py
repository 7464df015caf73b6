"""thresholds, reindex, doctor, stop"""

from typing import Annotated

import typer

from core.cli.common import Json, Workspace, announce_memory, emit, indexing_progress, pairs
from core.engine import diagnosis, memory_index
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.engine.configuration import set_thresholds
from core.engine.memory_index import memory_status, stop_memory

commands = typer.Typer()


@commands.command()
def thresholds(
    desk: Annotated[str, typer.Argument(metavar="DESK")],
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Separate a list's items by commas.")
    ] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Show or change a desk's thresholds, the fund's mandate among them."""
    current = set_thresholds(connect(workspace), desk, pairs(changes, "--set", "NAME=VALUE"))
    shown = {name: ", ".join(value) if isinstance(value, list) else value for name, value in current}
    emit(as_json, current, "\n".join(f"{name} = {'' if value is None else value}" for name, value in shown.items()))


@commands.command()
def reindex(
    only_copy: Annotated[
        bool, typer.Option("--only-copy", help="Delete the banks of the copies that a restore left.")
    ] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Empty the workspace's memory, and fill it again from the ledger."""
    caller = connect(workspace)
    announce_memory(caller)
    with indexing_progress() as progress:
        queued = memory_index.reindex(caller, progress)
    if only_copy:
        memory_index.other_copies(caller, delete=True)
    refused = memory_status(caller).refused
    emit(
        as_json,
        {"indexed": queued - refused, "refused": refused},
        f"Indexed {queued - refused:,}; refused {refused:,}.",
    )


@commands.command()
def doctor(workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Try each part, and name the mend. Exits with 1 if one fails."""
    parts = diagnosis.doctor(connect(workspace))
    emit(
        as_json, parts, "\n".join(f"{'ok    ' if part.ok else 'FAILED'}  {part.part}: {part.detail}" for part in parts)
    )
    raise typer.Exit(0 if all(part.ok for part in parts) else 1)


@commands.command()
def stop(workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """End the embedded memory server, which all workspaces share."""
    stopped = stop_memory(connect(workspace))
    emit(as_json, {"stopped": stopped}, "Memory stopped." if stopped else "Memory was not running.")
