"""A table's own calendar: where it ends, and what "last week" or "Black Friday" is in it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import TH, relativedelta

from core.desks.metric.case.periods import DAY, Span, Unit, around, days
from core.desks.metric.reading.questions.words import NoReading
from core.evidence.clock import today

UNITS: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year")
_A_WEEKEND = 2  # days: a table that lacks no more of its last period may simply have been closed
_FIXED = {
    "New Year's Day": (1, 1), "Valentine's Day": (2, 14), "St Patrick's Day": (3, 17), "May Day": (5, 1),
    "Halloween": (10, 31), "Singles Day": (11, 11), "Christmas Eve": (12, 24), "Christmas Day": (12, 25),
    "Boxing Day": (12, 26), "New Year's Eve": (12, 31),
}  # fmt: skip
_AFTER_EASTER = {"Good Friday": -2, "Easter Sunday": 0, "Easter Monday": 1}
_AFTER_THANKSGIVING = {"Thanksgiving": 0, "Black Friday": 1, "Cyber Monday": 4}


def trading_holidays(year: int) -> dict[str, date]:
    """Days that businesses name, whether or not they are public holidays."""
    thanksgiving = date(year, 11, 1) + relativedelta(weekday=TH(4))
    return (
        {name: date(year, *day) for name, day in _FIXED.items()}
        | {name: easter(year) + timedelta(after) for name, after in _AFTER_EASTER.items()}
        | {name: thanksgiving + timedelta(after) for name, after in _AFTER_THANKSGIVING.items()}
    )


@dataclass(frozen=True)
class Calendar:
    latest: date  # of the table's last row
    first: date = date.min
    week_starts: int = 0
    grain: Unit = "day"  # what one date of the table stands for
    fiscal_start: int | None = None  # a month, once someone has said which
    picked: Span | None = None  # the period of a question that names none
    holidays: Callable[[int], Mapping[str, date]] = field(default=trading_holidays)

    def around(self, day: date, unit: Unit) -> Span:
        return around(day, unit, self.week_starts)

    @property
    def end(self) -> date:
        """The last day that the table speaks for, up to today."""
        return min(today(), self.around(self.latest, self.grain).last_day)

    def this(self, unit: Unit) -> Span:
        return self.around(min(today(), self.latest), unit)

    def so_far(self, unit: Unit) -> Span:
        return days(self.around(self.end, unit).first_day, self.end)

    def whole(self, unit: Unit) -> Span:
        """The latest that is over, and that the table covers."""
        span = self.this(unit)
        is_covered = span.last_day < today() and (span.last_day - self.end).days <= _A_WEEKEND
        return span if is_covered else span.back(1)

    def last(self, unit: Unit) -> Span:
        """By today's date where the table is that recent, and otherwise by the table's end."""
        by_today = self.around(today(), unit).back(1)
        if by_today.first_day <= self.latest and today() - self.end <= timedelta(by_today.length // DAY):
            return by_today
        if unit == "week" and (whole := self.whole(unit)) != self.this(unit):
            raise NoReading(
                f"The table ends on {self.latest:%A} {self.latest}, so last week may be {self.this(unit).label}, "
                f"which is cut short, or {whole.label}. Name one of them."
            )
        return self.whole(unit)

    @property
    def usual_unit(self) -> Unit:
        """Of a question that names no period."""
        return "week" if self.grain == "day" else self.grain
