"""What Ask memory can count of past incidents."""

from collections.abc import Iterator, Sequence

from core.desks.incident.records import Story
from core.evidence.counts import Countable, Facet, Item
from core.evidence.records import Record


def _incidents(records: Sequence[Record[Story]]) -> Iterator[Item]:
    """What was read from a document and still waits to be checked is not known."""
    for record in records:
        one = record.body
        service = None if "service" in one.to_check else one.service or None
        yield Item([record], {"service": service}, {"date": None if "date" in one.to_check else one.date})


COUNTABLES = [
    Countable(
        "incidents",
        "incident",
        [Story],
        _incidents,
        "These are the incidents that have a postmortem on record.",
        [Facet("service")],
        ["date"],
        called=["postmortem", "outage"],
        verbs=["happen", "happened", "occur", "occurred"],
    )
]
