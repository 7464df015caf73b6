"""For a long-running process: keeps memory up, and indexes what waits in any workspace."""

import contextlib
import threading
from collections.abc import Callable

from core.errors import PrecedentError
from core.ledger.database import Database
from core.ledger.outbox import Outbox
from core.ledger.workspaces import all_workspaces
from core.memory.service import Memory

_ROUND_SECONDS = 2
_HEAD_START = 3  # seconds; starting memory takes every core, and the first page should come first


class _Stopping(Exception):
    pass


class Indexer:
    def __init__(self, current: Callable[[], tuple[Database, Memory]]) -> None:
        """`current` is asked each round, since the settings can change."""
        self._current = current
        self._stopping = threading.Event()
        self._checked: set[tuple[str, str]] = set()
        self._thread = threading.Thread(target=self._run, name="indexer", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """What is left stays in the outbox."""
        self._stopping.set()

    def _run(self) -> None:
        with contextlib.suppress(PrecedentError, OSError):  # the first call that needs memory reports it
            self._current()[1].server.start(_HEAD_START)
        while not self._stopping.wait(_ROUND_SECONDS):
            # The status line shows what is wrong, and the next round tries again.
            with contextlib.suppress(PrecedentError, OSError, _Stopping):
                self._round(*self._current())

    def _round(self, database: Database, memory: Memory) -> None:
        if memory.server.status().phase == "stopped":  # someone asked for that
            return
        identity = memory.server.endpoint(wait=False).identity
        for workspace in all_workspaces(database):
            if (identity, workspace.id) not in self._checked or Outbox(workspace).backlog().waiting:
                memory.sync(workspace, wait=False, progress=self._go_on)
                self._checked.add((identity, workspace.id))

    def _go_on(self, _waiting: int) -> None:
        if self._stopping.is_set():
            raise _Stopping
