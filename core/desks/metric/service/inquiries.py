"""A picked or typed question, as a case."""

import re
from collections.abc import Mapping, Sequence

from core.desks.metric.case.inquiry import BASELINES, FORECAST, LAST_YEAR, PREVIOUS, Definition, Inquiry
from core.desks.metric.case.periods import Unit, around, read_period
from core.desks.metric.reading import suggest
from core.desks.metric.reading.conditions import condition_texts, with_conditions
from core.desks.metric.reading.questions.measures import measurable
from core.desks.metric.service.connections import home
from core.desks.metric.service.currencies import check_currencies
from core.desks.metric.service.definitions import define
from core.desks.metric.service.specs import Spec
from core.desks.metric.service.stored_tables import kept
from core.desks.metric.service.tables import Source
from core.desks.metric.service.typed_questions import Understood, understand
from core.desks.metric.service.vocabulary import probing
from core.engine.callers import Caller
from core.errors import Ambiguous, BadInput
from core.evidence.redaction import redact
from core.intake.options import ReadOptions

UNSAID = "nothing to measure"
_SPELLINGS = {
    PREVIOUS: r"prev(?:ious)?(?:[ _-]period)?|prior",
    LAST_YEAR: r"last[ _-]?year|yoy|year[ _-]ago",
    FORECAST: r"forecast|budget|expected|plan",
}


def define_for_questions(
    caller: Caller,
    source: Source | None = None,
    spec: Spec | None = None,
    options: ReadOptions | None = None,
    *,
    links: Mapping[str, Source] | None = None,
    like: Definition | None = None,
) -> Definition:
    """Like `define`, but where the table does not say what to measure, that is left for the question to say."""
    spec = spec or Spec()
    try:
        return define(caller, source, spec, options, links=links, like=like)
    except Ambiguous as question:
        if question.option != "value" or spec.measure:
            raise
    rows = define(caller, source, spec.model_copy(update={"measure": "count"}), options, links=links, like=like)
    is_open = measurable(rows.table.columns, rows.date)
    return rows.model_copy(update={"suggested": (*rows.suggested, UNSAID)}) if is_open else rows


def inquire(
    caller: Caller,
    metric: Definition,
    period: str = "",
    *,
    baseline: str = "",
    where: str | Sequence[str] = (),
    question: str = "",
    audience: str = "",
    all_checks: bool = False,
    keep: bool = True,
    understood: Understood | None = None,
) -> Inquiry:
    """A case for `answer`. What is picked wins over what is typed. `keep` copies its table into the workspace.

    `understood` is the question as it was read before, and perhaps corrected. It is then not read again.
    """
    caller.require("analyst", "metric")
    question = redact(" ".join(question.split()))
    if question and not understood:
        understood = understand(caller, metric, question, audience=audience, period=period.strip())
    typed = understood or Understood(metric)
    metric, columns = typed.metric, typed.metric.table.columns
    picked = condition_texts(where, columns)
    period = period.strip() or typed.period
    baseline = baseline.strip() or typed.baseline or (FORECAST if metric.expected and not period else PREVIOUS)
    baseline = next((name for name, forms in _SPELLINGS.items() if re.fullmatch(forms, baseline.lower())), baseline)
    if baseline == FORECAST and not metric.expected and (column := suggest.forecast(columns)):
        metric = metric.model_copy(update={"expected": column, "suggested": (*metric.suggested, "forecast")})
    _check(metric, period, baseline)
    where = with_conditions(picked, condition_texts(typed.where, columns), columns)
    check_currencies(caller, metric, where)
    return Inquiry(
        metric=kept(caller, metric) if keep else metric,
        period=period,
        baseline=baseline,
        where=tuple(where),
        question=question,
        premise=typed.premise,
        remarks=typed.remarks,
        audience=audience.strip(),
        all_checks=all_checks,
        home=str(home(caller)),
    )


def periods(caller: Caller, metric: Definition, unit: Unit = "week", *, count: int = 120) -> list[str]:
    """The latest periods of this unit that the table has an earlier one for, latest first."""
    caller.require("analyst", "metric")
    if not metric.date:
        raise _no_date(metric)
    with probing(caller, metric) as probe:
        extent = probe.extent()
    last = around(extent.last_day, unit, metric.week_starts)
    return [span.label for back in range(count) if (span := last.back(back)).start > extent.start]


def _check(metric: Definition, period: str, baseline: str) -> None:
    if UNSAID in metric.suggested:
        choices = ", ".join(measurable(metric.table.columns, metric.date))
        raise BadInput(f"It is not clear what to measure. Name one of these in the question: {choices}.")
    if baseline == FORECAST and not metric.expected:
        raise BadInput("Name the column that holds the forecast.")
    if baseline == FORECAST and metric.measure == "distinct":
        raise BadInput("A distinct count cannot be set against a column of forecasts, since those do not add up.")
    if baseline != FORECAST and not period:
        raise BadInput("Say which period, such as 2026-W13, or name a forecast column.")
    if period and not metric.date:
        raise _no_date(metric)
    if period:
        read_period(period, metric.week_starts, metric.time_zone)
    if baseline not in BASELINES:
        read_period(baseline, metric.week_starts, metric.time_zone)


def _no_date(metric: Definition) -> BadInput:
    return BadInput(f"Name the date column. The columns are: {', '.join(metric.table.columns)}.")
