"""A question's metric, periods, segments and premise. Every word is accounted for, or listed as unread."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import PurePath

from core.desks.metric.case.inquiry import COUNTS, PERCENTILES, Definition, Premise
from core.desks.metric.case.periods import WEEK, read_period
from core.desks.metric.reading import kinds, suggest
from core.desks.metric.reading.conditions import Condition, condition_texts
from core.desks.metric.reading.questions.calendar import Calendar
from core.desks.metric.reading.questions.column_words import is_singular, name_words, stem, stems
from core.desks.metric.reading.questions.measures import Measured, Rows, measurable, read_measure, read_statistic
from core.desks.metric.reading.questions.plain_words import (
    BEFORE_A_FILTER,
    FALL,
    GRAMMAR,
    IDLE,
    NARROWING,
    RISE,
    is_everyday,
)
from core.desks.metric.reading.questions.segments import Values, is_a_description, read_segments
from core.desks.metric.reading.questions.when import VERSUS, read_when
from core.desks.metric.reading.questions.word_classes import sizes_of_rows, take_a_breakdown, take_ordinary_words
from core.desks.metric.reading.questions.words import NoReading, Words, column_pattern, spelled
from core.errors import BadInput
from core.evidence.figures import find_figures

MAX_QUESTION = 1000
_BOUNDS = "over|under|above|below|than|least|most|up to"
_NAMELESS = r"^(?:(?:obs )?values?|total|count|cnt|n|y|number|figure|data)$"
_EACH = {"day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly", "year": "yearly|annual"}


@dataclass(frozen=True)
class Vocabulary:
    """What a question about this table can name."""

    metric: Definition
    values: Values
    calendar: Calendar
    saved: Sequence[str] = ()  # the names of other metrics
    names: Sequence[str] = ()  # others that may stand in it, such as its audience's
    rows: Rows = field(default_factory=Rows)


@dataclass
class Reading:
    period: str = ""
    baseline: str = ""
    where: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)
    measured: Measured | None = None
    premise: Premise = field(default_factory=Premise)
    unread: list[str] = field(default_factory=list)  # each a run of words
    inferred: list[str] = field(default_factory=list)  # how each word was read that is not the table's own
    noun: str = ""  # what the question calls a figure that the table leaves nameless
    if_a_flow: str = ""  # what to ask, unless the metric is a level


def read_question(text: str, known: Vocabulary) -> Reading:
    if len(text) > MAX_QUESTION:
        raise BadInput(f"A question is limited to {MAX_QUESTION:,} characters.")
    words, metric = Words(text), known.metric
    columns = metric.table.columns
    numbers = measurable(columns, metric.date)
    tests = [
        condition
        for name in numbers
        for match in words.take(rf"{spelled(name)}\s*(?P<test>(?:[<>]=?|!?=)\s*-?\d+(?:\.\d+)?)")
        for condition in condition_texts(name + match["test"], columns)
    ]
    when = read_when(words, known.calendar, numbers)
    reading = Reading(when.period, when.baseline, tests, inferred=words.inferred, if_a_flow=when.if_a_flow)
    splits = r"(?:(?:split|broken down|break(?: it)? down) )?(?:by|across|(?:in )?which|what|each)"
    reading.by = [name for name in known.values if words.take(f"{splits} {column_pattern(name)}")]
    labels = [name for name in numbers if columns[name] == "integer" and is_singular(name) and name != metric.value]
    reading.by += [name for name in labels if words.take(f"(?:split|broken down) by {column_pattern(name)}")]
    named = [name for name in (*numbers, metric.name, *known.saved) if re.search(f"(?i){spelled(name)}", text)]
    days, with_names = metric.date if _has_weekdays(reading, known) else "", words.text
    reading.where += read_segments(words, known.values, named, known.rows.are_the_same, days)
    take_a_breakdown(words, stems(" ".join(numbers)))
    reading.measured = read_measure(words, metric, known.saved, known.rows, reading.where)
    names = {place for place, (was, now) in enumerate(zip(with_names, words.text, strict=True)) if was != now}
    for name in known.names:
        words.take(spelled(name))
    reading.unread = _everyday_values(words, known.values) + sizes_of_rows(words, names)
    # So may a column, such as `driver`, and "growth slowed" is not about a fall.
    reading.unread += [
        match[0] for name in columns if name != metric.date for match in words.take(column_pattern(name))
    ]
    if re.search(rf"(?i)\b(?:{FALL})\b", words.text):
        reading.unread += [match[0] for match in words.take("growth")]
    reading.premise = _premise(words, known.calendar)
    _take_ordinary_words(words, names, reading, known)
    if not reading.measured:
        _read_the_one_figure(words, reading, known)
        if reading.noun:
            names |= {match.start() for match in re.finditer(re.escape(reading.noun), text)}
            _take_ordinary_words(words, names, reading, known)
    _take_what_restates(words, reading, known)
    reading.unread[:0] = [match[0] for match in _unread(words)]
    if not (reading.baseline or reading.unread) and (versus := re.search(rf"(?i)\b(?:{VERSUS})(?!\w).*", text)):
        reading.unread = [versus[0].rstrip("?. ")]
    reading.where += _without_the_whole(reading, known.values)
    return reading


def _take_ordinary_words(words: Words, names: set[int], reading: Reading, known: Vocabulary) -> None:
    """A word that the table itself uses, in a heading or a short value, is not an ordinary one."""
    starts = {word[:3].casefold() for word in re.findall(r"[^\W_]+", words.text) if not is_everyday(word)}
    short = (value for values in known.values.values() for value in values if not is_a_description(value))
    used = (word for text in (*known.metric.table.columns, *short) for word in name_words(text)) if starts else ()
    own = {stem(word) for word in used if word[:3] in starts}
    take_ordinary_words(words, names, own, has_a_metric=bool(reading.measured))


def _has_weekdays(reading: Reading, known: Vocabulary) -> bool:
    is_a_week_long = not reading.period or read_period(reading.period).length >= WEEK
    is_local = (
        known.metric.table.columns.get(known.metric.date) in ("date", "timestamp") and not known.metric.stored_zone
    )
    return is_a_week_long and is_local and known.calendar.grain == "day"


def _read_the_one_figure(words: Words, reading: Reading, known: Vocabulary) -> None:
    """Where a table's one figure is called `value`, one noun that stands in the metric's place is its name."""
    metric = known.metric
    is_the_one = measurable(metric.table.columns, metric.date) == [metric.value]
    if not is_the_one or metric.measure in COUNTS or metric.per:
        return
    statistic, title = read_statistic(words), stems(metric.table.name)
    reading.measured = statistic and Measured(metric.value, statistic)
    if metric.name or not suggest.names(metric.value, _NAMELESS):
        return
    left = [one for one in re.finditer(r"[^\W_]+", words.text) if not is_everyday(one[0])]
    left = [one for one in left if stem(one[0]) not in title] or left
    left = [one for one in left if _is_a_quantity(one[0])] or left
    if len(left) == 1 and _may_name_it(words, left[0], known):
        reading.noun = left[0][0]
        words.blank(*left[0].span())
        words.read_as(reading.noun, "the table's one figure")
        measure = statistic or ("level" if kinds.named_as_level(reading.noun) else None)
        reading.measured = Measured(metric.value, measure) if measure else Measured()


def _is_a_quantity(word: str) -> bool:
    return kinds.named_as_level(word) or kinds.named_as_price(word) or suggest.names(word, suggest.MONEY)


def _may_name_it(words: Words, noun: re.Match[str], known: Vocabulary) -> bool:
    word, title = noun[0], known.metric.table.name
    if not word.isalpha() or word.casefold() in NARROWING or kinds.named_as_rate(word) or kinds.named_as_share(word):
        return False
    if stem(word) in stems(title):
        return True
    titled = re.findall(r"[^\W\d_]{3,}", PurePath(title.removesuffix(".gz")).stem if known.metric.table.path else title)
    if not all(is_everyday(one) or suggest.names(one, _NAMELESS) for one in titled):  # the file may say what it holds
        return kinds.named_as_level(title) and kinds.named_as_level(word)
    parts = {part for values in known.values.values() for value in values for part in value.casefold().split()}
    if get_close_matches(word.casefold(), parts, 1, 0.85):
        return False
    is_a_modifier = re.match(r"[\s-]*(?:figures|numbers|total|only)\b", words.whole[noun.end() :])
    is_a_filter = words.follows(BEFORE_A_FILTER, noun.start()) and not words.follows(
        f"(?:{FALL}|{RISE}|change) in|happened to", noun.start()
    )
    return _is_a_quantity(word) or (
        word.islower() and not (is_a_filter or is_a_modifier or word.endswith(("ly", "ed")))
    )


def _take_what_restates(words: Words, reading: Reading, known: Vocabulary) -> None:
    """Words that say what every row is, or that ask for the contributors, which every answer names."""
    metric = known.metric
    words.take(
        r"(?:which|what) \w+s(?= (?:drove|drive|are driving|caused|explain|moved|contributed|(?:are|were) behind))"
    )
    words.take(r"(?:figure|find|work) out|(?:contribut\w+|drove|moved|changed|matter\w*)(?: it| this)?(?: the)? most")
    _take_the_grain(words, reading, known)
    # The file's name says what all its rows are, unless a column knows the word, or it is set apart from others.
    taken = {
        part
        for text in (*metric.table.columns, *(v for vs in known.values.values() for v in vs))
        for part in re.findall(r"[^\W_]+", text.casefold())
    }
    title = stems(metric.table.name.rsplit(".", 1)[0])
    for match in list(re.finditer(r"[^\W\d_]+", words.text)) if reading.measured else []:
        word = match[0].casefold()
        is_known = {word, word.removesuffix("s"), f"{word}s"} & taken
        if stem(word) in title and not (is_known or word in NARROWING or _is_a_quantity(word)):
            words.blank(*match.span())


def _take_the_grain(words: Words, reading: Reading, known: Vocabulary) -> None:
    """ "Average daily sales" is a mean of rows only where a day has one."""
    metric, grain, measured = known.metric, known.calendar.grain, reading.measured or Measured()
    if not (said := re.search(rf"(?i)\b(?:{_EACH[grain]}|(per {grain}))\b", words.text)):
        return
    measure = measured.measure or ("mean" if said[1] and metric.measure == "sum" else metric.measure)
    if measure == "mean" or measure in PERCENTILES:
        if not known.rows.one_for_each(metric.date, tuple(reading.where)):
            raise NoReading(
                f"A figure for each {grain} is not offered where a {grain} has several rows. Ask for the total."
            )
        reading.measured = Measured(measured.value or metric.value, measure)
        words.blank(*said.span())
    elif not said[1] and reading.period and read_period(reading.period).unit == grain:
        words.blank(*said.span())


def _everyday_values(words: Words, values: Values) -> list[str]:
    """A value such as "high" or "check" may be meant as one, and so may a value's first word, and "the fall"."""
    whole = {value.casefold() for known in values.values() for value in known} - {"total", "overall"}
    firsts = {value.partition(" ")[0] for value in whole if not is_a_description(value)} - {"total"}
    found = [match[0] for match in words.take(r"(?:in|during|over|for|this|last)(?: the)? fall(?! (?:in|of)\b)")]
    for match in list(re.finditer(r"[^\W_]+", words.text)):
        word = match[0].casefold()
        is_as_a_name = (match[0].istitle() and match.start()) or words.follows("in|for|at", match.start())
        if word not in GRAMMAR and is_everyday(word) and (word in whole or (word in firsts and is_as_a_name)):
            words.blank(*match.span())
            found.append(match[0])
    return found


def _without_the_whole(reading: Reading, values: Values) -> list[str]:
    """A country's row, among those of its cities, is no part of their mean or median."""
    is_a_statistic = reading.measured and reading.measured.measure not in (None, "sum", "level", "ratio", *COUNTS)
    if not is_a_statistic or any("!=" not in text for text in reading.where):
        return []
    tiers = {
        name: [one for one in known if one.casefold() != "country"] for name, known in values.items() if len(known) == 2
    }
    return [Condition(name, "=", tuple(rest)).text for name, rest in tiers.items() if len(rest) == 1]


def _unread(words: Words) -> list[re.Match[str]]:
    marked = re.sub(
        r"[^\W_]+",
        lambda word: "\0" * len(word[0]) if _is_idle(word[0]) else word[0],
        words.text,
    )
    return list(re.finditer(r"[^\W_]+(?:[-'’/.,]?[^\W_]+| [^\W_]+)*|[<>]", marked))


def _is_idle(word: str) -> bool:
    """In capitals, US and IT are names."""
    return word.casefold() in IDLE and not (word.isupper() and word not in ("I", "A", "VS", "V", "WHY", "OK"))


def _premise(words: Words, calendar: Calendar) -> Premise:
    figures = [f for f in find_figures(words.text) if not f.spelled or f.unit == "percent"]
    # "By 2017" may be a size or a time, where the table has that year.
    years = {str(year) for year in range(calendar.first.year, calendar.end.year + 1)}
    figures = [f for f in figures if words.whole[f.start : f.end] not in years]
    # "Over 100" may be a condition, which is left to be asked about.
    figures = [f for f in figures if f.unit == "percent" or not words.follows(_BOUNDS, f.start)]
    # "Fell to 80K" states a level, and "by 80K" a change.
    sizes = [f for f in figures if not words.follows("to|from", f.start)]
    percent = next((f for f in sizes if f.unit == "percent"), None)
    amounts = (f for f in sizes if f.unit == "plain" and (f.currency or words.follows("by", f.start)))
    amount = next(amounts, None)
    for figure in (f for f in figures if f in (percent, amount) or f not in sizes):
        if words.follows(VERSUS, figure.start):
            continue
        words.blank(figure.start, figure.end)
    words.take(r"(?:what(?:'s| is)?) (?:behind|up)|accounts? for|walk (?:me|us) through|break(?: it)? down")
    rises, falls = words.take(RISE), words.take(FALL)
    negative = bool(percent and percent.value < 0)
    return Premise(
        direction="fall" if (falls or negative) and not rises else "rise" if rises and not falls else None,
        percent=float(abs(percent.value)) if percent else None,
        amount=float(abs(amount.value)) if amount else None,
    )
