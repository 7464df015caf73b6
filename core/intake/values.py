"""Turns a table's cells into typed values, and names the place of each one that will not turn."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

from core.errors import Ambiguous, BadInput
from core.evidence.figures import DecimalMark, plain
from core.intake.amounts import Amount, decimal_mark, read_amount, read_currency, sign_fits
from core.intake.columns import Column, fold, unit_of
from core.intake.dates import DateOrder, date_order, read_date
from core.intake.options import ReadOptions
from core.intake.questions import OpenPoint, hidden_rows, listed, unknown_values
from core.intake.sheets import MAX_COLUMNS, BrokenCell, Cell, Percent, Row, cell_text
from core.intake.tables import Table
from core.intake.weighty import looks_like

T = TypeVar("T")

_NOTHING = {"", "-", "–", "—", "--", "n/a", "n.a.", "na", "null", "none", "nan", "nat", "tbd", "?", "\\n", "#n/a"}
_DAYS = re.compile(r"^net ?| ?days?(?: net)?$", re.IGNORECASE)  # around a count of days: "Net 30"
_NOTHING_IN_TEXT = {"-", "–", "—", "n/a", "null", "\\n", "#n/a"}
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d", re.IGNORECASE)
_PLAIN = re.compile(r"\d{1,12}(?:\.\d\d?)?", re.ASCII)  # most amounts, which need no parser
_SEVERAL = re.compile(r" *(?:;|,(?!\d)|(?<!\d),) *")  # no decimal comma
_RATE = re.compile(r"((?:(?<!\S)-)?\d{1,3}(?:[.,]\d+)?) ?%")
_DIGITS_KEPT = 15  # by a spreadsheet, of any number


@dataclass(frozen=True)
class BadRow:
    number: int
    cells: Mapping[str, str]  # by our column, the text of each cell at fault


@dataclass
class Values:
    rows: list[tuple[Row, dict[str, Any]]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    questions: list[OpenPoint] = field(default_factory=list)
    at_fault: dict[int, dict[str, str]] = field(default_factory=dict)

    def refuse(self, table: Table, row: Row, column: str | None, why: str) -> None:
        """A fault that a person can mend in the cell, or with no column named, in any cell of the row."""
        self.faults.append(f"{table.place(row, column)}: {why}.")
        self.mark(table, row, column)

    def mark(self, table: Table, row: Row, column: str | None = None) -> None:
        cells = {name: cell_text(table.cell(row, name)) for name in ([column] if column else table.mapping)}
        self.at_fault.setdefault(row.number, {}).update(cells)

    @property
    def bad_rows(self) -> list[BadRow]:
        return [BadRow(number, cells) for number, cells in sorted(self.at_fault.items())]


def read_values(table: Table, columns: Sequence[Column], options: ReadOptions) -> Values:
    reader = _Reader(table, columns, options)
    values = reader.read()
    if table.left_out:
        rows = ", ".join(map(str, table.left_out[:10])) + (" and more" if len(table.left_out) > 10 else "")
        values.notes.append(f"Left out as totals, footnotes or repeated headers: row {rows}.")
    if table.hidden and options.hidden_rows:
        done = "Left out" if options.hidden_rows == "skip" else "Read"
        values.notes.append(f"{done}, as hidden in the sheet: row {listed(list(map(str, table.hidden)))}.")
    elif table.hidden:
        values.questions.append(hidden_rows(table))
    if table.skipped:
        values.notes.append(f"Left out as another kind of row: row {listed(list(map(str, table.skipped)))}.")
    values.notes += reader.remarks
    return values


def read_tally(cell: Cell) -> int:
    """A tally is whole, so 1,234 and 1.234 are the same, and no decimal mark need be asked about."""
    text = cell_text(cell).lstrip("'")
    if isinstance(cell, str) and re.fullmatch(r"[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}", text):
        return int(re.sub("[.,]", "", text))
    amount = read_amount(text, "comma" if re.search(r",\d\d?(?:\D*|e\S+)$", text, re.IGNORECASE) else "point")
    if amount.sign or amount.value != int(amount.value) or amount.value < 0:
        raise ValueError("is not a whole number of zero or more")
    return int(amount.value)


class _UnknownWord(ValueError):
    """A word that a person can explain once, for the whole column."""


class _Reader:
    def __init__(self, table: Table, columns: Sequence[Column], options: ReadOptions) -> None:
        self.values = Values()
        self.remarks: dict[str, None] = {}
        self._table = table
        mended = {name for cells in table.mended.values() for name in cells}
        self._columns = [column for column in columns if column.name in table.mapping or column.name in mended]
        self._cells = {column.name: table.cells(column.name) for column in self._columns}
        self._meant = {column.name: self._meanings(column, options) for column in self._columns}
        self._units = {c.name: unit_of(table.heading(c.name)) for c in self._columns if c.type == "money"}
        self._currency_column = next((column.name for column in columns if column.type == "currency"), None)
        self._choices = {
            (column.name, fold(word) or word): value
            for column in self._columns
            for value, words in column.choices.items()
            for word in (value, *words.split(","))
        }
        self._currency = _currency_named(options.currency) if options.currency else None
        if options.currency and not self._currency:
            raise BadInput(f"{options.currency} is not a currency. Use a code such as USD.")
        self._order: DateOrder = options.date_order or _unless_open(
            lambda: date_order(self._texts("date")), table.preset.date_order
        )
        self._mark: DecimalMark = options.decimal or _unless_open(self._proven_mark, table.preset.decimal)

    def read(self) -> Values:
        table, values = self._table, self.values
        names = [column.name for column in self._columns]
        parsed = [self._parsed(column) for column in self._columns]
        # Most columns have a value in every row, and so need no look at each.
        gapped = [name for name, found in zip(names, parsed, strict=True) if _has_gaps(found)]
        width = len(table.header) if table.delimiter else MAX_COLUMNS
        for row, *found in zip(table.rows, *parsed, strict=True):
            if len(row.cells) > width and row.number not in table.mended:
                values.faults.append(
                    f"{table.place(row)} has {len(row.cells)} cells and the header has {width}. "
                    f"A cell that holds {table.delimiter!r} needs quotation marks around it."
                )
                values.mark(table, row)
                continue
            fields, whole = dict(zip(names, found, strict=True)), True
            for name in gapped:
                if fields[name] is None:
                    del fields[name]
                elif isinstance(fields[name], ValueError):
                    whole = False
                    if not isinstance(error := fields.pop(name), _UnknownWord):
                        values.refuse(table, row, name, str(error))
            shared = self._refuse_merged_amounts(row, fields) if row.merged else False
            if self._settle_currency(row, fields) and whole and not shared:
                values.rows.append((row, fields))
        return values

    def _proven_mark(self) -> DecimalMark:
        types = ("money", "number", "percent")
        cells = (cell for c in self._columns if c.type in types for cell in self._meant[c.name].values())
        if all(_PLAIN.fullmatch(cell) for cell in cells if cell and isinstance(cell, str)):
            return "point"
        return decimal_mark(self._texts(*types), self._table.delimiter)

    def _amount(self, cell: Cell) -> Amount:
        if isinstance(cell, Decimal) or (isinstance(cell, str) and self._mark == "point" and _PLAIN.fullmatch(cell)):
            return Amount(Decimal(cell))
        return read_amount(cell_text(cell), self._mark)

    def _refuse_merged_amounts(self, row: Row, fields: Mapping[str, Any]) -> bool:
        """Other merged cells hold for each of their rows. An amount that did so might be counted several times."""
        table = self._table
        amounts = [name for name in self._units if name in fields and name not in table.mended.get(row.number, ())]
        merged = [name for name in amounts if fields[name].value and table.mapping[name][0] in row.merged]
        for name in merged:
            self.values.refuse(table, row, name, "this amount is merged with the row above; give each row its own")
        return bool(merged)

    def _meanings(self, column: Column, options: ReadOptions) -> dict[Cell, Cell]:
        """Each different cell of a column, and what the user or the preset says that it stands for."""
        preset, names = self._table.preset, (fold(self._table.heading(column.name)), fold(column.name))
        words = {
            theirs.strip().casefold(): ours.strip()
            for given in (preset.values, options.values)
            for name, pairs in given.items()
            if fold(name) in names
            for theirs, ours in pairs.items()
        }
        pattern = next((pattern for name, pattern in preset.extract.items() if fold(name) in names), None)
        meant = {cell: cell for cell in self._cells[column.name]}
        for cell in meant if words or pattern or column.name in preset.several else ():
            text = cell_text(cell)
            if text.casefold() in words:
                meant[cell] = words[text.casefold()]
            elif column.type == "percent" and column.name in preset.several and text and isinstance(cell, str):
                meant[cell] = _added_rates([words.get(name.casefold(), name) for name in _SEVERAL.split(text)])
            elif pattern and (match := pattern.search(text)):
                meant[cell] = words.get(match[1].casefold(), match[1])
        return meant

    def _parsed(self, column: Column) -> list[Any]:
        """For each row its value, None for a blank, or the error. Each different cell is parsed once."""
        found: dict[Cell, Any] = {}
        for cell, meant in self._meant[column.name].items():
            try:
                if isinstance(meant, BrokenCell):
                    found[cell] = ValueError(meant.fault)
                elif not _is_blank(meant, column):
                    found[cell] = self._value(meant, column)
                else:
                    found[cell] = ValueError("this is required, and is blank") if column.required else None
            except _UnknownWord as error:
                found[cell] = error
            except ValueError as error:
                found[cell] = ValueError(f"{cell_text(meant)[:60]!r} {error}")
        if unknown := [cell for cell, value in found.items() if isinstance(value, _UnknownWord)]:
            words = list(map(cell_text, unknown))
            self.values.questions.append(unknown_values(self._table, column, words, str(found[unknown[0]])))
        cells = self._cells[column.name]
        if column.type == "percent":  # a cell shown as 19% equals a plain 0.19, and means something else
            return [Decimal(plain(cell * 100)) if isinstance(cell, Percent) else found[cell] for cell in cells]
        return list(map(found.__getitem__, cells))

    def _value(self, cell: Cell, column: Column) -> Any:
        text = cell_text(cell)
        sign = -1 if column.name in self._table.preset.negate else 1
        match column.type:
            case "money":
                amount = self._amount(cell)
                unit = self._units[column.name]
                value = amount.value * (1 if amount.scaled else unit.scale)
                return Amount(Decimal(plain(value if sign > 0 else -value)), amount.sign or unit.sign)
            case "number" | "percent":
                return self._number(cell, column) if sign > 0 else -self._number(cell, column)
            case "count":
                return _count(self._chosen(text, column) or text, column)
            case "tally":
                return read_tally(cell)
            case "date":
                return cell if isinstance(cell, date) else self._date(text, column)
            case "currency":
                return _known(_currency_named(text), "is not a currency, such as USD")
            case "choice":
                return _known(self._chosen(text, column), f"is not one of {', '.join(column.choices)}")
            case "prose":
                return text
        if _is_rounded(cell) and not column.may_be_rounded:
            raise ValueError("is a number that a spreadsheet has rounded; export it again, with the column as text")
        return " ".join(text.split())

    def _chosen(self, text: str, column: Column) -> str | None:
        if column.dated and looks_like("date", [text]):
            return column.dated
        words = (text, re.sub(r"\([^()]*\)", "", text)) if column.choices else ()  # "Exited (M&A)"
        return next(filter(None, (self._choices.get((column.name, fold(word) or word or "?")) for word in words)), None)

    def _number(self, cell: Cell, column: Column) -> Decimal:
        if isinstance(cell, Percent) and column.type == "percent":
            return Decimal(plain(cell * 100))
        text = cell_text(cell)
        bare = text.removesuffix("%").strip() if column.type == "percent" else text
        number = self._amount(cell if bare == text else bare)
        if number.sign or number.scaled:  # "5 m" is metres
            raise ValueError("is not a plain number")
        # A spreadsheet shows 19% and holds 0.19.
        if column.type == "percent" and bare == text and 0 < number.value < Decimal("0.5"):
            raise ValueError(f"may mean {plain(number.value * 100)}% or {text}%; write it as text, with its sign")
        return number.value

    def _date(self, text: str, column: Column) -> date:
        found, exact = read_date(text, self._order)
        if not exact:
            remark = f"Some dates in {self._table.heading(column.name)} name no day, and stand for the first one."
            self.remarks[remark] = None
        return found

    def _settle_currency(self, row: Row, values: dict[str, Any]) -> bool:
        """All of a row's amounts are in one currency: its column's, else its signs', else the user's."""
        signs, priced = {}, False
        for name in self._units:
            if amount := values.get(name):
                values[name], priced = amount.value, True
                if amount.sign:
                    signs[name] = amount.sign
        if not priced or not self._currency_column:
            return True
        currency = values.get(self._currency_column) or _currency_of_signs(self._currency, *signs.values())
        values[self._currency_column] = currency
        if currency is None:
            self.remarks["Some amounts name no currency, and are totalled apart, unless you give one."] = None
        strays = [name for name, sign in signs.items() if not sign_fits(sign, str(currency))]
        for name in strays:
            self.values.refuse(self._table, row, name, f"this is in {signs[name]}, the row in {currency}")
        return not strays

    def _texts(self, *types: str) -> Iterator[tuple[str, str]]:
        """Each different text in the columns of these types, with the first place where it stands."""
        for name in (column.name for column in self._columns if column.type in types):
            first = dict(zip(reversed(self._cells[name]), reversed(self._table.rows), strict=True))
            for cell, meant in self._meant[name].items():
                if isinstance(meant, str) and meant:
                    yield meant, self._table.place(first[cell], name)


def _has_gaps(found: Sequence[Any]) -> bool:
    return any(issubclass(kind, ValueError | None) for kind in set(map(type, found)))


def _unless_open(proven: Callable[[], T], usual: T | None) -> T:
    try:
        return proven()
    except Ambiguous:
        if usual is None:
            raise
        return usual


def _count(text: str, column: Column) -> object:
    try:
        count = read_amount(_DAYS.sub("", text).replace(",", ".") or "?", "point")
    except ValueError:
        if text.startswith("#"):  # a spreadsheet's error, which stands for nothing
            raise
        try:
            return _known(column.reads and column.reads(text), "is not a number")
        except ValueError as error:
            raise _UnknownWord(str(error)) from None
    if count.value != int(count.value) or count.sign:
        raise ValueError("is not a whole number")
    return int(count.value)


def _added_rates(names: Sequence[str]) -> Cell:
    """The sum of the rates in these taxes' names. It is unknown, and blank, unless each name holds exactly one."""
    rates = [_RATE.findall(name) for name in names]
    if any(len(found) != 1 for found in rates):
        return ""
    added = sum(Decimal(rate.replace(",", ".")) for [rate] in rates)
    return Percent(Decimal(added).scaleb(-2)) if added >= 0 else ""


def _is_rounded(cell: Cell) -> bool:
    if isinstance(cell, Decimal):
        return cell.adjusted() >= _DIGITS_KEPT >= len(cell_text(cell).rstrip("0"))
    return isinstance(cell, str) and bool(_ROUNDED.fullmatch(cell))


@cache
def _currency_of_signs(given: str | None, *signs: str) -> str | None:
    candidates = [given, *map(read_currency, signs)]
    return next((c for c in candidates if c and all(sign_fits(sign, c) for sign in signs)), candidates[-1])


def _currency_named(text: str) -> str | None:
    return read_currency(text) or read_currency(text.rstrip(".")) or _currency_names().get(fold(text).removesuffix("s"))


@cache
def _currency_names() -> dict[str, str]:
    from babel import Locale

    return {fold(name).removesuffix("s"): code for code, name in Locale("en").currencies.items()}


def _is_blank(cell: Cell, column: Column) -> bool:
    text = cell_text(cell).casefold()
    if column.type in ("text", "prose"):
        return not text or (not column.required and text in _NOTHING_IN_TEXT)
    return text in _NOTHING or (column.type == "money" and text.strip("$€£₹ ") == "-")


def _known(value: T | None, fault: str) -> T:
    if value is None:
        raise _UnknownWord(fault)
    return value
