"""The saved metrics, and how much each stakeholder wants to read."""

import streamlit as st

from core.desks.metric.records import MOST_LINES
from core.desks.metric.service.connections import connections
from core.desks.metric.service.investigations import formats, set_format
from core.desks.metric.service.saved import saved_metrics
from core.engine.callers import Caller
from core.evidence.wording import counted, listed
from core.ui import desk, layout, shell
from core.ui.text import errors_shown, faint, table

_IN_DETAIL, _USUAL = 0, 2
_LENGTHS = [*range(1, MOST_LINES + 1), _IN_DETAIL]


def metrics_and_formats() -> None:
    me = shell.caller()
    layout.section("Saved metrics")
    rows = [(m.name, m.formula, m.table.name, ", ".join(m.by)) for m in saved_metrics(me)]
    none = "No metric is saved yet. Choose a table under Investigate, and save what is measured."
    table(["Metric", "Formula", "Table", "Dimensions"], rows, none)
    names = listed(list(connections(me))) or "none"
    faint(f"Warehouse connections: {names}. Whoever runs the server can add one.")
    layout.section("Stakeholders' formats")
    saved = formats(me)
    for account in [form.account() for form in saved] or ["No format is saved yet."]:
        faint(account)
    if desk.may_ask("metric"):
        _format(me, {form.audience: form.lines or _IN_DETAIL for form in saved})


def _format(me: Caller, saved: dict[str, int]) -> None:
    """A stakeholder who has one opens with it."""
    with layout.row("bottom"):
        hint = "Choose, or type a new one"
        who = (
            st.selectbox("Stakeholder", saved, None, key="format_for", accept_new_options=True, placeholder=hint) or ""
        )
        lines = st.selectbox(
            "Length",
            _LENGTHS,
            _LENGTHS.index(saved.get(who, _USUAL)),
            lambda n: counted(n, "line") if n else "Every check in detail",
            shell.slot("format", who if who in saved else "", saved.get(who)),
        )
        pressed = st.button("Save the format")
    if pressed:
        with errors_shown():
            set_format(me, who, lines=lines or None)
            shell.done(f"Saved the format for {who}.")
