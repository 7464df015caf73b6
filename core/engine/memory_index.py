"""Running memory: its state, its index, starting and stopping."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from core.engine.callers import Caller, wire
from core.engine.kinds import body_of
from core.errors import MemoryUnavailable
from core.ledger.changes import changing
from core.ledger.database import Database
from core.ledger.outbox import Backlog, Outbox
from core.ledger.records import Records
from core.memory.background import Indexer
from core.memory.embedded.server import EmbeddedServer
from core.memory.index import Progress
from core.memory.service import Memory
from core.memory.status import Phase

OTHER_COPIES = (
    "The same Hindsight also holds the memory of another copy of this installation, made by a backup and a restore. "
    "That was left alone."
)


@dataclass(frozen=True)
class MemoryStatus:
    phase: Phase
    detail: str
    waiting: int
    refused: int


def memory_status(caller: Caller) -> MemoryStatus:
    """Answers at once, and starts nothing."""
    caller.require_any("viewer")
    status, backlog = caller.services.memory.server.status(), _backlog(caller)
    return MemoryStatus(status.phase, status.detail, backlog.waiting, backlog.refused)


def index(caller: Caller, progress: Progress | None = None) -> MemoryStatus:
    """Wait until the workspace's records are recallable. If memory fails they stay in the outbox."""
    caller.require_any("viewer")
    return _after(caller, lambda: caller.services.memory.sync(caller.open_workspace(), caller.waits, progress))


def index_latest(caller: Caller) -> MemoryStatus:
    """The same for what was just saved, without waiting for a long import."""
    caller.require_any("viewer")
    return _after(caller, lambda: caller.services.memory.sync_latest(caller.open_workspace(), caller.waits))


def _after(caller: Caller, indexing: Callable[[], None]) -> MemoryStatus:
    try:
        indexing()
    except MemoryUnavailable as error:
        return MemoryStatus("failed", str(error), **vars(_backlog(caller)))
    return MemoryStatus("ready", "", **vars(_backlog(caller)))


def reindex(caller: Caller, progress: Progress | None = None) -> int:
    """Empty the workspace's bank and fill it again from the ledger. Returns how many records belong in it."""
    caller.require_any("manager")
    workspace = caller.open_workspace()
    counts = Records(workspace).count_kinds()
    with changing(workspace, caller.actor) as changes:
        for kind in counts:
            changes.derive_again(body_of(kind))
    caller.services.memory.forget(workspace, caller.waits)
    if caller.waits:
        caller.services.memory.sync(workspace, True, progress)
    return sum(count for kind, count in counts.items() if body_of(kind).standing.may_be_precedent)


def other_copies(caller: Caller, delete: bool = False) -> int:
    """How many banks other copies of the workspace are left with in this Hindsight. One that is in use fills again.

    An embedded server is this home's alone, so there they are of a ledger that it had before, and always go.
    """
    if delete:
        caller.require_administrator()
    caller.require_any("manager")
    memory = caller.services.memory
    banks = memory.other_copies(caller.required_workspace(), caller.waits)
    if not (delete or isinstance(memory.server, EmbeddedServer)):
        return len(banks)
    for bank in banks:
        bank.delete()
    return 0


def start_memory(caller: Caller) -> None:
    caller.require_any("viewer")
    caller.services.memory.server.start()


def stop_memory(caller: Caller) -> bool:
    """End this home's embedded memory server. Returns whether it was running."""
    caller.require_administrator()
    return EmbeddedServer(caller.services.settings).stop()


def index_in_background(home: Path | None = None) -> Indexer:
    """For a program that keeps running: start memory, and index every workspace until `stop()`."""

    def current() -> tuple[Database, Memory]:
        services = wire(home)
        return services.database, services.memory

    return Indexer(current)


def _backlog(caller: Caller) -> Backlog:
    workspace = caller.existing_workspace()
    return Outbox(workspace).backlog() if workspace else Backlog()
