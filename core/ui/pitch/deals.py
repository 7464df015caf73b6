"""Recording what happened: after an audit, or for any deal in the portfolio."""

from collections.abc import Callable
from datetime import date
from typing import Any

import streamlit as st

from core import api
from core.ui import shell
from core.ui.text import errors_shown, faint, notice

_OUTCOMES = {"passed": "We passed", "active": "We invested", "exited": "It exited", "written_off": "It was written off"}
_COLUMNS = ("company", "outcome", "invested_on", "amount", "returned", "currency", "description", "red_flags", "lesson")

Deal = api.Record[api.pitch.Investment]


def what_happened(report: api.Report) -> None:
    st.subheader("What happened?", anchor=False)
    if not report.saved:
        faint("This answer was not saved, so nothing can be recorded against it.")
        return
    me, state = shell.caller(), st.container()
    with st.form(f"happened:{report.id}"):
        named = {
            name: None if report.details[field] else st.text_input(label)
            for name, field, label in (
                ("company", "company", "The company's name"),
                ("description", "subject", "What it sells"),
            )
        }
        _outcome_fields(lambda happened: api.pitch.record(me, report.id, happened, **named))
    with state:
        if deal := api.pitch.recorded_from(me, report.id):
            notice("success", f"On record as {deal.key}. {deal.body.deal()}")
        else:
            faint("Only what you record here becomes precedent. The audit itself never does.")


def portfolio() -> None:
    me = shell.caller()
    deals: dict[str, Deal] = {record.key: record for record in api.records(me, "investments")}
    if deals:
        rows = [record.body.model_dump(mode="json") for record in deals.values()]
        rows = [{name: _readable(name, row[name]) for name in _COLUMNS} for row in rows]
        money = st.column_config.NumberColumn(format="localized")
        st.dataframe(
            rows,
            column_config={"amount": money, "returned": money},
            column_order=_COLUMNS,
            hide_index=True,
            placeholder="",
        )
        key = st.selectbox("Update a deal", deals, None, lambda key: f"{deals[key].body.company} ({key})")
        if key:
            _one_deal(deals[key])
    else:
        faint("No deals are on record in this workspace.")
    if retracted := {record.key: record.body.company for record in api.records(me, "investments", retracted=True)}:
        with st.expander("Retracted deals"), errors_shown():
            key = st.selectbox("Deal", retracted, format_func=lambda key: f"{retracted[key]} ({key})")
            if st.button("Restore"):
                api.unretract(me, "investments", key)
                _done(f"{retracted[key]} counts again.")


def _readable(name: str, value: Any) -> Any:
    if value and name in ("amount", "returned"):
        return float(value)
    return value.replace("_", " ") if value and name == "outcome" else value


def _one_deal(deal: Deal) -> None:
    me = shell.caller()
    notice("info", deal.body.account())
    with st.form(f"update:{deal.key}"):
        if revised := _outcome_fields(lambda happened: api.pitch.update(me, deal.key, happened)):
            _done(f"{revised.body.company}: {revised.body.deal()}")
    with st.form(f"retract:{deal.key}"), errors_shown():
        why = st.text_input("If this record is wrong, say why")
        if st.form_submit_button("Retract"):
            api.retract(me, "investments", deal.key, why)
            _done(f"{deal.body.company} no longer counts. It can be restored.")


def _outcome_fields(store: Callable[[api.pitch.Happened], Deal]) -> Deal | None:
    outcome = st.radio("Outcome", _OUTCOMES, None, _OUTCOMES.__getitem__, horizontal=True, label_visibility="collapsed")
    left, middle, right = st.columns(3)
    fields = {
        "on": left.date_input("On", None, date(1970, 1, 1), "today", help="Blank means today."),
        "amount": middle.text_input("Amount invested", placeholder="250K, or €250K"),
        "returned": right.text_input("Amount returned", placeholder="All the money that came back"),
        "lesson": st.text_input("Lesson, or why you passed"),
    }
    if st.form_submit_button("Record", type="primary"):
        with errors_shown():
            if outcome is None:
                raise api.BadInput("Choose what happened.")
            return store(api.pitch.Happened.model_validate({"outcome": outcome, **fields}))
    return None


def _done(message: str) -> None:
    shell.tell(message)
    st.rerun()
