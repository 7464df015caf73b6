"""A file's cells as text in a DuckDB table `cells`, with columns c0, c1... and each row's number in `line`."""

import gzip
import io
import re
import zlib
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.desks.metric.reading.sql import literal
from core.desks.metric.reading.tables.column_types import heads_a_period
from core.errors import Ambiguous, BadInput
from core.evidence.wording import some
from core.intake.encodings import decode_pieces, encoding_of
from core.intake.files import OLE, Upload, tidy_pieces
from core.intake.options import ReadOptions
from core.intake.sheets import BrokenCell, Row, Sheet, cell_text, read_sheets

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_UNPACKED = 20 * 2**30
SMALL = 2**20  # a longer text file is split by DuckDB, in the layout that its start shows
_HEADER_WITHIN, _ROWS_FOR_THE_WIDTH, _ROWS_FOR_THE_LAYOUT = 30, 500, 1000
_BLOCK = 2**22
_TOLD = 10  # rows
_ANY_RATIO_UNDER, _MOST_TIMES = 2**28, 300  # beyond so many bytes, a file may unpack to only so many times its size


@dataclass
class Cells:
    header: list[str]
    delimiter: str
    native: set[int] = field(default_factory=set)  # columns of a spreadsheet's own numbers, which need no guess
    notes: list[str] = field(default_factory=list)
    broken: dict[int, dict[int, str]] = field(default_factory=dict)  # by column and line, each such cell's fault
    merged: dict[str, int] = field(default_factory=dict)  # by heading, the first row that repeats a merged figure


def load_cells(database: "DuckDBPyConnection", path: Path, name: str, options: ReadOptions, folder: Path) -> Cells:
    path = _unpacked(path, name, folder)
    with path.open("rb") as file:
        head = file.read(SMALL + 1)
    is_text = not head.startswith((b"PK\x03\x04", OLE, b"%PDF")) and not re.match(rb'\W*\{\s*"', head)
    if is_text and len(head) > SMALL:
        return _long_text(database, _as_utf8(path, name, options.encoding, folder), name)
    upload = Upload(name.removesuffix(".gz"), Upload.of(path).data, options.encoding)
    return _grid(database, _sheet(upload, options), name, options)


def blank_broken_cells(database: "DuckDBPyConnection", cells: Cells) -> dict[str, str]:
    """Once totals are gone. Returns the first fault in each column, for a question that reads that column."""
    faults = {}
    for n, broken in cells.broken.items():
        blanked = f"UPDATE cells SET c{n} = NULL WHERE line IN (SELECT unnest(?)) RETURNING line"
        if lines := database.execute(blanked, [list(broken)]).fetchall():
            faults[cells.header[n]] = broken[min(lines)[0]]
    return faults


def _unpacked(path: Path, name: str, folder: Path) -> Path:
    with path.open("rb") as file:
        if file.read(2) != b"\x1f\x8b":
            return path
    most = min(MAX_UNPACKED, max(_ANY_RATIO_UNDER, _MOST_TIMES * path.stat().st_size))
    try:
        with gzip.open(path) as packed, (folder / "unpacked").open("wb") as plain:
            while block := packed.read(_BLOCK):
                plain.write(block)
                if plain.tell() > most:
                    limit = f"{MAX_UNPACKED >> 30} GB, or {_MOST_TIMES} times its size"
                    raise BadInput(f"{name} unpacks to over the limit of {limit}.")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Upload(name, b"").corrupt() from None
    return folder / "unpacked"


def _sheet(upload: Upload, options: ReadOptions) -> Sheet:
    sheets = [sheet for sheet in read_sheets(upload) if sheet.rows]
    if not sheets:
        raise BadInput(f"{upload.name} is empty.")
    if options.sheet and sheets[0].name:
        for sheet in sheets:
            if sheet.name.casefold() == options.sheet.casefold():
                return sheet
        raise BadInput(f"{upload.name} has no sheet {options.sheet}. It has: {', '.join(s.name for s in sheets)}.")
    # A sheet of notes has one column, or a couple of rows.
    tables = [sheet for sheet in sheets if sum(len(row.cells) > 1 for row in sheet.rows[:_ROWS_FOR_THE_WIDTH]) > 2]
    if len(tables) > 1:
        choices = {sheet.name: f"{len(sheet.rows) - 1:,} rows" for sheet in tables}
        raise Ambiguous(f"{upload.name} has a table on several sheets.", "sheet", choices)
    return (tables or sheets)[0]


def _header(sheet: Sheet, name: str) -> tuple[int, list[str]]:
    """The first row of words that is about as wide as the rows below it."""

    def filled(row: Row) -> list[str]:
        return [cell_text(cell) for cell in row.cells if cell != ""]

    def is_words(texts: list[str]) -> bool:
        periods = {text for text in texts if heads_a_period(text)}
        figures = [text for text in texts if not re.search(r"[^\W\d]", text)]
        return len(figures) < len(texts) / 2 or (len(periods) > 1 and periods.issuperset(figures))

    [(width, _)] = Counter(len(filled(row)) for row in sheet.rows[:_ROWS_FOR_THE_WIDTH]).most_common(1)
    top = []
    for row in sheet.rows[:_HEADER_WITHIN]:
        top.append(texts := filled(row))
        if len(texts) >= max(width, 3) and re.search(r"\d", "".join(texts)):
            break  # a full row with figures: the header is this one, or above it
    for least in (width, max(2, width - 1), 1):
        for place, texts in enumerate(top):
            if len(texts) >= least and is_words(texts):
                return place, distinct_names([" ".join(cell_text(cell).split()) for cell in sheet.rows[place].cells])
    raise BadInput(f"{name} has no header row. Put the columns' names above the data.")


def distinct_names(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    result = []
    for place, name in enumerate(names, 1):
        name = name or f"unnamed {place}"
        seen[name.casefold()] += 1
        result.append(name if seen[name.casefold()] == 1 else f"{name} {seen[name.casefold()]}")
    return result


def _grid(database: "DuckDBPyConnection", sheet: Sheet, name: str, options: ReadOptions) -> Cells:
    import pyarrow

    start, header = _header(sheet, name)
    body, notes = _shown(sheet.rows[start + 1 :], name, options)
    if sheet.delimiter and (long := next((row for row in body if len(row.cells) > len(header)), None)):
        raise _too_wide(name, long.number, sheet.delimiter)
    columns = [[row.cells[n] if n < len(row.cells) else "" for row in body] for n in range(len(header))]
    texts = {f"c{n}": pyarrow.array([cell_text(c) or None for c in cells], "string") for n, cells in enumerate(columns)}
    database.register("grid", pyarrow.table({"line": pyarrow.array([row.number for row in body], "int64"), **texts}))
    database.execute("CREATE TEMP TABLE cells AS FROM grid")
    native = {n for n, cells in enumerate(columns) if any(isinstance(c, Decimal) and c != int(c) for c in cells)}
    merged = {
        header[n]: row.number
        for row in reversed(body)
        for n in row.merged
        if n < len(header) and isinstance(row.cells[n], Decimal) and row.cells[n]
    }
    notes += [f"A merged figure in {heading} holds for each of its rows." for heading in sorted(merged)]
    found = Cells(header, sheet.delimiter, native, notes, merged=merged)
    for n, cells in enumerate([] if sheet.delimiter else columns):
        if broken := {row.number: c.fault for row, c in zip(body, cells, strict=True) if isinstance(c, BrokenCell)}:
            found.broken[n] = broken
    return found


def _shown(body: list[Row], name: str, options: ReadOptions) -> tuple[list[Row], list[str]]:
    """The rows to read, and a note on any hidden ones: those may be struck out, or only filtered from view."""
    if not (numbers := [str(row.number) for row in body if row.hidden]):
        return body, []
    hidden = some(numbers, _TOLD)
    if not options.hidden_rows:
        choices = {"read": "count them", "skip": "leave them out"}
        raise Ambiguous(f"{name} has hidden rows: {hidden}. Should they be counted?", "hidden_rows", choices)
    if options.hidden_rows == "read":
        return body, [f"Counted, though hidden in the sheet: row {hidden}."]
    return [row for row in body if not row.hidden], [f"Left out, as hidden in the sheet: row {hidden}."]


def _as_utf8(path: Path, name: str, chosen: str | None, folder: Path) -> Path:
    """DuckDB reads neither Windows-1252 nor mixed line ends."""
    target = folder / "text.csv"
    with path.open("rb") as source, target.open("w", encoding="utf-8", newline="") as text:
        encoding = encoding_of(name, iter(partial(source.read, _BLOCK), b""), chosen)
        source.seek(0)
        text.writelines(tidy_pieces(name, decode_pieces(name, iter(partial(source.read, _BLOCK), b""), encoding)))
    return target


def _long_text(database: "DuckDBPyConnection", path: Path, name: str) -> Cells:
    import duckdb

    with path.open(encoding="utf-8") as file:
        lines = io.StringIO(file.read(SMALL // 4)).readlines()[:-1][:_ROWS_FOR_THE_LAYOUT]
    while sum(line.count('"') for line in lines) % 2 and len(lines) > _HEADER_WITHIN:
        lines.pop()  # the sample ends inside a quoted cell
    [sheet] = read_sheets(Upload(name.removesuffix(".gz"), "".join(lines).encode()))
    start, header = _header(sheet, name)
    skip, width = sheet.rows[start].number, len(header)
    columns = ", ".join(f"'c{n}': 'VARCHAR'" for n in range(width + 1))  # one more, which shows a row that is too wide
    cells = ", ".join(f"NULLIF(TRIM(c{n}, ' \t\u00a0'), '') AS c{n}" for n in range(width + 1))
    try:
        database.execute(
            f"CREATE TEMP TABLE cells AS SELECT ordinality + {skip} AS line, {cells} FROM read_csv({literal(path)}, "
            f"delim = {literal(sheet.delimiter)}, quote = '\"', escape = '\"', skip = {skip}, header = false, "
            f"auto_detect = false, null_padding = true, parallel = false, columns = {{{columns}}}) WITH ORDINALITY"
        )
    except duckdb.Error as error:
        line = re.search(r"Line: (\d+)", str(error))
        raise BadInput(
            f"{name}{f', row {line[1]}' if line else ''}: a row has more cells than the header, or a quotation "
            "mark is not closed."
        ) from None
    finally:
        path.unlink()
    if long := database.execute(f"SELECT line FROM cells WHERE c{width} IS NOT NULL LIMIT 1").fetchone():
        raise _too_wide(name, long[0], sheet.delimiter)
    return Cells(header, sheet.delimiter)


def _too_wide(name: str, row: int, delimiter: str) -> BadInput:
    return BadInput(
        f"{name}, row {row} has more cells than the header. A cell that holds {delimiter!r} needs quotation marks."
    )
