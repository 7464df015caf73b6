"""Finding a table's total rows, on any engine, so that no figure counts twice."""

from contextlib import closing

from core.desks.metric.case.inquiry import COUNTS, Definition
from core.desks.metric.reading import suggest
from core.desks.metric.reading.conditions import Condition, label
from core.desks.metric.reading.expressions import arithmetic
from core.desks.metric.reading.sql import quote, table_sql
from core.desks.metric.reading.total_rows import Row, total_rows
from core.desks.metric.service.engines import SqlEngine, open_engine

_GLANCE, _MOST_ROWS = 20, 20_000  # a table with more on two dates is of records, and no summary
_QUARTER_HOUR = 900


def with_total_rows(metric: Definition, home: str) -> Definition:
    """By the first date and the last. Where one of those has no figure yet, or none any more, by those that have."""
    columns, table = metric.table.columns, table_sql(metric.table)
    names = [name for name, kind in columns.items() if kind == "text" and name != metric.date]
    if metric.table.connection:  # nothing leaves a warehouse but sums by the dimensions
        names = [name for name in names if name in metric.by]
    figure = suggest.value(columns) if metric.measure in COUNTS else metric.weight or metric.per or metric.value
    if not (names and figure):
        return metric
    value, selected = arithmetic(figure, columns).sql, ", ".join(map(quote, names))
    if metric.date:
        selected = f"CAST({quote(metric.date)} AS TEXT), {selected}"
    with closing(open_engine(metric.table, home)) as engine:
        for among in ("", f" WHERE {value} <> 0"):
            if not (ends := _first_and_last(metric, engine, among)):
                return metric
            groups = engine.ask(
                f"SELECT SUM({value}), {selected} FROM {table} WHERE {ends} GROUP BY {selected} LIMIT {_MOST_ROWS}"
            )
            valued = {day for total, day, *_ in groups if total}
            if not metric.date or valued == {day for _, day, *_ in groups}:
                break
    rows = [
        Row(
            rest[0] if metric.date else None, dict(zip(names, map(label, rest[-len(names) :]), strict=True)), total or 0
        )
        for total, *rest in groups
    ]
    found = total_rows(rows if len(rows) < _MOST_ROWS else [])
    texts = tuple(condition.text for condition in found.conditions)
    return metric.model_copy(update={"total_rows": texts, "totals_hold_more": found.hold_more})


def _first_and_last(metric: Definition, engine: SqlEngine, among: str) -> str:
    """A test for the rows of those dates. Blank where rows have times of their own, as records do."""
    if not metric.date:
        return "TRUE"
    day, table, kind = quote(metric.date), table_sql(metric.table), metric.table.columns[metric.date]
    if kind in ("timestamp", "instant"):
        times = engine.ask(f"SELECT EPOCH({day}) FROM {table} LIMIT {_GLANCE}")
        if any(at and at % _QUARTER_HOUR for (at,) in times) and len(set(times)) > _GLANCE / 2:
            return ""
        return " OR ".join(f"{day} = (SELECT {end}({day}) FROM {table}{among})" for end in ("MIN", "MAX"))
    # Apart, so that a file's statistics serve.
    [ends] = engine.ask(f"SELECT MIN({day}), MAX({day}) FROM {table}{among}")
    if None in ends:
        return ""
    return Condition(metric.date, "=", tuple(map(label, ends))).sql(metric.table.columns)
