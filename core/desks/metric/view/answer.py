"""What the page adds to a report: charts, a drill-down, the reading, a brief to pass on, and follow-up questions."""

from functools import partial

import streamlit as st

from core.desks.metric.case.inquiry import Inquiry
from core.desks.metric.details import MetricDetails
from core.desks.metric.reading.conditions import segment_text
from core.desks.metric.rules.findings import CHANGE, NOT_RUN, READING, WHERE
from core.desks.metric.rules.rows import segment_name
from core.desks.metric.service.follow_ups import drill_down, follow_up
from core.desks.metric.service.inquiries import inquire
from core.desks.metric.view import charts, checks
from core.desks.metric.view.definition import remembered
from core.desks.metric.view.intake import is_of_the_chosen_table
from core.desks.metric.view.outcome import what_happened
from core.evidence.export import notices
from core.evidence.report import Report
from core.evidence.wording import counted, joined
from core.ui import answers, desk, layout, shell
from core.ui.report import show_claims
from core.ui.text import errors_shown, faint, notice, table, tiles

_EVERYTHING, _ANYONE = "Everything", "Anyone"


def show_answer(case: Inquiry, report: Report) -> None:
    parts = {CHANGE: _overview, WHERE: _movers, NOT_RUN: checks.as_they_ran}
    if desk.may_ask("metric"):
        parts[READING] = _correction
    after = {section: partial(part, case, report) for section, part in parts.items()}
    if not is_of_the_chosen_table(case):
        notice(
            "info",
            f"This answer is about {case.metric.title} in {case.metric.table.name}, and not the metric chosen above.",
        )
    answers.show_answer(case, report, after, checks.watched())
    _briefs(report)
    if desk.may_ask("metric"):
        _follow_up(case, report)
    what_happened(report)


def _show(case: Inquiry, amount: float | None, signed: bool = False) -> str:
    return "" if amount is None else case.metric.show(amount, signed=signed)


def _overview(case: Inquiry, report: Report) -> None:
    details = MetricDetails.of(report)
    read = details.reading
    percent = "" if details.percent is None or details.whole else f" ({details.percent:+.1f}%)"
    tiles(
        [
            (read.period or "Actual", _show(case, details.current)),
            (read.baseline, _show(case, details.baseline)),
            ("Change", _show(case, details.change, signed=True) + percent),
            ("Checks run", f"{details.checks_run} of {len(details.checks)}, in {counted(details.queries, 'query')}"),
        ]
    )
    if not details.series:
        charts.waterfall(details, case.metric)
        return
    left, right = st.columns([5, 4], gap="medium")
    with left:
        charts.series(details, case.metric)
    with right:
        charts.waterfall(details, case.metric)


def _movers(case: Inquiry, report: Report) -> None:
    details = MetricDetails.of(report)
    found = {
        "Date": {one.day: one.change for one in details.days},
        "Segment": {segment_text(one.where): one.change for one in details.contributors},
    }
    for place, title in zip(st.columns(2, gap="medium"), filter(found.get, found), strict=False):
        with place:
            charts.movers(found[title], title, case.metric)
    if desk.may_ask("metric"):
        _drill_down(case, report)


def _drill_down(case: Inquiry, report: Report) -> None:
    details = MetricDetails.of(report)
    segments = [segment_text(one.where) for one in (*details.segments, *details.offsetting)]
    left, right = st.columns(2)
    within = left.selectbox(
        "Drill down within", dict.fromkeys([_EVERYTHING, *segments]), key=f"within:{report.id}", accept_new_options=True
    )
    by = right.selectbox("Split by", case.metric.splits, None, key=f"split:{report.id}", placeholder="Choose a column")
    if not by:
        return
    where = "" if within == _EVERYTHING else within
    with errors_shown():
        found = remembered((report.id, where, by), lambda: drill_down(shell.caller(), case, by, where=where))
        charts.movers({segment_name(row): row["change"] for row in found}, "Segment", case.metric)
        rows = [
            (
                segment_name(row),
                _show(case, row["baseline"]),
                _show(case, row["current"]),
                _show(case, row["change"], signed=True),
            )
            for row in found
            if row["where"]
        ]
        table(["Segment", "Baseline", "Period", "Part of the change"], rows)


def _correction(case: Inquiry, report: Report) -> None:
    with layout.folded_form("Correct the reading", f"reading:{report.id}", ":material/edit:"):
        first, second, third = st.columns(3)
        period = first.text_input("The period", case.period)
        baseline = second.text_input("The baseline", case.baseline, help="previous, last-year, forecast, or a period.")
        where = third.text_input("The conditions", " & ".join(case.where))
        by = st.multiselect("The dimensions", list(case.metric.table.columns), case.metric.by)
        if st.form_submit_button("Investigate again", type="primary"):
            me, metric = shell.caller(), case.metric.model_copy(update={"by": tuple(by)})
            changed = inquire(me, metric, period, baseline=baseline, where=where, keep=report.saved)
            answers.again(changed, report, checks.watched())


def _briefs(report: Report) -> None:
    details = MetricDetails.of(report)
    briefs = {**({_ANYONE: details.note} if details.note else {}), **details.briefs}
    if briefs:
        names = sorted(briefs, key=lambda name: (name != details.audience, name != _ANYONE, len(briefs[name])))
        layout.section("To pass on")
        name = st.selectbox("Written for", names, key=f"brief:{report.id}", width=300) if len(names) > 1 else names[0]
        st.code(briefs[name], None, wrap_lines=True)


def _follow_up(case: Inquiry, report: Report) -> None:
    replies: list[Report] = st.session_state.setdefault(shell.slot("follow-ups", report.id), [])
    layout.section("Follow up")
    with st.form(f"follow:{report.id}", border=False), layout.row("bottom"):
        like = "By channel. Was it pricing in the North? Against last year."
        question = st.text_input("A follow-up question", placeholder=like)
        asked = st.form_submit_button("Ask")
    if asked and question.strip():
        with errors_shown(), st.spinner("Running the checks"):
            replies.insert(0, follow_up(shell.caller(), case, report, question))
    for answer in replies:
        show_claims(answer, answer.title, [claim for claims in answer.by_section().values() for claim in claims])
        faint(joined(answer.summary, *notices(answer)))
