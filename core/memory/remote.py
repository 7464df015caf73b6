"""A Hindsight that someone else runs."""

import threading
import time

from core.errors import MemoryUnavailable
from core.memory.banks import probe
from core.memory.status import Endpoint, Status

_STATUS_SECONDS = 10


class RemoteServer:
    def __init__(self, url: str, key: str | None) -> None:
        self._endpoint = Endpoint(url, key, identity=url)
        self._status = Status("starting", "Contacting Hindsight.")
        self._checked_at = -float("inf")

    def status(self) -> Status:
        if time.monotonic() - self._checked_at > _STATUS_SECONDS:
            self.start()
        return self._status

    def start(self, delay: float = 0) -> None:
        self._checked_at = time.monotonic()
        threading.Thread(target=self._check, name="hindsight-status", daemon=True).start()

    def endpoint(self, wait: bool) -> Endpoint:
        return self._endpoint

    def stop(self) -> bool:
        return False

    def _check(self) -> None:
        try:
            self._status = Status("ready", probe(self._endpoint, timeout=5))
        except MemoryUnavailable as error:
            self._status = Status("failed", str(error))
