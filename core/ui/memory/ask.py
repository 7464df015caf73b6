"""Ask memory: a question, its answer with links to its records, and a count as the controls that it was read into."""

from collections.abc import Mapping
from datetime import date
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from core.engine.counts import Offer, offers
from core.engine.exports import as_it_stands
from core.engine.memory_questions import ask_memory
from core.engine.passages import word_pattern
from core.evidence.counts import PERIODS, Count
from core.evidence.report import Claim, Report
from core.evidence.wording import capital
from core.ui import layout, shell
from core.ui.report import show_report
from core.ui.text import errors_shown, faint, notice, prose


def ask() -> None:
    me = shell.caller()
    with st.form("ask", border=False), layout.row("bottom"):
        question = st.text_input("Your question", placeholder="What happened when we backed meal kits?")
        asked = st.form_submit_button("Ask", type="primary")
    if asked:
        st.session_state.pop(_slot(), None)
        _answer(question)
    answer: Report | None = st.session_state.get(_slot())
    if not answer:
        faint("It also counts and totals, as in “How many invoices did we reject last quarter?”")
    elif as_it_stands(me, answer).withdrawn:
        del st.session_state[_slot()]
        notice("info", "A record of the last answer has been withdrawn since. Ask again.")
    else:
        show_report(answer, under_verdict=partial(_controls, answer), wording=partial(_wording, answer))


def _slot() -> str:
    return shell.slot("memory's answer", shell.caller().roles)


def _answer(question: str | Mapping[str, Any]) -> bool:
    with errors_shown(), st.spinner("Searching memory"):
        st.session_state[_slot()] = ask_memory(shell.caller(), question)
        return True
    return False


def _wording(report: Report, claim: Claim) -> str:
    """The question's words are marked. A link opens a new tab, since leaving the page would lose the answer."""
    pieces = word_pattern(report.details.get("words", []) if claim.code == "record" else []).split(claim.text)
    text = "".join(f"<mark>{escape(piece)}</mark>" if place % 2 else prose(piece) for place, piece in enumerate(pieces))
    cited = dict.fromkeys((item.record.kind, item.record.key) for item in report.cited_by(claim) if item.record)
    links = [
        f'<a class="p-link" target="_blank" href="{escape(shell.record_address(kind, key))}">{escape(key)}</a>'
        for kind, key in cited
    ]
    return f'{text} <span class="p-faint">{" · ".join(links)}</span>'


def _controls(report: Report) -> None:
    if "count" not in report.details:
        return
    count, offered = Count.model_validate(report.details["count"]), offers(shell.caller())
    with st.container(border=True):
        faint("How it was understood." if report.verdict == "counted" else "Set what to count, and press Count.")
        names = list(offered)
        place = names.index(count.of) if count.of in names else None
        if of := st.selectbox("What to count", names, place, capital, key=f"{report.id}:of", width=240):
            _form(offered[of], count if of == count.of else Count(), f"{report.id}:{of}")


def _form(offer: Offer, count: Count, key: str) -> None:
    countable, total, dated, where = offer.countable, None, None, {}
    with st.form(key, border=False):
        for cell, (facet, values) in layout.grid(list(offer.choices.items()), 3):
            chosen = count.where.get(facet, [])
            choices = list(dict.fromkeys([*values, *chosen]))
            where[facet] = cell.multiselect(capital(facet), choices, chosen, key=f"{key}:{facet}", placeholder="Any")
        first, last, which = st.columns(3)
        since = first.date_input("From", count.since, date.min, date.max, key=f"{key}:since")
        until = last.date_input("Up to", count.until, date.min, date.max, key=f"{key}:until")
        if len(dates := countable.dates) > 1:
            dated = which.selectbox(
                "By which date", dates, dates.index(count.dated or dates[0]), capital, key=f"{key}:dated"
            )
        left, middle, right = st.columns(3)
        words = left.text_input("With the words", count.words, key=f"{key}:words")
        splits = [*offer.choices, *PERIODS]
        place = splits.index(count.by) if count.by else None
        by = middle.selectbox("Split by", [None, *splits], 0 if place is None else place + 1, _named, key=f"{key}:by")
        if amounts := [amount.name for amount in countable.amounts]:
            place = amounts.index(count.total) + 1 if count.total else 0
            total = right.selectbox("Add up", [None, *amounts], place, _named, key=f"{key}:total")
        controls = {"total": total, "where": where, "since": since, "until": until, "dated": dated, "by": by}
        if st.form_submit_button("Count") and _answer(controls | {"of": countable.name, "words": words}):
            st.rerun()


def _named(choice: str | None) -> str:
    return capital(choice or "nothing")
