"""A table's date column, found by its values where neither a type nor a name gives it."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from core.desks.metric.case.inquiry import MadeDate, Table
from core.desks.metric.reading import suggest
from core.desks.metric.reading.columns import find_column
from core.desks.metric.reading.period_columns import are_periods, from_parts, label_unit
from core.desks.metric.reading.sql import TEMPORAL, quote, table_sql
from core.desks.metric.service.engines import SqlEngine, open_engine
from core.desks.metric.service.specs import Spec

_MADE = "date"  # the name of a column that is made of several
_NO_DATE = r"\D*\d{0,2}"  # a weekday, or the number of a week or a month
_ROWS, _MOST_VALUES = 200, 75_000  # a glance; and more than the days of two centuries


def find_date(table: Table, spec: Spec, home: str) -> tuple[str | None, MadeDate | None]:
    """What to take as the spec's date, and how that column is made if the table does not hold it as dates."""
    columns = table.columns
    named = find_column(spec.date, columns) if spec.date else suggest.date_column(columns)
    if spec.date == "" or (named and columns[named] in TEMPORAL):
        return spec.date, None
    with closing(open_engine(table, home)) as engine:

        def distinct(names: Sequence[str]) -> Sequence[Sequence[Any]]:
            listed, given = ", ".join(map(quote, names)), " AND ".join(f"{quote(n)} IS NOT NULL" for n in names)
            return engine.ask(f"SELECT DISTINCT {listed} FROM {table_sql(table)} WHERE {given} LIMIT {_MOST_VALUES}")

        may_be_made = spec.date in (None, _MADE) and not find_column(_MADE, columns)
        made = from_parts(_MADE, columns, distinct) if may_be_made else None
        if made and (not named or all(re.fullmatch(_NO_DATE, str(value)) for (value,) in distinct([named]))):
            return _MADE, made
        if spec.date and not named:
            return spec.date, None
        is_open = not (named or spec.expected)  # against a forecast, a column of periods may be a dimension
        candidates = [named] if named else [name for name, kind in columns.items() if kind in ("integer", "text")]
        if not (is_open or (named and table.connection and columns[named] == "text")):
            return spec.date, None
        held = {name: [row[0] for row in distinct([name])] for name in _starts_with_a_year(engine, table, candidates)}
    found = [name for name, values in held.items() if (are_periods(name, values) if is_open else label_unit(values))]
    if len(found) != 1:
        return spec.date, None
    [name] = found
    if not table.connection or columns[name] != "text":
        return name, None  # a file's labels are converted, and the clock reads digits
    return name, MadeDate(name=name, unit=label_unit(held[name]), year=name, part=name)


def _starts_with_a_year(engine: SqlEngine, table: Table, names: Sequence[str]) -> list[str]:
    """By the first rows, of which only counts leave the engine."""
    if not names:
        return []
    texts = ", ".join(f"CAST({quote(name)} AS TEXT) AS c{n}" for n, name in enumerate(names))
    fits = "SUBSTRING(c{0}, 1, 2) IN ('19', '20') AND LENGTH(c{0}) BETWEEN 6 AND 8".format
    counts = ", ".join(f"COUNT(c{n}), COUNT(CASE WHEN {fits(n)} THEN 1 END)" for n in range(len(names)))
    [found] = engine.ask(f"SELECT {counts} FROM (SELECT {texts} FROM {table_sql(table)} LIMIT {_ROWS}) AS s")
    return [name for name, given, fitting in zip(names, found[::2], found[1::2], strict=True) if 0 < given == fitting]
