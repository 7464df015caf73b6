"""Late rows: slots that have some, and far fewer than their peers."""

import math
from collections.abc import Iterator, Mapping

from core.desks.metric.rules.checks.faults import Fault
from core.desks.metric.rules.links import Load
from core.desks.metric.rules.probe import Sum, aliased
from core.desks.metric.rules.study import Study
from core.desks.metric.rules.timeline import Timeline, spread

_THIN, _THIN_PANEL = 0.6, 0.95  # of a slot's usual rows; a table of totals has the same rows every day
_BY_CHANCE = 4  # deviations
_ENOUGH_SLOTS = 4
_UNTOUCHED, _MOSTLY_UNTOUCHED = 0.25, 0.45  # of the common fall in rows; and of the rows, in items that fell less


def late_rows(study: Study, side: int, logged: Mapping[int, Load], silent: Mapping[int, float]) -> Iterator[Fault]:
    """`silent` holds the share of a slot's usual rows that silent sources already account for."""
    line = study.timeline
    own = [slot for slot in study.slots(side) if not line.holiday(slot) and slot not in study.established.unsound]
    due = {slot: 1 - silent.get(slot, 0) for slot in own}
    shares = {slot: share / due[slot] for slot, share in _shares(line, own).items() if due[slot] > 0}
    usual = list(_shares(line, line.reference).values())
    if (
        not shares
        or len(usual) < _ENOUGH_SLOTS
        or study.metric.measure == "distinct"
        or (line.of_a_level and "id" in study.metric.roles)
    ):
        return
    # A slow week is no late load. Its busier days give the level, since late rows may touch most of them.
    level = 1.0 if line.panel or len(shares) <= 2 else min(1.0, sorted(shares.values())[len(shares) * 2 // 3])
    failed = {slot for slot, load in logged.items() if load.failed}

    def is_thin(slot: int) -> bool:
        share = shares[slot] / level
        if slot in failed:
            return share < _THIN_PANEL
        rows = line.usual_rows(slot) * due[slot] * level
        noise = spread(usual) if line.panel else max(spread(usual), 1 / math.sqrt(rows))
        return share <= (_THIN_PANEL if line.panel else _THIN) and 1 - share > _BY_CHANCE * noise

    thin = [slot for slot in shares if is_thin(slot)]
    is_logged = not failed.isdisjoint(thin)
    if study.probe.conditions and not (is_logged or line.never_quiet):
        return
    if not thin or not (is_logged or (_is_broad(study, thin) and not _has_event(study, thin))):
        return
    study.established.unsound.update(thin)
    back = sum((line[slot].total * (level / shares[slot] - 1) for slot in thin), Sum())
    have, want = sum(line[slot].rows for slot in thin), sum(line.usual_rows(slot) * level for slot in thin)
    text = f"{line.names(thin)}: {have:,} rows, where about {want:,.0f} are usual."
    if is_logged:
        yield Fault("late_rows", side, back, f"{text} The load log shows a failed load.")
    else:
        doubt = "Rows are late or missing, or trade was cut short: the data cannot tell which."
        yield Fault("late_rows", side, back, f"{text} {doubt}", may_be_a_closure=True)


def _shares(line: Timeline, slots: list[int]) -> dict[int, float]:
    return {slot: line[slot].rows / usual for slot in slots if line[slot].rows and (usual := line.usual_rows(slot))}


def _is_broad(study: Study, thin: list[int]) -> bool:
    """A load loses rows of all items alike. A stock-out leaves the other items as they were."""
    if not (item := study.metric.roles.get("item")):
        return True
    is_thin = f"slot IN ({', '.join(map(str, thin))})"
    others = sum(1 for slot in study.recent_slots if study.timeline[slot].rows and slot not in thin)
    counts = study.probe.groups(
        f"SELECT COUNT(CASE WHEN {is_thin} THEN 1 END), COUNT(CASE WHEN NOT {is_thin} THEN 1 END) "
        f"FROM {study.probe.rows(study.recent, aliased([item]))} GROUP BY d0"
    )
    per_slot = [(now / len(thin), usual / max(others, 1)) for now, usual in counts]
    total = sum(usual for _, usual in per_slot)
    fall = 1 - sum(now for now, _ in per_slot) / total if total else 0
    untouched = sum(usual for now, usual in per_slot if now >= usual * (1 - _UNTOUCHED * fall))
    return len(per_slot) > 1 and untouched < _MOSTLY_UNTOUCHED * total


def _has_event(study: Study, thin: list[int]) -> bool:
    """Fewer orders during a recorded promotion or closure are trade, and no fault of a load."""
    first, last = study.timeline.day(min(thin)), study.timeline.day(max(thin))
    events = [record.body for record in study.events if record.body.cause != "pipeline"]
    return not study.timeline.panel and any(e.starts <= first and last <= (e.ends or e.starts) for e in events)
