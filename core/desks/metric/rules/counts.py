"""What Ask memory can count of Metric why."""

from collections.abc import Iterator, Sequence

from core.desks.metric.records import Investigation
from core.evidence.counts import Countable, Facet, Item
from core.evidence.records import Record


def _investigations(records: Sequence[Record[Investigation]]) -> Iterator[Item]:
    for record in records:
        found = record.body
        facets = {"metric": found.metric, "cause": found.cause.replace("_", " ")}
        yield Item([record], facets, {"date of confirmation": found.confirmed_on})


COUNTABLES = [
    Countable(
        "investigations",
        "investigation",
        [Investigation],
        _investigations,
        "These are the investigations whose cause a person confirmed.",
        [Facet("metric"), Facet("cause")],
        ["date of confirmation"],
        verbs=["confirm", "confirmed"],
    )
]
