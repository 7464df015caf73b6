"""Running the checks: those that always run, then the rest in an order, until no other could be the cause."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from statistics import median

from core.desks.metric.case import Inquiry, MetricThresholds
from core.desks.metric.checks import ALWAYS, CHECKS, FAULTS, MEASURED, OVERLAPS
from core.desks.metric.checks.leaves import gross_move, leaves_of
from core.desks.metric.engines import open_engine
from core.desks.metric.study import Result, Study, percent
from core.desks.metric.watching import CheckState, tell
from core.evidence.events import Event
from core.ledger.books import Books

Watcher = Callable[[str, Result | None], object]  # is told a check's name when it starts, and its result when it ends
_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_RIVAL = 0.5  # of the leading cause: a check that might find this much is run before the run stops


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def first_read(case: Inquiry, limits: MetricThresholds, books: Books) -> "Run":
    return Run(case, limits, books)


class Run:
    """It holds a connection open until `finish` or `close`."""

    def __init__(self, case: Inquiry, limits: MetricThresholds, books: Books) -> None:
        self._since, self._logged = time.perf_counter(), 0
        self._engine = open_engine(case.metric.table, case.home)
        self.stopped = ""  # why, if it did
        try:
            self.study = Study(case, limits, self._engine, books.all(Event))
            for name in ALWAYS:
                self.check(name)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.close()

    def check(self, name: str) -> Result:
        study = self.study
        if name == "pricing" and self._largest_stray() >= study.limits.cause_percent / 100 * abs(study.compared_change):
            self.check("outlier")  # or a mistyped price would be counted by both
        if name not in study.results:
            old = _WATCHER.get() or (lambda _name, _result: None)
            old(name, None)
            tell(CheckState(name, CHECKS[name].title))
            result = study.results[name] = CHECKS[name].run(study)
            self._charge(result)
            if not result.queries and result.outcome != "not_applicable" and study.spans:
                result.data["reads"] = study.series_query.sql
            old(name, result)
            tell(CheckState(name, CHECKS[name].title, result.outcome, result.text))
        return study.results[name]

    def finish(self, order: Sequence[str] | None = None) -> None:
        """With no order, every check runs. With one, the run may stop early."""
        study = self.study
        try:
            if order and not study.case.all_checks and not study.forecast and study.metric.measure in ("sum", "count"):
                self._since = time.perf_counter()
                self.stopped = self._until_explained(order)
            for name in CHECKS:
                if not self.stopped:
                    self.check(name)
                elif name not in study.results:
                    study.results[name] = Result("skipped", self.stopped)
        finally:
            self.close()

    @property
    def verdict(self) -> str:
        results = self.study.results

        def largest(names: Sequence[str]) -> str | None:
            confirmed = [name for name in names if name in results and results[name].outcome == "confirmed"]
            return max(confirmed, key=lambda name: abs(results[name].size or 0), default=None)

        if found := largest(FAULTS) or largest(MEASURED) or largest(OVERLAPS) or largest(["segment"]):
            return found
        unjudged = results["normal_variation"].outcome == "not_applicable"
        flat = abs(self.study.change) <= 0.005 * abs(self.study.level(self.study.totals[1]))
        return "normal_variation" if self.study.usual or (unjudged and flat) else "unexplained"

    def _until_explained(self, order: Sequence[str]) -> str:
        study = self.study
        enough = study.limits.stop_percent / 100
        if self.verdict in FAULTS and study.change and -enough <= study.sound_change / study.change <= 1 - enough:
            self.check("segment")
            return self._because(self.verdict, study.change - study.sound_change)
        for name in (name for name in order if name in MEASURED and self.verdict not in FAULTS):
            self.check(name)
            if self.verdict in MEASURED:
                leader, size = self.verdict, study.results[self.verdict].size or 0
                if abs(size) >= enough * abs(study.sound_change) and self._has_no_rival(leader, size):
                    return self._because(leader, size)
        return ""

    def _because(self, name: str, size: float) -> str:
        share = percent(size, self.study.change)
        return f"The check “{CHECKS[name].title}” explains {share} of the change, and left no room for a larger cause."

    def _has_no_rival(self, leader: str, size: float) -> bool:
        """A larger cause could hide only behind something that offsets it. Wherever one might, its check is run."""
        study, room = self.study, _RIVAL * abs(size)
        self.check("calendar")  # it reads the series, and costs no query
        if max(self._largest_stray(), self._oddest_day()) >= room:
            self.check("outlier")
        if self._average_price_effect() * size / abs(size) >= room or "prices" in study.metric.links:
            self.check("pricing")
        if self.verdict != leader:
            return False
        gross = self.check("segment").data.get("gross", 0)
        item = study.metric.roles.get("item")
        if item and item not in study.metric.by and not {"stockout", "pricing"} <= study.results.keys():
            gross = max(gross, gross_move(leaves_of(study, [item]), size))
            self._charge(study.results["segment"])
        return bool(gross - abs(size) < room)

    def _largest_stray(self) -> float:
        """How far the periods' largest row lies beyond an ordinary slot's largest."""
        study = self.study
        if study.forecast:
            return 0
        line = study.timeline
        largest = [line[slot].largest for span in study.spans for slot in line.touched(span)]
        return max(largest) - median(largest)

    def _oddest_day(self) -> float:
        """An order of many rows shows in no single row, and does show in its day."""
        study, line = self.study, self.study.timeline
        if "record" not in study.metric.roles:
            return 0
        gaps = [
            [line[s].total.value - line.expected(s).value for s in study.slots(side) if line[s].rows] for side in (0, 1)
        ]
        return max(max(abs(gap - median(side)) for gap in side) if len(side) > 2 else float("inf") for side in gaps)

    def _average_price_effect(self) -> float:
        study, line = self.study, self.study.timeline
        units = [sum(line[slot].quantity for slot in study.slots(side)) for side in (0, 1)]
        now, before = (line.total(span).value for span in study.spans)
        return now - before * units[0] / units[1] if all(units) else 0

    def _charge(self, result: Result) -> None:
        """The queries and the time since the last check ended. The first check bears those that all share."""
        log, now = self.study.probe.log, time.perf_counter()
        result.queries = [*result.queries, *log[self._logged :]]
        result.seconds += now - self._since
        self._since, self._logged = now, len(log)
