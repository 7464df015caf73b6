"""CSV, Excel, JSON and JSON Lines as grids of cells, before anything is known about their columns."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from typing import Any
from zipfile import ZipFile

from core.errors import BadInput
from core.evidence.figures import plain
from core.intake.files import OLE, Upload, tidy, tidy_file
from core.intake.workbooks import ods, xlsx
from core.intake.workbooks.marks import Marks, address

MAX_ROWS = 500_000
MAX_COLUMNS = 1000
MAX_CELL = 100_000
_LAST_ROW, _LAST_COLUMN = 2**20, 2**14  # of any workbook
_DELIMITERS = ",;\t|"


class Percent(Decimal):
    """A number that a workbook shows as per cent. It holds the fraction: 0.19 for 19%."""


@dataclass(frozen=True)
class BrokenCell:
    """A workbook's error cell, or a formula with no stored value. Whoever reads its column reports `fault`."""

    address: str  # such as G2
    error: str = ""  # such as #REF!

    def __str__(self) -> str:
        return self.error or "#NO VALUE"

    @property
    def fault(self) -> str:
        if self.error:
            return f"cell {self.address} holds the error {self.error}"
        return f"cell {self.address} is a formula with no stored value; open the workbook and save it again"


Cell = str | Decimal | date | BrokenCell  # a spreadsheet's numbers and dates need no parsing


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: list[Cell]
    hidden: bool = False  # by hand, or by a filter
    merged: tuple[int, ...] = ()  # the places whose value is that of a merged cell that starts in a row above


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    delimiter: str = ""
    encoding: str | None = None  # of a text file; see core.intake.encodings


def cell_text(cell: Cell) -> str:
    return plain(cell) if isinstance(cell, Decimal) else str(cell)


def read_sheets(upload: Upload) -> list[Sheet]:
    upload.refuse_unreadable()
    if upload.data.startswith((b"PK\x03\x04", OLE)):
        return _workbook(upload)
    if upload.data.startswith(b"%PDF"):
        raise BadInput(f"{upload.name} is a PDF. A table must be CSV, TSV, Excel, JSON or JSON Lines.")
    written, encoding, _ = upload.decoded()
    text = tidy_file(upload.name, written)
    if "```" in text:  # as pasted from a chat
        text = re.sub(r"\A```\w*(?=\n)|(?<=\n)```\s*\Z", "", text)
    if upload.suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        rows = ((number, list(map(_cell, values))) for number, values in _json_rows(upload, text))
        return [Sheet("", _limited(upload, rows), encoding=encoding)]
    return [replace(_delimited(upload, text), encoding=encoding)]


def _limited(upload: Upload, rows: Iterable[tuple[int, list[Cell]]]) -> list[Row]:
    kept: list[Row] = []
    for number, cells in rows:
        while cells and cells[-1] == "":
            cells.pop()
        if len(kept) > MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise BadInput(f"{upload.name} is over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns.")
        for cell in cells:
            if type(cell) is str and len(cell) > MAX_CELL:
                raise BadInput(f"{upload.name}, row {number}: a cell is over the limit of {MAX_CELL:,} characters.")
        if cells:
            kept.append(Row(number, cells))
    return kept


def _cell(value: Any) -> Cell:
    match value:
        case str():
            return tidy(value).strip()
        case float() if not value or 1e-20 < abs(value) < 1e20:
            return Decimal(f"{value:.15g}")  # as many digits as Excel itself shows
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return _cell(Decimal(f"{value:.15g}"))
        case int() | Decimal():
            number = Decimal(value)
            return number if number.is_finite() and abs(number.adjusted()) < 28 else str(value)
        case datetime():
            return value.date() if value.time() == datetime.min.time() else value.isoformat()
        case date():
            return value
        case list():
            return "; ".join(cell_text(_cell(item)) for item in value)
    return json.dumps(value, default=str, ensure_ascii=False) if isinstance(value, dict) else str(value)


def _workbook(upload: Upload) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    parts = [] if upload.data.startswith(OLE) else upload.parts()
    sheets = []
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(upload.data)) as workbook:
            marked = _marks(upload, parts)
            for about in workbook.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible and about.typ != SheetTypeEnum.ChartSheet:
                    sheet, marks = workbook.get_sheet_by_name(about.name), marked.get(about.name, Marks())
                    marks.merged += sheet.merged_cell_ranges or ()
                    grid = [list(map(_cell, values)) for values in sheet.to_python(skip_empty_area=False)]
                    sheets.append(Sheet(about.name, _as_shown(upload, grid, marks)))
    except BadInput:
        raise
    except Exception as error:
        if "password" in str(error).lower():
            raise BadInput(f"{upload.name} is encrypted with a password. Save a copy without one.") from None
        raise upload.corrupt() from None
    return sheets


def _marks(upload: Upload, parts: list[str]) -> dict[str, Marks]:
    if upload.data.startswith(OLE):
        from core.intake.workbooks import xls

        return xls.read_marks(upload.data)
    with ZipFile(io.BytesIO(upload.data)) as archive:
        if "xl/workbook.bin" in parts:
            from core.intake.workbooks import xlsb

            return xlsb.read_marks(archive)
        return ods.read_marks(archive) if "content.xml" in parts else xlsx.read_marks(archive)


def _as_shown(upload: Upload, grid: list[list[Cell]], marks: Marks) -> list[Row]:
    def at(row: int, column: int) -> Cell:
        return grid[row][column] if row < len(grid) and column < len(grid[row]) else ""

    def put(row: int, column: int, cell: Cell) -> None:
        grid.extend([] for _ in range(row + 1 - len(grid)))
        grid[row].extend([""] * (column + 1 - len(grid[row])))
        grid[row][column] = cell

    for row, column in marks.percent:
        if isinstance(number := at(row, column), Decimal):
            grid[row][column] = Percent(number)
    # Some programs that cannot calculate store 0 for every formula, and leave the rest to Excel.
    placeholders = marks.uncalculated and not any(at(*place) for place in marks.formulas)
    valueless = {place: "" for place in marks.formulas if placeholders or at(*place) == ""}
    for (row, column), error in (valueless | marks.errors).items():
        if row > _LAST_ROW or column > _LAST_COLUMN:
            raise upload.corrupt()
        put(row, column, BrokenCell(address(row, column), error))

    # A merged value goes down its first column and never across, so a title stays one cell. It makes no row either.
    rows = _limited(upload, enumerate(grid, 1))
    merged: dict[int, tuple[int, ...]] = {}
    for (top, column), (bottom, _) in marks.merged:
        for row in range(top + 1, min(bottom + 1, len(grid))):
            if grid[row] and at(top, column) != "":
                put(row, column, at(top, column))
                merged[row] = (*merged.get(row, ()), column)
    if not (merged or marks.hidden):
        return rows
    return [Row(r.number, r.cells, r.number - 1 in marks.hidden, merged.get(r.number - 1, ())) for r in rows]


def _delimited(upload: Upload, text: str) -> Sheet:
    if hint := re.match(r'"?sep=(.)"?\n', text):
        delimiter, text = hint[1], text[hint.end() - 1 :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[:200_000], candidate))
    rows: Iterator[tuple[int, list[Cell]]]  # the text is tidy already
    rows = ((number, list(map(str.strip, cells))) for number, cells in _split(upload, text, delimiter))
    return Sheet("", _limited(upload, rows), delimiter)


def _split(upload: Upload, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, delimiter, strict=True), 1):
            yield number, cells
    except csv.Error as error:
        if "end of data" in str(error) or "field limit" in str(error):
            raise BadInput(
                f"{upload.name}, row {number + 1}: a quotation mark opens a cell and never closes it, the "
                f"file is cut short, or the cell is over the limit of {MAX_CELL:,} characters."
            ) from None
        # A space after a closing quote is harmless, but only a lenient reader goes on past it.
        rest = list(enumerate(_reader(text, delimiter, strict=False), 1))[number:]
        if any(cell.count(delimiter) > 2 and "\n" in cell for cell in rest[0][1]):
            raise BadInput(f"{upload.name}, row {number + 1}: a quotation mark is not closed.") from None
        yield from rest


def _reader(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows this delimiter splits into one same width, and that width. Titles do not spoil it."""
    try:
        widths = [len(row) for row in islice(_reader(sample, delimiter, strict=False), 200)]
    except csv.Error:
        return 0, 0
    return max(((widths.count(width), width) for width in set(widths) if width > 1), default=(0, 0))


def _json_rows(upload: Upload, text: str) -> Iterator[tuple[int, list[Any]]]:
    items = _json_values(upload, text)
    if len(items) == 1:
        only = items[0]
        lists = [v for v in only.values() if _is_objects(v)] if isinstance(only, dict) else []
        items = only if isinstance(only, list) else lists[0] if len(lists) == 1 else items
    if not _is_objects(items):
        raise BadInput(f"{upload.name} must hold a list of objects, or one object a line.")
    header = list(dict.fromkeys(name for item in items for name in item))
    yield 0, header
    for number, item in enumerate(items, 1):
        yield number, [item.get(name) for name in header]


def _json_values(upload: Upload, text: str) -> list[Any]:
    decoder = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
    values, place, space = [], 0, re.compile(r"\S")
    try:
        while start := space.search(text, place):
            value, place = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise BadInput(f"{upload.name}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{upload.name} is nested too deeply, or holds an endless number.") from None
    return values


def _is_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
