"""What every check is given: the two periods, their totals, the series, and what earlier checks found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from core.desks.metric.case import FORECAST, Inquiry, MetricThresholds
from core.desks.metric.engines import Engine
from core.desks.metric.expressions import arithmetic, label
from core.desks.metric.periods import DAY, Span, baseline_of, moment, read_period
from core.desks.metric.probe import Probe, Query, Sum, aliased, listed, sum_of
from core.desks.metric.suggest import BUYER, PRODUCT, names
from core.desks.metric.timeline import LOOK_BACK, Slot, Timeline, public_holidays
from core.errors import BadInput
from core.evidence.events import Event
from core.evidence.figures import show_money
from core.evidence.records import Record
from core.intake.frames import quote

Outcome = Literal["confirmed", "ruled_out", "not_applicable", "skipped"]
HISTORY = {"week": 26, "month": 25, "quarter": 13, "year": 6}  # earlier periods that show what is usual
STEADY_BEFORE = 14  # slots before the period in which a steady source or seller must have been seen
_AFTER = 16  # slots after the periods, which show when a closure ended
_MOST_PLACES = 500
_LEAST_CAUSE, _LEAST_FAULT = 0.005, 0.01  # of the baseline
_OF_A_USUAL_CHANGE, _OFFSET = 0.4, 5
_LARGE = 200_000  # rows


@dataclass
class Result:
    outcome: Outcome
    text: str
    size: float | None = None
    counts: bool = False  # whether its size is one of the parts that add up to the change
    data: dict[str, Any] = field(default_factory=dict)
    records: Sequence[Record[Any]] = ()
    queries: Sequence[Query] = ()
    seconds: float = 0


@dataclass(frozen=True)
class Outliers:
    least: float  # the size of the smallest
    keys: Sequence[str]


def needs(what: str) -> Result:
    return Result("not_applicable", f"It needs {what}.")


class Study:
    def __init__(
        self, case: Inquiry, limits: MetricThresholds, engine: Engine, events: Sequence[Record[Event]]
    ) -> None:
        self.case, self.metric, self.limits, self.events = case, case.metric, limits, events
        self.probe = Probe(case, engine)
        self.forecast = case.baseline == FORECAST
        self.results: dict[str, Result] = {}
        self.silent: dict[tuple[str, str | None], list[int]] = {}  # sources, with the slots that lack them
        self.unsound: set[int] = set()  # slots with too few rows, or too many
        self.outliers: Outliers | None = None
        self.spans: list[Span] = []  # as compared: a partial period cuts both
        if case.period:
            self._read_series()
        self.totals = self._forecast_totals() if self.forecast else self._period_totals()
        self.compared = self.totals

    def level(self, total: Sum) -> float:
        return (total.value / total.per if total.per else 0) if self.metric.is_ratio else total.value

    @property
    def change(self) -> float:
        return self.level(self.totals[0]) - self.level(self.totals[1])

    @property
    def compared_change(self) -> float:
        return self.level(self.compared[0]) - self.level(self.compared[1])

    @property
    def sound_change(self) -> float:
        """At the same cut-off, and without what a pipeline fault did."""
        fault = self.results.get("data_gap")
        return self.compared_change - (fault.size or 0 if fault and fault.counts else 0)

    def effect(self, current: Sum, baseline: Sum) -> float:
        """How much of the change goes once these amounts are put back into the two periods."""
        return self.compared_change - (self.level(self.compared[0] + current) - self.level(self.compared[1] + baseline))

    def is_material(self, size: float, least: float = _LEAST_CAUSE) -> bool:
        share = self.limits.cause_percent / 100 * abs(self.compared_change)
        return bool(size) and abs(size) >= max(share, least * abs(self.level(self.compared[1])))

    def fault_matters(self, size: float) -> bool:
        return self.is_material(size, _LEAST_FAULT)

    @property
    def usual(self) -> bool:
        result = self.results.get("normal_variation")
        return bool(result and result.outcome == "confirmed")

    def cause(self, size: float, text: str, **data: Any) -> Result:
        """A measured effect, judged by its size. Noise could be the rest of a usual-sized change, so it takes more."""
        if not self.is_material(size) or (self.usual and abs(size) < _OF_A_USUAL_CHANGE * abs(self.sound_change)):
            return Result("ruled_out", f"{text} That is too little to matter." if size else text, size, data=data)
        if self.usual and abs(size) > _OFFSET * abs(self.sound_change):
            return Result("ruled_out", f"{text} Other moves all but offset that.", size, counts=True, data=data)
        if size * self.sound_change <= 0:
            return Result("ruled_out", f"{text} That worked against the change.", size, counts=True, data=data)
        return Result("confirmed", text, size, counts=True, data=data)

    def show(self, amount: float, signed: bool = False) -> str:
        return self.metric.show(amount, signed=signed)

    def slots(self, side: int) -> range:
        return self.timeline.within(self.spans[side])

    @cached_property
    def places(self) -> list[str]:
        """The dimensions that say where rows come from: those with few values that name no product or buyer."""
        roles = self.metric.roles
        named = [n for n in self.metric.by if n != roles.get("item") and not names(n, f"{PRODUCT}|{BUYER}")]
        return [name for name in dict.fromkeys([roles.get("source"), *named]) if name in self.few_valued]

    @cached_property
    def few_valued(self) -> list[str]:
        own = [name for name in dict.fromkeys([*self.metric.by, self.metric.roles.get("source")]) if name]
        if not own:
            return []
        columns = aliased(own)
        counted = listed([f"COUNT(DISTINCT {alias})" for alias in columns])
        [counts] = self.probe.ask(f"SELECT {counted} FROM {self.probe.rows(self.spans, columns)}")
        return [name for name, count in zip(own, counts, strict=True) if count <= _MOST_PLACES]

    @property
    def recent(self) -> list[Span]:
        """Both periods, and the slots just before the first."""
        return [*self.spans, Span(self.timeline.start(-STEADY_BEFORE), self.period.start)]

    def history(self) -> list[Span]:
        """The earlier periods that the table covers, latest first."""
        count = HISTORY.get(self.period.unit) or max(8, min(LOOK_BACK, 400 * DAY // self.period.length))
        earliest = max(self.timeline.extent.start, 0) // self.probe.step * self.probe.step
        return [span for n in range(1, count + 1) if (span := self.period.back(n)).start >= earliest]

    def _read_series(self) -> None:
        metric, probe = self.metric, self.probe
        extent, period = probe.extent(), read_period(self.case.period, metric.week_starts, metric.time_zone)
        grain = 1 if period.whole_days else self._grain(period)
        self.period = period = _snapped(period, grain, extent)
        other = (
            period.back(1)
            if self.forecast
            else baseline_of(period, self.case.baseline, metric.week_starts, metric.time_zone)
        )
        self.baseline = other = _snapped(other, grain, extent)
        if other.start < period.end and period.start < other.end:
            raise BadInput(f"The baseline {other.label} overlaps the period {period.label}.")
        self.spans = [period] if self.forecast else [period, other]
        self.grain = grain
        probe.origin, probe.step = period.start, DAY if period.whole_days else _step(period, grain)
        self.timeline = Timeline({}, period, other, extent, probe.step, public_holidays(metric.calendar))
        first = min(self.timeline.start(-LOOK_BACK), *(span.start for span in (period, *self.history())))
        self.shown = Span(min(first, other.start), max(period.end, other.end) + _AFTER * probe.step)
        extra = arithmetic(metric.expected, probe.columns).sql if self.forecast else probe.quantity or "0"
        largest = "COUNT(v)" if metric.measure == "distinct" else "MAX(ABS(v))"
        for slot, rows, valued, value, per, quantity, most, early, late in probe.groups(
            f"SELECT slot, COUNT(*), COUNT(v), {probe.sums}, SUM(q), {largest}, MIN(t), MAX(t) "
            f"FROM {probe.rows([self.shown], {'q': extra})} GROUP BY slot"
        ):
            sizes = float(quantity or 0), float(most or 0), int(early), int(late)
            self.timeline.slots[int(slot)] = Slot(rows, valued, sum_of(value, per), *sizes)
        self.series_query = probe.log[-1]
        near = {slot for span in self.recent for slot in self.timeline.within(span)}
        rows_near = sum(self.timeline[slot].rows for slot in near)
        if sum(slot.rows for slot in self.timeline.slots.values()) > _LARGE and rows_near < 15 * _LARGE:
            probe.keep_near([*self.recent, Span(self.recent[-1].start, period.end)])

    def _grain(self, period: Span) -> int:
        """The distance between rows' times, where they keep to a beat such as one a minute."""
        before = Span(period.start - max(7 * DAY, period.length), period.end + DAY)
        found = self.probe.ask(
            f"SELECT t FROM {self.probe.rows([before], filtered=False)} GROUP BY t ORDER BY t DESC LIMIT 500"
        )
        return math.gcd(*(int(a) - int(b) for (a,), (b,) in pairwise(found))) or 1

    def _period_totals(self) -> list[Sum]:
        found = self.probe.totals(self.spans)
        extent = self.timeline.extent
        covered = f"{self.metric.table.name} runs from {moment(extent.start)} to {moment(extent.end - 1)}"
        for span, what in zip(self.spans, ("period", "baseline"), strict=True):
            if span.start >= extent.end or span.end <= extent.start:
                raise BadInput(f"The {what} {span.label} has no rows: {covered.replace(' 00:00:00', '')}.")
        if not found[0][1] and not found[1][1]:
            raise self._no_rows()
        if self.timeline.slots and not any(slot.valued for slot in self.timeline.slots.values()):
            raise BadInput(f"{self.metric.formula} has no value in any row: it is blank, or divides by zero.")
        if self.metric.is_ratio and (
            empty := [s.label for s, (total, _) in zip(self.spans, found, strict=True) if not total.per]
        ):
            raise BadInput(f"{self.metric.title} has no value in {empty[0]}: it has no rows, or divides by zero.")
        return [total for total, _ in found]

    def _forecast_totals(self) -> list[Sum]:
        rows = self.probe.rows(self.spans, {"e": arithmetic(self.metric.expected, self.probe.columns).sql})
        [(count, value, per, expected, blank, foregone, unplanned)] = self.probe.ask(
            "SELECT COUNT(*), SUM(v), SUM(w), SUM(e), COUNT(CASE WHEN v IS NULL THEN e END), "
            f"SUM(CASE WHEN v IS NULL THEN e END), COUNT(CASE WHEN e IS NULL THEN v END) FROM {rows}"
        )
        if not count:
            raise self._no_rows()
        if expected is None:
            raise BadInput(f"The column {self.metric.expected} is blank in every row that was asked about.")
        self.blank_actuals, self.unplanned = (blank, sum_of(foregone)), unplanned
        return [sum_of(value, per), sum_of(expected, per)]

    def _no_rows(self) -> BadInput:
        from difflib import get_close_matches

        when = f" in {' or '.join(span.label for span in self.spans)}" if self.spans else ""
        message = f"No rows{when} have {' and '.join(c.text for c in self.probe.conditions) or 'a value'}."
        for condition in self.probe.conditions:
            name = quote(condition.column)
            found = self.probe.ask(
                f"SELECT {name} FROM {self.probe.table} GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 2000"
            )
            values = {text.casefold(): text for (value,) in found if (text := label(value))}
            if condition.operator == "=" and (given := condition.values[0]) and given not in values.values():
                close = [values[text] for text in get_close_matches(given.casefold(), values, 3)]
                return BadInput(f"{message} {condition.column} has: {', '.join(close or list(values.values())[:8])}.")
        return BadInput(message)


def shown(amount: float, is_ratio: bool, currency: str | None, signed: bool = False) -> str:
    sign = "+" if signed and amount > 0 else ""
    if amount and abs(amount) < (100 if is_ratio else 0.1):
        return f"{sign}{Decimal(f'{amount:.4g}'):f}" if abs(amount) > 1e-9 else "0"
    return sign + show_money(Decimal(f"{amount:.2f}") + 0, None if is_ratio else currency)


def percent(part: float, whole: float) -> str:
    return f"{abs(part / whole):.1%}" if whole else "from nothing"


def _snapped(span: Span, grain: int, extent: Span) -> Span:
    """A row stands for the interval that it opens, so a minute may be named by its first second."""
    start, end = (edge + (extent.start - edge) % grain for edge in (span.start, span.end))
    return span if span.whole_days or start == end else Span(start, end)


def _step(period: Span, grain: int) -> int:
    fitting = (period.length // n for n in range(12, 0, -1) if period.length % (n * grain) == 0)
    return next((step for step in fitting if step >= 60), period.length)
