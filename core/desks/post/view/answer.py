"""What the page adds to a report: the plan at a glance, a text to edit, and a preference offered as a rule."""

import re
from datetime import datetime
from functools import partial

import streamlit as st

from core.desks.post.case import Brief
from core.desks.post.details import PostDetails
from core.desks.post.records.jobs import Job, Period
from core.desks.post.records.measures import in_unit
from core.desks.post.records.networks import network_name, networks
from core.desks.post.rules.answer.context import ANSWER, CAPTION, DRAFT, REMEMBERED, RULES
from core.desks.post.service import brand, briefs, calendar, rulebook
from core.desks.post.view.brand import ask_for_zone
from core.desks.post.view.learned import show_series
from core.desks.post.view.reports import offer_report
from core.desks.post.view.results import what_happened
from core.evidence.clock import today
from core.evidence.report import Report
from core.ui import answers, desk, layout, shell
from core.ui.text import errors_shown, faint, link, tiles


def show_answer(case: Brief, report: Report) -> None:
    details = PostDetails.of(report)
    after: dict[str, layout.View] = {REMEMBERED: partial(_links, report)}
    if details.intent == "preference":
        after[ANSWER] = partial(_offers, report, details.offered_rules)
    else:
        after |= {
            ANSWER: partial(_at_a_glance, report, details),
            RULES: partial(_offers, report, details.offered_rules),
        }
    if desk.may_ask("post"):
        after[DRAFT if case.draft else CAPTION] = partial(_captions, case, report, details)
    answers.show_answer(case, report, after)
    if details.intent == "plan" or case.draft:
        what_happened(case, report)


def _at_a_glance(report: Report, details: PostDetails) -> None:
    if (details.intent == "plan" or details.expected) and report.memory.state != "off":
        figures = [("Format", details.format or "Cannot tell yet"), ("Slot", details.slot or "Cannot tell yet")]
        if expected := details.expected:
            figures.append(
                (
                    f"Expected {expected.measure}",
                    f"{in_unit(expected.measure, expected.low):,} to {in_unit(expected.measure, expected.high):,}",
                )
            )
        tiles(figures)
    codes, profile = {claim.code for claim in report.claims}, brand.profile(shell.caller())
    if "no_time_zone" in codes and details.intent in ("plan", "when") and not (profile and profile.time_zone):
        ask_for_zone(report.id)
    if details.measure and details.series:
        show_series(details.measure, details.series)
    if "period" in codes and details.job:
        with errors_shown():
            period = details.job.period or Period.months(report.created_at.year, report.created_at.month - 1)
            named = [name for name in map(network_name, details.job.sides) if name in networks()]
            offer_report(period, named if details.job.sides else [details.platform], details.job.measure, report.id)


def _links(report: Report) -> None:
    keys = dict.fromkeys(item.record.key for item in report.evidence if item.record and item.record.kind == "posts")
    if keys:
        links = ", ".join(link(key, shell.record_address("posts", key)) for key in keys)
        st.html(f'<div class="p-faint">Open a post that this answer cites: {links}</div>')


def _captions(case: Brief, report: Report, details: PostDetails) -> None:
    offered = {
        f"Variant {number} (repaired)" if caption.repaired else f"Variant {number}": caption.text
        for number, caption in enumerate(details.captions, 1)
    }
    if details.caption and not offered:
        offered["Caption"] = details.caption
    if details.outline:
        offered["Outline"] = "\n".join(details.outline)
    if case.draft:
        offered["Your draft"] = case.draft
    if not offered:
        return
    name = st.radio("Start from", offered, horizontal=True) if len(offered) > 1 else next(iter(offered))
    edited = st.text_area("Make it yours", offered[name], key=f"caption:{report.id}:{name}", height="content")
    with errors_shown(), layout.row("bottom"):
        if st.button("Check this caption"):
            draft = briefs.brief(
                case.text, case.platform, edited, format=case.format, at=case.at, paid=case.paid, job=details.job
            )
            answers.again(draft.model_copy(update={"earlier": case.earlier}), report)
        if report.memory.state != "off":
            _to_the_calendar(case, details, edited, f"day:{report.id}")


def _to_the_calendar(case: Brief, details: PostDetails, caption: str, key: str) -> None:
    job = details.job or Job(kind="plan")
    wanted = datetime.fromisoformat(case.at).date() if case.at else (job.period and job.period.first) or job.event
    day = st.date_input("Day to post", max(wanted or today(), today()), key=key, width=150)
    if st.button("Put it on the calendar"):
        unwritten = any(line.startswith("[") and line in caption for line in details.outline)
        clock = re.search(r"\d\d:\d\d", case.at or details.slot or "")
        line = calendar.save_entry(shell.caller(), {
            "day": day, "time": clock and clock[0], "platform": case.platform, "title": job.about[:200],
            "format": case.format or job.format or details.format or "", "caption": caption,
            "state": "idea" if unwritten else "drafted",
        })  # fmt: skip
        st.session_state[shell.slot("month")] = day
        shell.done(" ".join([f"It is on the calendar for {day}.", *line.faults]))


def _offers(report: Report, offered: list[str]) -> None:
    me = shell.caller()
    if not offered:
        return
    if report.memory.state == "off":
        faint("It holds for this conversation. With memory off, no rule is saved.")
    elif not me.may("manager", "post"):
        faint("It holds for this conversation. A manager can keep it as a rule.")
    else:
        kept = {rule.text for rule in rulebook.rules(me) if not rule.replaced_by}
        for place, words in enumerate(offered):
            keep = partial(shell.attempt, partial(rulebook.add_rule, me, words), f"Kept as a rule: {words}")
            with layout.row():
                st.button("Keep as a rule", key=f"keep:{report.id}:{place}", disabled=words in kept, on_click=keep)
                faint(words)
