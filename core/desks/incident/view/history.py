"""The runbooks, and each postmortem as it was read, for a person to correct."""

import streamlit as st

from core.desks.incident.service import postmortems, runbooks
from core.desks.incident.view.check import check_postmortem
from core.engine.callers import Caller
from core.ui import desk, shell
from core.ui.report import show_report
from core.ui.text import faint, tiles

_NONE_YET = "No incident is on record yet. Import postmortems, or record what happened after a triage."
_NOTES_TOLD = 5
_COUNTED = {"date": "a date", "symptoms": "a symptom", "cause": "a cause", "fix": "a fix"}


def runbooks_tab() -> None:
    me = shell.caller()
    if not (counts := runbooks.services(me)):
        faint(_NONE_YET)
        return
    service = st.selectbox("Service", counts, format_func=lambda name: f"{name} ({counts[name]})")
    show_report(runbooks.runbook(me, service))


def postmortems_tab() -> None:
    me = shell.caller()
    records = {record.key: record for record in postmortems.postmortems(me)}
    if not records:
        faint(_NONE_YET)
        return
    gaps = {key: record.body.missing for key, record in records.items()}
    found = [(f"With {words}", sum(part not in gap for gap in gaps.values())) for part, words in _COUNTED.items()]
    found.append(("Checked", sum(record.body.checked for record in records.values())))
    tiles((name, f"{count:,}") for name, count in [("Incidents", len(records)), *found])
    if me.services.model and desk.may_ask("incident") and postmortems.unread(me):
        _model_button(me)
    # A box whose options or labels change loses its choice, so both are only the keys, in a fixed order.
    key = st.selectbox("Postmortem", sorted(records), key=shell.slot("postmortem"))
    state = "A person has checked it." if records[key].body.checked else "Nobody has checked it yet."
    faint(f"{state} Not found in it: {', '.join(gaps[key])}." if gaps[key] else state)
    check_postmortem(records[key], "tab")


def _model_button(me: Caller) -> None:
    if st.button("Have the model read those that it has not"):
        with st.spinner("The model is reading"):
            notes = postmortems.read_with_model(me)
        shell.done(" ".join(notes[-_NOTES_TOLD:]))
