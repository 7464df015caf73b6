"""Dates in running text, as far as they are stated."""

import re
from dataclasses import dataclass

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_NAME = "|".join([*MONTHS, "Sept", *(month[:3] for month in MONTHS)])
_MONTH = rf"(?P<name>{_NAME})\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(rf"(?<![\w$€£₹])(?:{form})(?![\d%]|[.,]\d|[^\W\dT])", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)",
        rf"(?P<first>[0-3]?\d)[-/.](?P<second>[0-3]?\d)[-/.]{_YEAR}",
        rf"{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_MONTH},?[ -](?:of )?{_YEAR}",
        rf"{_MONTH}(?: ?['’]|-)(?P<short_year>\d\d)",
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])",
        rf"(?P<month>0?[1-9]|1[0-2])/{_YEAR}",
        # Alone, "may" and "march" are verbs, so the capital counts from here on.
        rf"{_DAY} (?:of )?(?-i:(?P<name>{_NAME}))",
        rf"(?-i:(?P<name>{_NAME})) {_DAY}",
        rf"(?-i:(?P<name>{_NAME}))(?<!^May)(?<!\. May)(?! (?-i:[A-Z][a-z]))",
    )
]


@dataclass(frozen=True)
class Mention:
    year: int | None
    month: int
    day: int | None
    start: int
    end: int
    either_order: bool = False  # 03/04/2024

    def follows_from(self, source: "Mention") -> bool:
        """Whether every part stated here is also stated by the source."""
        readings = [(source.month, source.day)]
        if source.either_order or self.either_order:
            readings.append((source.day or 0, source.month))
        same_day = any(self.month == month and self.day in (None, day) for month, day in readings)
        return same_day and self.year in (None, source.year)


def find_dates(text: str) -> list[Mention]:
    found = []
    for form in _FORMS:
        for match in form.finditer(text):
            found.append(_mention(match))
        text = form.sub(lambda match: "\0" * len(match[0]), text)
    return sorted(found, key=lambda mention: mention.start)


def _mention(match: re.Match[str]) -> Mention:
    parts = match.groupdict()
    numbers = {name: int(value) for name, value in parts.items() if value and value.isdigit()}
    year = 2000 + numbers["short_year"] if "short_year" in numbers else numbers.get("year")
    if "first" in numbers:
        month, day = sorted((numbers["first"], numbers["second"]))
        return Mention(year, month, day, *match.span(), either_order=day <= 12)
    if name := parts.get("name"):
        numbers["month"] = next(n for n, month in enumerate(MONTHS, 1) if re.match(name[:3], month, re.I))
    return Mention(year, numbers["month"], numbers.get("day"), *match.span())
