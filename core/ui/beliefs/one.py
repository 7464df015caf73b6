"""One belief: its records for and against, the decisions that relied on it, and a manager's review of it."""

from datetime import timedelta
from functools import partial
from html import escape

import streamlit as st

from core.engine import beliefs, reviews, trends
from core.engine.contract import load_desk
from core.engine.reviews import Consequences, Ruling, preview_review
from core.evidence import clock
from core.evidence.beliefs import Action
from core.evidence.reviewed import ReviewedBelief
from core.evidence.wording import shorten
from core.ui import layout, shell
from core.ui.beliefs.evidence import evidence_chart
from core.ui.report import report_table
from core.ui.text import Badge, Link, errors_shown, faint, notice, table, tiles

_VERBS: dict[Action, str] = {
    "confirmed": "Confirm",
    "corrected": "Correct",
    "retired": "Retire",
    "restored": "Restore",
    "pinned": "Pin as a rule",
}
_ASKS: dict[Action, str] = {
    "retired": "Why is it retired?",
    "corrected": "What holds instead? It becomes a standing rule.",
}
_TINTS = {"for": "ok", "against": "flag"}
_CELL_LENGTH = 400
_PINNED_FOR = timedelta(days=365)


def one_belief(id: str) -> None:
    me = shell.caller()
    layout.back("All beliefs", _leave)
    opened = beliefs.belief(me, id)
    held = opened.belief
    rests = trends.reliance(me, [held])[held.id]
    title = f'<div class="p-title">{escape(held.text)}</div>'
    st.html(f'<div class="p-box p-{held.status}">{title}{escape(held.effect)}</div>')
    tiles(
        [
            ("Desk", layout.desk_title(held.desk)),
            ("Status", held.status.capitalize()),
            ("For", f"{len(held.support):,}"),
            ("Against", f"{len(held.against):,}"),
            ("First seen", f"{held.first_seen or 'undated'}"),
            ("Last seen", f"{held.last_seen or 'undated'}"),
        ]
    )
    if me.may("manager", held.desk):
        with st.container(border=True):
            _review(held)
    layout.section("Evidence over time")
    evidence_chart(held, 220)
    rows = [
        (
            f"{event.day or 'undated'}",
            Badge(_TINTS.get(event.what, "recorded"), event.what),
            shorten(event.text, _CELL_LENGTH),
            Link("Open", shell.record_address(event.kind, event.key)),
        )
        for event in opened.timeline
    ]
    table(["When", "", "What happened", ""], rows)
    layout.section("Decisions that relied on it")
    if opened.decisions or rests.cleared:
        faint(rests.sentence())
    report_table(opened.decisions, "No saved report has relied on it yet.")


def _leave() -> None:
    st.query_params.pop("belief", None)


def _review(held: ReviewedBelief) -> None:
    me, key = shell.caller(), f"{held.id}:{held.review}"
    actions: list[Action] = (
        ["restored", "corrected"] if held.is_set_aside else ["confirmed", "corrected", "retired", "pinned"]
    )
    if held.review and held.review.rule and not held.is_set_aside:
        actions.append("restored")
    action = st.segmented_control("Your review", actions, format_func=_VERBS.__getitem__, key=f"action:{key}")
    if not action:
        return
    why = st.text_input(_ASKS.get(action, "A note, if you like"), key=f"why:{key}:{action}")
    limit, until = None, None
    if load_desk(held.desk).as_policy and action in ("pinned", "corrected"):
        left, right = st.columns(2)
        limit = left.text_input("Allow it up to", help="It becomes a policy, which clears such exceptions by itself.")
        usual = clock.today() + _PINNED_FOR if action == "pinned" else None
        until = right.date_input("Until", usual, min_value=clock.today(), key=f"until:{key}:{action}")
    verdict = Ruling(action, why, limit, until)
    slot = shell.slot("foreseen")
    foreseen_for, foreseen = st.session_state.get(slot, (None, None))
    if foreseen_for != (key, verdict):
        if st.button("See what would change", type="primary"):
            with errors_shown(), st.spinner("Answering its cases again"):
                st.session_state[slot] = (key, verdict), preview_review(me, held.id, verdict)
                st.rerun()
        return
    _consequences(foreseen)
    done = f"The belief is {action}. The desk obeys from its next answer on."
    st.button(
        f"{_VERBS[action]} it" if action != "pinned" else "Pin it",
        type="primary",
        on_click=shell.attempt,
        args=(partial(reviews.review, me, held.id, verdict), done),
    )


def _consequences(foreseen: Consequences) -> None:
    notice("info", "\n".join(foreseen.lines))
    rows = [
        (item.title, item.before, item.after, shorten(" ".join(item.lost), _CELL_LENGTH)) for item in foreseen.changed
    ]
    table(["Case", "Today", "After this", "It would no longer say"], rows)
