"""The forms of the Settings page."""

from collections.abc import Mapping
from typing import Any, get_args, get_origin

import streamlit as st
from pydantic import SecretStr

from core.engine import configuration, diagnosis
from core.engine import team as roles
from core.engine.cases import Thresholds
from core.engine.configuration import fixed_settings, save_settings, set_thresholds
from core.engine.diagnosis import Diagnosis, check_model
from core.evidence.figures import plain
from core.evidence.roles import ROLES
from core.settings import Settings
from core.ui import layout, shell
from core.ui.accounts import show_accounts
from core.ui.text import errors_shown, faint, notice, table


def _setting(name: str, label: str, help: str | None = None) -> dict[str, str]:
    """One setting's field, and what to save for it. A saved key never goes back to the browser."""
    me = shell.caller()
    variable, value = str(Settings.model_fields[name].alias), getattr(me.services.settings, name)
    fixed = variable in fixed_settings(me)
    hint = f"{help or ''} {'Set by' if fixed else 'Also'} `{variable}`.".strip()
    if name.endswith("_key"):
        shown = "A key is saved. Type to replace it." if isinstance(value, SecretStr) else ""
        shown = "Set outside this page" if fixed else shown
        typed = st.text_input(label, type="password", placeholder=shown, help=hint, disabled=fixed, autocomplete="off")
        remove = value is not None and not fixed and st.checkbox("Remove the saved key", key=f"remove:{name}")
        return {variable: typed} if typed or remove else {}
    before = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    typed = st.text_input(label, before, help=hint, disabled=fixed)
    return {variable: typed} if typed != before else {}


def _save(changes: Mapping[str, str], said: str, test_model: bool = False) -> None:
    with errors_shown():
        with st.spinner("Saving"):
            save_settings(shell.caller(), changes)
        if test_model:
            with st.spinner("Asking the model"):
                st.session_state["model_test"] = check_model(shell.caller())
        shell.done(said)


def _show_diagnosis(part: Diagnosis) -> None:
    notice("success" if part.ok else "error", f"{part.part.capitalize()}: {part.detail}")


def thresholds() -> None:
    me = shell.caller()
    desk = layout.one_desk(me.require_any("manager"))
    current, typed = configuration.thresholds(me, desk), {}
    with st.form(shell.slot("thresholds", desk)), errors_shown():
        for cell, name in layout.grid(list(type(current).model_fields), 3):
            with cell:
                typed[name] = _field(current, name)
        if st.form_submit_button("Save", type="primary"):
            set_thresholds(me, desk, typed)
            shell.done(f"The thresholds are saved for the workspace {me.workspace}.")


def _field(current: Thresholds, name: str) -> Any:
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


def model() -> None:
    faint(
        "Optional. A model adds its reading of a case and never changes a verdict. It is sent the case and the "
        "records that matched, with secrets masked. Keys are saved on this machine, for your account alone."
    )
    with st.form("model", clear_on_submit=True):
        changes = _setting("groq_key", "Groq API key")
        changes |= _setting("llm_models", "Models, in the order to try them")
        with st.expander("Another server, and limits"):
            changes |= _setting(
                "llm_url", "Address of an OpenAI-compatible server", "Such as `http://127.0.0.1:11434/v1`."
            )
            changes |= _setting("llm_key", "Key for that server", "The Groq key is never sent to it.")
            changes |= _setting("llm_token_budget", "Tokens for one call", "A free Groq key allows 8,000 a minute.")
            changes |= _setting("llm_deadline", "Seconds to wait for all the models together")
        if st.form_submit_button("Save and test", type="primary"):
            _save(changes, "The model's settings are saved.", test_model=True)
    if tested := st.session_state.pop("model_test", None):
        _show_diagnosis(tested)


def memory() -> None:
    me = shell.caller()
    faint(
        "Recall needs no model. With one of its own, the embedded Hindsight also forms observations from your "
        "records, which are sent to that model. It takes a paid key or a local server: a free Groq key is too small."
    )
    with st.form("memory"):
        own = st.toggle("Give Hindsight its own model", bool(me.services.settings.memory_llm_model))
        named = _setting("memory_llm_model", "Hindsight's model", "Such as `openai/gpt-oss-120b`.")
        changes = _setting("memory_llm_url", "Its server") | _setting("memory_llm_key", "Key for Hindsight's model")
        with st.expander("An existing Hindsight instead of the embedded one"):
            changes |= _setting("hindsight_url", "Its address") | _setting("hindsight_key", "Hindsight key")
        if st.form_submit_button("Save", type="primary"):
            name = named.get("PRECEDENT_MEMORY_LLM_MODEL", me.services.settings.memory_llm_model) or ""
            if own and not name.strip():
                notice("error", "Name the model that Hindsight is to use.")
            else:
                _save(changes | {"PRECEDENT_MEMORY_LLM_MODEL": name if own else ""}, "Memory's settings are saved.")


def team() -> None:
    me = shell.caller()
    faint(
        "A viewer reads a desk's reports and records. An analyst also brings cases and records what happened. A "
        "manager also changes rules, policies, tolerances and beliefs, erases, and grants roles at that desk."
    )
    if not me.signed_in:
        faint(
            "No one signs in to this installation, so roles have no effect yet. The manual's page on teams says how "
            "to set that up."
        )
    desks, held = (
        me.desks("manager"),
        {(grant.person, grant.desk): grant.role for grant in roles.team(me)},
    )
    if people := sorted({person for person, _ in held}):
        rows = [[person, *(held.get((person, desk)) or "" for desk in desks)] for person in people]
        table(["Person", *(layout.desk_title(desk) for desk in desks)], rows)
    with st.form("grant"), errors_shown():
        left, middle, right = st.columns(3)
        person = left.text_input("Email")
        role = middle.selectbox("Role", [*ROLES, "none"])
        chosen = right.multiselect("Desks", desks, format_func=layout.desk_title, placeholder="All")
        if st.form_submit_button("Set the role", type="primary"):
            roles.grant(me, person, next((known for known in ROLES if known == role), None), chosen or desks)
            shell.done("The role is set. It holds from their next click.")
    show_accounts()


def installation() -> None:
    faint("Tries each part of this installation, and names the mend for any that fails.")
    if st.button("Check the installation", type="primary"):
        with st.spinner("Trying each part"):
            for part in diagnosis.doctor(shell.caller()):
                _show_diagnosis(part)
