"""Payment terms that follow the calendar's months, and the few forms in which terms are sure."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

_DAYS = re.compile(r"(?:[\d\s%/.,]*net ?)?(\d{1,4})(?: ?days?(?: net)?)?")  # also after a discount: 2/10 Net 30
# "30 days end of month" is left out: some count the days first, and some the month.
_BY_MONTH = re.compile(
    r"(?:(?:(?P<days>\d{1,3}) days? (?:after|from) )?end|(?:day )?(?P<day>3[01]|[12]\d|[1-9])(?:st|nd|rd|th)?)"
    r" of (?:this |current |(?P<next>next |following ))?month(?: after (?P<wait>\d{1,3}) days?)?"
)
EXAMPLES = '30, "10 days after end of month", "end of month after 30 days" or "day 20 of next month"'


class MonthTerms(NamedTuple):
    """From the invoice's date: wait, go to a day of that month or the next, and count on."""

    wait: int = 0
    next_month: bool = False
    day: int | None = None  # the last, if none
    days: int = 0

    @classmethod
    def of(cls, text: str) -> "MonthTerms":
        if not (found := _BY_MONTH.fullmatch(_plain(text))):
            raise ValueError(f"is not in a form that is sure, such as {EXAMPLES}")
        day = int(found["day"]) if found["day"] else None
        return cls(int(found["wait"] or 0), bool(found["next"]), day, int(found["days"] or 0))

    def due(self, dated: date) -> date:
        """A day that the month lacks is its last. Nothing is due before its own date."""
        start = dated + timedelta(self.wait)
        year, month = divmod(start.year * 12 + start.month - 1 + self.next_month, 12)
        last = monthrange(year, month + 1)[1]
        return max(dated, date(year, month + 1, min(self.day or last, last)) + timedelta(self.days))

    def __str__(self) -> str:
        day = f"day {self.day}" if self.day else f"{self.days} days after end" if self.days else "end"
        wait = f" after {self.wait} days" if self.wait else ""
        return f"{day} of {'next ' if self.next_month else ''}month{wait}"


def read_terms(text: str) -> int | MonthTerms:
    """Terms in any other form are asked about."""
    days = _DAYS.fullmatch(_plain(text))
    return int(days[1]) if days else MonthTerms.of(text)


def _plain(text: str) -> str:
    return " ".join("end of month" if word == "eom" else word for word in text.casefold().split() if word != "the")
