"""What the page adds to a report: the corrected version and its downloads."""

from functools import partial

import streamlit as st

from core.desks.code.case import Submission
from core.desks.code.details import CodeDetails
from core.desks.code.rules.report import CORRECTED, FINDINGS, HISTORY
from core.desks.code.service import results
from core.desks.code.view.flows import show_flows
from core.desks.code.view.outcome import bug_or_habit, dismissals, findings, since_the_audit, what_happened
from core.evidence.report import Report
from core.ui import answers, layout
from core.ui.downloads import download
from core.ui.text import faint, notice

_LONGEST_DIFF = 60_000  # characters on the page
_UNSCROLLED_LINES, _SCROLLED_HEIGHT = 22, 460
_NOT_KEPT = "A saved report keeps neither secrets nor large submissions. Audit the code again to download its patch."


def show_answer(case: Submission, report: Report) -> None:
    dismissed = dismissals(report)
    with st.container():
        since_the_audit(report, dismissed)
    answers.show_answer(
        case,
        report,
        {
            HISTORY: partial(bug_or_habit, report),
            FINDINGS: partial(show_flows, case, report),
            CORRECTED: partial(_corrected, case, report),
        },
    )
    what_happened(report, dismissed)


def _corrected(case: Submission, report: Report) -> None:
    fixes = [finding.fix for finding in findings(report) if finding.fix and finding.fix.in_patch]
    if patch := CodeDetails.of(report).patch:
        _diff(patch)
    if generated := "".join(fix.diff for fix in fixes if fix.origin == "model"):
        faint("Written by a model, and part of the downloads:")
        _diff(generated)
    can_patch = bool(fixes) and results.can_restore(case, report)
    with layout.row():
        if can_patch:
            download("Patch", partial(results.patch, case, report), f"{report.id}.patch", "text/x-diff")
            if version := results.corrected_version(case, report):
                download("Corrected code", version.data, version.name, "application/octet-stream")
        download("SARIF", partial(results.sarif, report), f"{report.id}.sarif", "application/json")
        if can_patch and case.values:
            faint("Secrets are masked on this page. The patch must match your file, so there they are not.")
    if fixes and not can_patch:
        notice("info", _NOT_KEPT)


def _diff(diff: str) -> None:
    is_long = diff.count("\n") > _UNSCROLLED_LINES
    st.code(diff[:_LONGEST_DIFF], "diff", height=_SCROLLED_HEIGHT if is_long else "content")
    if len(diff) > _LONGEST_DIFF:
        faint("This is the start of it. The download is whole.")
