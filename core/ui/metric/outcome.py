"""The cause, as an analyst confirms or corrects it."""

import streamlit as st

from core import api
from core.ui import desk, shell
from core.ui.text import errors_shown, faint, notice


def what_happened(report: api.Report) -> None:
    if not desk.what_happened(report):
        return
    me, causes = shell.caller(), api.metric.CAUSES
    if before := api.metric.recorded_from(me, report.id):
        notice("success", f"Recorded as {before.key}. {before.body.account()}")
    with st.form(f"happened:{report.id}"), errors_shown():
        faint("Only the cause that you record here becomes precedent. The investigation itself never does.")
        left, right = st.columns([1, 2])
        chosen = causes.index(before.body.cause if before else report.verdict)
        cause = left.selectbox("The cause", causes, chosen, lambda name: api.metric.CAUSE_WORDS[name].capitalize())
        note = right.text_input("Note", before.body.note if before else "")
        unreliable = st.text_input(
            "A source that proved unreliable",
            before.body.unreliable if before else "",
            help="Shown with every later investigation of this metric.",
        )
        if st.form_submit_button("Record", type="primary"):
            api.metric.record(me, report.id, cause=cause, note=note, unreliable=unreliable)
            shell.done("Recorded. It counts from the next investigation.")
