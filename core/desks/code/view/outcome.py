"""What became of a finding: its fix shipped, or it is dismissed."""

import streamlit as st

from core.desks.code.details import CodeFinding, findings_of
from core.desks.code.records import Dismissal, Scope
from core.desks.code.service import fixes, learned
from core.evidence.records import Record
from core.evidence.report import Report
from core.evidence.wording import some
from core.ui import desk, layout, shell
from core.ui.text import errors_shown, faint, notice

_NAMED = 5
_SCOPES: dict[Scope, str] = {
    "finding": "This finding",
    "file": "This rule in this file",
    "folder": "This rule in this folder",
    "workspace": "This rule everywhere",
}


def findings(report: Report) -> list[CodeFinding]:
    return [*findings_of(report), *findings_of(report, "model_findings")]


def dismissals(report: Report) -> dict[str, list[Record[Dismissal]]]:
    with errors_shown():
        return fixes.dismissals_of(shell.caller(), report.id) if report.saved else {}
    return {}


def since_the_audit(report: Report, dismissed: dict[str, list[Record[Dismissal]]]) -> None:
    """A report stays as it was made, so what was dismissed afterwards is said beside it."""
    later = [one for one in findings_of(report) if one.id in dismissed]
    for record in {dismissed[one.id][0].key: dismissed[one.id][0] for one in later}.values():
        places = some([one.place for one in later if dismissed[one.id][0].key == record.key], _NAMED)
        notice("info", f"Dismissed since this audit: {places}. {record.body.account()}")


def bug_or_habit(report: Report) -> None:
    me = shell.caller()
    with errors_shown():
        for one in learned.undecided(me, report):
            with layout.card():
                with st.container(gap=None):
                    st.text(f"Is the pattern of “{one.title}” a bug in this code? The verdict waits for this.")
                    faint(f"It fits {some(one.places, _NAMED)}.")
                if not me.may("manager", "code"):
                    faint("A manager answers this.")
                    continue
                for label, rule_on in (("It is a bug", learned.promote), ("It is a habit", learned.hold_back)):
                    if st.button(label, key=f"common:{label}:{report.id}:{one.rule}"):
                        shell.done(f"{rule_on(me, one.fix).why} It applies from the next audit.")


def what_happened(report: Report, dismissed: dict[str, list[Record[Dismissal]]]) -> None:
    found = {finding.id: finding for finding in (*findings(report), *findings_of(report, "dismissed"))}
    if not (found and desk.what_happened(report)):
        return
    chosen = st.selectbox(
        "Finding", found, format_func=lambda id: f"{found[id].place}: {found[id].title}", key=f"finding:{report.id}"
    )
    left, right = st.columns(2)
    with left.form(f"shipped:{report.id}:{chosen}"), errors_shown():
        _shipped(report, found[chosen])
    with right.form(f"dismiss:{report.id}:{chosen}"), errors_shown():
        if chosen in dismissed:
            _reopened(report, found[chosen], dismissed[chosen])
        else:
            _dismissed(report, found[chosen])


def _shipped(report: Report, finding: CodeFinding) -> None:
    faint("A proposed fix becomes precedent only when you say that it shipped. Edit it if yours differed.")
    proposed = finding.fix.after if finding.fix else None
    code = finding.context if proposed is None else proposed
    if saved := fixes.shipped_for(shell.caller(), finding.id):
        notice("success", f"Recorded as shipped on {saved.fixed_on}.")
    after = st.text_area("The code that shipped", saved.after if saved else code, height=160)
    lesson = st.text_input("Lesson", saved.lesson if saved else "")
    if st.form_submit_button("This fix shipped", type="primary"):
        own = None if after == proposed else after
        shell.done(f"Recorded as {fixes.record(shell.caller(), report.id, finding.id, own, lesson=lesson).sentence()}")


def _reopened(report: Report, finding: CodeFinding, covering: list[Record[Dismissal]]) -> None:
    for record in covering:
        faint(record.body.account())
    if st.form_submit_button("Undo the dismissal"):
        fixes.reopen(shell.caller(), report.id, finding.id)
        shell.done(f"The finding at {finding.place} counts again from the next audit.")


def _dismissed(report: Report, finding: CodeFinding) -> None:
    faint("A dismissed finding stays in later reports with your reason, and no longer counts.")
    scope = st.selectbox("Dismiss", _SCOPES, format_func=_SCOPES.__getitem__)
    reason = st.text_input("Reason")
    if st.form_submit_button("Dismiss"):
        dismissal = fixes.dismiss(shell.caller(), report.id, finding.id, reason, scope=scope)
        shell.done(f"{dismissal.body.account()} It applies from the next audit.")
