"""A period of the past, from the words that name it."""

import re
from datetime import date, timedelta

from core.evidence.dates import MONTHS

Span = tuple[date, date]
_MONTH = {name.lower(): place for place, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_YEAR, _DAY = r"(?:19|20)\d\d", timedelta(1)


def read_period(words: str, today: date) -> tuple[date | None, date | None] | None:
    """Its first day and its last, if all these words, in lower case, name one. With no year it is the latest."""
    try:
        return _period(words, today)
    except (ValueError, OverflowError):  # no such day
        return None


def _period(words: str, today: date) -> tuple[date | None, date | None] | None:
    if ends := re.fullmatch(r"between (.+) and (.+)", words) or re.fullmatch(r"from (.+) (?:to|through) (.+)", words):
        last = _span(ends[2], today)
        dated = last and re.fullmatch(rf"q[1-4]|(?:\d\d? )?(?:{'|'.join(_MONTH)})(?: \d\d?)?", ends[1])
        first = _span(ends[1], last[1] if last and dated else today)
        return (first[0], last[1]) if first and last and first[0] <= last[1] else None
    lead, _, rest = words.partition(" ")
    if span := _span(rest, today):
        first_day, last_day = span
        open_ended = {"since": (first_day, None), "after": (last_day + _DAY, None), "before": (None, first_day - _DAY)}
        if lead in open_ended:
            return open_ended[lead]
        if lead in ("in", "on", "during", "from", "for") or (lead == "over" and rest.startswith("the ")):
            return span
    # A month or a number needs its preposition: "may" is also a verb, and "2000" an amount.
    return _span(words, today) if lead in ("this", "last", "today", "yesterday") else None


def _span(words: str, today: date) -> Span | None:
    if words in ("today", "yesterday"):
        return (today, today) if words == "today" else (today - _DAY, today - _DAY)
    if re.fullmatch(rf"{_YEAR}-\d\d-\d\d", words):
        return date.fromisoformat(words), date.fromisoformat(words)
    if named := re.fullmatch(r"(this|last) (week|month|quarter|year)", words):
        back = named[1] == "last"
        if named[2] == "week":
            monday = today - timedelta(today.weekday() + 7 * back)
            return monday, monday + timedelta(6)
        size = _MONTHS_IN[named[2]]
        return _months(today.year, (today.month - 1) // size * size + 1 - size * back, size)
    number = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
    if rolling := re.fullmatch(rf"(?:the )?(?:last|past) (?:({number}) )?(day|week|month|year)s?", words):
        many = int(rolling[1]) if (rolling[1] or "").isdigit() else _NUMBERS.index(rolling[1] or "one") + 1
        if rolling[2] in ("day", "week"):
            return (today - timedelta(many * (7 if rolling[2] == "week" else 1)) + _DAY, today) if many else None
        first, last = _months(today.year, today.month - many * _MONTHS_IN[rolling[2]], 1)
        return (min(first + timedelta(today.day), last + _DAY), today) if many else None
    return _calendar(words, today)


def _calendar(words: str, today: date) -> Span | None:
    if numeric := re.fullmatch(rf"({_YEAR})(?:-(0[1-9]|1[0-2]))?", words):
        return _months(int(numeric[1]), int(numeric[2] or 1), 1 if numeric[2] else 12)
    day = r"(\d\d?)(?:st|nd|rd|th)?"
    parts = re.fullmatch(rf"(?:{day} )?({'|'.join(_MONTH)}|q[1-4])(?: {day})?(?: (?:of )?({_YEAR}))?", words)
    if not parts or ((parts[1] or parts[3]) and parts[2] not in _MONTH) or (parts[1] and parts[3]):
        return None
    month, size = (_MONTH[parts[2]], 1) if parts[2] in _MONTH else (3 * int(parts[2][1]) - 2, 3)
    nth = parts[1] or parts[3]
    year = int(parts[4] or today.year - ((month, int(nth or 1)) > (today.month, today.day)))
    return (date(year, month, int(nth)), date(year, month, int(nth))) if nth else _months(year, month, size)


def _months(year: int, month: int, count: int) -> Span:
    def first(month: int) -> date:
        return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)

    return first(month), first(month + count) - _DAY
