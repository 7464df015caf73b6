"""The form in which a record is corrected."""

from typing import Any

import streamlit as st

from core.engine.callers import Caller
from core.engine.corrections import apply_correction
from core.evidence.records import Record
from core.ui import shell
from core.ui.text import errors_shown, notice


def correction_form(me: Caller, record: Record[Any]) -> None:
    """It is drawn only while it is open, since a record may have hundreds of fields."""
    key = f"correct:{record.body.kind}:{record.key}:{record.revision}"
    fold = st.expander("Correct", icon=":material/edit:", key=f"{key}:open", on_change="rerun")
    if not fold.open:
        return
    from core.ui.memory.fields import model_fields  # which imports pandas

    with fold, st.form(key, border=False), errors_shown():
        stored = record.body.model_dump(mode="json")
        typed = model_fields(type(record.body), stored, key)
        why = st.text_input("Why is it corrected?", key=f"{key}:why")
        if not st.form_submit_button("Save the correction", type="primary"):
            return
        changes = {name: "" if value is None else value for name, value in typed.items() if value != stored[name]}
        if not changes:
            notice("info", "Nothing was changed: every field is as it was.")
        elif (done := apply_correction(me, record.body.kind, record.key, changes, why)).changed:
            shell.done(done.sentence())
        else:
            notice("info", done.sentence())
