"""Tables that a metric links: stock levels, list prices and the log of loads. Each is queried on its own."""

import re
from bisect import bisect_right
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

from core.desks.metric.case import Table
from core.desks.metric.clock import Clock, encoding_of, extent_sql
from core.desks.metric.engines import open_engine, table_sql
from core.desks.metric.expressions import Condition, find_column, label, number
from core.desks.metric.periods import DAY, Span
from core.desks.metric.probe import aliased, listed
from core.desks.metric.study import Study
from core.errors import BadInput
from core.intake.columns import Column, match_header
from core.intake.frames import quote

Key = tuple[str | None, ...]
_ITEM = Column("item", required=True, synonyms="sku,product,product id,item id,article,stock code")
_DATE = (
    "day,as of,snapshot date,effective on,effective date,valid from,effective "
    "from,from,business date,data date,load date"
)
COLUMNS = {
    "stock": (
        _ITEM,
        Column("stock", "number", True, "on hand,stock level,stock on hand,inventory,level,quantity,qty,units"),
    ),
    "prices": (_ITEM, Column("price", "number", True, "list price,unit price,new price")),
    "loads": (
        Column("status", synonyms="state,result,outcome"),
        Column("rows", "number", synonyms="row count,rows loaded,records"),
    ),
}
_WENT_WELL = r"ok|success\w*|succeeded|done|complete\w*|loaded|finished|passed|true"
_SNAPSHOTS_BEFORE = 35 * DAY


@dataclass(frozen=True)
class Load:
    failed: bool
    rows: float | None

    @property
    def rightly_empty(self) -> bool:
        return not self.failed and self.rows == 0


@dataclass(frozen=True)
class Steps:
    """Levels that hold from their slot until the next, by item and by the dimensions in `keys`."""

    keys: list[str]
    steps: dict[Key, list[tuple[int, float]]]

    def at(self, key: Key, slot: int) -> float | None:
        steps = self.steps.get(key, [])
        place = bisect_right(steps, (slot, float("inf")))
        return steps[place - 1][1] if place else None


def link_columns(kind: str, table: Table, item: str | None) -> dict[str, str]:
    """Which of a linked table's columns is which."""
    header = list(table.columns)
    wanted = [Column("date", "date", True, _DATE), *COLUMNS[kind]]
    found = {ours: header[places[0]] for ours, places in match_header(header, wanted).items()}
    if item and kind != "loads" and (same := find_column(item, table.columns)):
        found["item"] = same
    missing = [column.name for column in wanted if column.required and column.name not in found]
    if missing or len(found) < 2:
        lacking = " and ".join(missing) or "status or rows"
        raise BadInput(
            f"{table.name}, linked as {kind}, has no column for {lacking}. Its columns are: {', '.join(header)}."
        )
    return found


def stock_levels(study: Study) -> Steps:
    return _steps(study, "stock", "stock", min(span.start for span in study.recent) - _SNAPSHOTS_BEFORE)


def list_prices(study: Study) -> Steps:
    return _steps(study, "prices", "price", None)


def loads(study: Study) -> dict[int, Load]:
    if "loads" not in study.metric.links or not study.timeline.daily:
        return {}
    table = study.metric.links["loads"]
    names = link_columns("loads", table, None)
    sources = [n for n in study.places if find_column(n, table.columns)]
    status = f"CAST({quote(names['status'])} AS TEXT)" if "status" in names else "'ok'"
    rows = number(names["rows"], table.columns) if "rows" in names else "CAST(NULL AS DOUBLE)"
    parts = {"s": status, "x": rows, **aliased([find_column(name, table.columns) or "" for name in sources])}
    found = _query(study, table, names["date"], parts, "SUM(x)", min(span.start for span in study.spans))
    # A retry that went well mends a failure of the same source.
    well: dict[tuple[int, Key], bool] = defaultdict(bool)
    counts: dict[int, float] = {}
    for slot, count, state, *source in found:
        went_well = bool(re.fullmatch(_WENT_WELL, str(state).strip(), re.IGNORECASE))
        well[int(slot), tuple(source)] |= went_well
        if went_well and count is not None:
            counts[int(slot)] = counts.get(int(slot), 0) + count
    failed = {slot for (slot, _), went_well in well.items() if not went_well}
    return {slot: Load(slot in failed, counts.get(slot)) for slot, _ in well}


def _steps(study: Study, kind: str, what: str, since: int | None) -> Steps:
    table = study.metric.links[kind]
    item = study.metric.roles["item"]
    names = link_columns(kind, table, item)
    keys = [
        name
        for name in study.few_valued
        if name != item and find_column(name, table.columns) not in (None, *names.values())
    ]
    parts = {
        "x": number(names[what], table.columns),
        **aliased([names["item"], *(find_column(k, table.columns) or "" for k in keys)]),
    }
    steps: dict[Key, list[tuple[int, float]]] = defaultdict(list)
    for slot, level, *key in _query(
        study, table, names["date"], parts, "MAX(x)" if kind == "stock" else "AVG(x)", since
    ):
        if level is not None:
            steps[tuple(map(label, key))].append((int(slot), float(level)))
    kept = {
        key: sorted(found) for key, found in steps.items() if kind != "stock" or any(level <= 0 for _, level in found)
    }
    return Steps(keys, kept)


def _query(study: Study, table: Table, date: str, parts: dict[str, str], total: str, since: int | None) -> list[tuple]:  # type: ignore[type-arg]
    """By slot and by every part but x. The question's conditions apply where the table has their columns."""
    probe, metric = study.probe, study.metric
    shared = [
        (c, name)
        for c in probe.conditions
        if c.operator in ("=", "!=") and (name := find_column(c.column, table.columns))
    ]
    tests = [Condition(name, c.operator, c.values).sql(table.columns) for c, name in shared]
    with closing(open_engine(table, study.case.home)) as engine:
        [(least, most)] = probe.ask(f"SELECT {extent_sql(date, table.columns[date])} FROM {table_sql(table)}", engine)
        if least is None:
            return []
        clock = Clock(
            date,
            encoding_of(date, table.columns[date], float(least), float(most)),
            metric.time_zone,
            metric.stored_zone,
        )
        span = Span(clock.local(float(least)) if since is None else since, max(span.end for span in study.spans))
        parts = {"slot": f"FLOOR(({clock.sql(span)} - ({probe.origin})) / {probe.step})", **parts}
        selected = listed([f"{sql} AS {alias}" for alias, sql in parts.items()])
        rows = f"(SELECT {selected} FROM {table_sql(table)} WHERE {' AND '.join([clock.within(span), *tests])}) AS r"
        keys = [alias for alias in parts if alias not in ("slot", "x")]
        return probe.groups(f"SELECT {listed('slot', total, keys)} FROM {rows} GROUP BY {listed('slot', keys)}", engine)
