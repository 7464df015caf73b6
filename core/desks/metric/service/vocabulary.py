"""What a question can name in a table: its values, its calendar, and the other saved metrics."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date
from functools import cache, partial

from core.desks.metric.case.inquiry import Definition, Inquiry
from core.desks.metric.case.periods import DAY, Unit, read_period
from core.desks.metric.reading import suggest
from core.desks.metric.reading.conditions import conditions, label
from core.desks.metric.reading.questions import Calendar, Vocabulary, spelled
from core.desks.metric.reading.questions.calendar import trading_holidays
from core.desks.metric.reading.questions.measures import Rows
from core.desks.metric.reading.sql import quote
from core.desks.metric.rules.probe import Probe
from core.desks.metric.rules.timeline import public_holidays
from core.desks.metric.service.connections import home
from core.desks.metric.service.engines import open_engine
from core.desks.metric.service.saved import saved_metrics
from core.engine.callers import Caller

_MOST_VALUES = 20_000  # of a dimension: those that rules look for in a question
_GLANCE, _QUARTER_HOUR = 50, 900
_UNDATED = date(2100, 12, 31)  # stands for the last row of a table that has no dates
_GRAINS: dict[Unit, int] = {"year": 360, "quarter": 88, "month": 28, "week": 7}  # least days between dates


@contextmanager
def probing(caller: Caller, metric: Definition, where: Sequence[str] = ()) -> Iterator[Probe]:
    with closing(open_engine(metric.table, str(home(caller)))) as engine:
        yield Probe(Inquiry(metric=metric, where=tuple(where)), engine)


def calendar_of(caller: Caller, metric: Definition) -> Calendar:
    if not metric.date:
        return Calendar(_UNDATED)
    with probing(caller, metric) as probe:
        extent = probe.extent()
        [(dates,)] = probe.ask(f"SELECT COUNT(DISTINCT {quote(metric.date)}) FROM {probe.table}")
    apart = extent.length / DAY / max(dates - 1, 1)
    grain: Unit = next((unit for unit, least in _GRAINS.items() if apart >= least), "day")
    named = partial(_holidays, metric.calendar or "US")
    return Calendar(extent.last_day, extent.first_day, metric.week_starts, grain, holidays=named)


def vocabulary(
    caller: Caller,
    metric: Definition,
    question: str,
    audience: str = "",
    *,
    period: str = "",
    every_column: bool = False,
) -> Vocabulary:
    """With the values of the dimensions, of the item, and of any column of text that the question names."""
    texts = [name for name, kind in metric.table.columns.items() if kind == "text" and name != metric.date]
    named = [name for name in texts if every_column or re.search(rf"(?i)\b{spelled(name)}", question)]
    commonest = "SELECT {0} FROM {1} GROUP BY {0} ORDER BY COUNT(*) DESC, {0} LIMIT {2}"
    values = {}
    with probing(caller, metric) as probe:
        for name in dict.fromkeys(filter(None, [*metric.by, metric.roles.get("item"), *named])):
            rows = probe.ask(commonest.format(quote(name), probe.table, _MOST_VALUES))
            values[name] = [text for (value,) in rows if (text := label(value))]
        are_events = _are_events(probe)
    others = [
        saved.name for saved in saved_metrics(caller) if metric.name or saved.table.columns == metric.table.columns
    ]
    picked = read_period(period, metric.week_starts, metric.time_zone) if period else None
    calendar = replace(calendar_of(caller, metric), picked=picked)
    shape = Rows(are_events, cache(partial(has_one_row_for_each, caller, metric)), partial(_pick_alike, caller, metric))
    return Vocabulary(metric, values, calendar, others, [audience] if audience else [], shape)


def has_one_row_for_each(caller: Caller, metric: Definition, column: str, where: Sequence[str] = ()) -> bool:
    with probing(caller, metric, where) as probe:
        counts = f"COUNT(*), COUNT(DISTINCT {quote(column)})"
        [(rows, values)] = probe.ask(f"SELECT {counts} FROM {probe.table} WHERE {probe.filter}")
    return bool(rows == values)


def _pick_alike(caller: Caller, metric: Definition, *texts: str) -> bool:
    """Whether every row meets all of these conditions, or none."""
    columns = metric.table.columns
    tests = [f"COALESCE({one.sql(columns)}, FALSE)" for text in texts for one in conditions(text, columns)]
    with probing(caller, metric) as probe:
        some = f"({' OR '.join(tests)}) AND NOT ({' AND '.join(tests)})"
        [(apart,)] = probe.ask(f"SELECT COUNT(*) FROM {probe.table} WHERE {some}")
    return not apart


def _are_events(probe: Probe) -> bool:
    """Whether most of the first rows have a time of their own, which is not on the quarter hour."""
    timed = [name for name, kind in probe.columns.items() if kind in ("timestamp", "instant")]
    for name in (quote(name) for name in timed if not suggest.names(name, suggest.LOAD_STAMP)):
        top = f"(SELECT CAST(EPOCH({name}) AS BIGINT) AS t FROM {probe.table} LIMIT {_GLANCE}) AS s"
        [(rows, own)] = probe.ask(
            f"SELECT COUNT(*), COUNT(DISTINCT CASE WHEN t % {_QUARTER_HOUR} <> 0 THEN t END) FROM {top}"
        )
        if own > rows / 2:
            return True
    return False


@cache
def _holidays(calendar: str, year: int) -> dict[str, date]:
    public = public_holidays(calendar)
    public.get(date(year, 1, 1))  # it fills in a year when first asked about it
    named = {name: day for day, name in public.items() if day.year == year and "(" not in name}
    return named | trading_holidays(year)
