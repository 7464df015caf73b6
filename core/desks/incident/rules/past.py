"""A past incident, as the desk weighs and cites it."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from core.desks.incident.records import Story
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.signature import current
from core.evidence.records import Record
from core.evidence.wording import shorten

_CAUSE_SHOWN = 200  # characters


@dataclass(frozen=True)
class PastIncident:
    """A record, and the incident that it tells of. A supervisor's fix is told as one too."""

    record: Record[Any]
    story: Story

    @classmethod
    def of(cls, record: Record[Postmortem]) -> "PastIncident":
        return cls(record, current(record.body))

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
        cause = shorten(self.story.cause, _CAUSE_SHOWN).rstrip(".") or "not recorded"
        return f"{cause} (still to check)" if "cause" in self.story.to_check else cause

    @cached_property
    def moments(self) -> set[tuple[date, str]]:
        """Its lines that were logged at a known second. Two records that share one tell of one outage."""
        day, lines = self.story.date, self.story.logs
        return {(day, line.strip()) for line in lines if re.search(r"\d\d:\d\d:\d\d", line)} if day else set()

    @property
    def is_a_postmortem(self) -> bool:
        return isinstance(self.record.body, Postmortem)


def by_age(past: PastIncident) -> tuple[date, str]:
    return past.story.date or date.min, past.key
