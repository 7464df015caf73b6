"""The form in which a record is corrected."""

from typing import Any

import streamlit as st

from core.engine.callers import Caller
from core.engine.corrections import apply_correction
from core.errors import BadInput
from core.evidence.records import Record
from core.evidence.wording import field_words, listed
from core.ui import shell
from core.ui.text import errors_shown, notice


def correction_form(me: Caller, record: Record[Any]) -> None:
    """It is drawn only while it is open, since a record may have hundreds of fields.

    It stays on the revision at which it was opened, so that another person's change does not wipe what is typed.
    """
    name = f"correct:{record.body.kind}:{record.key}"
    opened = st.session_state.pop(slot := shell.slot(name), record)
    if not st.session_state.get(f"{name}:{opened.revision}:open"):
        opened = record
    key = f"{name}:{opened.revision}"
    fold = st.expander("Correct", icon=":material/edit:", key=f"{key}:open", on_change="rerun")
    if not fold.open:
        return
    from core.ui.memory.fields import figures_read, model_fields  # which imports pandas

    st.session_state[slot] = opened
    with fold, st.form(key, border=False), errors_shown():
        stored = opened.body.model_dump(mode="json")
        typed = model_fields(type(record.body), stored, key)
        why = st.text_input("Why is it corrected?", key=f"{key}:why")
        if not st.form_submit_button("Save the correction", type="primary"):
            return
        changes = {
            field: "" if new is None else new for field, new in figures_read(typed).items() if new != stored[field]
        }
        now = record.body.model_dump(mode="json")
        if overtaken := [field_words(field) for field in changes if now[field] != stored[field]]:
            raise BadInput(
                f"Nothing was saved: {record.author} changed {listed(overtaken)} while this form was open. "
                "Close it and open it again, to start from their change."
            )
        if not changes:
            notice("info", "Nothing was changed: every field is as it was.")
        elif (done := apply_correction(me, record.body.kind, record.key, changes, why)).changed:
            del st.session_state[slot]
            shell.done(done.sentence())
        else:
            notice("info", done.sentence())
