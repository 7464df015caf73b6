"""The numbers of a sentence, the stretch of time that each is for, and the date that it is of."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from core.desks.pitch.reading.vocabulary import find_labels
from core.desks.pitch.records.metrics import METRICS, Kind
from core.evidence import clock
from core.evidence.dates import find_dates
from core.evidence.figures import SCALES, Figure, find_figures, find_multiples, plain, show_money, show_number

Period = Literal["week", "month", "quarter", "year"]
_PERIODS: dict[Period, str] = {
    "month": r"(?:/ ?|\b(?:per|an?|each|every|last|this) )(?:months?|mo|mth|m)\b|\b(?:monthly|MoM|CMGR|p\.?m|pcm)\b"
    r"|\bmonth[- ](?:over|on)[- ]month",
    "year": r"(?:/ ?|\b(?:per|an?|each|every|last|this) )(?:years?|yr|y|annum)\b|\byear[- ](?:over|on)[- ]year"
    r"|\b(?:annual(?:ly|i[sz]ed)?|yearly|YoY|p\.a|ACV|TTM|LTM|run[- ]rate)\b"
    r"|\b(?:last|trailing|past) (?:12|twelve) months\b|\b(?:past|full|for the)[ -]year\b",
    "quarter": r"(?:/ ?|\b(?:per|a|each|every|last) )(?:quarter|qtr)\b|\b(?:quarterly|QoQ)\b|\bquarter[- ](?:over|on)",
    "week": r"(?:/ ?|\b(?:per|a|each|every) )(?:week|wk)\b|\b(?:weekly|WoW)\b|\bweek[- ](?:over|on)",
}
PERIOD = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _PERIODS.items()), re.IGNORECASE)
_DURATION = re.compile(r"\+?[ -]?(months?|mos?|mths?|years?|yrs?)\b(?![- ](?:over|on)\b)", re.IGNORECASE)
_WHEN = re.compile(
    r"(?<![\w$€£₹.,])(?:(?:(?:Q(?P<quarter>[1-4])|H[12])[ -]?|[FC]Y ?)?(?P<year>20\d\d)(?P<mark>[AEFPB])?"
    r"|FY ?(?P<short>\d\d)(?P<short_mark>[AEFPB])?"
    r"|(?P<unit>year |yr ?|(?-i:Y)|month |(?-i:M))(?P<nth>\d\d?)(?:[-–]\d\d?)?"
    r"|(?:(?<=within )|^(?=\d+ \w+:))(?P<count>\d\d?) (?P<units>month|year)s?)(?![\w%+]|[.,]\d)",
    re.IGNORECASE,
)
_SCALE_APART = re.compile(r"\W{1,3}([mb]illion)\W*$", re.IGNORECASE)
_CHANGE = re.compile(r"(?:[^\d,;]{0,12}|.{0,24}\d{4}) (?:to|→|->) ~?")
_COMPARED = re.compile(r"\b(?:(?:up|down) from|vs\.?|versus) \D{0,12}$")


@dataclass(frozen=True)
class Number:
    figure: Figure
    kind: Kind
    start: int
    end: int
    earlier: Figure | None = None  # the X of "from X to Y" or of "Y, up from X"
    upper: Figure | None = None  # the other end of a range

    @property
    def most(self) -> Decimal | None:
        return self.upper.value if self.upper and self.upper.value > self.figure.value else None


@dataclass(frozen=True)
class When:
    name: str  # 2027, 2027-06, 2027-Q2, or counted from the round: year 2, month 18
    ahead: bool
    start: int
    end: int
    marked_actual: bool = False


def period_in(text: str) -> Period | None:
    match = PERIOD.search(text)
    return next((name for name in _PERIODS if match and match[name]), None)


def month_of(name: str | None) -> int | None:
    """Counted from the year 0. A year or a quarter is its last month."""
    if not (match := re.fullmatch(r"(\d{4})(?:-(Q?)(\d+))?", name or "")):
        return None
    return int(match[1]) * 12 + int(match[3] or 12) * (3 if match[2] else 1)


def this_month() -> int:
    return clock.today().year * 12 + clock.today().month


def find_when(text: str) -> When | None:
    """The last date in the text."""
    return max(_whens(text), key=lambda when: when.end, default=None)


def _whens(text: str) -> list[When]:
    dated = [(f"{date.year}-{date.month:02}", date.start, date.end) for date in find_dates(text) if date.year]
    found = [When(name, (month_of(name) or 0) > this_month(), start, end) for name, start, end in dated]
    for match in _WHEN.finditer(text):
        if any(when.start <= match.start() < when.end for when in found):
            continue
        if nth := match["nth"] or match["count"]:
            unit = "year" if (match["unit"] or match["units"])[0] in "yY" else "month"
            found.append(When(f"{unit} {int(nth)}", True, *match.span()))
            continue
        name = (match["year"] or f"20{match['short']}") + (f"-Q{match['quarter']}" if match["quarter"] else "")
        mark = (match["mark"] or match["short_mark"] or "").upper()
        ahead = mark != "A" and bool(mark or (month_of(name) or 0) > this_month())
        found.append(When(name, ahead, *match.span(), marked_actual=mark == "A"))
    return found


def find_numbers(text: str) -> list[Number]:
    """Without dates. A range is one number, and so is a change from one value to another."""
    dates = [(one.start, one.end) for one in find_dates(text)] + [(one.start, one.end) for one in _whens(text)]
    numbers: list[Number] = []
    for figure in sorted([*find_figures(text), *find_multiples(text)], key=lambda figure: figure.start):
        if any(start <= figure.start < end for start, end in dates) or (numbers and figure.start < numbers[-1].end):
            continue
        if text[: figure.start].endswith("#"):
            continue
        number = _number(text, figure)
        last = numbers[-1] if numbers else None
        between = text[last.end : number.start] if last else ""
        if not last or last.kind not in (number.kind, "count"):
            if last and last.kind == "money" and number.kind == "count" and between in ("-", "–"):
                numbers[-1] = replace(last, end=number.end, upper=number.figure)
            else:
                numbers.append(number)
        elif between.strip() in ("-", "–") and last.figure.value < number.figure.value:
            low = replace(last.figure, currency=last.figure.currency or figure.currency)
            numbers[-1] = Number(low, number.kind, last.start, number.end, upper=number.figure)
        elif _is_a_change(text[: last.start], between, text[number.end :]):
            numbers[-1] = replace(number, start=last.start, earlier=last.figure)
        elif last.kind == number.kind and _COMPARED.search(between) and not re.search(r"[A-Z]{3}", between[-5:]):
            numbers[-1] = replace(last, earlier=number.figure)
        else:
            numbers.append(number)
    return numbers


def _is_a_change(before: str, between: str, after: str) -> bool:
    """Not where each end has a label of its own, as in `50 clients → $25K MRR`."""
    if not _CHANGE.fullmatch(between) or ("to" in between and not before.lower().endswith("from ")):
        return False
    first, second = ([label.name for label in find_labels(text) if label.start <= 2] for text in (between, after))
    return not (first and second) or first == second


def _number(text: str, figure: Figure) -> Number:
    start, end = figure.start, figure.end
    if figure.currency:
        return Number(figure, "money", start, end)
    if figure.unit != "plain":
        return Number(figure, "percent" if figure.unit == "percent" else "ratio", start, end)
    if duration := _DURATION.match(text, end):
        months = 12 if duration[1][0].lower() == "y" else 1
        figure = replace(figure, value=figure.value * months, step=figure.step * months)
        return Number(figure, "months", start, duration.end())
    if (scale := _SCALE_APART.match(text, end)) and figure.value < 1000:
        times = SCALES[scale[1].lower()]
        return Number(
            replace(figure, value=figure.value * times, step=figure.step * times), "count", start, scale.end()
        )
    if ratio := re.match(r" ?(?::|to) ?1\b(?![.,]\d)", text[end:]):
        return Number(figure, "ratio", start, end + ratio.end())
    return Number(figure, "count", start, end)


def value_as(name: str, number: Number) -> Decimal | None:
    """None where the number cannot be such a figure. Growing threefold is growth of 200%."""
    kind, value = METRICS[name].kind, number.figure.value
    if name == "growth" and number.kind == "ratio":
        return (value - 1) * 100 if value > 1 else None
    if name == "burn":
        value = abs(value)
    is_share = kind == "percent" and name != "growth"
    fits = number.kind in (kind, "count") and value >= 0 and not (is_share and value > 100)
    return value if fits and not (kind == "count" and value % 1) else None


def _money(value: Decimal, currency: str | None) -> str:
    """A price by use may be a fraction of a cent."""
    return (
        show_money(value, currency)
        if round(value, 2) or not value
        else show_money(Decimal(0), currency).replace("0", plain(value))
    )


def show(kind: Kind, value: Decimal, currency: str | None, period: Period | None, upper: Decimal | None = None) -> str:
    unit = {"percent": "%", "months": " months", "ratio": "x"}.get(kind, "")
    ends = [value, upper] if upper else [value]
    number = "–".join(_money(end, currency) if kind == "money" else show_number(end, 2) for end in ends) + unit
    return f"{number} a {period}" if period else number
