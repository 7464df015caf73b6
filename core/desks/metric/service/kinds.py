"""A definition's kind, read from its column where nobody gave one."""

from collections.abc import Sequence
from contextlib import closing
from itertools import groupby, permutations
from typing import Any

from core.desks.metric.case.inquiry import COUNTS, Definition
from core.desks.metric.reading import kinds, suggest
from core.desks.metric.reading.expressions import WHERE, arithmetic, counted_column, number, quotient
from core.desks.metric.reading.questions.measures import measurable
from core.desks.metric.reading.sql import NUMERIC, TEMPORAL, quote, table_sql
from core.desks.metric.service.engines import SqlEngine, open_engine
from core.desks.metric.service.specs import Spec
from core.errors import BadInput
from core.evidence.readings import Reading, reading_id

_ROWS, _COLUMNS, _DATES = 200, 12, 120  # as many as are looked at
_FIRST_ROWS = 5000
_TIMES = (1, 100)
_HOLDERS, _A_MONTH = 5, 28  # items or customers whose own series are looked at, and the dates that each needs
_CHAINED = 0.8  # of rows that follow another of their date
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
        if read.get("measure", metric.measure) == "level":
            _refuse_a_running_balance(metric, engine)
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
    price = suggest.roles(columns).get("price")
    is_rate = in_per_cent or kinds.named_as_rate(name) or name == price
    if spec.measure == "sum":
        return {}
    [(largest, fractions)] = engine.ask(
        f"SELECT MAX(ABS(c0)), COUNT(CASE WHEN c0 <> FLOOR(c0) THEN 1 END) FROM {_top(metric, [name])}"
    )
    whole = 1 if in_per_cent else kinds.whole_of(name, largest or 0, bool(fractions))
    if spec.measure not in (None, "mean") or not (is_rate or fractions):
        return {"whole": whole} if whole else {}
    others = [other for other, kind in columns.items() if kind in NUMERIC and other not in (name, metric.date)]
    amounts = [other for other in others if not (kinds.named_as_rate(other) or other == price)]
    fit = _fit(metric, amounts[:_COLUMNS], engine)
    weight, times = (fit.divisor, fit.times) if fit else (kinds.named_divisor(name, amounts), 1)
    if not (is_rate or whole or (fit and kinds.named_as_share(name))):
        return {"may_be": "mean"} if fit and not spec.measure else {}
    weight = metric.roles.get("weight") if "weight" in spec.roles else weight
    read = {"whole": 100 if times == 100 else whole, "roles": metric.roles | ({"weight": weight} if weight else {})}
    nothing_to_weigh_by = not amounts and whole
    return read | {"measure": "mean"} if spec.measure or weight or nothing_to_weigh_by else {"may_be": "mean"}


def _level(metric: Definition, engine: SqlEngine) -> dict[str, Any]:
    """No name makes it a flow: `orders` may be those still open, and `units` those in stock."""
    if not metric.date:
        return {}
    used = arithmetic(metric.value, metric.table.columns)
    named = any(map(kinds.named_as_level, used.columns))
    if not named and _are_single_events(metric, used.sql, engine):
        return {}
    latest = f"FROM {table_sql(metric.table)} GROUP BY {quote(metric.date)} ORDER BY {quote(metric.date)} DESC"
    totals = [total for (total,) in engine.ask(f"SELECT SUM({used.sql}) {latest} LIMIT {_DATES}") if total is not None]
    if named:
        is_sure = kinds.carries_over(totals) and not kinds.named_as_attendance(metric.value)
        return {"measure": "level"} if is_sure else {"may_be": "level"}
    titled = kinds.named_as_level(f"{metric.name} {metric.table.name}")
    steady = kinds.carries_over(totals)
    series = (steady and _by_day(metric, used.sql, engine)) or totals
    if steady and kinds.drifts(series):
        is_sure = titled and measurable(metric.table.columns, metric.date) == [metric.value]
        return {"measure": "level"} if is_sure else {"may_be": "level"}
    suspect = steady and (titled or (kinds.barely_moves(totals) and kinds.barely_moves(series)))
    return {"may_be": "level"} if suspect or _its_parts_drift(metric, used.sql, engine, totals) else {}


def _are_single_events(metric: Definition, value: str, engine: SqlEngine) -> bool:
    """Each row has a time of its own, and a figure unlike the last. That spares a long log a pass over all of it."""
    if metric.table.columns[metric.date] not in ("timestamp", "instant"):
        return False
    at, table = quote(metric.date), table_sql(metric.table)
    top = f"SELECT CAST(EPOCH({at}) AS BIGINT) AS t, {value} AS v FROM {table} LIMIT {_ROWS}"
    steps = f"SELECT t, v, ABS(v - LAG(v) OVER (ORDER BY t)) AS step FROM ({top}) AS s"
    [(rows, own, unlike)] = engine.ask(
        f"SELECT COUNT(*), COUNT(DISTINCT CASE WHEN t % 60 <> 0 THEN t END), "
        f"COUNT(CASE WHEN step > {kinds.CARRIES_OVER} * ABS(v) THEN 1 END) FROM ({steps}) AS e"
    )
    return bool(2 * min(own, unlike) > rows)


def _by_day(metric: Definition, value: str, engine: SqlEngine) -> list[float]:
    """Each day's mean moment, where days have several: a flow too is smooth from hour to hour."""
    if metric.table.columns[metric.date] not in ("timestamp", "instant"):
        return []
    at = quote(metric.date)
    moments = f"SELECT CAST({at} AS DATE) AS d, SUM({value}) AS v FROM {table_sql(metric.table)} GROUP BY {at}"
    found = engine.ask(f"SELECT AVG(v) FROM ({moments}) AS s GROUP BY d ORDER BY d DESC LIMIT {_DATES}")
    return [mean for (mean,) in found if mean is not None]


def _its_parts_drift(metric: Definition, value: str, engine: SqlEngine, totals: Sequence[float]) -> bool:
    """Many items' stock, each run down and refilled, adds up to a total that looks like a flow.
    So do levels that are each read on dates of their own, which the first rows are enough to show."""
    columns = metric.table.columns
    named = suggest.id_column(columns)
    if not (holder := named or next((name for name, kind in columns.items() if kind == "text"), None)):
        return False
    table, key, day = table_sql(metric.table), quote(holder), quote(metric.date)
    if not (steady := bool(named) and kinds.carries_over(totals)):
        table = f"(SELECT * FROM {table} LIMIT {_FIRST_ROWS}) AS first_rows"
    first = f"SELECT k FROM (SELECT {key} AS k FROM {table} LIMIT {_ROWS}) AS s GROUP BY k ORDER BY k LIMIT {_HOLDERS}"
    dates = f"SELECT {day} AS d FROM {table} GROUP BY {day} ORDER BY {day} DESC LIMIT {_DATES}"
    found = engine.ask(
        f"SELECT DENSE_RANK() OVER (ORDER BY {key}), SUM({value}) FROM {table} WHERE {key} IN ({first}) "
        f"AND {day} >= (SELECT MIN(d) FROM ({dates}) AS latest) GROUP BY {key}, {day} ORDER BY {key}, {day}"
    )
    series = [[total for _, total in rows if total is not None] for _, rows in groupby(found, lambda row: row[0])]
    telling = [one for one in series if (steady and len(one) >= _A_MONTH) or 2 * len(one) <= len(totals)]
    return 2 * sum(map(kinds.drifts, telling)) > len(series)


def _refuse_a_running_balance(metric: Definition, engine: SqlEngine) -> None:
    """A level's rows of one moment are added. Those of a statement follow each other, each by its own amount."""
    columns = metric.table.columns
    others = [name for name, kind in columns.items() if kind in NUMERIC and name not in (metric.value, metric.date)]
    if not (metric.date and metric.value in columns and others):
        return
    amounts = [f"c{n}" for n in range(1, len(others[:_COLUMNS]) + 1)]
    over = "OVER (ORDER BY d)" if metric.table.connection else "OVER ()"
    before = ", ".join(f"{name}, LAG({name}) {over} AS last_{name}" for name in ("d", "c0", *amounts))
    chained = " OR ".join(
        f"ABS(ABS(c0 - last_c0) - ABS({amount})) < 0.005" for name in amounts for amount in (name, f"last_{name}")
    )
    [(rows, linked)] = engine.ask(
        f"SELECT COUNT(*), COUNT(CASE WHEN {chained} THEN 1 END) FROM (SELECT {before} FROM "
        f"{_top(metric, [metric.value, *others[:_COLUMNS]], dated=True)}) AS t WHERE d = last_d AND c0 <> last_c0"
    )
    if rows > 1 and linked >= _CHAINED * rows:
        raise BadInput(
            f"{metric.value} is a running balance, with several rows on one date and no time to put them in order. "
            "Give each row its time, keep each date's last row, or ask about the amounts."
        )


def _top(metric: Definition, names: Sequence[str], *, dated: bool = False) -> str:
    """The first rows, with these columns as c0, c1 and so on. Only sums of them leave the engine."""
    selected = ", ".join(f"{number(name, metric.table.columns)} AS c{n}" for n, name in enumerate(names))
    selected += f", {quote(metric.date)} AS d" * dated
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
