"""A period's report for the client, and the team's own readout of a week."""

from datetime import date
from typing import get_args

import streamlit as st

from core.desks.post.records.jobs import Period
from core.desks.post.records.measures import Measure
from core.desks.post.records.networks import titles
from core.desks.post.service import briefs, lessons
from core.desks.post.service.client_report import client_report
from core.desks.post.view.results import network_picker
from core.engine.answers import answer
from core.evidence.clock import today
from core.ui import desk, layout, shell
from core.ui.downloads import download
from core.ui.report import show_report
from core.ui.text import errors_shown, faint

_PREVIEW = 640  # pixels


def reports() -> None:
    with errors_shown():
        _for_the_client()
    layout.section("Weekly readout")
    _readout()


def offer_report(period: Period, platforms: list[str], measure: Measure | None, place: str) -> str:
    """`place` tells this button from the one for the same period on another tab."""
    page = client_report(shell.caller(), period, platforms, measure)
    download(
        "Report for the client (HTML)",
        page,
        f"report-{period.first}-{period.last}.html",
        "text/html",
        key=f"client report:{place}",
    )
    return page


def _for_the_client() -> None:
    networks, month = titles(), Period.months(today().year, today().month - 1)
    newest = next((day for line in lessons.posts(shell.caller()) if (day := line.post.happened_at())), None)
    if newest is None:
        faint("A report needs dated posts. Import an export, or log a post under Results.")
        return
    if newest < month.first:
        month = Period.months(newest.year, newest.month)
    with layout.row("bottom"):
        days = st.date_input("Period", (month.first, month.last), min_value=date(2000, 1, 1), width=240)
        platforms = st.multiselect("Networks", networks, format_func=networks.__getitem__, placeholder="All with posts")
        measure = st.selectbox("Rank and chart by", get_args(Measure), None, placeholder="The usual", width=200)
    if days:
        page = offer_report(Period(first=days[0], last=days[-1]), platforms, measure, "tab")
        st.iframe(page, height=_PREVIEW)


def _readout() -> None:
    me, slot = shell.caller(), shell.slot("readout")
    if not desk.may_ask("post"):
        faint("An analyst asks for a readout. Those that were saved are under Earlier reports.")
        return
    with layout.row("bottom"):
        platform = network_picker("readout_network")
        until = st.date_input("The week that ends on", today(), width=200)
        pressed = st.button("Read the week", type="primary")
    if pressed:
        with st.spinner("Reading the week"):
            st.session_state[slot] = answer(me, briefs.readout_brief(me, platform=platform, until=until))
    if report := st.session_state.get(slot):
        show_report(report)
