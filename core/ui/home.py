"""The widgets of Home."""

from html import escape

import streamlit as st

from core.engine import overview
from core.engine.registry import listing
from core.evidence.reviewed import ReviewedBelief
from core.ui import layout, shell
from core.ui.text import Badge, Link, faint, table

_LEARNED = 5  # beliefs listed, unless it takes more to show one of each desk


def desk_cards() -> None:
    for cell, (name, lines) in layout.grid(list(overview.waiting(shell.caller()).items()), 3):
        desk = listing(name)
        with cell.container(border=True, height="stretch", gap="xsmall"):
            st.page_link(shell.page(name), label=f"**{desk.title}**", icon=desk.icon)
            faint(desk.purpose)
            if lines:
                st.html("".join(f'<div class="p-waiting">{escape(line)}</div>' for line in lines))


def learned_this_week() -> None:
    found = overview.learned_this_week(shell.caller())
    if not found:
        faint("Nothing yet. Each report ends by asking what happened, and your answer is the next case's precedent.")
        return
    first_of_desk: dict[str, ReviewedBelief] = {}
    for held in found:
        first_of_desk.setdefault(held.desk, held)
    others = [held for held in found if held is not first_of_desk[held.desk]]
    shown = [*first_of_desk.values(), *others][: max(_LEARNED, len(first_of_desk))]
    rows = [
        (
            listing(held.desk).title,
            held.text,
            Badge(held.status, held.status),
            Link("Open", shell.address("beliefs", belief=held.id)),
        )
        for held in shown
    ]
    table(["Desk", "Belief", "Status", ""], rows)
    st.page_link(
        shell.page("beliefs"),
        label=f"Beliefs with new evidence: {len(found):,}. Review them",
        icon=":material/psychology:",
    )
