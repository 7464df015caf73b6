"""The forms of the Settings page."""

from collections.abc import Mapping
from typing import Any, get_args, get_origin

import streamlit as st
from pydantic import SecretStr

from core import api
from core.evidence.figures import plain
from core.settings import Settings
from core.ui import shell
from core.ui.text import errors_shown, notice


def setting(name: str, label: str, help: str | None = None) -> dict[str, str]:
    """One setting's field, and what to save for it. A saved key never goes back to the browser."""
    me = shell.caller()
    variable, value = str(Settings.model_fields[name].alias), getattr(me.services.settings, name)
    fixed = variable in api.fixed_settings(me)
    hint = f"{help or ''} {'Set by' if fixed else 'Also'} `{variable}`.".strip()
    if name.endswith("_key"):
        shown = (
            "Set outside this page"
            if fixed
            else "A key is saved. Type to replace it."
            if isinstance(value, SecretStr)
            else ""
        )
        typed = st.text_input(label, type="password", placeholder=shown, help=hint, disabled=fixed, autocomplete="off")
        remove = value is not None and not fixed and st.checkbox("Remove the saved key", key=f"remove:{name}")
        return {variable: typed} if typed or remove else {}
    before = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    typed = st.text_input(label, before, help=hint, disabled=fixed)
    return {variable: typed} if typed != before else {}


def save(changes: Mapping[str, str], said: str, test_model: bool = False) -> None:
    with errors_shown():
        with st.spinner("Saving"):
            api.save_settings(shell.caller(), changes)
        if test_model:
            with st.spinner("Asking the model"):
                st.session_state["model_test"] = api.test_model(shell.caller())
        shell.tell(said)
        st.rerun()


def show_diagnosis(part: api.Diagnosis) -> None:
    notice("success" if part.ok else "error", f"{part.part.capitalize()}: {part.detail}")


def thresholds_form(desk: str) -> None:
    me = shell.caller()
    current = api.thresholds(me, desk)
    with st.form(f"thresholds:{me.workspace}:{desk}"):
        names = list(type(current).model_fields)
        typed = {}
        for start in range(0, len(names), 3):
            for cell, name in zip(st.columns(3), names[start : start + 3], strict=False):
                with cell:
                    typed[name] = _field(current, name)
        if st.form_submit_button("Save thresholds", type="primary"):
            with errors_shown():
                api.set_thresholds(me, desk, typed)
                notice("success", f"Saved for the workspace {me.workspace}.")


def _field(current: api.Thresholds, name: str) -> Any:
    field, value = type(current).model_fields[name], getattr(current, name)
    label, help = str(field.title), field.description
    if get_origin(field.annotation) is list:
        choices = get_args(get_args(field.annotation)[0])
        return st.multiselect(label, choices or value, value, help=help, accept_new_options=not choices)
    if field.annotation is bool:
        return st.toggle(label, value, help=help)
    if field.annotation is int:
        return st.number_input(label, value=value, help=help)
    if field.annotation is float:
        return st.number_input(label, value=float(value), step=1.0, format="%g", help=help)
    return st.text_input(label, value if isinstance(value, str) else "" if value is None else plain(value), help=help)
