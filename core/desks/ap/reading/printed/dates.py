"""The date of an invoice, and the days allowed to pay it."""

import datetime
import re
from dataclasses import dataclass

from core.desks.ap.reading.printed import labels
from core.desks.ap.reading.printed.sheet import Row, Value, folded, values
from core.evidence.dates import MONTHS
from core.intake.dates import DateOrder, read_date

_ORDERS: tuple[DateOrder, DateOrder] = ("dmy", "mdy")
_HEAD = 15  # rows
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
DATE = re.compile(
    rf"(?<![\w./-])(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?{_YEAR}"
    rf"|{_DAY}[- /]?(?:of )?[^\W\d]{{3,9}}\.?,?[- /]{_YEAR}|[^\W\d]{{3,9}}\.? {_DAY} ?,? \d{{4}})(?![\w/-])"
)


@dataclass(frozen=True)
class InvoiceDates:
    date: datetime.date | None
    terms_days: int | None
    source: Value | None = None
    doubt: str | None = None
    sure: bool = False
    guess: datetime.date | None = None  # where it has no label, or reads both ways
    borne_out: bool = False  # by the due date and the terms, or by being printed twice


def read_dates(rows: list[Row], given: DateOrder | None) -> InvoiceDates:
    issued, source = _first_date(rows, labels.DATE)
    due, _ = _first_date(rows, [labels.DUE])
    terms = _stated_terms(rows)
    alone = None if issued else _dateline(rows, due)
    issued = issued or alone
    if issued is None:
        first = next((day[0] for row in rows for day in DATE.finditer(row.text) if is_date(day[0])), "")
        return InvoiceDates(None, terms, guess=_guess(first, rows) if first else None)
    readings = {order: day for order in _ORDERS if (day := _read(issued, order))}
    order = next(iter(readings)) if len(readings) == 1 else _own_order(rows, issued, due, terms) or given
    if order is None and len(set(readings.values())) > 1:
        both = " or ".join(f"{day.day} {MONTHS[day.month - 1]} {day.year}" for day in readings.values())
        return InvoiceDates(
            None, terms, source, f"The date {issued} reads both ways: {both}.", guess=_guess(issued, rows)
        )
    spans = {_span(issued, due, each) for each in ([order] if order else _ORDERS)} - {None}
    days = spans.pop() if len(spans) == 1 else terms
    printed = [day[0] for row in rows for day in DATE.finditer(row.text) if is_date(day[0])]
    the_only_one = set(printed) - {due} == {issued}
    sure = _is_the_only(rows, issued) or (the_only_one and alone is not None)
    borne_out = printed.count(issued) > 1 or (terms is not None and _span(issued, due, order or "dmy") == terms)
    return InvoiceDates(readings[order or "dmy"], days, source, sure=sure, borne_out=borne_out)


def _dateline(rows: list[Row], due: str | None) -> str | None:
    """A date at the head of the page with nothing that could be its label, but for the name of a town on it."""
    found = set()
    for cell in (cell for row in rows[:_HEAD] if row.page == 0 for cell in row.cells):
        day, box = DATE.search(cell.text), cell.box
        if not day or day.end() < len(cell.text) or not is_date(day[0]) or day[0] == due:
            continue
        before = cell.text[: day.start()]
        left = [other for other in cell.row.cells if other.box.left < box.left][-1:]
        above = [other for other in (cell.row.previous.cells if cell.row.previous else []) if other.beneath() is cell]
        labelled = any(not re.search(r"\d", other.text) or other.text.endswith(":") for other in (*left, *above))
        if re.fullmatch(r"[^\W\d][^\d:,]*, ", before) or not (before or labelled):
            town = folded(before)
            found |= set() if labels.DUE.search(town) else {day[0]}
    return found.pop() if len(found) == 1 else None


def _guess(text: str, rows: list[Row]) -> datetime.date | None:
    """For a person to check. Where dollars are billed, the month is more often first."""
    orders = _ORDERS[::-1] if any("$" in row.text for row in rows) else _ORDERS
    return _read(text, orders[0]) or _read(text, orders[1])


def _is_the_only(rows: list[Row], issued: str) -> bool:
    """Under the plainest label that there is. A bare `Date` must be all of its label, and head no column."""
    for pattern in labels.DATE[:3]:
        found = [(DATE.match(value.text), value) for value in values(rows, pattern)]
        if dated := [(day[0], value) for day, value in found if day]:
            bare = pattern is labels.DATE[1] and dated[0][1].below and not dated[0][1].cell.text.endswith(":")
            bare |= pattern is labels.DATE[2] and not re.search(r"\d|^\S+( \S+)?$", dated[0][1].label)  # a sentence
            return {text for text, value in dated if value.below == dated[0][1].below} == {issued} and not bare
    return False


def is_date(text: str) -> bool:
    return bool(DATE.fullmatch(text)) and any(_read(text, order) for order in _ORDERS)


def _first_date(rows: list[Row], patterns: list[re.Pattern[str]]) -> tuple[str | None, Value | None]:
    for pattern in patterns:
        for value in values(rows, pattern):
            found = DATE.match(re.sub(r"^[^\W\d]+(?:day|tag|di|dag),? ", "", value.text))
            if found and is_date(found[0]):
                return found[0], value
    return None, None


def _own_order(rows: list[Row], issued: str, due: str | None, terms: int | None) -> DateOrder | None:
    """Another date, the payment terms, dots or the language can each settle it."""
    dates = [match[0] for row in rows for match in DATE.finditer(row.text) if is_date(match[0])]
    possible = [order for order in _ORDERS if all(_read(text, order) for text in dates)]
    fitting = [order for order in _ORDERS if terms and _span(issued, due, order) == terms]
    for orders in (possible, fitting):
        if len(orders) == 1:
            return orders[0]
    text = " ".join(row.key for row in rows)
    has_dots = re.match(r"\d+\.", issued)
    is_foreign = labels.FOREIGN.search(text) and not labels.ENGLISH.search(text)
    return "dmy" if has_dots or is_foreign else None


def _span(issued: str, due: str | None, order: DateOrder) -> int | None:
    start, end = _read(issued, order), _read(due, order) if due else None
    return (end - start).days if start and end and end >= start else None


def _stated_terms(rows: list[Row]) -> int | None:
    """The longest, since a shorter one earns a discount."""
    beneath = [f"terms {value.text.lower()}" for value in values(rows, labels.TERMS_LABEL) if value.below]
    days = [
        int(match[match.lastindex or 0])
        for text in [*(row.key for row in rows), *beneath]
        for match in labels.TERMS.finditer(text)
        if not labels.DISCOUNT.search(text) or len(re.findall(r"days|tage|jours|dagen|net \d", text)) > 1
    ]
    return max(days, default=None)


def _read(text: str, order: DateOrder) -> datetime.date | None:
    try:
        day, stated = read_date(text, order)
    except ValueError:
        return None
    return day if stated else None
