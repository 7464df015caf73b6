"""A typed question: rules read it against the table, a model reads it too, or a person is asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from core.desks.metric.case.inquiry import BASELINES, FORECAST, Definition, Premise
from core.desks.metric.case.periods import Unit, read_period
from core.desks.metric.reading import kinds, suggest
from core.desks.metric.reading.conditions import Condition
from core.desks.metric.reading.questions import Calendar, Measured, Reading, Unclear, Vocabulary, read_question, spelled
from core.desks.metric.reading.questions.calendar import UNITS
from core.desks.metric.reading.questions.column_words import stems
from core.desks.metric.reading.questions.measures import measurable
from core.desks.metric.reading.questions.segments import are_descriptions
from core.desks.metric.reading.questions.time_parser import FISCAL_YEAR
from core.desks.metric.service.currencies import has_a_currency_column
from core.desks.metric.service.definitions import define
from core.desks.metric.service.meanings import meanings, nearest_meanings
from core.desks.metric.service.model_questions import with_a_model
from core.desks.metric.service.saved import saved_metric
from core.desks.metric.service.specs import Spec
from core.desks.metric.service.vocabulary import has_one_row_for_each, vocabulary
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.dates import MONTHS
from core.evidence.redaction import redact

_CHOICES, _MOST_COLUMNS = 8, 500


@dataclass(frozen=True)
class Understood:
    """A question as it was read: what the page's controls are filled in with."""

    metric: Definition
    period: str = ""
    baseline: str = ""
    where: tuple[str, ...] = ()
    premise: Premise = field(default_factory=Premise)
    remarks: tuple[str, ...] = ()


def understand(
    caller: Caller, metric: Definition, question: str, *, audience: str = "", period: str = ""
) -> Understood:
    """Raises `Unclear` for a word that may change the answer. `period` is one that was picked."""
    caller.require("analyst", "metric")
    question, explained = redact(" ".join(question.split())), meanings(caller, metric)
    text, remarks = _with_meanings(question, explained)

    def by_rules(every_column: bool) -> tuple[Vocabulary, Reading | BadInput]:
        found = vocabulary(caller, metric, text, audience, period=period, every_column=every_column)
        known = _with_fiscal_year(found, explained)
        try:
            return known, read_question(text, known)
        except BadInput as error:
            return known, error

    known, reading = by_rules(every_column=False)
    if isinstance(reading, Reading) and reading.measured and reading.measured.saved:
        # A question about a file stays with that file.
        table, like = None if metric.name else metric.table, saved_metric(caller, reading.measured.saved)
        return understand(caller, define(caller, table, like=like), question, audience=audience, period=period)
    if not (_is_literal(reading) or metric.table.connection):
        known, reading = by_rules(every_column=True)
    if caller.services.model and not _is_literal(reading):
        reading = with_a_model(caller, caller.services.model, text, reading, known)
    if isinstance(reading, BadInput):
        raise reading
    if reading.unread:
        word = reading.unread[0]
        raise Unclear(word, list(dict.fromkeys([*nearest_meanings(caller, metric, word), *_choices(word, known)])))
    remarks += reading.inferred
    if metric.date and not (period or reading.period or reading.baseline == FORECAST):
        reading.period, unit = _latest(reading.baseline, known.calendar)
        remarks.append(f"The question names no period, so this is the latest whole {unit}, {reading.period}.")
    asked = _of_its_kind(caller, measuring(caller, metric, reading.measured or Measured()), reading)
    asked = asked.model_copy(update={"by": tuple(dict.fromkeys([*asked.by, *reading.by]))})
    return Understood(asked, reading.period, reading.baseline, tuple(reading.where), reading.premise, tuple(remarks))


def _is_literal(reading: Reading | BadInput) -> bool:
    """Whether every word is the table's own, or of a closed class, so that there is nothing to interpret."""
    return isinstance(reading, Reading) and not (reading.unread or reading.inferred)


def _latest(baseline: str, calendar: Calendar) -> tuple[str, Unit]:
    """The period of a question that names none: the latest of its baseline's length."""
    if baseline in ("", *BASELINES):
        return calendar.whole(calendar.usual_unit).label, calendar.usual_unit
    then = read_period(baseline, calendar.week_starts)
    if then.unit not in UNITS or calendar.whole(then.unit).start <= then.start:
        raise BadInput(f"The question names the baseline {baseline}, but no period. Name one.")
    return calendar.whole(then.unit).label, then.unit


def _of_its_kind(caller: Caller, metric: Definition, reading: Reading) -> Definition:
    """What the question calls a nameless figure, or how it speaks of time, may show that it is not to be summed."""
    if metric.measure == "sum" and kinds.named_as_price(reading.noun):
        if not (metric.date and has_one_row_for_each(caller, metric, metric.date, reading.where)):
            raise BadInput(
                f"Several rows' {reading.noun} cannot be added. Ask for the average or the median, or name one."
            )
        metric = measuring(caller, metric, Measured(metric.value, metric.may_be or "mean"))
    if reading.if_a_flow and not (metric.is_level or metric.may_be == "level"):
        raise BadInput(reading.if_a_flow)
    return metric


def measuring(caller: Caller, metric: Definition, measured: Measured) -> Definition:
    """Another metric on the same table, dates and conditions."""
    caller.require("viewer", "metric")
    wanted = (measured.value, measured.per, measured.measure or metric.measure)
    if measured == Measured() or (wanted == (metric.value, metric.per, metric.measure) and metric.value):
        return metric
    is_money = suggest.names(measured.value, f"{suggest.MONEY}|profit")
    is_the_same = (measured.value, measured.per) == (metric.value, metric.per)
    in_the_same_currency = metric.currency and (is_the_same or (is_money and not has_a_currency_column(caller, metric)))
    changes = {
        "name": None,
        "value": measured.value,
        "per": measured.per,
        "measure": measured.measure,
        "expected": metric.expected if measured.value == metric.value else "",
        "currency": metric.currency if in_the_same_currency else None,
        "roles": {role: name for role, name in metric.roles.items() if role in ("item", "record", "source")},
    }
    spec = Spec.of(metric).model_copy(update=changes)
    return define(caller, metric.table, spec, metric.table.options, links=metric.links)


def _with_meanings(question: str, explained: Mapping[str, str]) -> tuple[str, list[str]]:
    words = sorted(explained.keys() - {FISCAL_YEAR}, key=len, reverse=True)
    remarks = []

    def meant(match: re.Match[str]) -> str:
        assert match.lastindex
        meaning = explained[words[match.lastindex - 1]]
        remarks.append(f"“{match[0]}” is read as {meaning}." if meaning else f"“{match[0]}” is left out, as was asked.")
        return meaning

    any_of_them = "|".join(f"({spelled(word)})" for word in words) or "(?!)"
    return " ".join(re.sub(rf"(?i)(?<!\w)(?:{any_of_them})(?!\w)", meant, question).split()), remarks


def _with_fiscal_year(known: Vocabulary, explained: Mapping[str, str]) -> Vocabulary:
    said = explained.get(FISCAL_YEAR, "")[:3].title()
    month = next((number for number, name in enumerate(MONTHS, 1) if name[:3] == said), None)
    return replace(known, calendar=replace(known.calendar, fiscal_start=month))


def _choices(word: str, known: Vocabulary) -> list[str]:
    """Columns that share a stem with it, values that are like it, and then, unless it is a name, the other figures."""
    values = {
        value.casefold(): Condition(name, "=", (value,)).text for name, its in known.values.items() for value in its
    }
    short, own = word.casefold(), set(stems(word))
    names = [value.casefold() for its in known.values.values() if not are_descriptions(its) for value in its]
    alike = [name for name in names if short in (*re.findall(r"\w+", name), "".join(part[0] for part in name.split()))]
    alike += get_close_matches(short, values, 3, 0.7)
    numbers = get_close_matches(word, measurable(known.metric.table.columns, known.metric.date), _MOST_COLUMNS, 0)
    akin = sorted((name for name in numbers if own & set(stems(name))), key=lambda name: -len(own & set(stems(name))))
    others = [] if word.istitle() else numbers
    return list(dict.fromkeys([*akin, *(values[value] for value in alike), *others]))[:_CHOICES]
