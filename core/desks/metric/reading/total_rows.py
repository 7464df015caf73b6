"""Rows that are the total of the other rows of their date. The figures must show it: a label alone is no proof."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.desks.metric.reading.conditions import Condition

_LABEL = re.compile(r"(?i)\b(?:sub)?totals?\b|^\W*(?:all|overall|gesamt|summe)\b")
_PLAINLY = re.compile(r"(?i)(?:grand )?totals?")
_ROUNDING = 0.005
_NESTED = (1, 2, 3, 1 / 2, 1 / 3)  # subtotals and a grand total count the same rows more than once
_ENOUGH_PARTS, _MANY_PARTS = 3, 20
_A_LITTLE_MORE = 1.3  # a country's figure, against that of its cities


@dataclass(frozen=True)
class Row:
    day: object
    labels: Mapping[str, str | None]
    figure: float


@dataclass(frozen=True)
class TotalRows:
    conditions: Sequence[Condition] = ()  # each of them picks totals
    hold_more: bool = False  # than the other rows add up to


def total_rows(rows: Sequence[Row]) -> TotalRows:
    """From all the rows of a few dates."""
    names = list(rows[0].labels) if rows else []
    exact, larger = [], []
    for name in names:
        sums: dict[str | None, float] = defaultdict(float)
        for row in rows:
            sums[row.labels[name]] += row.figure
        labelled = tuple(value for value in sums if value and _LABEL.search(value))
        picked = labelled or (max(sums, key=lambda value: abs(sums[value])),)
        if not (ratios := _against_the_rest(rows, name, picked)):
            continue
        times = _NESTED if labelled else (1,) if len(sums) > _ENOUGH_PARTS and len(ratios) > 1 else ()
        slack = _ROUNDING if labelled else _ROUNDING / 10
        if any(all(abs(ratio / each - 1) <= slack for ratio in ratios) for each in times):
            exact.append(Condition(name, "=", picked))
        elif min(ratios) > 1 and (
            all(_PLAINLY.fullmatch(value or "") for value in picked)
            or (max(ratios) < _A_LITTLE_MORE and _is_of_its_own_class(rows, name, picked))
        ):
            larger.append(Condition(name, "=", picked))
    return TotalRows(exact or larger, bool(larger and not exact))


def _against_the_rest(rows: Sequence[Row], name: str, picked: Sequence[str | None]) -> list[float]:
    """On each date that has such rows. Nothing, if one has no rest."""
    sums: dict[object, list[float]] = defaultdict(lambda: [0, 0])
    for row in rows:
        sums[row.day][row.labels[name] in picked] += row.figure
    return [own / rest for rest, own in sums.values() if own] if all(rest for rest, _ in sums.values()) else []


def _is_of_its_own_class(rows: Sequence[Row], name: str, picked: Sequence[str | None]) -> bool:
    """One row a date, which some column calls one thing while it calls very many others another: country and city."""
    own = [row for row in rows if row.labels[name] in picked]
    rest = [row for row in rows if row.labels[name] not in picked]
    if len(own) != len({row.day for row in rows}) or len(rest) < _MANY_PARTS * len(own):
        return False
    classes = (({row.labels[column] for row in own}, {row.labels[column] for row in rest}) for column in own[0].labels)
    return any(len(its) == len(theirs) == 1 and its != theirs for its, theirs in classes)
