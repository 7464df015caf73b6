"""Where a Hindsight is, and how it is doing."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

Phase = Literal["stopped", "starting", "ready", "failed"]


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None = field(repr=False)
    identity: str  # changes whenever the data behind the address is another's


@dataclass(frozen=True)
class Status:
    phase: Phase
    detail: str  # for `failed`: the cause and the mend


class Server(Protocol):
    def status(self) -> Status:
        """Answers at once."""

    def start(self, delay: float = 0) -> None:
        """Begin starting, if that is ours to do, and do not wait."""

    def endpoint(self, wait: bool) -> Endpoint:
        """Where to send a call, or `MemoryUnavailable`."""

    def stop(self) -> bool:
        """Whether there was anything of ours to stop."""
