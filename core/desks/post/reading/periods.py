"""The days and periods that a request names."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from core.desks.post.reading.words import days_in, with_dates
from core.desks.post.records.jobs import Period
from core.desks.post.records.levels import DAYS
from core.evidence.clock import today
from core.evidence.dates import MONTHS

MARK = "⟦⟧"  # stands where a period was

_NAMES = "|".join(name for month in MONTHS if month != "May" for name in (month, month[:3]))
_MONTH = rf"(?:{_NAMES}|sept|(?-i:May)(?! (?:i|we)\b)|(?:(?<=\bin )|(?<=\bfor )|(?<=\d ))may)\b"
_NTH, _YEAR = r"\d\d?(?:st|nd|rd|th)?\b", r"20\d\d\b"
_DATE = rf"20\d\d-\d\d-\d\d|(?:{_NTH} (?:of )?{_MONTH}|{_MONTH} {_NTH})(?:,? {_YEAR})?"
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)})"
_WEEKDAY = rf"(?:{'|'.join(DAYS)})"


def number(word: str) -> int:
    return int(word) if word.isdigit() else _NUMBERS.index(word.lower()) + 1


def periods_in(text: str, ahead: bool = False) -> tuple[list[Period], str]:
    """Each period, and the text with MARK in their places. Without a year it is the latest, or `ahead` the next."""
    forms = _forms(ahead)
    point = "|".join(f"(?:{pattern})" for pattern in forms)
    found: list[Period] = []

    def one(words: str) -> Period:
        return next(
            read(words.lower()) for pattern, read in forms.items() if re.search(f"(?i)(?:{pattern})$", f"in {words}")
        )

    def taken(match: re.Match[str]) -> str:
        try:
            period = one(match["first"])
            if match["last"]:
                last = one(match["last"]).last
                first = (
                    period.first if period.first <= last or ahead else period.first.replace(year=period.first.year - 1)
                )
                period = Period(first=first, last=last)
            elif match["since"]:
                period = Period(first=period.first, last=today())
        except ValueError:  # no such day: its words stay, and are not understood
            return match[0]
        found.append(period)
        return MARK

    spans = (
        rf"(?i)(?:(?P<since>\bsince )|(?P<between>\bbetween ))?\b(?P<first>{point})(?!\w)"
        rf"(?:(?(between) and |(?: to | until | through | ?[-–] ?))(?P<last>{point})(?!\w))?(?:['’]s)?"
    )
    return found, re.sub(spans, taken, with_dates(_spelled_out(text)))


def _spelled_out(text: str) -> str:
    """As in "this month against last", and "year to date"."""
    text = re.sub(
        r"(?i)\b(week|month|quarter|year)[ -]to[ -]date\b", r"this \1", re.sub(r"(?i)\bytd\b", "this year", text)
    )
    return re.sub(r"(?i)(\bthis (week|month|quarter|year)\b.* last)(?=\W*$|,| (?:on|for|in|by)\b)", r"\1 \2", text)


def _forms(ahead: bool) -> dict[str, Callable[[str], Period]]:
    forms: dict[str, Callable[[str], Period]] = {
        rf"(?:{_WEEKDAY},? )?(?:{_DATE})": lambda words: _dated(words, ahead),
        rf"(?:last|past|next) {NUMBER} (?:day|week|month|year)s": _counted,
        r"(?:this|last|past|previous|next) (?:weekend|week|month|quarter|year)": _named,
        rf"q[1-4](?: {_YEAR})?": lambda words: _months(words, 3 * int(words[1]) - 2, 3, ahead),
        rf"{_MONTH}(?: {_YEAR})?": lambda words: _months(words, _month(words), 1, ahead),
        "today|tonight|tomorrow|yesterday": lambda w: _day(
            today() + timedelta({"tomorrow": 1, "yesterday": -1}.get(w, 0))
        ),
    }
    if ahead:
        return forms | {rf"(?<!last )(?:this |next )?{_WEEKDAY}": _coming, "the weekend": _named}
    return forms | {_YEAR: lambda words: Period.months(int(words), 1, 12)}


def _day(day: date) -> Period:
    return Period(first=day, last=day)


def _month(words: str) -> int:
    return next(place for place, name in enumerate(MONTHS, 1) if re.search(rf"\b{name[:3].lower()}", words))


def _coming(words: str) -> Period:
    steps = (DAYS.index(days_in(words)[0]) - today().weekday()) % 7
    return _day(today() + timedelta(steps or 7 * words.startswith("next")))


def _dated(words: str, ahead: bool) -> Period:
    if iso := re.search(r"\d{4}-\d\d-\d\d", words):
        return _day(date.fromisoformat(iso[0]))
    day, *year = map(int, re.findall(r"\d+", words))
    now, month = today(), _month(words)
    passed = (month, day) < (now.month, now.day) if ahead else (month, day) <= (now.month, now.day)
    return _day(date(year[0] if year else now.year + (passed if ahead else passed - 1), month, day))


def _months(words: str, month: int, count: int, ahead: bool) -> Period:
    now, year = today(), re.search(_YEAR, words)
    usual = now.year + (month + count <= now.month) if ahead else now.year - (month > now.month)
    return Period.months(int(year[0]) if year else usual, month, count)


def _counted(words: str) -> Period:
    which, count, unit = words.split()
    size = timedelta(round(number(count) * {"days": 1, "weeks": 7, "months": 30.4, "years": 365}[unit]))
    first = today() + timedelta(1) - (timedelta() if which == "next" else size)
    return Period(first=first, last=first + size - timedelta(1))


def _named(words: str) -> Period:
    which, unit = words.split()
    if which == "past" and unit in ("week", "month", "year"):
        return _counted(f"past 1 {unit}s")
    now, step = today(), {"this": 0, "the": 0, "next": 1}.get(which, -1)
    if unit.startswith("week"):
        monday = now + timedelta(7 * step - now.weekday())
        return Period(first=monday + timedelta(5 * (unit == "weekend")), last=monday + timedelta(6))
    size = {"month": 1, "quarter": 3, "year": 12}[unit]
    return Period.months(now.year, (now.month - 1) // size * size + 1 + step * size, size)
