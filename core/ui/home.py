"""The widgets of Home."""

import streamlit as st

from core.engine import overview
from core.engine.registry import listing
from core.evidence.reviewed import ReviewedBelief
from core.evidence.work import Waiting
from core.ui import layout, shell
from core.ui.text import Badge, Link, faint, link, table

_WAITING = 4  # lines on a desk's card; the rest are folded
_LEARNED = 5  # beliefs listed, unless it takes more to show one of each desk


def desk_cards() -> None:
    waiting = overview.waiting(shell.caller())
    if not any(waiting.values()):
        faint("Nothing waits.")
    for cell, (name, items) in layout.grid(list(waiting.items()), 3):
        desk = listing(name)
        with cell.container(border=True, height="stretch", gap="xsmall"):
            st.page_link(shell.page(name), label=f"**{desk.title}**", icon=desk.icon)
            if not items:
                faint(desk.purpose)
                continue
            lines = [f'<div class="p-waiting">{link(one.text, _address(name, one))}</div>' for one in items]
            more = "".join(lines[_WAITING:])
            folded = (
                more and f'<details><summary class="p-faint">{len(lines) - _WAITING} more</summary>{more}</details>'
            )
            st.html("".join(lines[:_WAITING]) + folded)


def _address(desk: str, waiting: Waiting) -> str:
    return shell.report_address(desk, waiting.report) if waiting.report else shell.address(desk, tab=waiting.tab)


def when_opened(label: str, view: layout.View) -> None:
    """For what takes every record of every desk to work out."""
    with (fold := st.expander(label, key=f"home:{label}", on_change="rerun")):
        if fold.open:
            view()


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
