"""What Ask memory can count of past incidents."""

from collections.abc import Iterator, Sequence

from core.desks.incident.rules.postmortem import Postmortem
from core.evidence.counts import Countable, Facet, Item
from core.evidence.records import Record


def _incidents(records: Sequence[Record[Postmortem]]) -> Iterator[Item]:
    """What was read from a document and still waits to be checked is not known."""
    for record in records:
        one = record.body
        service = None if "service" in one.to_check else one.service or None
        yield Item([record], {"service": service}, {"date": None if "date" in one.to_check else one.date})


COUNTABLES = [
    Countable(
        "incidents",
        "incident",
        [Postmortem],
        _incidents,
        "These are the incidents that have a postmortem on record.",
        [Facet("service")],
        ["date"],
        called=["postmortem", "outage"],
        verbs=["happen", "happened", "occur", "occurred"],
    )
]
