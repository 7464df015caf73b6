"""The month view of what is planned, and the form for one entry."""

from calendar import Calendar
from datetime import date, timedelta
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from core.desks.post.records.calendar import STATES, Planned
from core.desks.post.records.jobs import Period
from core.desks.post.records.levels import DAYS
from core.desks.post.records.networks import title_of, titles
from core.desks.post.service import brand, calendar, lessons
from core.desks.post.service.calendar import CalendarLine
from core.desks.post.service.week_files import as_csv, as_ics
from core.desks.post.view.brand import ask_for_zone
from core.evidence.clock import today
from core.evidence.wording import counted, joined, shorten
from core.ui import desk, layout, shell
from core.ui.charts import AMBER, BLUE, GREEN, PURPLE, RED
from core.ui.downloads import download
from core.ui.text import Badge, errors_shown, faint, notice, table

_TYPES = ("post", "campaign", "event")
_CELL = "min-height:4.5rem;padding:4px;border-radius:6px"
_NARROWEST = "38rem"  # a phone scrolls the month sideways, since a narrower day breaks its words
_NEAR = 7  # days, within which a measured post is offered as an entry's result


def month_view() -> None:
    me, slot = shell.caller(), shell.slot("month")
    with layout.row():
        step = -st.button("Earlier", icon=":material/chevron_left:") + st.button(
            "Later", icon=":material/chevron_right:"
        )
        shown = st.session_state.get(slot, today())
        month = Period.months(shown.year, shown.month + step)
        st.session_state[slot] = month.first
        layout.section(str(month))
    weeks = Calendar().monthdatescalendar(month.first.year, month.first.month)
    lines = calendar.calendar(me, Period(first=weeks[0][0], last=weeks[-1][-1]))
    _grid(weeks, month, lines)
    posts = [line for line in lines if line.entry.type == "post"]
    table(["When", "Post", "", "Forecast and result", "Against the rules"], map(_row, posts))
    zone = (profile := brand.profile(me)) and profile.time_zone
    if desk.may_ask("post"):
        _editor(lines, max(month.first, today()) if month.holds(today()) else month.first)
        with st.expander("Propose a week", icon=":material/auto_awesome:"), errors_shown():
            _proposal() if zone else ask_for_zone("calendar")
    if posts:
        with layout.row():
            name, week = (
                f"posts-{month.first:%Y-%m}",
                calendar.calendar_week(me, Period(first=weeks[0][0], last=weeks[-1][-1])),
            )
            download("Calendar (ICS)", partial(as_ics, week), f"{name}.ics", "text/calendar")
            download("Table (CSV)", partial(as_csv, week), f"{name}.csv", "text/csv")
    faint(f"Times are in {zone or 'your own zone'}. Precedent publishes nothing, and a plan is never evidence.")


def _grid(weeks: list[list[date]], month: Period, lines: list[CalendarLine]) -> None:
    cells = [f'<div class="p-faint">{name[:3]}</div>' for name in DAYS]
    for day in (day for week in weeks for day in week):
        chips = "".join(_chip(line) for line in lines if line.entry.day <= day <= line.entry.last)
        edge, dimmed = BLUE if day == today() else "#8884", "" if month.holds(day) else "opacity:.6"
        cells.append(f'<div style="{_CELL};border:1px solid {edge};{dimmed}">{day.day}{chips}</div>')
    style = "display:grid;grid-template-columns:repeat(7,minmax(0,1fr));gap:4px;font-size:.8rem;overflow-wrap:anywhere"
    st.html(f'<div class="p-table"><div style="{style};min-width:{_NARROWEST}">{"".join(cells)}</div></div>')


def _chip(line: CalendarLine) -> str:
    plan = line.entry
    colour = {"campaign": PURPLE, "event": AMBER}.get(plan.type) or (
        GREEN if line.state == "posted" else RED if line.faults else BLUE
    )
    head = (
        joined(_clock(plan), title_of(plan.platform), f"({line.state})")
        if plan.type == "post"
        else plan.type.capitalize()
    )
    style = f"margin-top:3px;padding:1px 4px;border-left:3px solid {colour};background:{colour}22"
    return f'<div style="{style}"><b>{escape(head)}</b><br>{escape(shorten(plan.name, 40))}</div>'


def _clock(plan: Planned) -> str:
    return "" if plan.time is None else f"{plan.time:%H:%M}"


def _row(line: CalendarLine) -> tuple[str, str, Badge, str, str]:
    plan, state = line.entry, Badge("ok" if line.state == "posted" else "input", line.state)
    faults = " ".join(fault.partition(": ")[2] for fault in line.faults) or "Nothing found."
    return (
        joined(f"{plan.day:%a %d %b}", _clock(plan)),
        f"{title_of(plan.platform)}: {plan.name}",
        state,
        line.outcome,
        faults,
    )


def _editor(lines: list[CalendarLine], day: date) -> None:
    me, networks, by_key = shell.caller(), titles(), {line.key: line for line in lines}
    key = None
    if by_key:
        key = st.selectbox("Entry", by_key, None, lambda key: by_key[key].entry.account(), placeholder="A new one")
    was = by_key[key].entry if key else Planned(day=day, platform=lessons.usual_network(me))
    kind = was.type if key else st.radio("Add", _TYPES, format_func=str.capitalize, horizontal=True)
    with st.form(shell.slot("entry", key, kind, len(lines), day)), errors_shown():
        with layout.row("bottom"):
            fields: dict[str, Any] = {"type": kind, "title": st.text_input("Title", was.title, width=240)}
            fields["day"] = st.date_input("Day", was.day, width=140)
            if kind == "post":
                names = dict.fromkeys(
                    [was.campaign, "", *(one.entry.title for one in lines if one.entry.type == "campaign")]
                )
                fields |= {
                    "time": st.time_input("Time", was.time, width=110),
                    "platform": st.selectbox(
                        "Network", networks, list(networks).index(was.platform or ""), networks.__getitem__, width=150
                    ),
                    "format": st.text_input("Format", was.format, width=120),
                    "topic": st.text_input("Topic", was.topic, width=150),
                    "campaign": st.selectbox("Campaign", names, format_func=lambda name: name or "None", width=170),
                    "state": st.selectbox("State", STATES, STATES.index(was.state), width=140),
                }
            else:
                fields["until"] = st.date_input("Until", was.until, width=140)
        fields["caption"] = st.text_area("Caption" if kind == "post" else "Notes", was.caption)
        if key and kind == "post" and (near := _near(was)):
            place = list(near).index(was.post) if was.post in near else None
            fields["post"] = st.selectbox(
                "The post that it became", near, place, near.__getitem__, placeholder="Matched by its words or time"
            )
        with layout.row():
            saved, removed = (
                st.form_submit_button("Save the entry", type="primary"),
                key and st.form_submit_button("Remove it"),
            )
        if saved:
            line = calendar.save_entry(me, fields, key)
            st.session_state[shell.slot("month")] = line.entry.day
            shell.done(joined(f"Saved for {line.entry.day}.", *line.faults))
        if removed and key:
            calendar.remove_entry(me, key)
            shell.done("It is off the calendar.")


def _near(plan: Planned) -> dict[str, str]:
    lines = [line for line in lessons.posts(shell.caller()) if line.post.platform == plan.platform]
    near = [
        line
        for line in lines
        if abs(((line.post.happened_at() or date.min) - plan.day).days) <= _NEAR or line.key == plan.post
    ]
    return {line.key: f"{line.posted} {shorten(line.post.text, 70) or line.key}" for line in near}


def _proposal() -> None:
    me, networks = shell.caller(), titles()
    with st.form("week", border=False), layout.row("bottom"):
        start = st.date_input("From", today() + timedelta(1), width=160)
        posts = st.number_input("Posts on each network", 1, 7, 3, width=180)
        platforms = st.multiselect(
            "Networks", networks, format_func=networks.__getitem__, placeholder="Those of the profile"
        )
        pressed = st.form_submit_button("Add as ideas")
    if pressed:
        if kept := calendar.keep_week(me, lessons.week(me, start=start, platforms=platforms, posts=posts)):
            st.session_state[shell.slot("month")] = start
            shell.done(f"Added {counted(len(kept), 'idea')}.")
        notice("info", "Every day that your rules leave open has its post already.")
