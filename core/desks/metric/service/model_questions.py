"""A model reads a whole question against the table's columns and values, and code checks what it replies."""

import json
import re
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from core.desks.metric.case.inquiry import BASELINES, COUNTS, Measure
from core.desks.metric.case.periods import canonical, read_period
from core.desks.metric.reading.conditions import conditions
from core.desks.metric.reading.expressions import ROWS, WHERE, arithmetic
from core.desks.metric.reading.questions import Measured, Reading, Unclear, Vocabulary
from core.desks.metric.reading.questions.column_words import stems
from core.desks.metric.reading.questions.measures import measurable
from core.desks.metric.reading.questions.plain_words import BEFORE_A_FILTER, NARROWING, NEGATIONS
from core.desks.metric.reading.questions.time_parser import FISCAL_YEAR
from core.desks.metric.reading.questions.words import NoReading
from core.desks.metric.service.vocabulary import probing
from core.engine.callers import Caller
from core.errors import BadInput, ModelUnavailable
from core.evidence.findings import quoted
from core.llm.model import Model, Question, Spent

_VALUES, _COLUMNS = 30, 12  # of text, as many as it is shown
_INSTRUCTIONS = """Read an analyst's question about why a metric moved. The table has dates by the {grain}, from \
{first} to {end}. {rows} "Now", "this" and "latest" count from its end, and its last whole week is {week}.
period: 2026-W13 (ISO week), 2026-03, 2026-Q1, 2026-H1, 2026, a date, or START..END of dates. Blank if none is named.
baseline: previous, last-year, forecast, or a period. One that names no year comes before the period. "Since X" sets \
the latest {grain} against X.
where: the conditions that the question asks for, such as region=South, region=South|North, region!=South, \
quantity>0, or {date}=Saturday|Sunday for weekdays. Use only the columns and values in the sources.
value: the column to measure, or arithmetic on columns. Blank is the table's present metric: {formula}. People seldom \
use a column's own name: take the one that an analyst would mean. A column called value is whatever the question \
calls it.
measure: "as_it_is", unless the question asks for another. "level" is a stock at the period's end. "count" counts \
rows, and "distinct" the values of a column. "mean" and the percentiles are over rows. "ratio" divides the sum of \
value by that of per: either may be "rows", per may be "distinct COLUMN" of orders, and a share is value \
"X where CONDITION" with per "X".
unclear: words of the question for which two readings are about as likely and would give different figures, that name \
what the table lacks, or that these fields cannot express, such as one segment against another or an event with no \
dates. Leave out words that only ask, stress or restate. If it is empty, your reading is acted on."""


class ModelReading(BaseModel):
    period: str = Field(max_length=60)
    baseline: str = Field(max_length=60)
    where: list[str]
    value: str
    per: str
    measure: Literal["as_it_is"] | Measure
    direction: Literal["fall", "rise", "unstated"]
    unclear: list[str]


def with_a_model(
    caller: Caller, model: Model, question: str, plain: Reading | BadInput, known: Vocabulary
) -> Reading | BadInput:
    """`plain` is what rules made of the question. It stands wherever the model fails, is unsure or fails a check."""
    if isinstance(plain, NoReading) or (isinstance(plain, Unclear) and plain.word == FISCAL_YEAR):
        return plain
    try:
        said = model.ask(_request(question, known), Spent()).value
        if said.unclear:
            return plain
        read = _checked(said, known)
        if isinstance(plain, BadInput):
            _check_negation(question, read)
            return read
        if not plain.unread:
            return plain if _agree(caller, plain, read, known) else _disputed(plain)
        return _merged(caller, question, plain, read, known)
    except (ModelUnavailable, BadInput):
        return plain


def _request(question: str, known: Vocabulary) -> Question[ModelReading]:
    metric, calendar = known.metric, known.calendar
    sources = [
        quoted(question, "the question"),
        quoted(json.dumps(metric.table.columns, ensure_ascii=False), f"columns of {metric.table.name}"),
    ]
    asked = {word[:5] for word in re.findall(r"\w{3,}", question.casefold())}
    for name, values in list(known.values.items())[:_COLUMNS]:
        # Those that share a word with the question come first, and then the commonest.
        shown = sorted(
            values, key=lambda value: -len(asked & {word[:5] for word in re.findall(r"\w+", value.casefold())})
        )
        which = f"values of {name}" if len(values) <= _VALUES else f"{_VALUES} of the {len(values):,} values of {name}"
        sources.append(quoted(json.dumps([value[:60] for value in shown[:_VALUES]], ensure_ascii=False), which))
    is_a_series = metric.date and not known.rows.are_events and known.rows.one_for_each(metric.date)
    rows = (
        "Each row is one event."
        if known.rows.are_events
        else f"A date has {'one row' if is_a_series else 'several rows'}."
    )
    instructions = _INSTRUCTIONS.format(
        grain=calendar.grain, first=calendar.first, end=calendar.end, week=calendar.whole("week").label, rows=rows,
        date=metric.date, formula=metric.formula if metric.value else "none, or a count of rows",
    )  # fmt: skip
    return Question(instructions, ModelReading, sources=sources)


def _checked(said: ModelReading, known: Vocabulary) -> Reading:
    """It may use only columns, values and dates that the table has."""
    metric, calendar = known.metric, known.calendar
    columns = metric.table.columns
    where = [found for text in said.where for found in conditions(text, columns)]
    for condition in (*where, *(conditions(said.value.partition(WHERE)[2], columns) if WHERE in said.value else ())):
        condition.sql(columns)
        is_named = condition.operator in ("=", "!=") and columns[condition.column] == "text"
        if is_named and not set(condition.values) <= {None, *known.values.get(condition.column, ())}:
            raise BadInput("The model named a segment that the table does not have.")
    measure = "ratio" if said.per else None if said.measure == "as_it_is" else said.measure
    value = said.value or (metric.value if measure not in (None, "count") else "")
    if (measure, value) == ("count", ROWS):
        value = ""
    for text in filter(None, (value, said.per)):
        if not (
            text in columns
            if measure in COUNTS
            else set(arithmetic(text, columns).columns) <= {*measurable(columns, metric.date)}
        ):
            raise BadInput("The model named a column that cannot be measured.")
    named = said.baseline.strip().lower()
    period, baseline = canonical(said.period), named if named in BASELINES else canonical(said.baseline)
    for span in (read_period(text) for text in (period, baseline) if text not in ("", *BASELINES)):
        if span.last_day < calendar.first or span.first_day > calendar.end:
            raise BadInput("The model named a period that the table does not have.")
    read = Reading(period, baseline, [condition.text for condition in where])
    read.measured = Measured(value, measure, said.per) if value or measure else None
    read.premise = read.premise.model_copy(
        update={"direction": None if said.direction == "unstated" else said.direction}
    )
    read.inferred = ["A model read the question. Check its reading."]
    return read


def _merged(caller: Caller, question: str, plain: Reading, read: Reading, known: Vocabulary) -> Reading:
    """The rules' dates stand, unless an unread word may be of time. No condition may be lost, or word dropped."""
    _check_negation(question, read)
    left = {word for run in plain.unread for word in re.findall(r"\w+", run.casefold())}
    is_of_time = bool(left & (NARROWING - NEGATIONS)) or any(map(str.isdigit, "".join(left)))
    is_exact = plain.period and plain.baseline and not is_of_time
    when = plain if is_exact else read
    period, baseline = when.period or plain.period, when.baseline or plain.baseline
    figure = read.measured.value if read.measured else ""
    if plain.where and not (read.where or set(stems(" ".join(plain.where))) & set(stems(figure))):
        raise BadInput("The model left out a segment that the question names.")
    adds = (period, baseline) != (plain.period, plain.baseline or baseline) or not _agree(caller, plain, read, known)
    adds = adds or read.where != plain.where
    for run in plain.unread:
        is_a_filter = re.search(rf"(?i)\b(?:{BEFORE_A_FILTER}) {re.escape(run)}", question) and plain.measured
        if (is_a_filter or left & NEGATIONS) and not adds:
            raise BadInput("The model passed over a word that picks rows.")
    premise = plain.premise.model_copy(update={"direction": plain.premise.direction or read.premise.direction})
    return replace(
        read, period=period, baseline=baseline, by=plain.by, premise=premise, measured=read.measured or plain.measured,
        noun=plain.noun, if_a_flow=plain.if_a_flow if is_exact else "",
    )  # fmt: skip


def _check_negation(question: str, read: Reading) -> None:
    excludes = re.search(r"(?i)\b(?:excl\w*|except|without|outside|ex|non)\b", question)
    if excludes and not (read.where or read.measured):
        raise BadInput("The model left nothing out.")


def _agree(caller: Caller, plain: Reading, read: Reading, known: Vocabulary) -> bool:
    """On the figure and on the rows, however each is written."""
    metric = known.metric

    def figure(one: Measured | None) -> tuple[str, str]:
        value, measure, per = (one.value, one.measure, one.per) if one else ("", None, "")
        if per == ROWS and WHERE not in value:
            measure, per = "mean", ""
        if measure == "count":
            return "", measure
        return (value or metric.value).replace(" ", ""), per or (
            "" if measure in (None, "sum", "level", "mean") else measure
        )

    if figure(plain.measured) != figure(read.measured):
        return False
    if set(plain.where) == set(read.where):
        return True
    counts = set()
    for where in (plain.where, read.where, [*plain.where, *read.where]):
        with probing(caller, metric, where) as probe:
            counts.add(probe.ask(f"SELECT COUNT(*) FROM {probe.table} WHERE {probe.filter}")[0])
    return len(counts) == 1


def _disputed(plain: Reading) -> Reading:
    """The words that rules had to interpret are asked about after all."""
    return replace(plain, unread=[re.findall("“(.*?)”", told)[0] for told in plain.inferred])
