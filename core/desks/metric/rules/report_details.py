"""A finished run as the details of its report."""

from typing import Any

from core.desks.metric.case.inquiry import WEEKDAYS
from core.desks.metric.case.periods import moment, moment_text
from core.desks.metric.details import (
    CheckDetails,
    Contributor,
    DayMove,
    MetricDetails,
    Part,
    QuestionAsRead,
    SegmentMove,
    SeriesPoint,
)
from core.desks.metric.rules.checks import CHECKS
from core.desks.metric.rules.results import Result
from core.desks.metric.rules.rows import rounded
from core.desks.metric.rules.run import Run
from core.desks.metric.rules.study import Study
from core.desks.metric.rules.wording import heading, note

_EARLIER_PERIODS, _LEAST_EARLIER, _MOST_EARLIER = 4, 28, 120  # before the period in the chart; the last two are slots
_MOST_POINTS = 960


def details_of(run: Run) -> MetricDetails:
    study, movers = run.study, run.movers
    current, baseline = map(study.level, study.totals)
    placed = study.established.placement
    return MetricDetails(
        current=rounded(current),
        baseline=rounded(baseline),
        change=rounded(study.change),
        percent=rounded(100 * study.change / abs(baseline)) if baseline else None,
        currency=study.metric.shown_currency,
        segments=list(map(SegmentMove.model_validate, placed.segments)),
        offsetting=list(map(SegmentMove.model_validate, placed.offsetting)),
        checks=[_check(name, study.results[name]) for name in CHECKS],
        order=[name for name, result in study.results.items() if result.outcome != "skipped"],
        parts=parts(study),
        queries=len(study.probe.log),
        reading=reading(study),
        series=_series(study) if study.spans else [],
        whole=study.metric.whole,
        days=[DayMove(day=moment_text(study.timeline.start(slot)), change=rounded(size)) for slot, size in movers.days],
        contributors=[Contributor(where=one.where, change=rounded(one.change)) for one in movers.contributors],
        bridge=_bridge(run),
        heading=heading(study, run.verdict),
        note=note(study, run.verdict, movers),
    )


def _bridge(run: Run) -> list[Part]:
    """It adds up to the change, also where a total row holds more than the rows under it."""
    steps = [Part(name=name, title=name.capitalize(), size=rounded(size)) for name, size, _ in run.movers.bridge]
    if steps and run.study.metric.totals_hold_more and (rest := rounded(run.study.change - sum(s.size for s in steps))):
        steps.append(Part(name="unlisted", title="Not listed", size=rest))
    return steps


def parts(study: Study) -> list[Part]:
    """They add up to the change. Events and segments are none of them: they would count the same money again."""
    sizes = {name: rounded(result.size or 0) for name in CHECKS if (result := study.results[name]).counts}
    listed = [Part(name=name, title=CHECKS[name].title, size=size) for name, size in sizes.items() if size]
    left = rounded(study.change - sum(sizes.values()))
    return [*listed, Part(name="unexplained", title="Unexplained", size=left)]


def reading(study: Study) -> QuestionAsRead:
    metric = study.metric
    return QuestionAsRead(
        metric=metric.title,
        measure=metric.measure,
        formula=metric.formula,
        table=metric.table.name,
        date=metric.date,
        period=study.period.label if study.spans else "",
        baseline=metric.expected if study.forecast else study.baseline.label,
        where=[condition.text for condition in study.probe.conditions],
        by=list(metric.by),
        roles=metric.roles,
        links={kind: table.name for kind, table in metric.links.items()},
        calendar=metric.calendar,
        time_zone=metric.time_zone,
        week_starts=WEEKDAYS[metric.week_starts],
        suggested=list(metric.suggested),
    )


def _check(name: str, result: Result) -> CheckDetails:
    figures = result.figures.model_dump(exclude_unset=True)
    own: dict[str, Any] = {key: rounded(value) if isinstance(value, float) else value for key, value in figures.items()}
    return CheckDetails(
        name=name,
        title=CHECKS[name].title,
        result=result.outcome,
        text=result.text,
        size=None if result.size is None else rounded(result.size),
        sql=result.sql,
        queries=len(result.queries),
        seconds=round(result.seconds, 4),
        **own,
    )


def _series(study: Study) -> list[SeriesPoint]:
    """By slot, from some periods before to the end. A slot with no rows has no value, which is not zero."""
    line = study.timeline
    last = line.slot_at(min(study.period.end, line.extent.end) - 1)
    own = len(line.within(study.period))
    earlier = min(max(_LEAST_EARLIER, _EARLIER_PERIODS * own), max(_MOST_EARLIER, own))
    first = max(min(line.slots, default=0), -earlier)
    spans = {"period": study.period} if study.forecast else {"period": study.period, "baseline": study.baseline}
    first = min(line.slots) if line.coarse else first
    slots = sorted({*range(first, last + 1), *([] if study.forecast else line.within(study.baseline))})
    slots = [slot for slot in slots if line[slot].rows or line.trades(slot)]

    def side(slot: int) -> str:
        at = line.start(slot)
        return next((name for name, span in spans.items() if span.start <= at < span.end), "earlier")

    return [
        SeriesPoint(
            at=moment(line.start(slot)).isoformat(),
            side=side(slot),
            value=rounded(study.level(line[slot].total)) if line[slot].rows else None,
        )
        for slot in slots[-_MOST_POINTS:]
    ]
