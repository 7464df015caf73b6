"""What every check is given: the two periods, their totals, the series, and what earlier checks found."""

from collections.abc import Sequence
from functools import cached_property

from core.desks.metric.case.inquiry import FORECAST, Inquiry, MetricThresholds
from core.desks.metric.case.periods import Span
from core.desks.metric.details import CheckFigures
from core.desks.metric.reading import suggest
from core.desks.metric.rules.engine import Engine, OpenEngine
from core.desks.metric.rules.probe import Probe, Sum, aliased, commas
from core.desks.metric.rules.results import NO_FIGURES, Established, Result
from core.desks.metric.rules.series import read_series
from core.desks.metric.rules.staggered import carry_readings
from core.desks.metric.rules.totals import Unmatched, forecast_totals, period_totals
from core.evidence.events import Event
from core.evidence.records import Record

PERIOD, BASELINE = SIDES = 0, 1  # a side is a place in `spans` and in `totals`, and a column of the probe's rows
LEAST_CAUSE, _LEAST_FAULT = 0.005, 0.01  # of the baseline; under a flat total, any trifle is most of the change
MOST = 0.5  # of the change; what explains less is part of it, and not the cause
LARGE_MOVE = 0.25  # of its own baseline; a segment that moved so far is never ruled out
_OFFSET = 5  # times a usual change; an effect beyond that was cancelled by others
_STEADY_BEFORE = 14  # slots before the period in which a steady source or seller must have been seen
_FEW_VALUES = 500
_WORTH_COPYING, _FITS_IN_MEMORY = 200_000, 3_000_000  # rows in the series, and near the periods


class Study:
    """A question against a forecast may have no period. Then `spans` is empty, and there is no `timeline`."""

    def __init__(
        self,
        case: Inquiry,
        limits: MetricThresholds,
        engine: Engine,
        open_engine: OpenEngine,
        events: Sequence[Record[Event]],
    ) -> None:
        self.case, self.metric, self.limits, self.events = case, case.metric, limits, events
        self.probe = Probe(case, engine)
        self.open_engine = open_engine  # for linked tables
        self.forecast = case.baseline == FORECAST
        self.results: dict[str, Result] = {}
        self._levels: dict[Span, float | None] = {}
        self.established = Established()
        self.spans: list[Span] = []  # as compared: a partial period cuts both, and a level takes their ends
        self.periods: list[Span] = []  # as asked
        self.carried = ""  # the holder, where each counts with its latest reading
        if case.period:
            self.timeline = read_series(case, self.probe)
            self.series_query = self.probe.log[-1]
            if holder := carry_readings(self.probe, self.timeline):
                self.carried, self.timeline = holder, read_series(case, self.probe)
                self.series_query = self.probe.log[-1]
            self.period, self.baseline = self.timeline.period, self.timeline.baseline
            self.periods = [self.period] if self.forecast else [self.period, self.baseline]
            self.spans = list(map(self.timeline.counted, self.periods))
            self._copy_recent_rows()
        if self.forecast:
            self.totals, self.unmatched = forecast_totals(self.probe, self.spans)
        else:
            self.totals, self.unmatched = period_totals(self.probe, self.timeline), Unmatched()
        self.compared = self.totals  # over `spans`

    def level(self, total: Sum) -> float:
        """The metric's value."""
        if self.metric.is_ratio:
            return total.value / total.per if total.per else 0
        return total.value

    def levels(self, spans: Sequence[Span]) -> list[float | None]:
        """None where a span has no rows. Distinct counts and percentiles do not add up over days, and take a query."""
        line = self.timeline
        if not self.metric.needs_its_rows:
            return [self.level(line.total(span)) if line.has_rows(span) else None for span in spans]
        if new := [span for span in spans if span not in self._levels]:
            found = zip(new, self.probe.totals(new), strict=True)
            self._levels |= {span: total.value if rows else None for span, (total, rows) in found}
        return [self._levels[span] for span in spans]

    @property
    def change(self) -> float:
        return self.level(self.totals[PERIOD]) - self.level(self.totals[BASELINE])

    @property
    def compared_change(self) -> float:
        """At the same cut-off."""
        return self.level(self.compared[PERIOD]) - self.level(self.compared[BASELINE])

    @property
    def sound_change(self) -> float:
        """At the same cut-off, and without what a pipeline fault did."""
        fault = self.results.get("data_gap")
        return self.compared_change - (fault.size if fault and fault.counts and fault.size else 0)

    def effect(self, current: Sum, baseline: Sum) -> float:
        """How much of the change goes once these amounts are put back into the two periods."""
        mended = self.level(self.compared[PERIOD] + current) - self.level(self.compared[BASELINE] + baseline)
        return self.compared_change - mended

    def is_material(self, size: float, least: float = LEAST_CAUSE) -> bool:
        share = self.limits.cause_percent / 100 * abs(self.compared_change)
        return bool(size) and abs(size) >= max(share, least * abs(self.level(self.compared[BASELINE])))

    def fault_matters(self, size: float) -> bool:
        return self.is_material(size, _LEAST_FAULT)

    def confirms(self, check: str) -> bool:
        return check in self.results and self.results[check].confirmed

    @property
    def usual(self) -> bool:
        return self.confirms("normal_variation")

    def cause(self, size: float, text: str, figures: CheckFigures = NO_FIGURES, least: float = LEAST_CAUSE) -> Result:
        """A measured effect, judged by its size."""
        if not self.is_material(size, least):
            return Result("ruled_out", f"{text} That is too little to matter." if size else text, size, figures=figures)
        if self.usual and abs(size) > _OFFSET * abs(self.sound_change):
            return Result("ruled_out", f"{text} Other moves all but offset that.", size, counts=True, figures=figures)
        if size * self.sound_change <= 0:
            return Result("ruled_out", f"{text} That worked against the change.", size, counts=True, figures=figures)
        return Result("confirmed", text, size, counts=True, figures=figures)

    def share(self, check: str) -> float:
        """Of the change, that a confirmed check accounts for. Below zero, it worked against it."""
        return (self.results[check].size or 0) / self.change if self.confirms(check) and self.change else 0

    def show(self, amount: float) -> str:
        return self.metric.show(amount)

    def signed(self, amount: float) -> str:
        return self.metric.show(amount, signed=True)

    def slots(self, side: int) -> range:
        return self.timeline.within(self.spans[side])

    @property
    def where(self) -> str:
        return " & ".join(condition.text for condition in self.probe.conditions)

    @property
    def is_about_an_item(self) -> bool:
        return any(condition.column == self.metric.roles.get("item") for condition in self.probe.conditions)

    @cached_property
    def places(self) -> list[str]:
        """The dimensions that say where rows come from: those with few values that name no product or buyer."""
        roles, others = self.metric.roles, f"{suggest.PRODUCT}|{suggest.BUYER}"
        named = [
            name
            for name in self.metric.by
            if name not in (roles.get("item"), roles.get("id")) and not suggest.names(name, others)
        ]
        return [name for name in dict.fromkeys([roles.get("source"), *named]) if name in self.few_valued]

    @cached_property
    def few_valued(self) -> list[str]:
        names = [name for name in dict.fromkeys([*self.metric.by, self.metric.roles.get("source")]) if name]
        if not names:
            return []
        if (search := self.established.searched) and names == list(search.leaves.dimensions):
            return [name for name, own in zip(names, search.leaves.values, strict=True) if len(set(own)) <= _FEW_VALUES]
        columns = aliased(names)
        counted = commas([f"COUNT(DISTINCT {alias})" for alias in columns])
        [counts] = self.probe.ask(f"SELECT {counted} FROM {self.probe.rows(self.spans, columns)}")
        return [name for name, count in zip(names, counts, strict=True) if count <= _FEW_VALUES]

    @property
    def recent(self) -> list[Span]:
        """Both periods, and the slots just before the first."""
        return [*self.spans, Span(self.timeline.start(-_STEADY_BEFORE), self.period.start)]

    @property
    def recent_slots(self) -> list[int]:
        return sorted({slot for span in self.recent for slot in self.timeline.within(span)})

    def _copy_recent_rows(self) -> None:
        line = self.timeline
        near = sum(line[slot].rows for slot in self.recent_slots)
        if sum(slot.rows for slot in line.slots.values()) > _WORTH_COPYING and near < _FITS_IN_MEMORY:
            self.probe.keep_near([*self.recent, Span(self.recent[-1].start, self.period.end)])


def percent(part: float, whole: float) -> str:
    return f"{abs(part / whole):.1%}" if whole else "from nothing"


def up_or_down(change: float, baseline: float) -> str:
    """Such as `14.3% up`."""
    way = "up" if change >= 0 else "down"
    return f"{percent(change, baseline)} {way}" if baseline else f"{way} from nothing"
