"""What a question can say of time: a period, which may lack its year, or a step back from another period."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from core.desks.metric.case.inquiry import LAST_YEAR, PREVIOUS, WEEKDAYS
from core.desks.metric.case.periods import DAY, MONTHS_IN, WEEK, Span, Unit, days, months_from, spanning
from core.desks.metric.reading.questions.calendar import Calendar
from core.errors import BadInput

_YEARS_BACK = 7  # far enough to find a week 53 or a 29 February


@dataclass(frozen=True)
class Mention:
    in_year: Callable[[int], Span]
    year: int | None = None
    recurs: bool = False  # last year's is found by its name, and not 52 weeks back
    said: str = ""  # such as "this week" or "last year", of a period that is counted from now
    to_date: Unit | None = None
    same: bool = False  # "the same days of" it
    moment: bool = False  # as "the end of March" is, at which only a level has a figure
    start: int = 0  # in the question
    end: int = 0

    @classmethod
    def of(cls, span: Span) -> "Mention":
        return cls(lambda _: span, span.first_day.year)

    def placed(self, year: int) -> Span | None:
        try:
            return self.in_year(year)
        except (BadInput, ValueError, KeyError):
            return None

    def span(self, calendar: Calendar) -> Span:
        """With no year, the latest such period that the table has begun."""
        if self.said:
            return self.in_year(calendar.end.year)
        newest = calendar.latest.year + 1
        for year in [self.year] if self.year else range(newest, newest - _YEARS_BACK, -1):
            if (span := self.placed(year)) and span.length > 0 and (self.year or span.first_day <= calendar.latest):
                return span
        raise BadInput("The question names a period that does not exist.")


@dataclass(frozen=True)
class Step:
    """A baseline that is told by its distance from the period."""

    count: int
    unit: Unit | None  # none: as long as the period
    whole: bool = False  # "the previous month" is all of that month, and "a month ago" the same days of it
    weekday: int | None = None
    by_date: bool = False
    compares: bool = False  # by itself, as "QoQ" does
    start: int = 0
    end: int = 0


def stepped(one: Mention, step: Step, calendar: Calendar) -> str:
    """The baseline."""
    span = one.span(calendar)
    if step.weekday is not None:
        if span.unit != "day":
            raise BadInput(f"{span.label} is more than a day, and cannot be set against a {WEEKDAYS[step.weekday]}.")
        return span.back((span.first_day.weekday() - step.weekday - 1) % 7 + 1).label
    if step.unit is None or (step.unit == span.unit != "year" and step.count == 1):
        return PREVIOUS
    if step.unit == "year":
        if one.recurs:
            return one.in_year(span.first_day.year - step.count).label
        if step.count == 1 and not (one.to_date or step.by_date):
            return LAST_YEAR
    before = calendar.around(span.first_day - timedelta(1), step.unit)
    if step.whole and step.count > 1 and step.unit not in MONTHS_IN:
        return Span(span.start - step.count * before.length, span.start).label
    if step.whole and step.unit != "year" and (step.count > 1 or span.length > before.length):
        return spanning(before.back(step.count - 1), before).label
    if step.unit == "year" and span.unit == "week":
        return f"{int(span.label[:4]) - step.count}{span.label[4:]}"
    if step.unit not in MONTHS_IN:
        return span.moved(-step.count * (WEEK if step.unit == "week" else DAY)).label
    months = step.count * MONTHS_IN[step.unit]
    if span.months:
        return span.months_back(months).label
    return days(*(day - relativedelta(months=months) for day in (span.first_day, span.last_day))).label


def ranging(first: Mention, last: Mention) -> Mention:
    def in_year(year: int) -> Span:
        start = first.in_year(first.year or year)
        end = last.in_year(last.year or first.year or year)
        if end.end <= start.start:  # over the turn of a year
            return (
                spanning(start, last.in_year(first.year + 1)) if first.year else spanning(first.in_year(year - 1), end)
            )
        return spanning(start, end)

    return Mention(in_year, last.year or first.year, same=first.same, start=first.start, end=last.end)


def seven_days(first: date, calendar: Calendar) -> Span:
    week = calendar.around(first, "week")
    return week if week.first_day == first else days(first, first + timedelta(6))


def half_of(number: int, span: Span) -> Span:
    if span.months and span.months % 2 == 0:
        return months_from(span.first_day, span.months // 2).back(1 - number)
    middle = span.start + (15 if span.months == 1 else span.length // DAY // 2) * DAY
    return Span(span.start, middle) if number == 1 else Span(middle, span.end)


def edge_of(is_first: bool, count: int, unit: Unit, span: Span) -> Span:
    """Its first or last so many days, weeks or months."""
    length = relativedelta(months=count * MONTHS_IN.get(unit, 0), days=count * {"day": 1, "week": 7}.get(unit, 0))
    if is_first:
        return days(span.first_day, span.first_day + length - timedelta(1))
    return days(span.last_day + timedelta(1) - length, span.last_day)
