"""A finished run as JSON: what scripts read, and what the page draws."""

from typing import Any

from core.desks.metric.case import WEEKDAYS
from core.desks.metric.checks import CHECKS
from core.desks.metric.periods import Span, moment
from core.desks.metric.rows import rounded
from core.desks.metric.study import Result, Study

_POINTS = 120


def details(study: Study) -> dict[str, Any]:
    current, baseline = map(study.level, study.totals)
    found = study.results["segment"].data
    return {
        "current": rounded(current),
        "baseline": rounded(baseline),
        "change": rounded(study.change),
        "percent": rounded(100 * study.change / abs(baseline)) if baseline else None,
        "currency": study.metric.currency,
        "segments": found.get("segments", []),
        "offsetting": found.get("offsetting", []),
        "checks": [_check(name, study.results[name]) for name in CHECKS],
        "order": [name for name, result in study.results.items() if result.outcome != "skipped"],
        "parts": parts(study),
        "queries": len(study.probe.log),
        "reading": reading(study),
        "series": _series(study) if study.spans else [],
    }


def parts(study: Study) -> list[dict[str, Any]]:
    """They add up to the change. Events and segments are none of them: they would count the same money again."""
    sizes = {name: rounded(result.size or 0) for name in CHECKS if (result := study.results[name]).counts}
    listed = [{"name": name, "title": CHECKS[name].title, "size": size} for name, size in sizes.items() if size]
    return [
        *listed,
        {"name": "unexplained", "title": "Unexplained", "size": rounded(study.change - sum(sizes.values()))},
    ]


def reading(study: Study) -> dict[str, Any]:
    metric = study.metric
    return {
        "metric": metric.title,
        "measure": metric.measure,
        "formula": metric.formula,
        "table": metric.table.name,
        "date": metric.date,
        "period": study.period.label if study.spans else "",
        "baseline": metric.expected if study.forecast else study.baseline.label,
        "where": [condition.text for condition in study.probe.conditions],
        "by": list(metric.by),
        "roles": metric.roles,
        "links": {kind: table.name for kind, table in metric.links.items()},
        "calendar": metric.calendar,
        "time_zone": metric.time_zone,
        "week_starts": WEEKDAYS[metric.week_starts],
        "suggested": list(metric.suggested),
    }


def sql_of(result: Result) -> str:
    return ";\n".join(query.sql for query in result.queries) or result.data.get("reads", "")


def _check(name: str, result: Result) -> dict[str, Any]:
    own = {
        key: value
        for key, value in result.data.items()
        if key not in ("segments", "offsetting", "cancel", "gross", "reads", "closed", "empty")
    }
    return {
        "name": name,
        "title": CHECKS[name].title,
        "result": result.outcome,
        "text": result.text,
        "size": None if result.size is None else rounded(result.size),
        "sql": sql_of(result),
        "queries": len(result.queries),
        "seconds": round(result.seconds, 4),
        **{key: rounded(value) if isinstance(value, float) else value for key, value in own.items()},
    }


def _series(study: Study) -> list[dict[str, Any]]:
    """By slot, from some periods before to the end. A slot with no rows has no value, which is not zero."""
    line = study.timeline
    last = line.slot_at(min(study.period.end, line.extent.end) - 1)
    own = len(line.within(study.period))
    first = max(min(line.slots, default=0), -min(max(28, 4 * own), max(_POINTS, own)))
    slots = sorted({*range(first, last + 1), *([] if study.forecast else line.within(study.baseline))})

    def side(slot: int) -> str:
        at = line.start(slot)
        spans: dict[str, Span] = {"period": study.period} | ({} if study.forecast else {"baseline": study.baseline})
        return next((name for name, span in spans.items() if span.start <= at < span.end), "earlier")

    return [
        {
            "at": moment(line.start(slot)).isoformat(),
            "side": side(slot),
            "value": rounded(study.level(line[slot].total)) if line[slot].rows else None,
        }
        for slot in slots[-8 * _POINTS :]
        if line[slot].rows or line.trades(slot)
    ]
