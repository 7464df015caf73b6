"""Choosing a table or a saved metric, and saying what to measure."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.desks.metric.case.inquiry import LINKS, PERCENTILES, ROLES, WEEKDAYS, Definition
from core.desks.metric.reading.tables.frame import SUFFIXES
from core.desks.metric.service.column_answers import remember_column
from core.desks.metric.service.connections import connections
from core.desks.metric.service.definitions import suggestions
from core.desks.metric.service.inquiries import UNSAID, define_for_questions
from core.desks.metric.service.investigations import save_metric
from core.desks.metric.service.rival_dates import WhichDate
from core.desks.metric.service.saved import saved_metric, saved_metrics
from core.desks.metric.service.specs import Spec
from core.desks.metric.service.tables import Source, Warehouse
from core.errors import Ambiguous
from core.evidence.records import slug
from core.intake.files import Upload
from core.intake.options import ReadOptions
from core.ui import layout, shell
from core.ui.imports.source import WAYS, answer_to, layout_of, select, sheet_and_encoding
from core.ui.text import errors_shown, faint, notice

T = TypeVar("T")

_SAVED, _FILE, _WAREHOUSE = "A saved metric", "A file", "A warehouse table"
_MEASURES = {
    "": "Read from the column",
    "sum": "Sum",
    "level": "Level, at the period's end",
    "count": "Count",
    "distinct": "Distinct count",
    "mean": "Mean, or weighted rate",
    "ratio": "Ratio of sums",
    **{name: "Median" if name == "median" else f"{name[1:]}th percentile" for name in PERCENTILES},
}
_REMEMBERED = 32


def choose_metric() -> Definition | None:
    me = shell.caller()
    saved, warehouses = saved_metrics(me), connections(me)
    kinds = [kind for kind, there in ((_SAVED, saved), (_FILE, True), (_WAREHOUSE, warehouses)) if there]
    row, kind = layout.row("bottom"), _FILE
    if len(kinds) > 1:
        kind = row.segmented_control("Data", kinds, default=kinds[0], required=True, key="metric_data") or _FILE
    with errors_shown():
        if kind == _SAVED:
            name = row.selectbox("Metric", [metric.name for metric in saved], key="metric_saved")
            like = saved_metric(me, name)
            with row.popover("A newer file", icon=":material/upload_file:", disabled=bool(like.table.connection)):
                newer = st.file_uploader("A newer file for this metric", SUFFIXES, key=f"newer:{name}")
            if newer:
                faint(f"Reading {newer.name} in place of {like.table.name}. Save the metric to keep it.")
            return _once_clear(name, shell.uploaded(newer) if newer else None, like)
        if kind == _WAREHOUSE:
            connection = row.selectbox("Connection", warehouses)
            table = row.text_input("Table", placeholder="Such as sales.orders").strip()
            return _once_clear(f"{connection}/{table}", Warehouse(connection, table), None) if table else None
        if file := st.file_uploader("The table", SUFFIXES):
            return _once_clear(file.name, shell.uploaded(file), None)
    return None


def remembered(key: Hashable, make: Callable[[], T]) -> T:
    """A rerun must not read a table, or ask a warehouse, again."""
    known: dict[Hashable, T] = st.session_state.setdefault(shell.slot("read from tables"), {})
    known[key] = known.pop(key) if key in known else make()
    while len(known) > _REMEMBERED:
        del known[next(iter(known))]
    return known[key]


def forget_tables() -> None:
    """After an answer that changes how they are read."""
    st.session_state.pop(shell.slot("read from tables"), None)


def _once_clear(name: str, source: Source | None, like: Definition | None) -> Definition | None:
    """None while a question about how to read the table is open."""
    which = (name, _identity(source))  # another file of the same name has its own answers
    answers: dict[str, Any] = st.session_state.setdefault(shell.slot("how to read", *which), {})
    if isinstance(source, Upload):
        found = remembered((which, "layout"), lambda: layout_of(source))
        with layout.row("bottom"):
            now = replace(found, sheet=answers.get("sheet", ""), encoding=answers.get("encoding", found.encoding))
            sheet_and_encoding(now, f"metric:{name}", answers.__setitem__)
            if way := answers.get("hidden_rows"):
                label, ways = WAYS["hidden_rows"]
                select(
                    label, ways, way, f"metric:{name}:hidden", partial(answers.__setitem__, "hidden_rows"), width=220
                )
        name = ":".join([name, *(answers.get(option, "") for option in ("sheet", "encoding"))])  # other columns
    try:
        return _definition(name, source, like, ReadOptions(**answers))
    except WhichDate as question:
        _ask_which_date(question)
    except Ambiguous as question:
        if question.option == "sheet" and isinstance(source, Upload):
            notice("warning", f"{question.question} Choose one above.")
        elif question.option not in ReadOptions.model_fields:
            notice("warning", question.question)
        else:
            answer_to(question, f"metric:{name}", answers.__setitem__)
    return None


def _ask_which_date(question: WhichDate) -> None:
    notice("warning", question.question)
    with layout.row("bottom"):
        name = st.selectbox("Rows count by", list(question.choices), None, placeholder="Choose a column", width=300)
        if st.button("Remember the date column", disabled=not name) and name:
            said = remember_column(shell.caller(), question.table, name, "date")
            shell.done(f"Remembered. {said.body.account()}")


def _identity(source: object) -> Hashable:
    return (source.name, hash(source.data)) if isinstance(source, Upload) else repr(source)


def _definition(name: str, source: Source | None, like: Definition | None, options: ReadOptions) -> Definition:
    me = shell.caller()

    def suggested(table: Source) -> tuple[list[str], Spec]:
        key = _identity(table), repr(options), bool(like)
        columns, spec = remembered(key, lambda: suggestions(me, table, options, ask_date=not like))
        return list(columns), spec

    if source:  # before the box is drawn, so that a table that cannot be read leaves no empty box
        columns, start = suggested(source)
    with st.expander("What is measured", expanded=source is not None, icon=":material/tune:"):
        if like:
            columns, start = suggested(source or like.table)[0], Spec.of(like)
        else:
            faint(f"Suggested from the table, which has: {', '.join(columns)}.")
        spec, links = _fields(start, columns, name), _links(source, like, name)
        key = (_identity(source), repr((spec, options, like)), *((kind, _identity(to)) for kind, to in links.items()))
        metric = remembered(
            key,
            lambda: define_for_questions(me, source, spec, options, links=links, like=like),
        )
        if "kind" in metric.suggested:
            faint(f"Read as: {metric.formula}.")
        with layout.row("bottom"):
            title = st.text_input("Name", metric.name, key=f"name:{name}", placeholder="Such as revenue", width=300)
            replaced = _another_of_that_name(title, metric, like)
            label = "Replace the saved metric" if replaced else "Save the metric"
            pressed = st.button(label, disabled=UNSAID in metric.suggested, key=f"save:{name}:{bool(replaced)}")
        if replaced:
            notice("warning", f"{replaced.name} is saved already, as {replaced.formula} of {replaced.table.name}.")
        if pressed:
            with errors_shown():
                save_metric(me, metric, title)
                shell.done(f"Saved the metric {title}.")
    return metric


def _another_of_that_name(title: str, metric: Definition, like: Definition | None) -> Definition | None:
    """The saved metric that this one would take the place of, unless it is the one being edited."""
    if like and slug(like.name) == slug(title):
        return None
    same = (one for one in saved_metrics(shell.caller()) if slug(one.name) == slug(title))
    return next((one for one in same if (one.formula, one.table.name) != (metric.formula, metric.table.name)), None)


def _fields(start: Spec, columns: Sequence[str], name: str) -> Spec:
    def pick(place: DeltaGenerator, label: str, chosen: str | None) -> str:
        index = columns.index(chosen) if chosen in columns else None
        options, key = [*columns, ""], f"{label}:{name}"
        return place.selectbox(label, options, index, lambda column: column or "None", key, placeholder="None") or ""

    def typed(place: DeltaGenerator, label: str, text: str | None, **more: Any) -> str:
        return str(place.text_input(label, text or "", key=f"{label}:{name}", **more)).strip()

    top = st.columns(4)
    measures, days = list(_MEASURES), WEEKDAYS
    value = typed(top[0], "Value", start.value, help="A column, or arithmetic such as Quantity*UnitPrice.")
    kept = start.measure if value == start.value else None  # another column may be of another kind
    measure = top[1].selectbox(
        "Measure", measures, measures.index(kept or ""), _MEASURES.__getitem__, f"measure:{name}:{value}"
    )
    per = typed(top[2], "Divided by", start.per, disabled=measure != "ratio")
    by = st.multiselect("Dimensions", columns, [one for one in start.by or () if one in columns], key=f"by:{name}")
    places = zip(ROLES, [*st.columns(4), *st.columns(4)], strict=True)
    roles = {role: pick(place, role.capitalize(), start.roles.get(role)) for role, place in places}
    rest = [*st.columns(3), *st.columns(3)]
    where = typed(rest[0], "Only rows with", " & ".join(start.where or ()), placeholder="Such as Quantity>0")
    given: dict[str, Any] = {
        "measure": measure or None,
        "value": value,
        "per": per if measure == "ratio" else "",
        "date": pick(top[3], "Date column", start.date),
        "by": tuple(by),
        "roles": {role: column for role, column in roles.items() if column or role not in ("weight", "id")},
        "where": (where,) if where else (),
        "expected": typed(rest[1], "Forecast column", start.expected),
        "currency": typed(rest[2], "Currency", start.currency, placeholder="Such as GBP"),
        "calendar": typed(rest[3], "Holidays", start.calendar, placeholder="Such as GB-ENG"),
        "time_zone": typed(rest[4], "Time zone", start.time_zone, placeholder="Such as Europe/London"),
        "week_starts": rest[5].selectbox(
            "Week starts", days, days.index(start.week_starts or days[0]), key=f"week:{name}"
        ),
    }
    return Spec(**given)


def _links(source: Source | None, like: Definition | None, name: str) -> dict[str, Source]:
    """Linked tables lie where the metric's own does: in the same warehouse, or in files."""
    connection = like.table.connection.rpartition("/")[2] if like else ""
    if isinstance(source, Warehouse):
        connection = source.connection
    links: dict[str, Source] = {}
    with st.popover("Link stock, prices or a load log", icon=":material/link:"):
        if like and like.links:
            faint(f"Linked: {', '.join(f'{linked.name} ({kind})' for kind, linked in like.links.items())}.")
        for kind in LINKS:
            label, key = f"Table of {kind}", f"link:{kind}:{name}"
            if not connection and (file := st.file_uploader(label, SUFFIXES, key=key)):
                links[kind] = shell.uploaded(file)
            elif connection and (table := st.text_input(label, key=key).strip()):
                links[kind] = Warehouse(connection, table)
    return links
