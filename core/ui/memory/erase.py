"""The form that erases a record, under what that would reach and what would stay."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.engine import erasure
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.records import Record
from core.ui import shell
from core.ui.text import errors_shown, faint, notice


def erase_form(me: Caller, record: Record[Any], leave: Callable[[], None]) -> None:
    kind, key = record.body.kind, record.key
    whole = record.body.retractable
    folded = st.expander(
        "Erase" if whole else "Erase its notes", icon=":material/delete:", key=f"erase:{kind}:{key}", on_change="rerun"
    )
    with folded, st.form("erase", border=False), errors_shown():
        faint(
            "For personal data. Its words leave the ledger, saved reports, the copies made from it and Hindsight, "
            f"and no import brings it back. {erasure.BACKUPS}"
            if whole
            else f"{erasure.NOTES_ONLY} {erasure.BACKUPS}"
        )
        before = st.container()
        sure = st.checkbox("I understand that this cannot be undone")
        if (pressed := st.form_submit_button("Erase it")) and sure:
            erased = erasure.erase(me, kind, key)
            leave()
            shell.clear_slots()  # answers that this browser has open may hold its words
            shell.done(erased.text())
        if folded.open:  # it reads the whole workspace
            with before, st.spinner("Looking for its words"):
                _preview(erasure.erase(me, kind, key, dry_run=True))
        if pressed:
            raise BadInput("Tick the box first: an erased record cannot be brought back.")


def _preview(plan: erasure.Erased) -> None:
    for line in plan.reach() or ["No other record or saved report holds a copy of it."]:
        notice("info", line)
    for one in plan.stays:
        notice("warning", f"This stays: {one.sentence()}")
