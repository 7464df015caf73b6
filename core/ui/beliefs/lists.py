"""The beliefs that need a manager, all of them on any day, and what Hindsight's own model has noticed."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from html import escape
from typing import get_args

import streamlit as st

from core.engine import inspector, trends
from core.engine.beliefs import beliefs, beliefs_digest
from core.engine.memory_index import memory_status
from core.evidence import clock
from core.evidence.beliefs import Status
from core.evidence.reviewed import ReviewedBelief
from core.evidence.wording import counted, joined
from core.evidence.work import show_totals, totals
from core.ui import layout, shell
from core.ui.beliefs.evidence import evidence_chart
from core.ui.downloads import download
from core.ui.memory.promote import offer_promotion
from core.ui.text import badge, faint, link, notice, tiles

_LEADING, _AT_FIRST, _MORE = 3, 12, 48
_MOST_PRESSING_FIRST = ("contested", "changed", "new")
_NONE_YET = "Nothing is believed yet. Beliefs form as you import history and record what happened."


def acting_alone() -> None:
    me = shell.caller()
    alone = [held for held in beliefs(me) if held.acts_alone]
    layout.section("What acts alone")
    if not alone:
        faint("No belief lets the product act with no person.")
        return
    cleared, rests = trends.cleared_by(me, alone), trends.reliance(me, alone)
    tiles(
        [
            ("Beliefs that act with no person", f"{len(alone):,}"),
            ("Invoices that they have cleared", f"{len(cleared):,}"),
            ("What those came to", show_totals(totals(cleared))),
        ]
    )
    alone.sort(key=lambda held: (-rests[held.id].cleared, -rests[held.id].cases))
    for held in _page_of(alone, "alone", _LEADING):
        with st.container(border=True):
            words, chart = st.columns([3, 2], vertical_alignment="center")
            with words:
                said = f"<b>{escape(rests[held.id].sentence())}</b> {escape(held.effect)}"
                st.html(f"{_summary(held)}<div>{said}</div>")
                _review_button(held, "alone")
            with chart:
                evidence_chart(held, 140, brief=True)
    _show_more(alone, "alone", _LEADING)


def needs_a_manager() -> None:
    current = beliefs(shell.caller())
    waiting = [held for held in _filtered(current, "review") if held.needs and not held.acts_alone]
    waiting.sort(key=lambda held: (_MOST_PRESSING_FIRST.index(held.needs[0]), held.status == "emerging"))
    _cards(waiting, "review")
    if not current:
        faint(_NONE_YET)
    elif not waiting and any(held.needs and not held.acts_alone for held in current):
        faint("No belief fits.")
    elif not waiting:
        notice("success", "No other belief is new, contested or changed since a manager last saw it.")


def all_beliefs() -> None:
    me, today = shell.caller(), clock.today()
    with layout.row("bottom"):
        words = st.text_input("Search", placeholder="Words that the belief holds").casefold().split()
        desk = layout.desk_filter(me.desks())
        statuses = _status_filter("all")
        day = st.date_input("As believed on", today, date(1990, 1, 1), today)
        download("Digest", partial(beliefs_digest, me, desk, day), f"beliefs-{day}.md", "text/markdown")
    found = [held for held in beliefs(me, desk, day) if all(word in held.text.casefold() for word in words)]
    found = [held for held in found if not statuses or held.status in statuses]
    if found:
        faint(f"{counted(len(found), 'belief')}.")
    else:
        faint("No belief fits." if words or desk or statuses or day != today else _NONE_YET)
    _cards(found, "all", opens=day == today)


def insights() -> None:
    with st.spinner("Asking Hindsight"):
        found = inspector.insights(shell.caller())
    if found:
        faint("Hindsight's model wrote these. No desk acts on them. Their figures were checked against their records.")
    elif memory_status(shell.caller()).waiting:
        faint("Memory is indexing. Look again when it has caught up.")
    else:
        faint(
            "Hindsight has made no observations yet. They form in the background once reflection is on "
            "(Settings, Memory)."
        )
    for item in found:
        sources = "".join(
            f'<div class="p-evidence p-recorded">{link(record.key, shell.record_address(record.body.kind, record.key))}'
            f"<div>{escape(record.body.account())}</div></div>"
            for record in item.records
        )
        withheld = f"Sentences withheld: {item.withheld}." if item.withheld else ""
        text = escape(joined(f"{item.name or item.form.capitalize()}: {item.text}", withheld))
        summary = f'<span class="p-text">{text}</span>{badge("generated", "generated")}'
        st.html(f'<details class="p-claim"><summary>{summary}</summary>{sources}</details>')
        offer_promotion(item)


def _filtered(found: Sequence[ReviewedBelief], name: str) -> list[ReviewedBelief]:
    if not found:
        return []
    with layout.row("bottom"):
        desks = shell.caller().desks()
        desk = st.selectbox("Desk", desks, None, layout.desk_title, key=f"desk:{name}", placeholder="All")
        statuses = _status_filter(name)
    return [held for held in found if desk in (None, held.desk) and (not statuses or held.status in statuses)]


def _status_filter(name: str) -> list[str]:
    return st.multiselect(
        "Status", get_args(Status), format_func=str.capitalize, key=f"status:{name}", placeholder="All"
    )


def _cards(found: Sequence[ReviewedBelief], name: str, opens: bool = True) -> None:
    shown = _page_of(found, name, _AT_FIRST)
    rests = trends.reliance(shell.caller(), shown) if opens else {}
    for held in shown:
        with layout.card():
            resting = rests[held.id].sentence() if opens and rests[held.id].cases else ""
            st.html(f'{_summary(held)}<div class="p-faint">{escape(resting)}</div>')
            if opens:
                _review_button(held, name)
    _show_more(found, name, _AT_FIRST)


def _review_button(held: ReviewedBelief, name: str) -> None:
    st.button("Review", key=f"open:{name}:{held.id}", on_click=st.query_params.update, kwargs={"belief": held.id})


def _page_of(found: Sequence[ReviewedBelief], name: str, at_first: int) -> Sequence[ReviewedBelief]:
    return found[: st.session_state.get(shell.slot("beliefs shown", name), at_first)]


def _show_more(found: Sequence[ReviewedBelief], name: str, at_first: int) -> None:
    if len(found) > (shown := len(_page_of(found, name, at_first))):
        more = {shell.slot("beliefs shown", name): shown + min(_MORE, 4 * at_first)}
        st.button(
            f"Show more of the {len(found):,}", key=f"more:{name}", on_click=st.session_state.update, args=(more,)
        )


def _summary(held: ReviewedBelief) -> str:
    needs = [badge("flag" if why == "acts alone" else "input", why) for why in held.needs if why != held.status]
    facts = [layout.desk_title(held.desk), f"{len(held.support):,} for, {len(held.against):,} against"]
    if held.last_seen:
        facts.append(f"last seen {held.last_seen}")
    if held.review:
        facts.append(f"{held.review.action} on {held.review.on}")
    marks = joined(badge(held.status, held.status), *needs, f'<span class="p-faint">{" · ".join(facts)}</span>')
    return f"<div>{escape(held.text)}</div><div>{marks}</div>"
