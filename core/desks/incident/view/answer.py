"""What the page adds to a report: a place for the logs that it lacks, and the plan as text."""

from functools import partial

import streamlit as st

from core.desks.incident.case import Incident
from core.desks.incident.details import Comparison, TriageDetails
from core.desks.incident.rules.findings import ASK, READ, TOLD
from core.desks.incident.rules.outcomes import Correction
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.service import postmortems
from core.desks.incident.service.cases import with_logs
from core.desks.incident.view.check import check_postmortem
from core.desks.incident.view.intake import given, triage
from core.desks.incident.view.outcome import what_happened
from core.engine.answers import answer_again
from core.errors import BadInput
from core.evidence.report import Report
from core.ui import answers, desk, layout, shell
from core.ui.text import errors_shown, faint, link


def show_answer(case: Incident, report: Report) -> None:
    after = {
        READ: partial(_after_the_read, case, report),
        TOLD: partial(_check_here, case, report),
        ASK: partial(_for_chat, report),
    }
    answers.show_answer(case, report, after, triage)
    what_happened(report)


def _after_the_read(case: Incident, report: Report) -> None:
    details = TriageDetails.of(report)
    if desk.may_ask("incident"):
        for past in (past for past in details.hypotheses if past.line_to_confirm):
            _offer_line(case, report, past)
        if signed := st.session_state.get(f"signed:{report.id}"):
            _take_back(case, report, signed)
        if details.needs_logs:
            _more_logs(case, report)


def _offer_line(case: Incident, report: Report, past: Comparison) -> None:
    with st.container(border=True), errors_shown():
        me = shell.caller()
        then = PastIncident.of(postmortems.postmortem(me, past.key))
        st.text(f"“{past.title}” had this line too. Its cause: {then.cause}")
        st.code(past.line_to_confirm, language=None, wrap_lines=True)
        faint("If the line shows that cause and no other, say so once, and every alert that has it is a repeat.")
        if st.button("Make it that incident's signature", key=f"sign:{report.id}:{past.key}"):
            postmortems.add_signature(me, past.key, past.line_to_confirm)
            st.session_state[f"signed:{report.id}"] = past
            answers.replace(answer_again(me, case, report))
            shell.done("Saved. The line can be taken back here, or later in the postmortem's record.")


def _take_back(case: Incident, report: Report, past: Comparison) -> None:
    with errors_shown():
        if st.button("Take that signature back", key=f"unsign:{report.id}"):
            me = shell.caller()
            lines = postmortems.postmortem(me, past.key).body.stated_signature
            postmortems.correct(
                me, past.key, Correction(signature=[one for one in lines if one != past.line_to_confirm])
            )
            del st.session_state[f"signed:{report.id}"]
            answers.replace(answer_again(me, case, report))
            shell.done("The line is no longer that incident's signature.")


def _more_logs(case: Incident, report: Report) -> None:
    with st.form(f"logs:{report.id}"), errors_shown():
        left, right = desk.files_and_text("logs")
        files = left.file_uploader("Its logs", accept_multiple_files=True)
        text = right.text_area("Or paste its logs", height=desk.PASTE_HEIGHT)
        if st.form_submit_button("Triage again with these logs"):
            if not (logs := given(text, files)):
                raise BadInput("Choose a file, or paste the logs.")
            answers.again(with_logs(case, logs), report, triage)


def _check_here(case: Incident, report: Report) -> None:
    told = (item for claim in report.claims if claim.code == "told" for item in report.cited_by(claim))
    keys = {item.record.key for item in told if item.record}
    me = shell.caller()
    for number, record in enumerate((one for one in postmortems.postmortems(me) if one.key in keys) if keys else ()):
        if not number:
            faint("These are the postmortem's own words. A step in them may have failed: none is our advice.")
        with layout.row():
            st.html(link(record.key, shell.record_address(record.body.kind, record.key)), width="content")
            opened = desk.may_ask("incident") and st.toggle("Check it here", key=f"check:{report.id}:{record.key}")
        if opened:
            check_postmortem(record, report.id, lambda: answers.replace(answer_again(me, case, report)))


def _for_chat(report: Report) -> None:
    with st.expander("Copy the plan for a chat channel", icon=":material/content_copy:"):
        st.code(TriageDetails.of(report).chat, language=None, wrap_lines=True)
    faint("Nothing in this plan is executed.")
