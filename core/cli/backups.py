"""backup, restore"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from core.cli.common import Json, emit, indexing_progress, warn
from core.engine import backups
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.engine.memory_index import OTHER_COPIES
from core.ledger.backup import BackupContents

commands = typer.Typer()

File = Annotated[Path, typer.Argument(metavar="FILE")]
AnyWorkspace = Annotated[str, typer.Option("--workspace", metavar="NAME", help="No effect: all are covered.")]


@commands.command()
def backup(file: File, workspace: AnyWorkspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Write every workspace to one file, while the product runs. It holds no keys or credentials."""
    written = backups.backup(connect(workspace), file)
    note = "It holds no settings, keys or credentials. It is not encrypted: keep it as safe as the data in it."
    emit(as_json, written, f"Wrote {file}. {_counted(written)}\n{note}")


@commands.command()
def restore(file: File, workspace: AnyWorkspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Bring a backup into an empty home or an empty PostgreSQL ledger, and rebuild memory."""
    with indexing_progress("Restoring") as progress:
        restored = backups.restore(connect(workspace), file, progress)
    if restored.memory_fault:
        warn(f"Restored. Memory is unavailable, and is rebuilt once it answers. {restored.memory_fault}")
    note = "A backup holds no settings, keys or credentials, so set those again."
    if restored.shares_memory:
        note += f"\n{OTHER_COPIES} If that copy is gone for good, run:"
    for name in restored.shares_memory:
        note += f"\n  precedent reindex --only-copy --workspace {shlex.quote(name)}"
    emit(as_json, restored, f"Restored to {restored.made_at:%Y-%m-%d %H:%M} UTC. {_counted(restored)}\n{note}")


def _counted(contents: BackupContents) -> str:
    return (
        f"Workspaces: {', '.join(contents.workspaces) or 'none'}. "
        f"Records: {contents.records:,}. Reports: {contents.reports:,}. Files: {contents.files:,}."
    )
