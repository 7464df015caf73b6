"""Months and quarters that are written as labels or digits, or spread over a year's column and another."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise
from typing import Any

from core.desks.metric.case.inquiry import MadeDate
from core.desks.metric.reading import suggest
from core.desks.metric.reading.columns import Columns
from core.evidence.dates import MONTHS

Distinct = Callable[[Sequence[str]], Sequence[Sequence[Any]]]  # the different values of columns, without blanks
_YEAR = r"(?:19|20)\d\d"
_MONTH, _QUARTER = r"M?(?:0?[1-9]|1[0-2])", "Q?[1-4]"
_LABELS = {
    "month": rf"{_YEAR}(?:(?:[-/ ]|-?M)0?[1-9]|(?:[-/ ]|-?M)?(?:0[1-9]|1[0-2]))",
    "quarter": rf"{_YEAR}[-/ ]?Q[1-4]",
}
_FISCAL = r"\b(?:fiscal|financial|fy|fin|school|academic|tax)\b"
_ENOUGH = 3  # months in step, before digits are taken for them


def label_unit(values: Sequence[Any]) -> str | None:
    """Month or quarter, if every value is a label of one."""
    return next((unit for unit, form in _LABELS.items() if _all(form, values)), None)


def are_periods(name: str, values: Sequence[Any]) -> bool:
    """Digits such as 201903 might be amounts or codes, so they must also run on by months or quarters."""
    if not label_unit(values) or suggest.names(name, f"{_FISCAL}|{suggest.LOAD_STAMP}"):
        return False
    if not _all(r"\d+", values):
        return True
    months = sorted(int(value) // 100 * 12 + int(value) % 100 for value in values)
    steps = [later - earlier for earlier, later in pairwise(months)]
    is_in_step = len(months) >= _ENOUGH and max(steps.count(1), steps.count(3)) > len(steps) / 2
    return is_in_step and not suggest.names(name, rf"{suggest.MONEY}|\b(?:id|no|code|count)$")


def from_parts(name: str, columns: Columns, distinct: Distinct) -> MadeDate | None:
    """A year beside a month or a quarter, and perhaps a day. A fiscal year's months are not the calendar's."""

    def called(pattern: str) -> list[str]:
        fitting = [one for one, kind in columns.items() if kind in ("integer", "text") and suggest.names(one, pattern)]
        return fitting if not any(suggest.names(one, _FISCAL) for one in fitting) else []

    def values(column: str) -> list[Any]:
        return [value for (value,) in distinct([column])]

    years = [one for one in called(r"\b(?:year|yr)$") if _all(_YEAR, values(one))]
    if len(years) != 1:
        return None
    names = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|Sept"
    for month in called(r"(?<!of )\b(?:month|mon|mo)(?: (?:no|num|number|name))?$|^month of year$"):
        if not (is_named := _all(names, held := values(month))) and not _all(_MONTH, held):
            continue
        made = MadeDate(name=name, unit="month name" if is_named else "month", year=years[0], part=month)
        days = [one for one in called(r"^day$|\bday ?of ?month$") if columns[one] == "integer"]
        is_daily = days and all(_is_a_day(*row) for row in distinct([made.year, month, days[0]]))
        # A column that is only called day, and stops at 7, may hold weekdays.
        return made.model_copy(update={"day": days[0]}) if is_daily and max(values(days[0])) > 7 else made
    quarters = [one for one in called(r"\b(?:quarter|qtr)$") if _all(_QUARTER, values(one))]
    return MadeDate(name=name, unit="quarter", year=years[0], part=quarters[0]) if quarters else None


def _is_a_day(year: Any, month: Any, day: int) -> bool:
    short, text = [name[:3] for name in MONTHS], str(month).title()
    try:
        date(int(year), short.index(text[:3]) + 1 if text[:3] in short else int(text.lstrip("M")), day)
    except ValueError:
        return False
    return True


def _all(pattern: str, values: Sequence[Any]) -> bool:
    return bool(values) and all(re.fullmatch(pattern, str(value), re.IGNORECASE) for value in values)
