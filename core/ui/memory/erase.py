"""The form that erases a record."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.engine import erasure
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.records import Record
from core.ui import layout, shell
from core.ui.text import faint


def erase_form(me: Caller, record: Record[Any], leave: Callable[[], None]) -> None:
    with layout.folded_form("Erase", "erase", ":material/delete:"):
        faint(
            "For personal data. Its text leaves the ledger, saved reports and Hindsight, and no import brings it "
            "back. Older backups still hold it."
        )
        sure = st.checkbox("I understand that this cannot be undone")
        if st.form_submit_button("Erase it"):
            if not sure:
                raise BadInput("Tick the box first: an erased record cannot be brought back.")
            erased = erasure.erase(me, record.body.kind, record.key)
            leave()
            shell.done(erased.note)
