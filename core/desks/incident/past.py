"""A past incident, as the desk weighs and cites it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from core.desks.incident.records import Postmortem
from core.evidence.records import Record
from core.evidence.wording import shorten

_CAUSE_SHOWN = 200  # characters


@dataclass(frozen=True)
class Past:
    """A record, and the incident that it tells of. A supervisor's fix is told as one too."""

    record: Record[Any]
    story: Postmortem

    @classmethod
    def of(cls, record: Record[Postmortem]) -> "Past":
        return cls(record, record.body)

    @property
    def key(self) -> str:
        return self.record.key

    @property
    def name(self) -> str:
        day = str(self.story.date or "")
        return self.key if day in self.key else f"{self.key}, {day}"

    @property
    def cause(self) -> str:
        """Short enough to stand in a sentence."""
        return shorten(self.story.cause, _CAUSE_SHOWN).rstrip(".") or "not recorded"

    @property
    def is_a_postmortem(self) -> bool:
        return self.record.body is self.story


def by_age(past: Past) -> tuple[date, str]:
    return past.story.date or date.min, past.key
