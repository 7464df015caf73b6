"""Backing up and restoring the whole installation."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field

from core.engine.callers import Caller
from core.engine.memory_index import other_copies
from core.errors import MemoryUnavailable
from core.ledger.backup import BackupContents, restore_backup, write_backup
from core.ledger.workspaces import all_workspaces
from core.memory.index import Progress


class Restored(BackupContents):
    memory_fault: str | None = None
    """Why memory is not rebuilt yet. The records are safe, and are indexed once it answers."""
    shares_memory: list[str] = Field(default_factory=list)
    """The workspaces of which the same Hindsight holds another copy's bank too."""


def backup(caller: Caller, file: Path | str) -> BackupContents:
    """Every workspace and its files, as of one moment. Settings, keys and memory's own data are left out."""
    caller.require_administrator()
    return write_backup(caller.services.database, caller.services.settings.home, Path(file))


def restore(caller: Caller, file: Path | str, progress: Progress | None = None) -> Restored:
    """Fill an empty ledger from a backup, and rebuild memory from it."""
    caller.require_administrator()
    services = caller.services
    restored = Restored(**dict(restore_backup(services.database, services.settings.home, Path(file))))
    try:
        for workspace in all_workspaces(services.database):
            services.memory.sync(workspace, caller.waits, progress)
            if other_copies(replace(caller, workspace=workspace.name)):
                restored.shares_memory.append(workspace.name)
    except MemoryUnavailable as error:
        restored.memory_fault = str(error)
    return restored
