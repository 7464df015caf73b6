"""Columns of text as numbers and times. DuckDB reads the plain spellings, and our own parsers read the rest."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from typing import TYPE_CHECKING, Any, get_args

from core.desks.metric.reading.sql import literal
from core.errors import BadInput
from core.evidence.figures import DecimalMark
from core.intake.amounts import decimal_mark, read_amount, read_currency
from core.intake.dates import DateOrder, brief_date, date_order, read_date
from core.intake.options import ReadOptions

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_SPELLINGS = 2_000_000  # different values in one column that DuckDB cannot read by itself
_NOTHING = ("", "-", "–", "—", "--", "n/a", "n.a.", "na", "null", "none", "nan", "nat", "\\n", "#n/a")
_ROWS_SAMPLED, _VALUES_SAMPLED, _DATES_TRIED = 5000, 150, 30
_MOST = 0.7  # of a sample; a few bad cells must not hide what a column is
_EVEN_BY_CHANCE = 3  # dates
_FIGURE = r"[\d,]+\.?\d*"
_WHOLE = r"-?(?:0|[1-9]\d{0,17})"
_PLAIN = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d\d?)?"
_ISO_DAY = r"(?:19|2[01])\d\d-\d\d-\d\d"
_CLOCK = re.compile(
    r"(?:T|,? +(?:at +)?)(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d)(?:[.,]\d+)?)? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<utc>Z|UTC|GMT)? ?(?:(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?",
    re.IGNORECASE,
)
_WEEK_OR_QUARTER = re.compile(
    r"(?i)(?:(?P<year>\d{4})[-/ ]?)?(?:[CK](?=W))?(?P<unit>[WQ]) ?(?P<n>\d\d?)(?(year)|[-/ ](?P<last>\d{4}))"
)
_MONTH = re.compile(r"(?i)(?P<year>(?:19|20)\d\d)(?:[- ]?M|(?=\d\d))(?P<month>0?[1-9]|1[0-2])")


@dataclass
class TypedColumn:
    sql: str
    currency: str | None = None
    notes: list[str] = field(default_factory=list)
    in_per_cent: bool = False


@dataclass
class ColumnReader:
    """Works on the table or view `cells`."""

    database: "DuckDBPyConnection"
    file: str
    header: list[str]
    delimiter: str
    native: set[int]
    options: ReadOptions
    joins: list[str] = field(default_factory=list)
    _samples: dict[int, list[tuple[str, str]]] = field(default_factory=dict)

    def _sample(self, n: int) -> list[tuple[str, str]]:
        """Different values from the top of the column, each with its place."""
        if n not in self._samples:
            top = f"(SELECT c{n}::VARCHAR AS text, line FROM cells WHERE {_given(n)} LIMIT {_ROWS_SAMPLED})"
            rows = self._all(f"SELECT text, min(line) FROM {top} GROUP BY 1 ORDER BY 2 LIMIT {_VALUES_SAMPLED}")
            self._samples[n] = [(text, self._place(n, line)) for text, line in rows]
        return self._samples[n]

    def looks_numeric(self, n: int) -> bool:
        """Leading zeros, or more digits than a number holds, make it a column of identifiers."""
        texts = [text for text, _ in self._sample(n)]
        readable = sum(_reads(_amount, text, "point") or _reads(_amount, text, "comma") for text in texts)
        return readable > _MOST * len(texts) and not any(re.fullmatch(r"0\d+|\d{19,}", text) for text in texts)

    def looks_dated(self, n: int) -> bool:
        texts = [brief_date(text) for text, _ in self._sample(n)[:_DATES_TRIED]]
        dated = [text for text in texts if re.search(r"\d\D+\d|\d{4}", text) and not re.fullmatch(_FIGURE, text)]
        readable = sum(_reads(read_date, text, "dmy") or _reads(read_date, text, "mdy") for text in dated)
        return readable > _MOST * len(texts)

    def _is_whole(self, n: int) -> bool:
        return not self._all(f"SELECT 1 FROM cells WHERE {_given(n)} AND NOT {_matches(n, _WHOLE)} LIMIT 1")

    def number(self, n: int) -> TypedColumn:
        if self._is_whole(n):
            return TypedColumn(f"TRY_CAST(c{n} AS BIGINT)")
        mark = self._mark(n)
        plain = _matches(n, _PLAIN if mark == "point" else _WHOLE)
        amounts = self._read(n, self._others(n, plain), lambda text: _amount(text, mark))
        signs = {currency: text for text, (_, currency) in amounts.items() if currency}
        if len(signs) > 1:
            raise BadInput(
                f"{self.file}, column {self.header[n]} holds {' and '.join(signs.values())}. Two currencies are "
                "never added: convert one, or put the currency in a column of its own and filter on it."
            )
        rest = self._lookup(n, {text: value for text, (value, _) in amounts.items()}, "double")
        sql = f"CASE WHEN {plain} THEN TRY_CAST(c{n} AS DOUBLE) ELSE {rest} END"
        return TypedColumn(sql, next(iter(signs), None), in_per_cent=any(text.endswith("%") for text in amounts))

    def moment(self, n: int) -> TypedColumn:
        iso = _matches(n, rf"{_ISO_DAY}(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
        plain = f"({iso} AND TRY_CAST(c{n} AS TIMESTAMP) IS NOT NULL)"
        others = self._others(n, plain)
        by_months = None if self.options.date_order else _order_by_months([text for text, _ in others])
        placed = ((text, self._place(n, line)) for text, line in others)
        order = self.options.date_order or by_months or date_order(placed)
        read = self._read(n, others, lambda text: _moment(text, order))
        offsets = {offset for _, offset in read.values()}
        zoned = bool(self.options.time_zone) and offsets - {None}
        if zoned and (None in offsets or self._all(f"SELECT 1 FROM cells WHERE {plain} LIMIT 1")):
            raise BadInput(f"{self.file}, column {self.header[n]}: some times name their offset, and some do not.")
        if zoned:
            instants = {text: (at - (offset or timedelta())).replace(tzinfo=UTC) for text, (at, offset) in read.items()}
            return TypedColumn(self._lookup(n, instants, "instant"))
        rest = self._lookup(n, {text: at for text, (at, _) in read.items()}, "timestamp[us]")
        typed = TypedColumn(f"CASE WHEN {plain} THEN TRY_CAST(c{n} AS TIMESTAMP) ELSE {rest} END")
        if by_months:
            first = "day" if by_months == "dmy" else "month"
            typed.notes.append(f"Dates in {self.header[n]} are read {first} first, which spaces them evenly by months.")
        if any(offsets):
            typed.notes.append(f"Times in {self.header[n]} are taken as written. Set a time zone to convert them.")
        return typed

    def _mark(self, n: int) -> DecimalMark:
        """A column's own digits decide, and where they cannot, those of the other columns."""
        if self.options.decimal or n in self.native:
            return self.options.decimal or "point"
        # One, two or four digits after a mark, two marks, or a lead that no thousands would have.
        proving = rf"regexp_matches(c{n}, '[.,](?:\d\d?|\d{{4,}})\D*$|[.,].*[.,]|^\D*(?:0|\d{{4,}})[.,]')"
        own = self._all(f"SELECT c{n}, line FROM cells WHERE {proving} LIMIT {_VALUES_SAMPLED}")
        cells = [(text, self._place(n, line)) for text, line in own]
        if not cells:
            if not self._all(f"SELECT 1 FROM cells WHERE regexp_matches(c{n}, '\\d[.,]\\d') LIMIT 1"):
                return "point"
            others = [k for k in range(len(self.header)) if k != n and self.looks_numeric(k)]
            cells = [cell for k in (n, *others) for cell in self._sample(k)]
        return decimal_mark(cells, self.delimiter)

    def _others(self, n: int, plain: str) -> list[tuple[str, int]]:
        rows = self._all(
            f"SELECT c{n}, min(line) FROM cells WHERE {_given(n)} AND NOT {plain} GROUP BY 1 ORDER BY 2 "
            f"LIMIT {MAX_SPELLINGS + 1}"
        )
        if len(rows) > MAX_SPELLINGS:
            raise BadInput(
                f"{self.file}, column {self.header[n]} is over the limit of {MAX_SPELLINGS:,} different formatted "
                "values. Export plain numbers and ISO dates."
            )
        return rows

    def _read(self, n: int, rows: list[tuple[str, int]], parse: Callable[[str], Any]) -> dict[str, Any]:
        values = {}
        for text, line in rows:
            try:
                values[text] = parse(text)
            except ValueError as error:
                raise BadInput(f"{self._place(n, line)}: {text[:60]!r} {error}.") from None
        return values

    def _lookup(self, n: int, values: dict[str, Any], kind: str) -> str:
        if not values:
            return "NULL"
        import pyarrow

        column = pyarrow.array(list(values.values()), pyarrow.timestamp("us", "UTC") if kind == "instant" else kind)
        name = f"read{len(self.joins)}"
        self.database.register(name, pyarrow.table({"text": list(values), "value": column}))
        self.joins.append(f"LEFT JOIN {name} ON {name}.text = c{n}")
        return f"{name}.value"

    def _place(self, n: int, line: int) -> str:
        return f"{self.file}, row {line}, column {self.header[n]}"

    def _all(self, sql: str) -> list[Any]:
        return self.database.execute(sql).fetchall()


def heads_a_period(heading: str) -> bool:
    """Such as `2025-01-31`, `Jan 2025`, `Q1 2025` or `2025`."""
    if re.fullmatch(r"(?:19|20)\d\d(?:(?:0[1-9]|1[0-2])(?:[0-3]\d)?)?", heading):
        return True
    words = re.findall(r"[^\W\d]{2,}", heading)
    if len(words) > 1 or not re.search(r"\d\d", heading) or re.fullmatch(rf"-?{_FIGURE}", heading):
        return False
    return _reads(_moment, heading, "dmy") or _reads(_moment, heading, "mdy")


def _order_by_months(texts: list[str]) -> DateOrder | None:
    """01/04, 01/07, 01/10 and then 01/01 of the next year are quarters, and not a few days of each January."""
    fitting: list[DateOrder] = []
    for order in get_args(DateOrder):
        try:
            days = sorted({_moment(text, order)[0] for text in texts[:_VALUES_SAMPLED]})
        except ValueError:
            return None
        steps = {12 * (b.year - a.year) + b.month - a.month if a.day == b.day else 0 for a, b in pairwise(days)}
        if len(days) > _EVEN_BY_CHANCE and len(steps) == 1 and 0 not in steps and days[0].year < days[-1].year:
            fitting.append(order)
    is_one = len(fitting) == 1 and all(_reads(_moment, text, fitting[0]) for text in texts)
    return fitting[0] if is_one else None


def _given(n: int) -> str:
    return f"lower(c{n}::VARCHAR) NOT IN ({', '.join(map(literal, _NOTHING))})"


def _matches(n: int, pattern: str) -> str:
    return f"regexp_full_match(c{n}, '{pattern}')"


def _reads(parse: Callable[[str, Any], object], text: str, convention: str) -> bool:
    try:
        parse(text, convention)
    except ValueError:
        return False
    return True


def _amount(text: str, mark: DecimalMark) -> tuple[float, str | None]:
    text = " ".join(text.split())
    if re.fullmatch(r"[$€£₹] ?-|- ?[$€£₹]", text):  # a ledger's zero
        return 0.0, None
    amount = read_amount(text.removesuffix("%").strip(), mark)
    return float(amount.value / (100 if text.endswith("%") else 1)), read_currency(amount.sign or "")


def _opening(year: int, unit: str, number: int) -> date:
    """A row for an ISO week or a quarter is dated by its first day."""
    try:
        return date(year, 3 * number - 2, 1) if unit == "Q" else date.fromisocalendar(year, number, 1)
    except ValueError:
        raise ValueError("is no week or quarter of that year") from None


def _moment(text: str, order: DateOrder) -> tuple[datetime, timedelta | None]:
    """The wall clock's reading, and its offset where one is written."""
    if label := _WEEK_OR_QUARTER.fullmatch(text):
        day = _opening(int(label["year"] or label["last"]), label["unit"].upper(), int(label["n"]))
        return datetime.combine(day, time()), None
    if label := _MONTH.fullmatch(text):
        return datetime.combine(date(int(label["year"]), int(label["month"]), 1), time()), None
    text = brief_date(text)
    clock = _CLOCK.search(text)
    day, _ = read_date(text[: clock.start()] + text[clock.end() :] if clock else text, order)
    if not clock:
        return datetime.combine(day, time()), None
    hour = int(clock["h"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    if hour > 24 or int(clock["m"]) > 59:
        raise ValueError("is not a time")
    at = datetime.combine(day, time()) + timedelta(hours=hour, minutes=int(clock["m"]), seconds=int(clock["s"] or 0))
    offset = timedelta(hours=int(clock["zh"] or 0), minutes=int(clock["zm"] or 0)) * (-1 if clock["sign"] == "-" else 1)
    return at, offset if clock["sign"] or clock["utc"] else None
