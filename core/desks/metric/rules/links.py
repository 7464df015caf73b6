"""Tables that a metric links: stock levels, list prices and the log of loads. Each is queried on its own."""

import re
from bisect import bisect_right
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, replace

from core.desks.metric.case.inquiry import Table
from core.desks.metric.case.periods import DAY, Span
from core.desks.metric.reading.columns import find_column
from core.desks.metric.reading.conditions import label
from core.desks.metric.reading.expressions import number
from core.desks.metric.reading.sql import quote, table_sql
from core.desks.metric.rules.engine import Rows
from core.desks.metric.rules.probe import aliased, commas, subquery
from core.desks.metric.rules.study import Study
from core.errors import BadInput
from core.intake.columns import Column, match_header

Key = tuple[str | None, ...]
_ITEM = Column("item", required=True, synonyms="sku,product,product id,item id,article,stock code")
_DATE = Column(
    "date",
    "date",
    required=True,
    synonyms="day,as of,snapshot date,effective on,effective date,valid from,effective from,from,business date,"
    "data date,load date",
)
_COLUMNS = {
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
_SNAPSHOTS_BEFORE = 35 * DAY  # stock may be counted only once a month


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
    wanted = [_DATE, *_COLUMNS[kind]]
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
    """Of what ever ran out. Within a day, the most that was on hand counts."""
    levels = _steps(study, "stock", "stock", "MAX", min(span.start for span in study.recent) - _SNAPSHOTS_BEFORE)
    return Steps(levels.keys, {key: steps for key, steps in levels.steps.items() if any(x <= 0 for _, x in steps)})


def list_prices(study: Study) -> Steps:
    return _steps(study, "prices", "price", "AVG", since=None)


def loads(study: Study) -> dict[int, Load]:
    """By slot. A retry that went well mends a failure of the same source."""
    if "loads" not in study.metric.links or not study.timeline.daily:
        return {}
    table = study.metric.links["loads"]
    names = link_columns("loads", table, None)
    sources = [theirs for ours in study.places if (theirs := find_column(ours, table.columns))]
    status = f"CAST({quote(names['status'])} AS TEXT)" if "status" in names else "'ok'"
    rows = number(names["rows"], table.columns) if "rows" in names else "CAST(NULL AS DOUBLE)"
    since = min(span.start for span in study.spans)
    found = _query(study, table, names["date"], since, "SUM", rows, {"s": status, **aliased(sources)})
    well: dict[tuple[int, Key], bool] = defaultdict(bool)
    counts: dict[int, float] = {}
    for slot, count, state, *source in found:
        went_well = bool(re.fullmatch(_WENT_WELL, str(state).strip(), re.IGNORECASE))
        well[int(slot), tuple(source)] |= went_well
        if went_well and count is not None:
            counts[int(slot)] = counts.get(int(slot), 0) + count
    failed = {slot for (slot, _), went_well in well.items() if not went_well}
    return {slot: Load(slot in failed, counts.get(slot)) for slot, _ in well}


def _steps(study: Study, kind: str, level_name: str, aggregate: str, since: int | None) -> Steps:
    table, item = study.metric.links[kind], study.metric.roles["item"]
    names = link_columns(kind, table, item)
    shared = {
        ours: theirs
        for ours in study.few_valued
        if ours != item and (theirs := find_column(ours, table.columns)) and theirs not in names.values()
    }
    value, keys = number(names[level_name], table.columns), aliased([names["item"], *shared.values()])
    steps: dict[Key, list[tuple[int, float]]] = defaultdict(list)
    for slot, level, *key in _query(study, table, names["date"], since, aggregate, value, keys):
        if level is not None:
            steps[tuple(map(label, key))].append((int(slot), float(level)))
    return Steps(list(shared), {key: sorted(found) for key, found in steps.items()})


def _query(
    study: Study, table: Table, date: str, since: int | None, aggregate: str, value: str, keys: dict[str, str]
) -> Rows:
    """The slot, the aggregate of the value, and the keys. The question's conditions apply where the table has them."""
    probe = study.probe
    tests = [
        replace(condition, column=theirs).sql(table.columns)
        for condition in probe.conditions
        if condition.operator in ("=", "!=") and (theirs := find_column(condition.column, table.columns))
    ]
    with closing(study.open_engine(table)) as engine:
        if not (found := probe.clock_of(table, date, engine)):
            return []
        clock, extent = found
        span = Span(extent.start if since is None else since, max(span.end for span in study.spans))
        parts = {"slot": probe.slot_of(clock.sql(span)), "x": value, **keys}
        rows = subquery(parts, table_sql(table), [clock.within(span), *tests])
        selected = commas("slot", f"{aggregate}(x)", keys)
        return probe.groups(f"SELECT {selected} FROM {rows} GROUP BY {commas('slot', keys)}", engine)
