"""Recording what happened after an audit."""

from datetime import date

import streamlit as st

from core.desks.pitch.details import PitchDetails
from core.desks.pitch.records import ENDINGS, Investment
from core.desks.pitch.rules.outcomes import Happened, known
from core.desks.pitch.service import deals
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.figures import plain
from core.evidence.report import Report
from core.intake.validation import validated
from core.ui import desk, shell
from core.ui.text import errors_shown, faint, notice

_OUTCOMES = {"passed": "We passed", "active": "We invested", "exited": "It exited", "written_off": "It was written off"}
EARLIEST = date(1970, 1, 1)


def what_happened(report: Report) -> None:
    if not desk.what_happened(report):
        return
    me, details = shell.caller(), PitchDetails.of(report)
    if before := deals.recorded_from(me, report.id):
        notice("success", f"Recorded as {before.key}. {before.body.deal()}")
    with st.form(f"happened:{report.id}:{before and before.revision}"), errors_shown():
        faint("Only what you record here becomes precedent. The audit itself never does.")
        name = _unsure(report, "company", "The company's name", before.body.company if before else details.company)
        guess = before.body.description if before else details.subject
        description = _unsure(report, "description", "What it sells, and to whom", guess)
        if happened := outcome_fields(before.body if before else None):
            if name == "" or description == "":
                raise BadInput("Give the company's name, and say what it sells and to whom.")
            deals.record(me, report.id, happened, company=name, description=description)
            shell.done("Recorded. It counts from the next audit.")


def _unsure(report: Report, field: str, label: str, guess: str | None) -> str | None:
    """A field for what the audit is not sure of, with its guess in it. None where it is sure."""
    if known(report, field):
        return None
    guess = guess or next((reading.value for reading in report.readings if reading.field == field), "")
    typed = st.text_input(label, guess).strip()
    if guess and field == "description":
        faint("Check this before you record: later pitches are compared by it. A slogan will not do.")
    return typed


def outcome_fields(saved: Investment | None) -> Happened | None:
    """The fields of an outcome, which hold what was saved, and their button. None until that is pressed."""
    before = saved.outcome if saved else None
    day = (saved.outcome_on if before in ENDINGS else saved.invested_on) if saved else None
    amounts = {"amount": saved.amount if saved else None, "returned": saved.returned if saved else None}
    was = {name: "" if amount is None else plain(amount) for name, amount in amounts.items()}
    place = list(_OUTCOMES).index(before) if before else None
    outcome = st.radio(
        "Outcome", _OUTCOMES, place, _OUTCOMES.__getitem__, horizontal=True, label_visibility="collapsed"
    )
    left, middle, right = st.columns(3)
    on = left.date_input(
        "On", day, min(day or EARLIEST, EARLIEST), max(day or EARLIEST, today()), help="Blank means today."
    )
    amount = middle.text_input("Amount invested", was["amount"], placeholder="250K, or €250K")
    returned = right.text_input("Amount returned", was["returned"], placeholder="All the money that came back")
    lesson = st.text_input("Lesson, or why you passed", (saved and saved.lesson) or "")
    if not st.form_submit_button("Record", type="primary"):
        return None
    if outcome is None:
        raise BadInput("Choose what happened.")
    is_news = outcome != before and (outcome in ENDINGS or before is not None)
    if is_news and day and on == day != today():
        raise BadInput(f"{day} is the day that was on record before. Give the day of this outcome.")
    typed = {name: text for name, text in (("amount", amount), ("returned", returned)) if text != was[name]}
    return validated(Happened, {"outcome": outcome, "on": on if on != day else None, "lesson": lesson, **typed})
