"""Finding records by their words and fields."""

import math

import streamlit as st

from core.engine.callers import Caller
from core.engine.inspector import PAGE_SIZE, search_records
from core.engine.kinds import DESK_OF
from core.engine.records import record_counts
from core.evidence.records import Standing
from core.evidence.wording import counted, shorten
from core.ledger.browsing import Search
from core.ui import layout, shell
from core.ui.text import Badge, Link, faint, table, words_of

_ACCOUNT_LENGTH = 220
_TINTS = {"outcome": "ok", "statement": "recorded", "assessment": "caution", "book": "input"}


def browse() -> None:
    me = shell.caller()
    wanted = _search(me)
    page_slot = shell.slot("page", wanted)
    found = search_records(me, wanted, st.session_state.get(page_slot, 1))
    if not found.total:
        faint("No record fits." if wanted != Search() else "This workspace holds no records yet.")
        return
    rows = [
        (
            f"{line.happened_at or 'undated'}",
            words_of(line.kind),
            Badge(_TINTS[line.standing], line.standing),
            shorten(line.account, _ACCOUNT_LENGTH),
            Link("Open", shell.record_address(line.kind, line.key)),
        )
        for line in found.lines
    ]
    faint(f"{counted(found.total, 'record')}.")
    table(["Happened", "Kind", "Standing", "Record", ""], rows)
    if (pages := math.ceil(found.total / PAGE_SIZE)) > 1:
        st.number_input(f"Page, of {pages:,}", 1, pages, key=page_slot, width=160)


def _search(me: Caller) -> Search:
    with layout.row("bottom"):
        like = "Words that the record holds"
        words = st.text_input("Search", placeholder=like, key="memory_words", persist_state="session")
        retracted = st.toggle("Retracted")
    with layout.row("bottom"):
        desk = layout.desk_filter(me.desks())
        kinds = [kind for kind in record_counts(me) if not desk or DESK_OF.get(kind, desk) == desk]
        kind = st.selectbox("Kind", sorted(kinds), None, format_func=words_of, placeholder="All")
        standing = st.selectbox("Standing", list(Standing), None, format_func=str.capitalize, placeholder="All")
        since = st.date_input("Happened from", None, min_value="1990-01-01")
        until = st.date_input("To", None, min_value="1990-01-01")
    return Search(words, desk, kind, standing, since, until, retracted)
