"""What must outlive a supervisor that is killed: the repair in hand, its budgets, and the service's process."""

import time
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, ValidationError

from core.desks.code.records import Patch
from core.desks.code.supervisor.job import WINDOW
from core.desks.code.supervisor.project import sync_folder
from core.errors import PrecedentError
from core.evidence.fixes import Fix
from core.settings import write_private


class Repair(BaseModel):
    """Written before the file is touched, and removed only when the file and the ledger agree."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    workspace: str
    patch: Patch
    fix: Fix  # what it becomes if it holds
    original: bytes
    patched: bytes
    crashed_after: float = 0  # seconds from its start, where the exception ended the service
    verdict: Literal["none", "held", "undo"] = "none"


class Entries(BaseModel):
    repair: Repair | None = None
    restarts: list[float] = []
    repairs: list[float] = []
    process: tuple[int, float] | None = None


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries = Entries()
        self._file = folder / "journal.json"
        self._lock = FileLock(folder / "lock", timeout=0)

    def take(self) -> bool:
        """False while another supervisor has it. The lock ends with its holder, however that ends."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            return False
        try:
            self.entries = Entries.model_validate_json(self._file.read_bytes()) if self._file.exists() else Entries()
        except ValidationError:
            self.release()
            raise PrecedentError(
                f"{self._file} is damaged. Look the project over for a patch, then delete it."
            ) from None
        return True

    def release(self) -> None:
        self._lock.release()

    def write(self, **changes: object) -> None:
        self.entries = self.entries.model_copy(update=changes)
        write_private(self._file, self.entries.model_dump_json())
        sync_folder(self.folder)

    def spent(self, budget: Literal["restarts", "repairs"]) -> list[float]:
        moments: list[float] = getattr(self.entries, budget)
        return [moment for moment in moments if abs(time.time() - moment) < WINDOW]

    def spend(self, budget: Literal["restarts", "repairs"]) -> None:
        self.write(**{budget: [*self.spent(budget), time.time()]})
