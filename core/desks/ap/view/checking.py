"""Stored drafts beside their pages, and what the waiting invoices ask."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from core.desks.ap.records.drafts import StoredDraft
from core.desks.ap.records.printed import FIELDS, as_text
from core.desks.ap.service import checking
from core.evidence.readings import Reading
from core.evidence.wording import counted
from core.ui import desk, layout, shell
from core.ui.checking import readings_form
from core.ui.sources import show_source
from core.ui.text import errors_shown, faint, notice

_LINE_FIELDS = {
    "line": "Order line",
    "item": "Item",
    "description": "Description",
    "quantity": "Quantity",
    "unit_price": "Unit price",
    "amount": "Amount",
    "tax_rate": "Tax, %",
}


def to_be_checked() -> None:
    me, may = shell.caller(), desk.may_ask("ap")
    if drafts := checking.drafts(me):
        layout.section(f"Check {counted(len(drafts), 'draft')}")
        place = st.selectbox("Draft", range(len(drafts)), format_func=lambda place: drafts[place].file)
        with errors_shown():
            _draft(drafts[place], may)
    if asked := checking.questions(me):
        with st.expander(f"{counted(len(asked), 'question')} about waiting invoices"), errors_shown():
            if replies := readings_form("ap:questions", asked, {}, _quotations, may):
                checking.take(me, replies)
                shell.done("The waiting invoices were judged again.")


def _draft(stored: StoredDraft, may: bool) -> None:
    me, draft = shell.caller(), stored.draft
    if draft.doubts:
        notice("warning", " ".join(draft.doubts))
    with st.expander("Its lines, and what was missed"):
        added = _missed(stored)
    replies = readings_form(f"draft:{stored.digest}", draft.readings, {}, partial(show_source, stored.printed), may)
    if replies:
        with errors_shown():  # a draft that is refused can still be discarded
            checking.take(me, replies, added)
            waits = any(one.digest == stored.digest for one in checking.drafts(me))
            shell.done("Your answers are saved." if waits else f"{stored.file} is confirmed, and was checked.")
    if st.button("Discard this draft", type="tertiary", icon=":material/delete:", disabled=not may):
        checking.discard_draft(me, stored)
        shell.done(f"{stored.file} was discarded.")


def _missed(stored: StoredDraft) -> dict[str, Any]:
    key, read = f"missed:{stored.digest}", {one.field for one in stored.draft.readings}
    missing = [name for name in FIELDS if name not in read]
    typed = {name: cell.text_input(FIELDS[name], key=f"{key}:{name}") for cell, name in layout.grid(missing, 3)}
    values: dict[str, Any] = {name: text for name, text in typed.items() if text}
    if stored.draft.is_copy and st.checkbox("It is marked as a copy, but is to be paid", key=f"{key}:copy"):
        values["is_copy"] = False
    before = [{name: as_text(getattr(line, name)) for name in _LINE_FIELDS} for line in stored.draft.lines]
    rows = before or [dict.fromkeys(_LINE_FIELDS, "")]
    lines = st.data_editor(rows, column_config=_LINE_FIELDS, num_rows="dynamic", key=f"{key}:lines")
    if lines != before:
        values["lines"] = [{name: text for name, text in row.items() if text} for row in lines if any(row.values())]
    return values


def _quotations(readings: Sequence[Reading]) -> None:
    for number, one in enumerate(readings, 1):
        faint(f"{number}. {one.where}: {one.quote}")
