"""The grammar of periods, by recursive descent. Each rule takes its tokens and gives their meaning, or gives None.

term    = aside | "same" ... | step | period
step    = "QoQ" | "month on month" | count unit "ago" | "previous" [count] [unit | weekday] | weekday "before"
period  = part "of" period | ["last" | "this"] (named [year] | counted from now) ["to date"]
part    = "first half" | "last" count unit | "end" | "start" | "week" ["ending"]
named   = holiday | day | month | quarter | half | week | fiscal year | year
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from dateutil.relativedelta import relativedelta

from core.desks.metric.case.inquiry import WEEKDAYS
from core.desks.metric.case.periods import MONTHS_IN, Span, Unit, around, days, months_from, read_period, spanning
from core.desks.metric.reading.questions.calendar import UNITS, Calendar
from core.desks.metric.reading.questions.times import Mention, Step, edge_of, half_of, seven_days
from core.desks.metric.reading.questions.tokens import Tokens
from core.desks.metric.reading.questions.words import NoReading, Unclear
from core.evidence.clock import today
from core.evidence.dates import MONTHS, find_dates

FISCAL_YEAR = "fiscal year"  # the word whose meaning is the month in which it starts
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {word: number for number, word in enumerate(_NUMBERS, 1)}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_MONTHS = {form.lower(): n for n, name in enumerate(MONTHS, 1) for form in (name, name[:3])} | {"sept": 9}
_WEEKDAYS = {name.lower(): number for number, name in enumerate(WEEKDAYS)}
_SHORT_UNITS: dict[str, Unit] = {"wk": "week", "mo": "month", "qtr": "quarter", "yr": "year"}
_UNITS = {name + s: unit for name, unit in ({str(u): u for u in UNITS} | _SHORT_UNITS).items() for s in ("", "s")}
_ON_ITSELF = {f"{unit[0]}{joint}{unit[0]}": unit for unit in UNITS for joint in "o/"}
_TO_DATE = {f"{unit[0]}td": unit for unit in UNITS[1:]}
_NTH, _JOINT = "st|nd|rd|th", "-|to|through|thru|until|and|&"
_EARLIER, _LATEST = "previous|prior|preceding|prev", "last|past|latest|trailing|most recent|final"
_BACK = "ago|earlier|before|prior|previously|back"


def times_in(text: str, calendar: Calendar) -> Iterator[Mention | Step | tuple[int, int]]:
    """In the question's order. A pair is the place of an aside that only says what the calendar says."""
    tokens = Tokens(text)
    parser = _Parser(tokens, calendar)
    while tokens:
        at, start = tokens.at, tokens.start
        term = None if tokens.is_within_a_word else parser.term()
        if term is None or tokens.is_within_a_word:
            tokens.at = at + 1
        elif isinstance(term, bool):
            yield start, tokens.end
        elif isinstance(term, Step):
            yield replace(term, start=start, end=tokens.end)
        else:
            parser.before = replace(term, start=start, end=tokens.end)
            yield parser.before


def _labelled(rest: str, year: int | None, week_starts: int = 0) -> Mention:
    return Mention(lambda year: read_period(f"{year}{rest}", week_starts), year)


def _changed(one: Mention, change: Callable[[Span], Span]) -> Mention:
    return replace(one, in_year=lambda year: change(one.in_year(year)), said="")


class _Parser:
    def __init__(self, tokens: Tokens, calendar: Calendar) -> None:
        self.tokens, self.take, self.calendar = tokens, tokens.take, calendar
        self.before: Mention | None = None  # from which "the 10th" or "the first half" takes what it leaves out

    def term(self) -> Mention | Step | bool | None:
        rules: list[Callable[[], Mention | Step | bool | None]]
        rules = [self.aside, self.same, self.on_itself, self.ago, self.previous, self.last_weekday, self.period]
        return self.tokens.first(*rules, self.last_alone)

    def count(self) -> int | None:
        return self.tokens.number(1, 999) or self.tokens.meaning(_COUNTS)

    def unit(self) -> Unit | None:
        self.take("-")
        self.take("full|complete|whole|calendar")
        return self.tokens.meaning(_UNITS)

    def aside(self) -> bool | None:
        if self.take("weeks start|week starts|weeks starting|weeks begin"):
            self.take("on")
            return self.tokens.meaning(_WEEKDAYS) == self.calendar.week_starts or None
        if self.take("today is") and (day := self.day()):
            after = around(self.calendar.end + timedelta(1), "day")
            return day.placed(day.year or after.first_day.year) == after or None
        return None

    # Steps

    def same(self) -> Mention | Step | None:
        if not self.take("same|equivalent|corresponding"):
            return None
        self.count()
        weekday = self.tokens.meaning(_WEEKDAYS) is not None or bool(self.take("weekday"))
        what = "" if weekday else self.take("dates|date|period|time|point|stretch|span|window") or self.unit()
        if what is None:
            return None
        self.take("of|in")
        self.take("the")
        if step := self.tokens.first(self.ago, self.previous):
            return replace(step, whole=False, by_date=what.startswith("date"), compares=True)
        if not (one := self.tokens.first(self.period)):
            self.take("before")
            return Step(1, "week", compares=True) if weekday else None
        if one.said.startswith("last"):
            return Step(1, _UNITS[one.said.split()[1]], by_date=what.startswith("date"), compares=True)
        return replace(one, same=True)

    def on_itself(self) -> Step | None:
        if not (unit := self.tokens.meaning(_ON_ITSELF)):
            unit, _, joint = self.tokens.meaning(_UNITS), self.take("-"), self.take("on|over")
            if not (unit and joint and self.unit() == unit):
                return None
        return Step(1, unit, compares=True)

    def ago(self) -> Step | None:
        """ "The 28 days before" are a run of days, and "28 days before" a distance."""
        is_a_run = self.tokens.peek(-1) == "the"
        if (weekday := self.tokens.meaning(_WEEKDAYS)) is not None:
            step = Step(1, "week", weekday=weekday)
        else:
            count = self.count() or (1 if self.take("a|an") else None)
            unit = self.tokens.first(self.unit)
            if not (unit or (is_a_run and (count or self.take("period")))):
                return None
            step = Step(count or 1, unit, whole=is_a_run)
        self.take("-")
        if not self.take(_BACK):
            return None
        at = self.tokens.at
        if (self.tokens.peek(-1) == "before" or self.take("to")) and self.period():
            return None  # "the week before Easter" is no step
        self.tokens.at = at
        self.take("that|it|them|to that")
        return step

    def previous(self) -> Step | None:
        if self.take("ly|py|pytd|lytd|last ytd|prior ytd|previous ytd"):
            return Step(1, "year")
        if not self.take(_EARLIER):
            return None
        if self.take("same weekday"):
            return Step(1, "week")
        if (weekday := self.tokens.meaning(_WEEKDAYS)) is not None:
            return Step(1, "week", weekday=weekday)
        count, unit = self.count(), self.tokens.first(self.unit)
        self.take("to date")
        is_said = count or unit or self.take("period") or not self.tokens.peek().isalnum()
        return Step(count or 1, unit, whole=True) if is_said else None

    def last_weekday(self) -> Step | None:
        weekday = self.tokens.meaning(_WEEKDAYS) if self.before and self.take("last") else None
        return None if weekday is None else Step(1, "week", weekday=weekday)

    def last_alone(self) -> Step | None:
        """As in "this year against last"."""
        if not (self.before and self.take("last")) or self.tokens.peek().isalnum():
            return None
        return Step(1, _UNITS[self.before.said.split()[1]] if self.before.said else self.before.to_date)

    # Periods

    def period(self) -> Mention | None:
        rules = (self.to_date, self.part, self.fiscal, self.in_its_year, self.named, self.run, self.from_now)
        one = self.tokens.first(*rules, self.weekday, self.part_alone)
        at, leads_the_next = self.tokens.at, self.take("so far this|so far in")
        self.tokens.at = at
        if one and not leads_the_next and (said := self.take("to date|- to - date|so far|ytd")):
            return self.cut_short(one, said)
        return one

    def cut_short(self, one: Mention, said: str) -> Mention:
        """One that is over is cut where the present one stands, as "last year to date" is."""
        span, end = one.span(self.calendar), self.calendar.end
        unit = span.unit if span.unit in UNITS else "year"
        if said == "ytd" and span.unit != "year":  # "March YTD"
            span, unit = days(span.first_day.replace(month=1, day=1), span.last_day), "year"
        elif span.last_day < end:
            if not (span.unit in UNITS and (one.said or said == "ytd" or (self.before and self.before.to_date))):
                raise NoReading(f"{span.label} is over, so “{said}” may mean two things. Name the first and last day.")
            now = self.calendar.around(end, unit).first_day
            end = span.first_day + relativedelta(end + timedelta(1), now) - timedelta(1)
        return replace(Mention.of(days(span.first_day, min(span.last_day, end))), to_date=unit)

    def to_date(self) -> Mention | None:
        if not (unit := self.tokens.meaning(_TO_DATE)):
            if self.take("so far in"):
                one = self.tokens.first(self.named)
                return one and self.cut_short(one, "so far")
            leads = self.take("so far this")
            unit = self.tokens.meaning(_UNITS)
            if not (unit and (leads or self.take("to date|- to - date"))):
                return None
        return replace(Mention.of(self.calendar.so_far(unit)), to_date=unit)

    def part(self) -> Mention | None:
        change = self.tokens.first(self.half, self.edge, self.week_around)
        end = "" if change else self.take("end|close|start|beginning|year end|year - end")
        if not (change or end):
            return None
        self.take("of|on|in|-")
        self.take("the")
        if not (one := self.tokens.first(self.period)):
            unit = self.tokens.meaning(_UNITS) if self.tokens.peek(-1) == "the" else None
            if not unit or end in ("end", "close"):
                return None
            one = Mention.of(self.calendar.this(unit))
        if one.said:
            one = Mention.of(one.span(self.calendar))
        if change:
            return _changed(one, change)
        grain = partial(self.calendar.around, unit=self.calendar.grain)
        if end in ("start", "beginning"):  # a level starts a period where it ended the one before
            return replace(_changed(one, lambda span: grain(span.first_day - timedelta(1))), moment=True)
        is_a_moment = self.calendar.grain == "day"
        return replace(_changed(one, lambda span: grain(span.last_day)), moment=is_a_moment)

    def half(self) -> Callable[[Span], Span] | None:
        number = self.tokens.meaning(_ORDINALS)
        self.take("-")
        return partial(half_of, number) if number in (1, 2) and self.take("half") else None

    def edge(self) -> Callable[[Span], Span] | None:
        which, count, unit = self.take("first|last|final"), self.count(), self.unit()
        if count and unit and not which and self.take("to|ending|ended"):
            return partial(edge_of, False, count, unit)
        is_of = self.tokens.peek() == "of" or (which == "first" and self.tokens.peek() == "in")
        return partial(edge_of, which == "first", count or 1, unit) if which and unit and is_of else None

    def week_around(self) -> Callable[[Span], Span] | None:
        calendar = self.calendar

        def of_a_day(back: int | None, day: Span) -> Span:
            if day.unit != "day":
                raise ValueError
            first = day.first_day
            return calendar.around(first, "week") if back is None else seven_days(first - timedelta(back), calendar)

        if self.take("week starting|week beginning|week commencing|w/c|wc|w/b"):
            return partial(of_a_day, 0)
        if self.take("week ending|week ended|week to|w/e"):
            return partial(of_a_day, 6)
        return partial(of_a_day, None) if self.take("week of") else None

    def part_alone(self) -> Mention | None:
        """ "The 10th" and "the first half" are parts of whatever the period before is a part of."""
        other = self.before.span(self.calendar) if self.before else self.calendar.this("year")
        if half := self.tokens.first(self.half):
            return Mention.of(half(around(other.first_day, "year" if other.months else "month")))
        is_joined = self.before and re.fullmatch(rf"\s*(?:{_JOINT}|–)\s*", self._since_the_last())
        if other.unit != "day" or not (self.before and (day := self.tokens.number(1, 31))):
            return None
        if not (self.take(_NTH) or is_joined):
            return None
        return _labelled(f"-{other.first_day.month:02}-{day:02}", self.tokens.first(self.year) or self.before.year)

    def _since_the_last(self) -> str:
        return self.tokens.text[self.before.end if self.before else 0 : self.tokens.start]

    def in_its_year(self) -> Mention | None:
        """ "Last March" is the latest that is over."""
        if not ((said := self.take("last|this")) and (one := self.named())) or one.year:
            return None
        span = one.span(self.calendar)
        return replace(one, year=span.last_day.year - (said == "last" and span.last_day > self.calendar.end))

    def named(self) -> Mention | None:
        return self.tokens.first(self.holiday, self.day, self.month, self.numbered, self.with_its_year_first)

    def year(self, short: bool = False) -> int | None:
        """After what it is the year of."""
        self.take(",|-|of|in")
        if year := self.tokens.number(1900, 2099):
            return year
        if (self.take("'") or short) and len(self.tokens.peek()) == len("25"):
            digits = self.tokens.number(0, 99)
            return None if digits is None or self.tokens.peek() in (*_UNITS, *_MONTHS) else 2000 + digits
        return None

    def holiday(self) -> Mention | None:
        holidays = self.calendar.holidays
        names = sorted(holidays(self.calendar.latest.year), key=len, reverse=True)
        forms = {form: name for name in names for form in (name, name.replace("'", ""))}
        weeks = {f"{form} week": name for name in names for form in (name, re.sub(" (?:Day|Sunday)$", "", name))}
        if not (name := self.tokens.meaning(weeks | forms)):
            return None
        unit: Unit = "week" if self.tokens.peek(-1) == "week" else "day"
        year = self.tokens.first(self.year)
        return Mention(lambda year: self.calendar.around(holidays(year)[name], unit), year, recurs=True)

    def day(self) -> Mention | None:
        if len(text := self.tokens.peek()) > len("2026") and (found := find_dates(text)):
            if found[0].either_order and found[0].month != found[0].day:
                raise NoReading(f"{text} reads both ways. Write it like 2026-03-04.")
            self.tokens.at += 1
            return _labelled(f"-{found[0].month:02}-{found[0].day:02}", found[0].year)
        if not (said := self.tokens.first(self.day_then_month, self.month_then_day, self.day_of_the_next)):
            return None
        one = _labelled(f"-{said[0]:02}-{said[1]:02}", self.tokens.first(self.year))
        return replace(one, recurs=True)

    def day_then_month(self) -> tuple[int, int] | None:
        day, _, _, month = self.tokens.number(1, 31), self.take(_NTH), self.take("of|-"), self.tokens.meaning(_MONTHS)
        return (month, day) if day and month else None

    def month_then_day(self) -> tuple[int, int] | None:
        """Where a row stands for a month or more, "March 24" is of 2024."""
        month, _, day = self.tokens.meaning(_MONTHS), self.take(".|the"), self.tokens.number(1, 31)
        is_a_day = self.take(_NTH) or self.calendar.grain not in MONTHS_IN or self.tokens.peek() == ","
        return (month, day) if month and day and is_a_day else None

    def day_of_the_next(self) -> tuple[int, int] | None:
        """The 1 of "1 to 15 June"."""
        day, _, at = self.tokens.number(1, 31), self.take(_NTH), self.tokens.at
        following = self.day_then_month() if day and self.take(_JOINT) else None
        self.tokens.at = at
        return (following[0], day) if day and following else None

    def month(self) -> Mention | None:
        if (number := self.tokens.number(1, 12)) is not None:
            year = self.tokens.number(1900, 2099) if self.take("/") else None
            return _labelled(f"-{number:02}", year) if year else None
        if self.take("may have|may be|may i|may we") or not (number := self.tokens.meaning(_MONTHS)):
            return None
        is_short = self.calendar.grain in MONTHS_IN or self.tokens.text[self.tokens.end :].startswith("-")
        return _labelled(f"-{number:02}", self.tokens.first(partial(self.year, is_short)))

    def part_of_a_year(self) -> str | None:
        """Such as Q3, H1 or W13."""
        if letter := self.take("q|h"):
            number = self.tokens.number(1, 4 if letter == "q" else 2)
        elif self.take("w|cw|wk|week|iso week|calendar week"):
            letter, _, number = "w", self.take("#"), self.tokens.number(1, 53)
        elif number := self.tokens.meaning(_ORDINALS):
            letter = self.take("quarter")[:1]
        else:
            number, letter = self.tokens.number(1, 4), self.take("q|h") if self.tokens.is_within_a_word else ""
        return f"{letter}{number}" if letter and number else None

    def numbered(self) -> Mention | None:
        if not (part := self.part_of_a_year()):
            return None
        year = self.tokens.first(partial(self.year, not part.startswith("w")))
        return _labelled(f"-{part}", year, self.calendar.week_starts)

    def with_its_year_first(self) -> Mention | None:
        self.take("calendar year|calendar|full year|cy")
        if self.tokens.peek(-1) == "by" or not (year := self.tokens.number(1900, 2099)):
            return None

        def part() -> str | None:
            month = self.tokens.number(1, 12) if self.take("-") else None
            return f"{month:02}" if month else self.part_of_a_year()

        named = self.tokens.first(part)
        return _labelled(f"-{named}" if named else "", year, self.calendar.week_starts)

    def fiscal(self) -> Mention | None:
        """A fiscal year goes by the year in which it ends."""
        part, _, said = self.tokens.first(self.part_of_a_year), self.take("of"), self.take("this|last")
        if not self.take("fy|fytd|fiscal year|fiscal|financial year") or (part or "").startswith("w"):
            return None
        if not (month := self.calendar.fiscal_start):
            raise Unclear(FISCAL_YEAR, MONTHS, "In which month does the fiscal year start?")
        ends = self.calendar.end.year + (1 < month <= self.calendar.end.month)
        if self.tokens.peek(-1) == "fytd":
            return replace(
                Mention.of(days(_fiscal_part(month, "y1", ends).first_day, self.calendar.end)), to_date="year"
            )
        year = self.tokens.first(partial(self.year, True))
        year = self.tokens.first(lambda: self.year(True) if year and self.take("/|-") else None) or year
        part = part or self.tokens.first(lambda: self.part_of_a_year() if self.take("-") or year else None)
        return Mention(partial(_fiscal_part, month, part or "y1"), ends - (said == "last") if said else year)

    def run(self) -> Mention | None:
        """Such as "the last 30 days"."""
        calendar = self.calendar
        if not (self.take(_LATEST) and (count := self.count()) and (unit := self.unit())):
            return None
        if unit in MONTHS_IN or unit == calendar.grain != "day":
            return Mention.of(spanning(calendar.whole(unit).back(count - 1), calendar.whole(unit)))
        last = min(calendar.end, today() - timedelta(1))
        return Mention.of(days(last - timedelta(count * (7 if unit == "week" else 1) - 1), last))

    def from_now(self) -> Mention | None:
        calendar = self.calendar
        if self.take("yesterday"):
            return Mention.of(around(min(calendar.end, today() - timedelta(1)), "day"))
        if said := self.take("today|right now|now|currently"):
            is_a_moment = said != "today" and calendar.grain == "day"
            return replace(Mention.of(calendar.this(calendar.grain)), said=f"this {calendar.grain}", moment=is_a_moment)
        said, is_whole = self.take(f"this|current|{_LATEST}"), self.tokens.peek() in ("full", "complete", "whole")
        if not (said and not self.tokens.peek().endswith("s") and (unit := self.unit())):
            return None
        is_this = said in ("this", "current")
        find = calendar.this if is_this else calendar.last if said in ("last", "past") else calendar.whole
        return Mention(
            lambda _: calendar.whole(unit) if is_whole else find(unit),
            calendar.end.year,
            said=f"{'this' if is_this else 'last'} {unit}",
        )

    def weekday(self) -> Mention | None:
        """Beside a date, a weekday only describes it. Beside a week, it picks a day of that week."""
        _, number = self.take("last|this"), self.tokens.meaning(_WEEKDAYS)
        if number is None:
            return None

        def beside() -> Mention | None:
            self.take(",|of|in")
            self.take("the")
            return self.tokens.first(self.named, self.from_now)

        if not (dated := self.tokens.first(beside)):
            end = self.calendar.end
            return Mention.of(around(end - timedelta((end.weekday() - number) % 7), "day"))
        span = dated.span(self.calendar)
        if span.unit == "week":
            return Mention.of(around(span.first_day + timedelta((number - span.first_day.weekday()) % 7), "day"))
        if span.unit != "day" or span.first_day.weekday() != number:
            raise NoReading(f"{span.label} is not a {WEEKDAYS[number]}. Name the day by its date alone.")
        return replace(dated, recurs=False)


def _fiscal_part(month: int, part: str, year: int) -> Span:
    length = {"q": 3, "h": 6, "y": 12}[part[0]]
    return months_from(date(year - (month > 1), month, 1), length).back(1 - int(part[1]))
