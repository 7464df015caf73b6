"""The two totals that are compared, or the reason why the table has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from core.desks.metric.case.column_question import ColumnQuestion
from core.desks.metric.case.inquiry import Definition
from core.desks.metric.case.periods import Span, moment_text
from core.desks.metric.reading.conditions import label
from core.desks.metric.reading.sql import quote
from core.desks.metric.rules.probe import Probe, Sum, aliased, commas, sum_of
from core.desks.metric.rules.staggered import not_one_date
from core.desks.metric.rules.timeline import Timeline
from core.errors import BadInput
from core.evidence.wording import listed, some

_VALUES_SEARCHED, _VALUES_SHOWN = 2000, 8
_ALIKE = 0.75  # one wrong letter in four
_UNREAD = 0.1  # of a level's holders
_SUMMED = "add up every row"
_MAY_BE = {
    "level": ("a level, such as a balance or a headcount", "take each period's end"),
    "mean": ("a rate or an average", "average the rows"),
    "ratio": ("a rate", "divide one sum by the other"),
}


@dataclass(frozen=True)
class Unmatched:
    """Rows that have a forecast and no value, or a value and no forecast."""

    without_value: int = 0
    their_forecast: float = 0
    without_forecast: int = 0


def period_totals(probe: Probe, line: Timeline) -> list[Sum]:
    metric, extent, spans = probe.metric, line.extent, [line.period, line.baseline]
    for span, what in zip(spans, ("period", "baseline"), strict=True):
        if span.start >= extent.end or span.end <= extent.start:
            covered = f"runs from {moment_text(extent.start)} to {moment_text(extent.end - 1)}"
            raise BadInput(f"The {what} {span.label} has no rows: {metric.table.name} {covered}.")
    for span in spans:
        if line.beat and not line.beats(span) and not line.has_rows(span):
            raise BadInput(f"{metric.table.name} has one date a {line.beat}, so it has none in {span.label}.")
    found = probe.totals(list(map(line.counted, spans)))
    if not any(rows for _, rows in found):
        raise _no_rows(probe, spans)
    if line.slots and not any(slot.valued for slot in line.slots.values()):
        raise BadInput(f"{metric.formula} has no value in any row: it is blank, or divides by zero.")
    dates = max(sum(1 for slot in line.within(span) if line[slot].rows) for span in spans)
    _ask_before_summing(probe, max(rows for _, rows in found), dates > 1 or line.timed)
    if metric.is_level and dates > 1:
        _refuse_staggered_dates(probe, spans)
    for span, (total, _) in zip(spans, found, strict=True):
        is_blank = not any(line[slot].valued for slot in line.touched(span))
        if (metric.is_ratio and not total.per) or (is_blank and (metric.is_level or metric.is_percentile)):
            raise BadInput(f"{metric.title} has no value in {span.label}: it has no rows, or divides by zero.")
    return [total for total, _ in found]


def forecast_totals(probe: Probe, spans: Sequence[Span]) -> tuple[list[Sum], Unmatched]:
    if probe.metric.is_percentile:
        raise BadInput("A median or a percentile cannot be set against a column of forecasts.")
    if probe.metric.is_level and probe.metric.date and not spans:
        raise BadInput("A level is taken at a period's end, so it needs a period.")
    [(count, value, per, expected, without_value, their_forecast, without_forecast)] = probe.ask(
        "SELECT COUNT(*), SUM(v), SUM(w), SUM(e), COUNT(CASE WHEN v IS NULL THEN e END), "
        "SUM(CASE WHEN v IS NULL THEN e END), COUNT(CASE WHEN e IS NULL THEN v END) "
        f"FROM {probe.rows(spans, {'e': probe.expected}, whole=True)}"
    )
    if not count:
        raise _no_rows(probe, spans)
    _ask_before_summing(probe, count, several_dates=bool(probe.metric.date))
    if expected is None:
        raise BadInput(f"The column {probe.metric.expected} is blank in every row that was asked about.")
    if probe.metric.is_ratio and not per:
        raise BadInput(f"{probe.metric.title} has no value: it is blank, or divides by zero.")
    unmatched = Unmatched(without_value, sum_of(their_forecast).value, without_forecast)
    return [sum_of(value, per), sum_of(expected, per)], unmatched


def kind_question(metric: Definition) -> ColumnQuestion | None:
    if not metric.may_be:
        return None
    what, meaning = _MAY_BE[metric.may_be]
    answers = {"level" if metric.may_be == "level" else "rate": meaning, "flow": _SUMMED}
    question = f"{metric.value} may be {what}, so it is not summed unasked."
    return ColumnQuestion(question, metric.value, answers, "measure", {metric.may_be: meaning, "sum": _SUMMED})


def _ask_before_summing(probe: Probe, rows: int, several_dates: bool) -> None:
    """Where every kind would give the same figure, there is nothing to ask."""
    if (question := kind_question(probe.metric)) and (several_dates if probe.metric.may_be == "level" else rows > 1):
        raise question


def _refuse_staggered_dates(probe: Probe, spans: Sequence[Span]) -> None:
    """A holder that had a row on most dates and lacks the last has gone. One that seldom has a row was not read."""
    if not (names := [probe.metric.roles["id"]] if "id" in probe.metric.roles else probe.metric.by):
        return
    holders = aliased(names)
    dated = (
        f"SELECT {commas(holders)}, side, slot, DENSE_RANK() OVER (ORDER BY slot) AS nth, "
        f"MAX(slot) OVER (PARTITION BY side) AS latest FROM {probe.rows(spans, holders)}"
    )
    each = (
        "SELECT COUNT(DISTINCT nth) AS seen, MAX(nth) - MIN(nth) + 1 AS dates, COUNT(DISTINCT side) AS sides, "
        f"COUNT(DISTINCT CASE WHEN slot = latest THEN side END) AS ends FROM ({dated}) AS d GROUP BY {commas(holders)}"
    )
    unread = "CASE WHEN 2 * seen <= dates AND ends < sides THEN 1 END"
    [(count, missing)] = probe.ask(f"SELECT COUNT(*), COUNT({unread}) FROM ({each}) AS e")
    if missing > _UNREAD * count:
        raise not_one_date(probe, names)


def _no_rows(probe: Probe, spans: Sequence[Span]) -> BadInput:
    """Where a condition names a value that its column never has, it says which were probably meant."""
    when = f" in {' or '.join(span.label for span in spans)}" if spans else ""
    message = f"No rows{when} have {' and '.join(condition.text for condition in probe.conditions) or 'a value'}."
    for condition in probe.conditions:
        if condition.operator != "=" or not (given := condition.values[0]):
            continue
        found = probe.ask(
            f"SELECT {quote(condition.column)} FROM {probe.table} GROUP BY 1 ORDER BY COUNT(*) DESC, 1 "
            f"LIMIT {_VALUES_SEARCHED}"
        )
        values = [text for (value,) in found if (text := label(value))]
        if given in values:
            continue
        folded = {text.casefold(): text for text in values}
        if close := [folded[text] for text in get_close_matches(given.casefold(), folded, cutoff=_ALIKE)]:
            return BadInput(f"{message} Did you mean {listed(close, 'or')}?")
        return BadInput(f"{message} {condition.column} has: {some(values, _VALUES_SHOWN)}.")
    return BadInput(message)
