"""Parquet is queried where it lies. Any other table is converted once, and the last few are kept."""

import re
import shutil
import tempfile
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from core.desks.metric.case.inquiry import Kind
from core.desks.metric.reading.sql import NUMERIC, kind_of, literal, quote
from core.desks.metric.reading.tables.cells import Cells, blank_broken_cells, load_cells
from core.desks.metric.reading.tables.column_types import ColumnReader, TypedColumn, heads_a_period
from core.desks.metric.reading.tables.non_data_rows import drop_non_data_rows
from core.desks.metric.reading.tables.scratch import converter, scratch_folder
from core.desks.metric.reading.tables.secrets import without_secrets
from core.desks.metric.reading.tables.wide import with_dates_down
from core.errors import BadInput
from core.evidence.digests import digest
from core.intake.files import Upload, tidy
from core.intake.options import ReadOptions

SUFFIXES = ("csv", "tsv", "txt", "gz", "xlsx", "xlsm", "xls", "ods", "parquet", "json", "jsonl")
_KEPT = 24  # conversions; a page that is open may still be using an earlier one
_Wanted = Literal["label", "number", "time"]
_converted: dict[object, tuple["Frame", Path]] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Frame:
    name: str
    path: Path  # of the typed Parquet file
    columns: dict[str, Kind]
    options: ReadOptions
    notes: tuple[str, ...] = ()
    currencies: dict[str, str] = field(default_factory=dict)
    cells: Cells | None = None  # of a file that was not Parquet; its text lies beside `path`
    faults: dict[str, str] = field(default_factory=dict)  # by column, its first error cell or formula with no value
    percentages: tuple[str, ...] = ()

    def requiring(self, numbers: Collection[str], times: Collection[str], labels: Collection[str] = ()) -> "Frame":
        """The frame with these columns typed so, or the reason why one cannot be."""
        for name in (*times, *numbers, *labels):
            if name in self.faults:
                raise BadInput(f"{self.name}, column {name}: {self.faults[name]}.")
        # A label such as 1.10 must stay as it was written, though it looks like a number.
        guessed = [name for name in labels if self.cells and self.columns[name] not in ("text", "integer")]
        wanted: dict[str, _Wanted] = {name: "label" for name in guessed if name not in (*numbers, *times)}
        wanted |= {name: "number" for name in numbers if self.columns[name] == "text"}
        wanted |= {name: "time" for name in times if self.columns[name] == "text"}
        return _typed(self, wanted) if wanted else self


def read_frame(source: Path | Upload, options: ReadOptions) -> Frame:
    if isinstance(source, Upload) and source.encoding:
        options = options.model_copy(update={"encoding": source.encoding})
    try:
        if isinstance(source, Upload):
            identity: object = digest(source.data)
        else:
            about = source.stat()
            identity = source.resolve(), about.st_mtime_ns, about.st_size
        key = identity, source.name, options.model_dump_json()
        with _lock:
            if key not in _converted:
                _converted[key] = _convert(source, options)
            _converted[key] = _converted.pop(key)  # to the end, as the latest used
            while len(_converted) > _KEPT:
                _, folder = _converted.pop(next(iter(_converted)))
                shutil.rmtree(folder, ignore_errors=True)
            frame, _ = _converted[key]
            return frame
    except IsADirectoryError:
        raise BadInput(f"{source} is a folder. Name a file.") from None
    except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
        raise BadInput(f"{source} cannot be read: {error.strerror}.") from None


def _convert(source: Path | Upload, options: ReadOptions) -> tuple[Frame, Path]:
    folder, name = Path(tempfile.mkdtemp(dir=scratch_folder())), tidy(source.name)
    path = folder / "given"
    try:
        if isinstance(source, Upload):
            path.write_bytes(source.data)
        elif not source.is_file():  # a pipe can be read only once
            with source.open("rb") as stream, path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        elif re.search(r"[*?\[]", str(source.resolve())):  # DuckDB would take the name for a pattern
            shutil.copyfile(source, path)
        else:
            path = source.resolve()
        with path.open("rb") as file:
            if file.read(4) == b"PAR1":
                columns = _columns(path, name)
                texts = {column: column for column, kind in columns.items() if kind == "text"}
                clean = without_secrets(path, texts, folder / "masked.parquet")
                return Frame(name, clean, columns, options), folder
        with converter() as database:
            cells = load_cells(database, path, name, options, folder)
            dropped = drop_non_data_rows(database, cells)
            faults = blank_broken_cells(database, cells)
            cells = with_dates_down(database, cells)
            notes = [*cells.notes, *dropped]
            notes += [f"In {column}, {fault}. Such cells count as blank." for column, fault in faults.items()]
            if lost := [
                fault for column, fault in faults.items() if column not in cells.header and heads_a_period(column)
            ]:
                faults |= dict.fromkeys(cells.header[1:2], lost[0])
            if not database.execute("SELECT 1 FROM cells LIMIT 1").fetchone():
                raise BadInput(f"{name} has a header and no rows.")
            database.execute(f"COPY cells TO {literal(folder / 'cells.parquet')}")
        (folder / "unpacked").unlink(missing_ok=True)
        headings = {f"c{n}": heading for n, heading in enumerate(cells.header)}
        without_secrets(folder / "cells.parquet", headings, folder / "masked.parquet").replace(folder / "cells.parquet")
        text: dict[str, Kind] = dict.fromkeys(cells.header, "text")
        frame = Frame(name, folder / "cells.parquet", text, options, tuple(notes), cells=cells, faults=faults)
        return _typed(frame, {}), folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _columns(path: Path, name: str) -> dict[str, Kind]:
    import duckdb

    try:
        with converter() as database:
            found = database.execute(f"FROM read_parquet({literal(path)}, hive_partitioning = false) LIMIT 0")
            return {column[0]: kind_of(str(column[1])) for column in found.description}
    except duckdb.Error:
        raise Upload(name, b"").corrupt() from None


def _typed(frame: Frame, wanted: dict[str, _Wanted]) -> Frame:
    header = list(frame.columns)
    tag = digest(repr((frame.path, frame.path.stat().st_mtime_ns, frame.options, wanted)), 20)
    target = (frame.path.parent if frame.cells else scratch_folder()) / f"{tag}.parquet"
    with converter() as database:
        if frame.cells:
            source = f"FROM read_parquet({literal(frame.path.with_name('cells.parquet'))})"
        else:
            renamed = ", ".join(f"{quote(name)} AS c{n}" for n, name in enumerate(header))
            file = f"read_parquet({literal(frame.path)}, file_row_number = true, hive_partitioning = false)"
            source = f"SELECT file_row_number + 1 AS line, {renamed} FROM {file}"
        database.execute(f"CREATE TEMP VIEW cells AS {source}")
        cells = frame.cells or Cells(header, ",")
        reader = ColumnReader(database, frame.name, header, cells.delimiter, cells.native, frame.options)
        typed = {name: _column(reader, n, wanted.get(name), bool(frame.cells)) for n, name in enumerate(header)}
        if not target.exists():
            columns = ", ".join(f"{column.sql} AS {quote(name)}" for name, column in typed.items())
            query = f"SELECT {columns} FROM cells {' '.join(reader.joins)} {'ORDER BY line' if reader.joins else ''}"
            database.execute(f"COPY ({query}) TO {literal(target)} (FORMAT parquet)")
    kinds = _columns(target, frame.name)
    return replace(
        frame,
        path=target,
        columns=kinds,
        notes=tuple(dict.fromkeys([*frame.notes, *(note for column in typed.values() for note in column.notes)])),
        percentages=tuple(name for name, c in typed.items() if c.in_per_cent or name in frame.percentages),
        currencies={name: c.currency for name, c in typed.items() if c.currency and kinds[name] in NUMERIC},
    )


def _column(reader: ColumnReader, n: int, wanted: _Wanted | None, guess: bool) -> TypedColumn:
    if wanted in ("number", "time"):
        return reader.number(n) if wanted == "number" else reader.moment(n)
    if not guess:
        return TypedColumn(f"c{n}")
    # What will not be read stays text. Its fault is named if a question needs the column.
    with suppress(BadInput):
        if not wanted and reader.looks_dated(n):
            return reader.moment(n)
        if not wanted and reader.looks_numeric(n):
            return reader.number(n)
    return TypedColumn(f"CASE WHEN c{n} NOT IN ('NULL', 'null', '\\N', '#N/A') THEN c{n} END")
