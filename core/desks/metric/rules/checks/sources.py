"""A store, feed or region that sent rows in every slot, and then sent none while the others went on."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean, median, pstdev

from core.desks.metric.reading.conditions import equal_to, label, segment_text
from core.desks.metric.rules.checks.closures import lost
from core.desks.metric.rules.checks.faults import Fault
from core.desks.metric.rules.probe import Sum, aliased, commas, sum_of
from core.desks.metric.rules.study import BASELINE, SIDES, Study

_STEADY = 0.9  # of the slots in which it was due
_EVEN = 2.2  # its usual number of rows, in its own deviations
_MANY_ROWS = 8  # in a slot; with fewer, a source can be absent by chance unless it always sends as many
_ENOUGH_SLOTS, _ENOUGH_ALIKE = 3, 10  # to have seen a source at all, and to take its number of rows for fixed
Source = tuple[str, str | None]  # a column and its value
Seen = dict[int, tuple[int, Sum]]  # by slot, its rows and their total


def silent_sources(study: Study) -> Iterator[tuple[Fault, dict[int, float]]]:
    """Each with the slots that lack it, and its usual share of their rows."""
    line = study.timeline
    if not study.places:
        return
    seen = _by_slot(study)
    known = [slot for slot in study.recent_slots if line[slot].rows and not line.holiday(slot)]
    for side in SIDES:
        own = [slot for slot in known if slot in study.slots(side)]
        others = [slot for slot in known if slot not in own]
        found = {source: slots for source, rows in seen.items() if (slots := _absences(study, rows, own, others, side))}
        backs = {source: _would_have_sent(study, seen[source], slots, others) for source, slots in found.items()}
        # One store is also a city and a region. Only the dimension that lacks the most is counted.
        lacking: dict[str, float] = defaultdict(float)
        for (dimension, _), back in backs.items():
            lacking[dimension] += abs(back.bulk)
        for (dimension, value), slots in found.items():
            if dimension == max(lacking, key=lacking.__getitem__):
                study.established.silent.add((dimension, value))
                rows = seen[dimension, value]
                share = median(rows[slot][0] / line[slot].rows for slot in others if slot in rows)
                fault = _fault(study, side, {dimension: value}, slots, backs[dimension, value])
                yield fault, dict.fromkeys(slots, share)


def _fault(study: Study, side: int, where: dict[str, str | None], slots: list[int], back: Sum) -> Fault:
    if study.metric.measure == "distinct":
        back = lost(study, side, slots, equal_to(where, study.probe.columns))
    text = (
        f"{segment_text(where)} has no rows for {study.timeline.names(slots)}, while others do. "
        "It has either gone silent or was closed: the data cannot tell which."
    )
    return Fault("silent_source", side, back, text, may_be_a_closure=True)


def _by_slot(study: Study) -> dict[Source, Seen]:
    probe, columns = study.probe, aliased(study.places)
    sets = commas([f"(slot, {alias})" for alias in columns])
    flags = [f"GROUPING({alias})" for alias in columns]
    seen: dict[Source, Seen] = defaultdict(dict)
    for slot, count, value, per, *rest in probe.groups(
        f"SELECT slot, COUNT(*), {probe.sums}, {commas(flags, columns)} FROM {probe.rows(study.recent, columns)} "
        f"GROUP BY GROUPING SETS ({sets})"
    ):
        n = rest.index(0)  # the flag of the dimension that this row is grouped by
        seen[study.places[n], label(rest[len(columns) + n])][int(slot)] = count, sum_of(value, per)
    return dict(sorted(seen.items(), key=lambda pair: str(pair[0])))  # engines give groups in any order


def _absences(study: Study, seen: Seen, own: list[int], others: list[int], side: int) -> list[int]:
    line = study.timeline
    absent = [slot for slot in own if slot not in seen]
    if not absent or len(others) < (1 if line.coarse or len(line.slots) == 2 else _ENOUGH_SLOTS):
        return []
    if side == BASELINE and min(seen) > absent[0]:
        return []  # it had not started yet
    # A source may keep its own week, so only weekdays on which it was ever seen count.
    cycle = 7 if line.daily and len(others) >= 7 else 1
    weekdays = {slot % cycle for slot in others if slot in seen}
    due = [slot for slot in (*others, *absent) if slot % cycle in weekdays]
    counts = [seen[slot][0] for slot in others if slot in seen]
    if len(counts) < _STEADY * sum(slot in others for slot in due) or len(counts) < len(others) / 2:
        return []
    # Orders come in lumps of rows, so many rows a day are not enough: their number must keep well away from zero.
    busy = median(counts) >= _MANY_ROWS and fmean(counts) >= _EVEN * pstdev(counts)
    fixed = len(set(counts)) == 1 and (line.panel or line.coarse or len(counts) >= _ENOUGH_ALIKE)
    return [slot for slot in absent if slot in due] if busy or fixed else []


def _would_have_sent(study: Study, seen: Seen, slots: list[int], others: list[int]) -> Sum:
    line = study.timeline
    present = [slot for slot in others if slot in seen]
    own = sum((seen[slot][1] for slot in present), Sum())
    whole = sum((line[slot].total for slot in present), Sum())
    due = sum(line.expected(slot).bulk for slot in slots)
    return own * (due / whole.bulk if whole.bulk else len(slots) / len(present))
