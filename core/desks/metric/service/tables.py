"""A file, an upload or a warehouse's table, opened so that a metric can be defined on it."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from core.desks.metric.case.inquiry import Table
from core.desks.metric.reading.sql import named_sql
from core.desks.metric.reading.tables.frame import Frame, read_frame
from core.desks.metric.service.connections import connection_key, home
from core.desks.metric.service.engines import file_of, open_engine
from core.desks.metric.service.stored_tables import check_table_name, may_name_paths
from core.engine.callers import Caller
from core.intake.files import Upload
from core.intake.options import ReadOptions


@dataclass(frozen=True)
class Warehouse:
    """A table behind a named connection."""

    connection: str
    table: str  # with its schema, if it needs one


Source = Path | Upload | Warehouse | Table


@dataclass(frozen=True)
class Opened:
    table: Table
    frame: Frame | None = None  # a warehouse has none: its columns keep the types that they have

    def requiring(self, numbers: Collection[str], times: Collection[str], labels: Collection[str] = ()) -> "Opened":
        """With these columns typed so, or the reason why one cannot be."""
        if self.frame is None or (typed := self.frame.requiring(numbers, times, labels)) is self.frame:
            return self
        return _of_frame(typed, self.table.origin)


def open_table(caller: Caller, source: Source, options: ReadOptions) -> Opened:
    if isinstance(source, Warehouse):
        source = Table(name=source.table.strip(), columns={}, connection=connection_key(caller, source.connection))
    if isinstance(source, Table):
        source = source.dated(None)
    if isinstance(source, Table) and source.connection:
        check_table_name(caller, source)
        with closing(open_engine(source, str(home(caller)))) as engine:
            found = {"columns": engine.columns(named_sql(source)), "casts": engine.casts(named_sql(source))}
            return Opened(source.model_copy(update=found))
    if isinstance(source, Table):
        if not (source.origin and may_name_paths(caller) and Path(source.origin).is_file()):
            return _kept_copy(caller, source, options)
        source = Path(source.origin)
    frame = read_frame(source, options.model_copy(update={"map": {}}))
    return _of_frame(frame, str(source.resolve()) if isinstance(source, Path) else "")


def _kept_copy(caller: Caller, table: Table, options: ReadOptions) -> Opened:
    if table.origin:
        table = table.noting(f"This is {table.name} as it was when the metric was saved.")
    path = file_of(table, str(home(caller)))
    return Opened(table, Frame(table.name, path, table.columns, options, table.notes, percentages=table.percentages))


def _of_frame(frame: Frame, origin: str) -> Opened:
    table = Table(
        name=frame.name,
        columns=frame.columns,
        path=str(frame.path),
        origin=origin,
        options=frame.options,
        notes=frame.notes,
        percentages=frame.percentages,
    )
    return Opened(table, frame)
