"""What a question asks to have measured: a name or a count, then perhaps a statistic, a share or a ratio of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from core.desks.metric.case.inquiry import COUNTS, PERCENTILES, Definition, Measure
from core.desks.metric.reading import kinds, suggest
from core.desks.metric.reading.columns import Columns
from core.desks.metric.reading.expressions import DISTINCT, ROWS, WHERE
from core.desks.metric.reading.questions.column_words import find_column_in, is_singular, name_words, stem, stems
from core.desks.metric.reading.questions.words import NoReading, Unclear, Words, column_pattern
from core.desks.metric.reading.sql import NUMERIC
from core.errors import BadInput

_RECORD = "order|transaction|invoice|receipt|purchase"
_TAKINGS = "sales|revenues?|turnover|takings"
_UNITS = "units|volumes?|quantity|items"
_NUMBER_OF = r"(?:(?:number|count|no\.?|#) of |how many )(?:distinct |unique |different )?|(?:distinct|unique) "
_OF_A_RECORD = rf"aov|(?:{_RECORD}|basket|ticket|sale) (?:value|amount)s?|ticket(?: size)?"
_STATISTIC = r"median|(?:on )?average|avg|mean|p(?P<p>\d\d)|(?P<nth>\d\d)(?:th)?[ -](?:percentile|pctl?)"
_SHARE = "share|percentage|percent|proportion|fraction|%"
_OVER = rf"\s*(?:per|/|divided by|(?:as an? )?(?:{_SHARE}) of)\s*(?:total |all )?"


@dataclass(frozen=True)
class Measured:
    """Empty, it is the metric as it stands."""

    value: str = ""
    measure: Measure | None = None
    per: str = ""
    saved: str = ""  # a saved metric's name


@dataclass(frozen=True)
class Rows:
    """What one row of a table is."""

    are_events: bool = False  # each with a time of its own, as a sale or a ride has
    one_for_each: Callable[..., bool] = lambda *_: False  # value of a column, in the rows that meet some conditions
    are_the_same: Callable[..., bool] = lambda *_: False  # whichever of some conditions picks them


@dataclass(frozen=True)
class _Named:
    start: int
    end: int
    measured: Measured


def measurable(columns: Columns, date: str) -> list[str]:
    record = suggest.roles(columns).get("record")
    numbers = [name for name, kind in columns.items() if kind in NUMERIC and name not in (date, record)]
    labels = r"\b(?:id|rank|year|yr|quarter|qtr|month|week|day|fips|zip)$|^(?:row|index|unnamed \d+)$"
    return [name for name in numbers if not suggest.names(name, labels) or suggest.names(name, r"\bper\b")]


def read_measure(
    words: Words, metric: Definition, saved: Sequence[str], rows: Rows, where: list[str]
) -> Measured | None:
    """None where the question names nothing to measure. A share takes its condition out of `where`."""
    found = sorted(_named(words, metric, saved, rows), key=lambda one: one.start)
    if len(found) == 2 and re.fullmatch(_OVER, words.whole[found[0].end : found[1].start], re.IGNORECASE):
        top, bottom = (_as_a_sum(one.measured, metric, rows) for one in found)
        _ask_if_a_label(words.whole[found[0].end : found[1].end].strip(), bottom, metric)
        words.blank(found[0].end, found[1].start)
        words.take_before("average|avg|mean", found[0].start)
        return _share(top, where) if top == bottom else Measured(top, "ratio", bottom)
    if len({one.measured for one in found}) > 1:
        choices = " and ".join(dict.fromkeys(words.whole[one.start : one.end] for one in found))
        raise BadInput(f"The question names {choices}. Ask about one of them.")
    if not found:
        return _of_a_record(words, metric, rows) or _how_many(words, metric, rows)
    named, one = found[0], found[0].measured
    is_a_share = where and (
        words.take_before(rf"(?:{_SHARE}) of(?: total| all| the| our)?", named.start)
        or words.take_after("share", named.end)
    )
    if is_a_share:
        return _share(_as_a_sum(one, metric, rows), where)
    if one.measure or one.saved:
        return one
    if (
        suggest.names(one.value or metric.value, "profit")
        and _takings(metric)
        and words.take_after("margins?", named.end)
    ):
        words.read_as("margin", f"a share of {_takings(metric)}")
        return Measured(one.value or metric.value, "ratio", _takings(metric))
    after = re.match(r"\s+(\w+)", words.text[named.end :])
    is_a_level = after and kinds.named_as_level(after[1]) and words.take_after(after[1], named.end)
    if _is_a_count(one.value or metric.value):
        words.take_after("counts?|volumes?|base", named.end)
    elif _is_takings(one.value or metric.value) and not re.search(f"(?i){_STATISTIC}", words.text):
        words.take_after("value|amount", named.end)
    if statistic := read_statistic(words):
        return Measured(one.value or metric.value, statistic)
    if one.value and re.match(r"(?i)(?:average|avg|mean)\b", words.whole[named.start : named.end]):
        return Measured(one.value, "mean")
    return Measured(one.value or metric.value, "level") if is_a_level else one


def read_statistic(words: Words) -> Measure | None:
    """ "Than average" and "the 2024 average" are baselines, and stay unread."""
    match = re.search(rf"(?i)(?<!\w)(?:{_STATISTIC})(?!\w)", words.text)
    if not match or words.follows(
        r"(?:than|vs\.?|versus|against|above|below|under|to|with|does|you|I)(?: the)?", match.start()
    ):
        return None
    if not match[0].lower().startswith("on") and re.search(
        r"(?i)(?:\d|year|month|week|quarter|day)\S* $", words.whole[: match.start()]
    ):
        return None
    digits = match["p"] or match["nth"]
    name = "median" if digits == "50" or match[0].lower() == "median" else f"p{digits}" if digits else "mean"
    if name != "mean" and name not in PERCENTILES:
        raise NoReading(f"The percentiles that are offered are {', '.join(PERCENTILES)}.")
    words.blank(*match.span())
    return cast(Measure, name)


def _ask_if_a_label(said: str, divisor: str, metric: Definition) -> None:
    """Whole numbers under a heading in the singular may say which hour or lane a row is of, and not how many."""
    if said.lower().startswith("per") and metric.table.columns.get(divisor) == "integer" and is_singular(divisor):
        question = f"“{said}” may divide by the column {divisor}, or split by it."
        raise Unclear(said, [f"divided by {divisor}", f"split by {divisor}"], question)


def _share(whole: str, where: list[str]) -> Measured:
    if len(where) != 1:
        raise BadInput("A share is of one segment, within all rows. Name one segment, and pick any other condition.")
    if whole.startswith(DISTINCT):
        raise NoReading(f"A share of {whole} is not offered, since one of them has several rows.")
    return Measured(whole + WHERE + where.pop(), "ratio", whole)


def _as_a_sum(one: Measured, metric: Definition, rows: Rows) -> str:
    """For a ratio, whose two parts must add up."""
    value, measure = (metric.value, metric.measure) if one == Measured() else (one.value, one.measure)
    if one.saved or (one == Measured() and metric.per):
        raise BadInput("A saved metric or a ratio cannot be part of a ratio. Name two columns.")
    if measure in COUNTS:
        return ROWS if not value or rows.one_for_each(value) else DISTINCT + value
    return value


def _of_a_record(words: Words, metric: Definition, rows: Rows) -> Measured | None:
    """Such as the average order value."""
    roles, takings = suggest.roles(metric.table.columns) | metric.roles, _takings(metric)
    record = roles.get("record")
    prices = "" if roles.keys() & {"price", "quantity"} else "|prices?(?: paid)?"
    said = re.search(rf"(?i)\b(?:{_OF_A_RECORD}{prices})\b", words.text)
    if not (said and takings and (record or rows.are_events)):
        return None
    if not (statistic := "mean" if said[0].lower() == "aov" else read_statistic(words)):
        return None
    words.blank(*said.span())
    if not record or rows.one_for_each(record):
        words.read_as(said[0], f"{takings} in each row")
        return Measured(takings, statistic)
    if statistic != "mean":
        raise NoReading(f"A percentile is of rows, and one {record} has several. Ask for the average.")
    words.read_as(said[0], f"{takings} for each {record}")
    return Measured(takings, "ratio", DISTINCT + record)


def _named(words: Words, metric: Definition, saved: Sequence[str], rows: Rows) -> list[_Named]:
    """Whole names first, then several words of one, then counts and everyday words, and last one word of a name."""
    numbers = [name for name in measurable(metric.table.columns, metric.date) if name not in metric.by]
    names = {name: Measured(name) for name in numbers}
    names |= {name: Measured(saved=name) for name in saved if metric.name or name not in names}
    own = (metric.name, metric.title, "" if metric.per else metric.value)
    names |= {name: Measured() for name in own if name}
    found: list[_Named] = []

    def take(pattern: str, one: Measured) -> None:
        found.extend(_Named(*match.span(), one) for match in words.take(pattern))

    def take_whole(these: list[str]) -> None:
        for name in sorted(these, key=len, reverse=True):
            counted = f"(?:{_NUMBER_OF})?" * _is_a_count(names[name].value or metric.value)
            take(counted + column_pattern(name), names[name])

    def take_parts(least: int) -> None:
        while part := find_column_in(words.text, numbers, metric.table.name, least):
            start, end, name = part
            words.read_as(words.whole[start:end], name)
            words.blank(start, end)
            lead = words.take_before(_NUMBER_OF.replace("of ", "of ?"), start) if _is_a_count(name) else None
            found.append(_Named(lead.start() if lead else start, end, names[name]))

    hidden = [match.span() for match in re.finditer(rf"(?i)\b(?:{_OF_A_RECORD})\b", words.text)]
    take_whole([name for name in names if len(name_words(name)) > 1])
    take_parts(2)
    take_whole(list(names))
    if hidden and not found:
        return []
    for pattern, one in _in_other_words(metric, numbers, rows):
        take(pattern, one)
    for named in found:  # as in "farm output", of a table called output that has a column for farms
        after = re.match(r"\s+(\w+)", words.text[named.end :])
        if after and stem(after[1]) in stems(metric.table.name) and not kinds.named_as_level(after[1]):
            words.take_after(after[1], named.end)
    take_parts(1)
    return found


def _is_a_count(name: str) -> bool:
    return not suggest.names(name, f"{suggest.MONEY}|{suggest.PER_UNIT}") or suggest.names(name, r"^total \w+s$")


def _in_other_words(metric: Definition, numbers: list[str], rows: Rows) -> list[tuple[str, Measured]]:
    """Counts, and the everyday words for what a table sells."""
    columns, roles = metric.table.columns, suggest.roles(metric.table.columns) | metric.roles
    count, takings, found = Measured(measure="count"), _takings(metric), []
    counted = rf"(?:{_NUMBER_OF})?(?:{{}})(?: counts?| volumes?| numbers)?".format
    if record := roles.get("record"):
        own = column_pattern(_without_key(record))
        found.append((counted(f"{own}|(?:{_RECORD})s?"), Measured(record, "distinct")))
    elif rows.are_events and takings and "quantity" not in roles:
        found.append((counted(f"(?:{_RECORD})s?") + f"|(?:{_NUMBER_OF})sales", count))
    if units := _units(metric, rows):
        found.append((rf"(?:{_NUMBER_OF})?(?:item count|unit sales|(?:unit|sales) volumes?|{_UNITS})", units))
    for name in (name for name in columns if name not in numbers and name != metric.date):
        thing = column_pattern(_without_key(name))
        found.append((rf"(?:{_NUMBER_OF}){thing}|{thing} counts?", Measured(name, "distinct")))
        if suggest.names(name, r"\w (?:id|no|number|key)$") and name not in metric.by:
            found.append((rf"(?<!per ){thing}(?<=s)|(?<=per ){thing}", Measured(name, "distinct")))
        elif suggest.names(name, r"\w (?:id|no|number|key)$"):
            found.append((rf"(?:(?<=more )|(?<=fewer )){thing}(?<=s)", Measured(name, "distinct")))
    found.append((rf"(?:{_NUMBER_OF})(?:rows|records)|row count", count))
    if rows.are_events and not record:  # a log of trips is counted in trips
        titles = re.findall(r"[^\W\d_]{3,}s\b", metric.table.name.replace("_", " "))
        found += [(counted(column_pattern(word)), count) for word in titles if not re.fullmatch(_TAKINGS, word.lower())]
    if takings:
        found.append(
            (_TAKINGS, Measured() if (takings, "sum") == (metric.value, metric.measure) else Measured(takings))
        )
    elif units:
        found.append(("sales", units))
    return found


def _units(metric: Definition, rows: Rows) -> Measured | None:
    columns = metric.table.columns
    if quantity := (suggest.roles(columns) | metric.roles).get("quantity"):
        return Measured(quantity)
    numbers = measurable(columns, metric.date)
    return Measured(measure="count") if not numbers or (rows.are_events and numbers == [_takings(metric)]) else None


def _how_many(words: Words, metric: Definition, rows: Rows) -> Measured | None:
    """ "Fewer kettles" and "kettles sold" are counted, and not valued."""
    said = re.search(r"(?i)\b(?:fewer|sold|number of|how many)\b", words.text)
    if not said or _is_a_count(metric.value):
        return None
    if not (units := _units(metric, rows)):
        raise BadInput(f"“{said[0]}” asks how many, and the table has no quantity. Name what to measure.")
    words.take("number of|how many")
    words.read_as(said[0], f"a count of {units.value or 'rows'}")
    return units


def _takings(metric: Definition) -> str:
    """The column, or the product of two, that holds what was sold for."""
    own = metric.value if metric.measure == "sum" else ""
    return next((name for name in (own, suggest.value(metric.table.columns) or "") if _is_takings(name)), "")


def _is_takings(name: str) -> bool:
    spent = suggest.names(name, "cost|spend|profit|margin|tax|refund|discount")
    counts = suggest.names(name, r"\b(?:total|net|gross)\b") and suggest.names(
        name, r"(?<!sale)(?<!gros)(?<!ing)s$|ship$"
    )
    return "*" in name or (suggest.names(name, suggest.MONEY) and not (spent or counts))


def _without_key(name: str) -> str:
    return re.sub(r"(?i)[ _]?(?:id|no|nr|number|code|key|name)$", "", name) or name
