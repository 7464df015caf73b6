"""A definition's kind, read from its column where nobody gave one."""

from collections.abc import Sequence
from contextlib import closing
from itertools import permutations
from typing import Any

from core.desks.metric.case.inquiry import COUNTS, Definition
from core.desks.metric.reading import kinds, suggest
from core.desks.metric.reading.expressions import WHERE, arithmetic, counted_column, number, quotient
from core.desks.metric.reading.sql import NUMERIC, TEMPORAL, quote, table_sql
from core.desks.metric.service.engines import SqlEngine, open_engine
from core.desks.metric.service.specs import Spec
from core.errors import BadInput
from core.evidence.readings import Reading, reading_id

_ROWS, _COLUMNS, _DATES = 200, 12, 120  # as many as are looked at
_TIMES = (1, 100)
_STRAY = 1.001  # so many days to an order: a few pass midnight
_KINDS = {
    "sum": "flow",
    "count": "flow",
    "distinct": "distinct count",
    "level": "level",
    "mean": "rate",
    "ratio": "rate",
}


def with_kind(metric: Definition, spec: Spec, home: str) -> Definition:
    if metric.measure in COUNTS:
        return metric
    with closing(open_engine(metric.table, home)) as engine:
        _check_divisor(metric, engine)
        read = _rate(metric, spec, engine) or ({} if spec.measure or spec.per else _level(metric, engine))
    if "measure" in read and not spec.measure:
        read["suggested"] = (*metric.suggested, "kind")
    metric = metric.model_copy(update=read)
    if metric.measure == "level" and "id" not in spec.roles and (key := suggest.id_column(metric.table.columns)):
        return metric.model_copy(update={"roles": metric.roles | {"id": key}})
    return metric


def kind_reading(metric: Definition) -> Reading:
    """It is never to check: where a column's kind is open and would change the figure, there is no report."""
    kind = _KINDS.get(metric.measure, "percentile")
    return Reading(
        id=reading_id(metric.table.name, "kind", metric.formula),
        field="kind",
        value=kind,
        status="sure",
        quote=metric.value or metric.formula,
        where=metric.table.name,
        label="Kind of metric",
        shown=f"{kind.capitalize()}: {'sum of ' * (metric.measure == 'sum')}{metric.formula}",
        by="rules" if "kind" in metric.suggested else "structure",
    )


def _check_divisor(metric: Definition, engine: SqlEngine) -> None:
    """Each row carries its share of its order, which adds up by period only if the order lies within one."""
    if not (name := counted_column(metric.per, metric.table.columns)) or not metric.date:
        return
    day = quote(metric.date)
    day = f"CAST({day} AS DATE)" if metric.table.columns[metric.date] in TEMPORAL else day
    pairs = f"SELECT DISTINCT {quote(name)} AS id, {day} AS d FROM {table_sql(metric.table)}"
    [(dated, ids)] = engine.ask(f"SELECT COUNT(id), COUNT(DISTINCT id) FROM ({pairs}) AS s")
    if dated > _STRAY * ids:
        raise BadInput(f"A figure for each {name} is not offered, since one {name} has rows on several dates.")


def _rate(metric: Definition, spec: Spec, engine: SqlEngine) -> dict[str, Any]:
    name, columns = metric.value, metric.table.columns
    if metric.per:
        return {"whole": 1} if name.startswith(metric.per + WHERE) or _is_share(metric, engine) else {}
    if name not in columns:
        return {"may_be": "ratio"} if not spec.measure and quotient(name, columns) else {}
    in_per_cent = name in metric.table.percentages
    is_rate = in_per_cent or kinds.named_as_rate(name) or name == suggest.roles(columns).get("price")
    if spec.measure == "sum" or (kinds.named_as_flow(name) and not (is_rate or kinds.named_as_share(name))):
        return {}
    [(largest, fractions)] = engine.ask(
        f"SELECT MAX(ABS(c0)), COUNT(CASE WHEN c0 <> FLOOR(c0) THEN 1 END) FROM {_top(metric, [name])}"
    )
    whole = 1 if in_per_cent else kinds.whole_of(name, largest or 0, bool(fractions))
    if spec.measure not in (None, "mean") or not (is_rate or fractions):
        return {"whole": whole} if whole else {}
    others = [other for other, kind in columns.items() if kind in NUMERIC and other not in (name, metric.date)]
    amounts = [other for other in others if not kinds.named_as_rate(other)]
    fit = _fit(metric, amounts[:_COLUMNS], engine)
    weight, times = (fit.divisor, fit.times) if fit else (kinds.named_divisor(name, amounts), 1)
    if not (is_rate or whole or (fit and kinds.named_as_share(name))):
        return {"may_be": "mean"} if fit and not spec.measure else {}
    weight = metric.roles.get("weight") if "weight" in spec.roles else weight
    read = {"whole": 100 if times == 100 else whole, "roles": metric.roles | ({"weight": weight} if weight else {})}
    nothing_to_weigh_by = not amounts and whole
    return read | {"measure": "mean"} if spec.measure or weight or nothing_to_weigh_by else {"may_be": "mean"}


def _level(metric: Definition, engine: SqlEngine) -> dict[str, Any]:
    used = arithmetic(metric.value, metric.table.columns)
    named = any(map(kinds.named_as_level, used.columns))
    if not metric.date or (not named and any(map(kinds.named_only_as_flow, used.columns))):
        return {}
    latest = f"FROM {table_sql(metric.table)} GROUP BY {quote(metric.date)} ORDER BY {quote(metric.date)} DESC"
    totals = [total for (total,) in engine.ask(f"SELECT SUM({used.sql}) {latest} LIMIT {_DATES}") if total is not None]
    if named:
        is_sure = kinds.carries_over(totals) and not kinds.named_as_attendance(metric.value)
        return {"measure": "level"} if is_sure else {"may_be": "level"}
    title = f"{metric.name} {metric.table.name}"
    titled = kinds.named_as_level(title)
    if kinds.named_as_flow(title) and metric.value.casefold() == "value":
        return {}
    if kinds.drifts(totals):
        return {"measure": "level"} if titled else {"may_be": "level"}
    return {"may_be": "level"} if titled and kinds.carries_over(totals) else {}


def _top(metric: Definition, names: Sequence[str]) -> str:
    """The first rows, with these columns as c0, c1 and so on. Only sums of them leave the engine."""
    selected = ", ".join(f"{number(name, metric.table.columns)} AS c{n}" for n, name in enumerate(names))
    return f"(SELECT {selected} FROM {table_sql(metric.table)} LIMIT {_ROWS}) AS s"


def _is_share(metric: Definition, engine: SqlEngine) -> bool:
    names = [metric.value, metric.per]
    if not (set(names) <= metric.table.columns.keys() and kinds.may_be_part(*names)):
        return False
    [(beyond,)] = engine.ask(f"SELECT COUNT(CASE WHEN ABS(c0) > ABS(c1) THEN 1 END) FROM {_top(metric, names)}")
    return not beyond


def _fit(metric: Definition, amounts: Sequence[str], engine: SqlEngine) -> kinds.Fit | None:
    """Whether the value is one of these columns divided by another."""
    if not (pairs := list(permutations(range(1, len(amounts) + 1), 2))):
        return None
    sums = []
    for above, below in pairs:
        worked = f"(c{above} / NULLIF(c{below}, 0))"
        sums += [f"STDDEV_POP({worked})", *(f"AVG(ABS(c0 / {times} - {worked}))" for times in _TIMES)]
    [found] = engine.ask(f"SELECT {', '.join(sums)} FROM {_top(metric, [metric.value, *amounts])}")
    fits = [
        kinds.Fit(amounts[below - 1], times, miss, spread)
        for (_, below), spread, *misses in zip(pairs, found[::3], found[1::3], found[2::3], strict=True)
        for times, miss in zip(_TIMES, misses, strict=True)
        if miss is not None
    ]
    return kinds.best_fit(fits)
