"""One cell as a date, in the usual spellings. A date that reads both ways is asked about."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Literal

from core.errors import Ambiguous, BadInput

DateOrder = Literal["dmy", "mdy"]

_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
_TIME = re.compile(
    r"(?:T|,? +(?:at +)?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:[a-z]{1,4})? ?(?:[-+]\d\d:?\d*)?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d\d|\d{4})")
_EXCEL_EPOCH = date(1899, 12, 30)


@lru_cache(maxsize=8192)
def read_date(text: str, order: DateOrder) -> tuple[date, bool]:
    """The date, and whether the day was stated. A month, quarter or year stands for its first day."""
    text = _bare(text)
    try:
        year, month, day = _numeric(text, order) or _worded(text)
        found = date(_full_year(year), month, 1 if day is None else day)
    except (ValueError, OverflowError):
        raise ValueError("is not a date") from None
    if not 1900 <= found.year <= 2200:
        raise ValueError("is not a date")
    return found, day is not None


def date_order(cells: Iterable[tuple[str, str]]) -> DateOrder:
    """The order of a file, from its dates, each given with its place."""
    proven: dict[DateOrder, str] = {}
    open_case = None
    for text, place in cells:
        if match := _YEAR_LAST.fullmatch(_bare(text)):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                proven.setdefault("dmy" if first > 12 else "mdy", f"{place} has {text}")
            elif first < second <= 12 or second < first <= 12:
                open_case = open_case or (None if match[2] == "." else (text, place))  # dots mean day first
    if len(proven) == 2:
        raise BadInput(f"The dates are in two orders: {proven['dmy']}, but {proven['mdy']}.")
    if proven or not open_case:
        return next(iter(proven), "dmy")
    choices = {"dmy": "day first", "mdy": "month first"}
    raise Ambiguous(f"{open_case[1]}: the date {open_case[0]} reads both ways.", "date_order", choices)


def _bare(text: str) -> str:
    return " ".join(_TIME.sub("", text).split()).strip("'. ")


def _numeric(text: str, order: DateOrder) -> tuple[int, int, int | None] | None:
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
        return int(match[4]), int(month), int(day)
    if match := re.fullmatch(r"(\d{4})(?:[-/. 年] ?(\d\d?)[-/. 月] ?(\d\d?)日?|(\d\d)(\d\d))", text):
        year, month_number, day_number = (int(part) for part in match.groups() if part)
        return year, month_number, day_number
    if re.fullmatch(r"[2-7]\d{4}(?:[.,]\d+)?", text):  # a spreadsheet's day count
        counted = _EXCEL_EPOCH + timedelta(int(text[:5]))
        return counted.year, counted.month, counted.day
    if match := re.fullmatch(r"(\d{4})(?:[-/](\d\d?))?", text):
        return int(match[1]), int(match[2] or 1), None
    if match := re.fullmatch(r"(\d\d?)[-/.](\d{4})", text):
        return int(match[2]), int(match[1]), None
    if match := re.fullmatch(r"(?:(\d{4})[- ]?)?Q([1-4])(?(1)|[- /]?(\d{4}))", text, re.IGNORECASE):
        return int(match[1] or match[3]), 3 * int(match[2]) - 2, None
    return None


def _worded(text: str) -> tuple[int, int, int | None]:
    words = re.findall(r"[^\W\d]+", text.casefold())
    months = [_months()[word] for word in words if word in _months()]
    numbers = re.findall(r"\d+", text)
    if not months or len(words) > 4:
        raise ValueError
    if len(numbers) == 1 and (len(numbers[0]) == 4 or re.search(r"[^\W\d](?:-| ?['’])\d\d$", text)):
        return int(numbers[0]), months[-1], None
    day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
    return int(year), months[-1], int(day)


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 69 else 1900)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {"sept": 9, "mrz": 3, "mär": 3} | {
        name.casefold().strip("."): number
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
