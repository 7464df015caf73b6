"""A table, and what the analyst says about it, as a metric's definition."""

from collections.abc import Collection, Mapping
from contextlib import closing

from core.desks.metric.case.inquiry import COUNTS, LINKS, Definition, Measure, Table
from core.desks.metric.case.periods import zone
from core.desks.metric.reading import suggest
from core.desks.metric.reading.columns import Columns
from core.desks.metric.reading.conditions import condition_texts
from core.desks.metric.reading.expressions import arithmetic, quotient
from core.desks.metric.reading.sql import NUMERIC, quote, table_sql
from core.desks.metric.reading.tables.frame import Frame
from core.desks.metric.rules.links import link_columns
from core.desks.metric.rules.timeline import public_holidays
from core.desks.metric.service.column_answers import answers_on
from core.desks.metric.service.connections import home
from core.desks.metric.service.currencies import has_a_currency_column
from core.desks.metric.service.date_columns import find_date
from core.desks.metric.service.engines import open_engine
from core.desks.metric.service.kinds import with_kind
from core.desks.metric.service.rival_dates import date_as_told
from core.desks.metric.service.specs import Spec, mapped, merged, numeric_columns, settled
from core.desks.metric.service.tables import Source, open_table
from core.desks.metric.service.total_rows import with_total_rows
from core.engine.callers import Caller
from core.errors import BadInput
from core.intake.amounts import read_currency
from core.intake.columns import unit_of
from core.intake.options import ReadOptions

MAX_DIMENSIONS = 12


def suggestions(
    caller: Caller, source: Source, options: ReadOptions | None = None, *, ask_date: bool = True
) -> tuple[Columns, Spec]:
    """A table's columns with their kinds, and the metric that they suggest."""
    caller.require("analyst", "metric")
    table = open_table(caller, source, options or ReadOptions()).table
    date, made = find_date(table, Spec(date=date_as_told(caller, table) if ask_date else None), str(home(caller)))
    table = table.dated(made)
    columns, date = table.columns, date or suggest.date_column(table.columns)
    value, roles = suggest.value(columns, date), suggest.roles(columns)
    by = _suggested_dimensions(caller, table, [date, value, roles.get("record")])
    return columns, Spec(value=value, date=date, by=by, roles=roles, expected=suggest.forecast(columns))


def define(
    caller: Caller,
    source: Source | None = None,
    spec: Spec | None = None,
    options: ReadOptions | None = None,
    *,
    links: Mapping[str, Source] | None = None,
    like: Definition | None = None,
) -> Definition:
    """A metric on a table. `like` is a definition to start from, whose own table serves where there is no source."""
    caller.require("analyst", "metric")
    spec, options = spec or Spec(), options or ReadOptions()
    if like:
        source, spec, links = source or like.table, merged(spec, like), {**like.links, **(links or {})}
        options = like.table.options.model_copy(update=options.model_dump(exclude_defaults=True))
    if source is None:
        raise BadInput("Choose a table, or a saved metric.")
    _check_zones_and_calendar(spec)
    options = options.model_copy(update={"time_zone": spec.time_zone or None})
    opened = open_table(caller, source, options)
    spec = mapped(spec, options.map, opened.table)
    if spec.date is None:
        spec = spec.model_copy(update={"date": date_as_told(caller, opened.table)})

    date, made = find_date(opened.table, spec, str(home(caller)))
    metric = settled(spec, opened.table.dated(made), date)
    if not (spec.measure or spec.per) and (measure := _measure_as_told(caller, metric)):
        spec = spec.model_copy(update={"measure": measure})
        metric = settled(spec, metric.table, date)
    labels = [*metric.by, *(metric.roles[role] for role in ("item", "record") if role in metric.roles)]
    times = [metric.date] if metric.date and not made else []
    labels = [name for name in (*labels, *(made.parts if made else ())) if name in opened.table.columns]
    opened = opened.requiring(numeric_columns(metric), times, labels)
    metric = metric.model_copy(update={"table": opened.table.dated(made)})
    _check_columns(metric)
    metric = with_kind(metric, spec, str(home(caller)))
    _refuse_merged_figures(metric, opened.frame)
    if spec.by is None:
        metric = _with_suggested_dimensions(caller, metric)
    metric = _with_total_rows(metric, str(home(caller)))
    rest = {
        "links": {kind: _linked(caller, metric, kind, link, options) for kind, link in (links or {}).items()},
        "where": condition_texts(spec.where or (), metric.table.columns),
        "currency": _currency(caller, metric, spec.currency, opened.frame, like),
    }
    return metric.model_copy(update=rest)


def _measure_as_told(caller: Caller, metric: Definition) -> Measure | None:
    rate: Measure = "ratio" if quotient(metric.value, metric.table.columns) else "mean"
    measures: dict[str, Measure] = {"flow": "sum", "level": "level", "rate": rate}
    return measures.get(answers_on(caller, metric.table, "kind").get(metric.value, ""))


def _with_total_rows(metric: Definition, home: str) -> Definition:
    """A ratio that counts shows no totals, so they are found by the table's own figure."""
    columns = metric.table.columns
    if not metric.per or arithmetic(metric.per, columns).columns:
        return with_total_rows(metric, home)
    found = with_total_rows(metric.model_copy(update={"measure": "count"}), home)
    return metric.model_copy(update={"total_rows": found.total_rows})


def _check_zones_and_calendar(spec: Spec) -> None:
    """Before the table is read, which can take long."""
    for name in filter(None, (spec.time_zone, spec.stored_zone)):
        zone(name)
    public_holidays(spec.calendar or "")


def _refuse_merged_figures(metric: Definition, frame: Frame | None) -> None:
    """A merged price or year holds for each of its rows. A figure that is added up would count several times."""
    if not (frame and frame.cells and frame.cells.merged):
        return
    added = [metric.per, metric.expected, metric.value if metric.measure in ("sum", "level") else ""]
    for text in (text for text in added if text and "*" not in text):
        for name in arithmetic(text, metric.table.columns).columns:
            if row := frame.cells.merged.get(name):
                raise BadInput(
                    f"{frame.name}, row {row}, column {name}: this figure is merged with the row above, and would be "
                    "added twice. Give each row its own."
                )


def _check_columns(metric: Definition) -> None:
    kinds = metric.table.columns
    if wrong := [name for name in numeric_columns(metric) if kinds[name] not in (*NUMERIC, "boolean")]:
        raise BadInput(f"The column {wrong[0]} holds no numbers. It can only be counted.")
    if len(metric.by) > MAX_DIMENSIONS:
        raise BadInput(f"A metric has up to {MAX_DIMENSIONS} dimensions.")
    if odd := [name for name in metric.by if kinds[name] == "other"]:
        raise BadInput(f"The column {odd[0]} cannot be a dimension.")


def _suggested_dimensions(caller: Caller, table: Table, taken: Collection[str | None]) -> tuple[str, ...]:
    if not (candidates := suggest.dimension_candidates(table.columns, taken)):
        return ()
    counted = ", ".join(f"COUNT(DISTINCT {quote(name)})" for name in candidates)
    top = f"(SELECT {', '.join(map(quote, candidates))} FROM {table_sql(table)} LIMIT {suggest.SAMPLE_ROWS}) AS s"
    with closing(open_engine(table, str(home(caller)))) as engine:
        [(rows, *counts)] = engine.ask(f"SELECT COUNT(*), {counted} FROM {top}")
    return suggest.dimensions(dict(zip(candidates, counts, strict=True)), rows)


def _with_suggested_dimensions(caller: Caller, metric: Definition) -> Definition:
    taken = [metric.date, metric.value, metric.roles.get("record"), *numeric_columns(metric)]
    if by := _suggested_dimensions(caller, metric.table, taken):
        return metric.model_copy(update={"by": by, "suggested": (*metric.suggested, "dimensions")})
    return metric


def _linked(caller: Caller, metric: Definition, kind: str, source: Source, options: ReadOptions) -> Table:
    if kind not in LINKS:
        raise BadInput(f"There is no link {kind}. The links are: {', '.join(LINKS)}.")
    if kind != "loads" and "item" not in metric.roles:
        raise BadInput(f"A table of {kind} is matched by item. Give a column the role of item.")
    opened = open_table(caller, source, options.model_copy(update={"sheet": None}))
    names = link_columns(kind, opened.table, metric.roles.get("item"))
    numbers = [names[part] for part in ("stock", "price", "rows") if part in names]
    return opened.requiring(numbers, [names["date"]]).table


def _currency(
    caller: Caller, metric: Definition, given: str | None, frame: Frame | None, like: Definition | None
) -> str | None:
    """As given or told. Else as another figure's, a cell's or a header's, unless each row names its own."""
    if given and not read_currency(given):
        raise BadInput(f"{given} is not a currency. Use a code such as USD.")
    if metric.measure in COUNTS:
        return None
    if given and not (like and like.currency == given and like.value != metric.value):
        return read_currency(given)
    if not metric.per and (told := read_currency(answers_on(caller, metric.table, "unit").get(metric.value, ""))):
        return told
    in_cells = frame.currencies if frame else {}
    signs = [given, *(in_cells.get(name) or unit_of(name).sign for name in numeric_columns(metric))]
    found = next((read_currency(sign) for sign in signs if sign), None)
    if found and has_a_currency_column(caller, metric):
        return read_currency(own) if (own := unit_of(metric.value).sign or "").isalpha() and not metric.per else None
    return found
