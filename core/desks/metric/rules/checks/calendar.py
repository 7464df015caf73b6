"""Trading days and public holidays: what the two periods would hold if every open day were an ordinary one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median

from core.desks.metric.details import CheckFigures
from core.desks.metric.rules.checks.closures import closed_for, lost
from core.desks.metric.rules.probe import Sum
from core.desks.metric.rules.results import Result, needs
from core.desks.metric.rules.study import BASELINE, PERIOD, SIDES, Study
from core.desks.metric.rules.timeline import Timeline
from core.evidence.wording import counted, joined, listed

_WEEKDAY_STEPS = 3.5  # times what a day usually differs from the same day a week before
_HOLIDAY_SWING = 0.2  # an open holiday counts where it is this far from an ordinary day
_MANY_ZEROS = 5  # rows; fewer could all be zero on an ordinary day
_MANY_ROWS = 10  # among fewer, one is always a large part of its day
_LONGEST_WEEKEND = 3  # days; a table with more idle ones is not by day


def check(study: Study) -> Result:
    if study.forecast:
        return needs("an earlier period as the baseline")
    if study.metric.is_level or study.metric.is_percentile:
        return needs("a metric that builds up over the days, or a rate")
    line = study.timeline
    if not line.daily:
        return _lengths(study)
    if line.coarse:
        return _beats(study)
    closed = [[slot for slot in study.slots(side) if _is_closed(study, slot)] for side in SIDES]
    swings = [_open_holidays(study, side) for side in SIDES]
    back = [lost(study, side, closed[side]) + sum(swings[side].values(), Sum()) for side in SIDES]
    weekdays = _other_weekdays(study)
    size = study.effect(back[PERIOD], back[BASELINE] + weekdays)

    trading = [sum(map(line.is_open, line.touched(span))) for span in study.spans]
    text = joined(
        f"{study.period.label} has {counted(trading[PERIOD], 'trading day')} against {trading[BASELINE]}.",
        "They fall on other weekdays." if weekdays.value and trading[PERIOD] == trading[BASELINE] else "",
        *_odd_days(line, "the period", closed[PERIOD], swings[PERIOD]),
        *_odd_days(line, "the baseline", closed[BASELINE], swings[BASELINE]),
        _idle_weekdays(line),
        f"The calendar's effect is {study.signed(size)}." if size else "",
    )
    result = study.cause(size, text, CheckFigures(trading_days=trading))
    if study.metric.calendar:
        return result
    if not result.confirmed and study.established.has_empty_slots:
        return Result("not_applicable", f"{text} It needs a calendar, such as GB-ENG, to tell a holiday from a gap.")
    return replace(result, text=f"{result.text} No calendar is set, so public holidays are not known.")


def _odd_days(line: Timeline, which: str, closed: list[int], holidays: Iterable[int]) -> Iterator[str]:
    if closed:
        reasons = ", ".join(dict.fromkeys(closed_for(line, slot) or "no business" for slot in closed))
        yield f"Closed in {which}: {line.names(closed)} ({reasons})."
    for slot in holidays:
        yield f"{line.name(slot)} was {line.holiday(slot)}, and no ordinary day."


def _idle_weekdays(line: Timeline) -> str:
    idle = [day for day in range(7) if len(line.peers(day)) > 1 and not any(map(line.is_open, [day, *line.peers(day)]))]
    names = listed([f"{line.day(day):%A}s" for day in idle])
    return f"{names} never trade, and are no gap." if 0 < len(idle) <= _LONGEST_WEEKEND else ""


def _is_closed(study: Study, slot: int) -> bool:
    """Rows of zeros, or a load that rightly brought nothing, say that there was no business."""
    line = study.timeline
    if line.is_open(slot) or not line.trades(slot):
        return False
    zeros = line[slot].rows >= _MANY_ZEROS and not study.is_about_an_item and not study.metric.is_ratio
    return bool(closed_for(line, slot) or zeros or slot in study.established.closed)


def _open_holidays(study: Study, side: int) -> dict[int, Sum]:
    """For each, what it lacks beside the other days of its own period."""
    line = study.timeline
    if study.metric.measure == "distinct":
        return {}
    days = [
        slot
        for slot in study.slots(side)
        if line.is_open(slot) and slot not in study.established.unsound and line.expected(slot).value
    ]
    level = median([line[s].total.value / line.expected(s).value for s in days if not line.holiday(s)] or [1])
    swings = {slot: line.expected(slot) * level - line[slot].total for slot in days if line.holiday(slot)}

    def is_the_holidays_doing(slot: int, lack: float) -> bool:
        one_large_record = lack < 0 and line[slot].rows >= _MANY_ROWS and line[slot].largest > -lack / 2
        return abs(lack) >= _HOLIDAY_SWING * abs(line.expected(slot).value * level) and not one_large_record

    return {slot: swing for slot, swing in swings.items() if is_the_holidays_doing(slot, swing.value)}


def _other_weekdays(study: Study) -> Sum:
    """What the baseline lacks because it has fewer days, or other weekdays, than the period."""
    line = study.timeline
    now, before = (Counter(slot % 7 for slot in study.slots(side)) for side in SIDES)
    if now == before or (study.metric.measure == "distinct" and now.total() > 1):
        return Sum()
    if not all(any(peer % 7 == day for peer in line.peers(day)) for day in now | before):
        return study.compared[BASELINE] * (now.total() / max(before.total(), 1) - 1)
    extra = {day: now[day] - before[day] for day in range(7) if line.trades(day)}
    lacking = sum((line.expected(day) * count for day, count in extra.items()), Sum())
    return Sum() if not sum(extra.values()) and _is_noise(study, lacking) else lacking


def _is_noise(study: Study, weekdays: Sum) -> bool:
    """Weekdays that are alike still differ a little, as far as a few weeks can tell."""
    line = study.timeline
    steps = [abs(study.level(a.total) - study.level(b.total)) for a, b in line.weekly_steps()]
    days = len(study.slots(PERIOD)) if study.metric.is_ratio else 1
    return bool(steps) and abs(study.effect(Sum(), weekdays)) * days <= _WEEKDAY_STEPS * median(steps)


def _beats(study: Study) -> Result:
    """Two ranges of the same length can hold different numbers of monthly rows."""
    line = study.timeline
    dates = [sum(1 for slot in study.slots(side) if line[slot].rows) for side in SIDES]
    if (
        not (line.beat and study.metric.adds_up and all(dates))
        or dates[PERIOD] == dates[BASELINE]
        or study.established.has_empty_slots
    ):
        return needs("rows by day or by week")
    size = study.effect(Sum(), study.compared[BASELINE] * (dates[PERIOD] / dates[BASELINE] - 1))
    text = f"The period holds {counted(dates[PERIOD], line.beat)} and the baseline {dates[BASELINE]}"
    return study.cause(size, f"{text}: {study.signed(size)}.")


def _lengths(study: Study) -> Result:
    period, baseline = study.spans
    if period.length == baseline.length or not study.metric.adds_up:
        return needs("periods of whole days")
    size = study.effect(Sum(), study.compared[BASELINE] * (period.length / baseline.length - 1))
    text = f"The period lasts {period.length:,} seconds and the baseline {baseline.length:,}: {study.signed(size)}."
    return study.cause(size, text)
