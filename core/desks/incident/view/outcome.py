"""What happened after a triage: what each step did, and the cause."""

from collections.abc import Iterator

import streamlit as st

from core.desks.incident.details import PlannedStep, TriageDetails
from core.desks.incident.records import Result, Story
from core.desks.incident.rules.outcomes import Happened
from core.desks.incident.service import postmortems
from core.evidence.report import Report
from core.ui import desk, shell
from core.ui.text import errors_shown, faint, link, notice

_MARKS: dict[str, Result] = {
    "Not tried": "unknown",
    "Worked": "worked",
    "No effect": "no_effect",
    "Made it worse": "worse",
}
_OWN_STEPS: dict[Result, str] = {
    "worked": "What else worked",
    "no_effect": "What else had no effect",
    "worse": "What else made it worse",
}


def what_happened(report: Report) -> None:
    if not desk.what_happened(report):
        return
    me, details = shell.caller(), TriageDetails.of(report)
    if before := postmortems.recorded_from(me, report.id):
        notice("success", f"Recorded as {before.key}. {before.body.account()}")
        st.html(link("Open the record, to correct or retract it", shell.record_address(Story.kind, before.key)))
    elif earlier := postmortems.recorded_that_day(me, report):
        faint("This alert was already recorded on this day. If it is the same outage, add to that record.")
        st.html(link("Open the earlier triage", shell.report_address("incident", earlier)))
    past = before.body if before else Story(title="", service=details.service, people=(me.actor,))
    with st.form(f"happened:{report.id}:{before and before.revision}"), errors_shown():
        faint("Only what you record here becomes precedent. Mark steps as you go: the cause can follow.")
        steps = [*_marked_steps(details.steps, past), *_own_steps()]
        confirm = bool(details.diagnosis) and past.cause.casefold() == (details.diagnosis or "").casefold()
        typed = "" if confirm else past.cause
        if details.diagnosis:
            st.text(f"The diagnosis: {details.diagnosis}")
            confirm = st.checkbox("That was the cause", confirm)
        cause = st.text_input("Or the cause was" if details.diagnosis else "The cause was", typed)
        left, middle, right = st.columns(3, vertical_alignment="bottom")
        service = left.text_input("Service", past.service)
        people = middle.text_input("Who fixed it", ", ".join(past.people), help="Separate names with commas.")
        pipeline = right.checkbox("It stopped a data pipeline", past.pipeline, help="Metric why can then cite it.")
        if st.form_submit_button("Record", type="primary"):
            happened = Happened(
                cause="" if confirm and cause == typed else cause, confirm=confirm, steps=steps, service=service,
                people=people.split(","), pipeline=pipeline if before else pipeline or None, cause_unknown=not cause,
            )  # fmt: skip
            postmortems.record(me, report.id, happened)
            shell.done("Recorded. It counts from the next triage.")


def _marked_steps(steps: list[PlannedStep], past: Story) -> Iterator[tuple[str, Result]]:
    """The plan's steps, and then those that were typed in before."""
    marked = {action.text.casefold(): action.result for action in past.actions}
    texts = {text.casefold(): text for text in (*(step.text for step in steps), *(a.text for a in past.actions))}
    for number, (folded, text) in enumerate(texts.items(), 1):
        words, marks = st.columns([2, 3], vertical_alignment="center")
        words.text(text)
        before = list(_MARKS.values()).index(marked.get(folded, "unknown"))
        mark = marks.radio(f"Step {number}", _MARKS, before, horizontal=True, label_visibility="collapsed")
        if _MARKS[mark] != "unknown" or folded in marked:
            yield text, _MARKS[mark]


def _own_steps() -> Iterator[tuple[str, Result]]:
    for column, (result, label) in zip(st.columns(3), _OWN_STEPS.items(), strict=True):
        typed = column.text_area(label, placeholder="One step a line", height=68)
        yield from ((line, result) for line in typed.splitlines() if line.strip())
