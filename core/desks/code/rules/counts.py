"""What Ask memory can count of the Code audit."""

from collections.abc import Iterator, Sequence

from core.evidence.counts import Countable, Facet, Item
from core.evidence.fixes import Fix
from core.evidence.records import Record


def _fixes(records: Sequence[Record[Fix]]) -> Iterator[Item]:
    for record in records:
        fix = record.body
        facets = {"language": fix.language, "severity": fix.severity, "service": fix.service or None}
        yield Item([record], facets, {"date of the fix": fix.fixed_on})


COUNTABLES = [
    Countable(
        "fixes",
        "fix",
        [Fix],
        _fixes,
        "These are the fixes on record.",
        [
            Facet("language"),
            Facet("severity", dict.fromkeys(("low", "medium", "high", "critical"), ())),
            Facet("service"),
        ],
        ["date of the fix"],
        called=["bug fix"],
        verbs=["ship", "shipped", "make", "made"],
    )
]
