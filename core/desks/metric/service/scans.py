"""Each saved metric's latest period, with the unusual ones first."""

from collections.abc import Sequence
from typing import Literal

from core.desks.metric.case.inquiry import Definition
from core.desks.metric.details import MetricDetails
from core.desks.metric.records import CAUSE_WORDS, Investigation, Scan, metric_label
from core.desks.metric.rules.checks import RECURRING
from core.desks.metric.service.definitions import define
from core.desks.metric.service.follow_ups import reopened
from core.desks.metric.service.inquiries import inquire
from core.desks.metric.service.investigations import LATEST
from core.desks.metric.service.saved import saved_metric, saved_metrics
from core.desks.metric.service.stored_tables import may_name_paths
from core.desks.metric.service.storing import store
from core.desks.metric.service.vocabulary import calendar_of
from core.engine import answers
from core.engine.callers import Caller, stored
from core.errors import BadInput, PrecedentError
from core.evidence.clock import today


def scan(caller: Caller, names: Sequence[str] = (), *, save: bool = True) -> list[Scan]:
    """Investigate the latest whole period of these saved metrics, or of all, and keep what was found.

    With `save`, an unusual one also gets a saved report.
    """
    caller.require("analyst", "metric")
    metrics = [saved_metric(caller, name) for name in names] or saved_metrics(caller)
    before = {one.metric: one for one in latest_scans(caller)}
    found = [_scanned(caller, metric, before.get(metric.name), save) for metric in metrics]
    for one in found:
        store(caller, one.natural_key(), one, "scanned", restore=True)
    return in_order(found)


def latest_scans(caller: Caller) -> list[Scan]:
    """What the last scan found for each metric that is still saved."""
    names = {metric.name for metric in saved_metrics(caller)}
    return in_order([found.body for found in stored(caller, Scan) if found.body.metric in names])


def in_order(scans: Sequence[Scan]) -> list[Scan]:
    return sorted(scans, key=lambda one: (not one.unusual, not one.error, -abs(one.percent or 0), one.metric))


def _scanned(caller: Caller, saved: Definition, before: Scan | None, save: bool) -> Scan:
    """One metric that cannot be read does not stop the others."""
    try:
        return _investigated(caller, saved, before, save)
    except PrecedentError as error:
        return Scan(metric=saved.name, scanned_on=today(), error=error.on_a_page)


def _investigated(caller: Caller, saved: Definition, before: Scan | None, save: bool) -> Scan:
    metric = define(caller, like=saved_metric(caller, saved.name))
    if not metric.date:
        raise BadInput("It has no date column, and so no latest period.")
    calendar = calendar_of(caller, metric)
    period = calendar.whole(calendar.usual_unit).label
    if before and before.period > period and saved.table.origin and not may_name_paths(caller):
        return before  # a scheduler has read the file itself, which is newer than the saved copy
    report = answers.answer(caller, inquire(caller, metric, period, keep=False), memory=False, model=False, save=False)
    details = MetricDetails.of(report)
    standing = _standing(report.verdict, details)
    unusual = standing != "usual"
    report_id = before.report if before and before.summary == report.summary else ""
    if unusual and save and not report_id:
        report_id = answers.answer(caller, inquire(caller, metric, period), model=False).id
    return Scan(
        metric=saved.name, scanned_on=today(), period=period, figure=metric.show(details.current),
        change=metric.show(details.change, signed=True), percent=details.percent, unusual=unusual,
        judged=standing != "unjudged", verdict=_main_finding(report.verdict, unusual),
        summary=report.summary, report=report_id, last_time=_last_time(caller, metric, period),
    )  # fmt: skip


def _standing(verdict: str, details: MetricDetails) -> Literal["usual", "unusual", "unjudged"]:
    """A season or a trend excuses a change only where what it leaves is usual."""
    checks = {check.name: check for check in details.checks}
    variation = checks["normal_variation"]
    if checks["data_gap"].result == "confirmed":
        return "unusual"
    if variation.result == "confirmed":
        return "usual"
    if variation.result != "ruled_out":
        return "usual" if verdict in ("normal_variation", *RECURRING) else "unjudged"
    left = next(part.size for part in details.parts if part.name == "unexplained")
    noise = max((variation.high or 0) - details.baseline, details.baseline - (variation.low or 0))
    return "usual" if verdict in RECURRING and abs(left) <= noise else "unusual"


def _main_finding(verdict: str, unusual: bool) -> str:
    """Only a pipeline fault makes a change of a usual size unusual."""
    return "data_gap" if unusual and verdict == "normal_variation" else verdict


def _last_time(caller: Caller, metric: Definition, period: str) -> str:
    """The cause that was last confirmed for another period, or else the verdict of the last report on one."""
    for found in stored(caller, Investigation, metric_label(metric.title)):
        if found.body.period != period:
            return f"{CAUSE_WORDS[found.body.cause]} ({found.body.period or found.body.confirmed_on})"
    for line in answers.reports(caller, "metric", limit=LATEST):
        if metric.title in line.title and line.verdict in CAUSE_WORDS:  # only those are worth opening
            case, report = reopened(caller, line.id)
            when = MetricDetails.of(report).reading.period
            if case.metric.title == metric.title and not case.where and when not in ("", period):
                return f"{CAUSE_WORDS[line.verdict]} ({when}, not confirmed)"
    return ""
