"""The series by slot (a day, or a part of a shorter period), and what is usual for each slot."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache, cached_property
from itertools import pairwise
from statistics import median

from core.desks.metric.case.inquiry import LAST_YEAR
from core.desks.metric.case.periods import DAY, Span, Unit, around, baseline_of, moment
from core.desks.metric.rules.probe import Sum
from core.errors import BadInput
from core.evidence.wording import listed

_LOOK_BACK = 56  # slots from which a usual one is learned: eight of each weekday
_HISTORY = {"week": 26, "month": 25, "quarter": 13, "year": 6}  # earlier periods that show what is usual
_LEAST_HISTORY, _A_YEAR_OR_SO = 8, 400 * DAY  # for periods of other lengths
_A_YEAR, _MOST_YEARS = 364 * DAY, 5
_ENOUGH_WEEKS = 5  # to set a day beside the same weekday only
_AFTER = 16  # slots after the periods, which show when a closure ended
_USUALLY = 0.75
_MANY_ROWS = 5  # with fewer, a slot can be empty by chance
_NEARLY_ALWAYS, _BUSY, _EVEN = 0.95, 10, 3  # of the slots; rows in each; and those rows in their own deviations
_A_MONTH, _AN_HOUR = 27, 3600  # in days, and in seconds
_MEAN_MONTH = 30.44  # days
_PANEL_SLOTS, _PANEL_SHARE = 3, 0.8  # so many slots, and so many of them with the very same number of rows
_ENOUGH_STEPS = 4
_MOST_NAMED = 4
_MAD_TO_DEVIATION = 1.4826  # for normal noise


@dataclass(frozen=True)
class Slot:
    rows: int = 0
    valued: int = 0  # rows whose value is not blank
    total: Sum = field(default_factory=Sum)
    quantity: float = 0
    forecast: float = 0
    largest: float = 0  # row, whatever its sign
    first: int = 0  # row's time
    last: int = 0


_EMPTY = Slot()


def spread(values: Sequence[float]) -> float:
    """A standard deviation that a few wild values do not move."""
    middle = median(values)
    return _MAD_TO_DEVIATION * median(abs(value - middle) for value in values)


@cache
def public_holidays(calendar: str) -> Mapping[date, str]:
    if not calendar:
        return {}
    with suppress(ValueError):  # a business's own days, in place of a country's
        return {date.fromisoformat(day.strip()): "a company holiday" for day in calendar.split(",")}
    import holidays

    country, _, part = calendar.strip().replace("_", "-").partition("-")
    try:
        found: Mapping[date, str] = holidays.country_holidays(country.upper(), subdiv=part.upper() or None)
    except NotImplementedError:
        parts = holidays.list_supported_countries().get(country.upper())
        mend = f"{country.upper()} has: {', '.join(parts) or 'no subdivisions'}." if parts is not None else ""
        raise BadInput(f"There is no calendar {calendar}. {mend or 'Write one like US, GB-ENG or DE-BY.'}") from None
    return found


@dataclass
class Timeline:
    period: Span
    baseline: Span
    extent: Span  # of the whole table
    step: int  # a slot's length
    grain: int  # the distance between rows' times, where they keep to a beat
    holidays: Mapping[date, str]
    of_a_level: bool = False
    slots: dict[int, Slot] = field(default_factory=dict)  # by their distance from the period's first
    distant: dict[int, Slot] = field(default_factory=dict)  # those of `earlier_years` that lie before the window
    _peers: dict[int, list[int]] = field(default_factory=dict)

    def __getitem__(self, slot: int) -> Slot:
        return self.slots.get(slot) or self.distant.get(slot, _EMPTY)

    @property
    def daily(self) -> bool:
        return self.step == DAY and self.period.whole_days

    @cached_property
    def history(self) -> list[Span]:
        """The earlier periods that the table covers, latest first."""
        fitting = max(_LEAST_HISTORY, min(_LOOK_BACK, _A_YEAR_OR_SO // self.period.length))
        earliest = max(self.extent.start, 0) // self.step * self.step
        earlier = map(self.period.back, range(1, _HISTORY.get(self.period.unit, fitting) + 1))
        return [span for span in earlier if span.start >= earliest]

    @cached_property
    def earlier_years(self) -> list[tuple[Span, Span]]:
        """The period and the baseline as they fell in each earlier year that the table covers, latest first."""
        pair, found = (self.period, self.baseline), []
        if not self.daily or max(span.end for span in pair) - min(span.start for span in pair) > _A_YEAR:
            return []
        for _ in range(_MOST_YEARS):
            period, baseline = (baseline_of(span, LAST_YEAR, span.first_day.weekday()) for span in pair)
            pair = period, baseline
            if min(period.start, baseline.start) >= self.extent.start // DAY * DAY:
                found.append(pair)
        return found

    @property
    def lag(self) -> int:
        """The distance between periods that are alike: a day is set beside the same weekday."""
        is_a_day = self.period.length == DAY and self.period.whole_days
        return 7 if is_a_day and len(self.history) >= 7 * _ENOUGH_WEEKS else 1

    @property
    def window(self) -> Span:
        """All that `slots` covers."""
        first = min(self.start(-_LOOK_BACK), *(span.start for span in (self.baseline, *self.history)))
        return Span(first, max(self.period.end, self.baseline.end) + _AFTER * self.step)

    def start(self, slot: int) -> int:
        return self.period.start + slot * self.step

    def slot_at(self, second: int) -> int:
        return (second - self.period.start) // self.step

    def span(self, slot: int) -> Span:
        return Span(self.start(slot), self.start(slot + 1))

    def within(self, span: Span) -> range:
        """The slots that lie wholly in the span."""
        return range(self.slot_at(span.start - 1) + 1, self.slot_at(span.end))

    def touched(self, span: Span) -> range:
        return range(self.slot_at(span.start), self.slot_at(span.end - 1) + 1)

    def day(self, slot: int) -> date:
        return moment(self.start(slot)).date()

    def name(self, slot: int) -> str:
        at = moment(self.start(slot))
        return f"{at:%A} {at:%Y-%m-%d}" if self.daily else at.isoformat(" ")

    def names(self, slots: Sequence[int]) -> str:
        unbroken = len(slots) > 2 and slots[-1] - slots[0] == len(slots) - 1
        if unbroken or len(slots) > _MOST_NAMED:
            unit = "days" if self.daily else "intervals"
            return f"{len(slots)} {unit} from {self.name(slots[0])} to {self.name(slots[-1])}"
        return listed([self.name(slot) for slot in slots])

    def holiday(self, slot: int) -> str | None:
        return self.holidays.get(self.day(slot)) if self.daily else None

    def closing(self, span: Span) -> Span:
        """The span's last slot that has a value, or the span itself if none has."""
        return next((self.span(slot) for slot in reversed(self.within(span)) if self[slot].valued), span)

    def counted(self, span: Span) -> Span:
        """The part of the span whose rows make its figure."""
        return self.closing(span) if self.of_a_level else span

    def total(self, span: Span) -> Sum:
        span = self.counted(span)
        return sum((self[slot].total for slot in self.within(span)), Sum())

    @cached_property
    def coarse(self) -> bool:
        """Whether each row stands for a month or more, so that days mean nothing."""
        days = sorted(self.slots)
        return self.daily and len(days) > 1 and median(b - a for a, b in pairwise(days)) >= _A_MONTH

    @cached_property
    def beat(self) -> Unit | None:
        """Of a coarse table that is dated by the calendar, as on each month's first or last day: what a row covers."""
        days = [self.day(slot) for slot in sorted(self.slots)]
        month_ends = all((day + timedelta(1)).day == 1 for day in days)
        if not self.coarse or not (month_ends or len({day.day for day in days}) == 1):
            return None
        apart = min(round((later - earlier).days / _MEAN_MONTH) for earlier, later in pairwise(days))
        units: dict[int, Unit] = {1: "month", 3: "quarter", 12: "year"}
        return units.get(apart)

    def beats(self, span: Span) -> list[Span]:
        """The whole months, quarters or years of the span that should each have rows."""
        assert self.beat
        found = (around(self.day(slot), self.beat) for slot in self.within(span))
        return [beat for beat in dict.fromkeys(found) if span.holds(beat)]

    def has_rows(self, span: Span) -> bool:
        return any(self[slot].rows for slot in self.within(span))

    @cached_property
    def timed(self) -> bool:
        """Whether rows carry a time of day of their own."""
        return self.daily and any(slot.last - slot.first > _AN_HOUR for slot in self.slots.values())

    @cached_property
    def reference(self) -> list[int]:
        """Ordinary slots before the period, and those of the baseline."""
        known = range(self.slot_at(self.extent.start), self.slot_at(self.extent.end - 1) + 1)
        wanted = sorted({*range(-_LOOK_BACK, 0), *self.within(self.baseline)})
        first = min(self.slots, default=0)  # a segment may be younger than its table
        return [slot for slot in wanted if slot in known and slot >= first and not self.holiday(slot)]

    def peers(self, slot: int) -> list[int]:
        """Other slots of the same weekday, from which to learn what this one should hold."""
        if slot not in self._peers:
            earlier = [s for s in self.reference if s != slot]
            own = [s for s in self.within(self.period) if self.start(s) < self.extent.end]
            # With little history the period must vouch for the baseline, and under a week of it any day will do.
            pools = [earlier] if slot in self.within(self.period) else [earlier, own]
            alike = ([s for s in pool if not self.daily or (s - slot) % 7 == 0] for pool in pools)
            self._peers[slot] = next(filter(None, alike), earlier)
        return self._peers[slot]

    def trades(self, slot: int) -> bool:
        """Whether such a slot usually has business."""
        peers = self.peers(slot)
        return not self.coarse and bool(peers) and sum(map(self.is_open, peers)) >= _USUALLY * len(peers)

    def is_open(self, slot: int) -> bool:
        """Rows of nothing but zeros say that there was no business. A blank says nothing."""
        return bool(self[slot].largest or self[slot].total.per or self[slot].valued < self[slot].rows)

    def is_missing(self, slot: int) -> bool:
        """Empty, where chance alone would not leave it so."""
        if self[slot].rows or not self.trades(slot):
            return False
        counts = [self[s].rows for s in self.peers(slot) if self[s].rows]
        return median(counts) >= _MANY_ROWS or self.panel

    @cached_property
    def panel(self) -> bool:
        """Whether every slot has the same rows, as a table of daily totals does."""
        counts = Counter(self[slot].rows for slot in self.reference if self[slot].rows)
        return counts.total() >= _PANEL_SLOTS and max(counts.values()) >= _PANEL_SHARE * counts.total()

    @cached_property
    def never_quiet(self) -> bool:
        """Whether rows come so evenly that chance would not leave a slot with few or none."""
        due = [slot for slot in self.reference if self.trades(slot)]
        counts = [self[slot].rows for slot in due if self[slot].rows]
        if not counts or len(counts) < _NEARLY_ALWAYS * len(due):
            return False
        weekdays = {slot % 7 for slot in due}
        fixed = len(set(counts)) == 1 and not any(self[s].rows for s in self.reference if s % 7 not in weekdays)
        return fixed or (median(counts) >= _BUSY and median(counts) >= _EVEN * spread(counts))

    def weekly_steps(self) -> list[tuple[Slot, Slot]]:
        """Ordinary days, each with the same day a week before. With one week's history, the period's own."""
        for slots in (self.reference, self.within(self.period)):
            pairs = [(self[slot], self[slot - 7]) for slot in slots if self[slot].rows and self[slot - 7].rows]
            if self.daily and len(pairs) >= _ENOUGH_STEPS:
                return pairs
        return []

    def usual_rows(self, slot: int) -> float:
        return median([self[s].rows for s in self.peers(slot) if self[s].rows] or [0])

    def expected(self, slot: int) -> Sum:
        """What the slot would hold on an ordinary day at the baseline's level."""
        return self._typical(slot) * self._level

    def _typical(self, slot: int) -> Sum:
        totals = [self[s].total for s in self.peers(slot) if self.is_open(s)] or [self[slot].total]
        return Sum(median(total.value for total in totals), median(total.per for total in totals))

    @cached_property
    def _level(self) -> float:
        """The baseline's level against that of all the reference slots."""
        ordinary = [slot for slot in self.within(self.baseline) if self.is_open(slot) and not self.holiday(slot)]
        pairs = [(self[slot].total, self._typical(slot)) for slot in ordinary]
        ratios = [(own.per if usual.per else own.value) / usual.bulk for own, usual in pairs if usual.bulk]
        return median(ratios) if ratios else 1
