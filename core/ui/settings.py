"""The forms of the Settings page."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args, get_origin

import streamlit as st
from pydantic import SecretStr
from streamlit.delta_generator import DeltaGenerator

from core.engine import configuration, diagnosis
from core.engine import team as roles
from core.engine.cases import Thresholds
from core.engine.configuration import fixed_settings, save_settings, set_thresholds, switch_reflection
from core.engine.diagnosis import Diagnosis, check_model
from core.engine.reflection import check_reflection
from core.errors import PrecedentError
from core.evidence.figures import plain
from core.evidence.roles import ROLES
from core.evidence.wording import joined
from core.settings import VARIABLES, Settings
from core.ui import layout, shell
from core.ui.accounts import show_accounts
from core.ui.text import errors_shown, faint, notice, table

_LABELS = {
    "groq_key": "Groq API key",
    "llm_models": "Models, in the order to try them",
    "llm_url": "Address of an OpenAI-compatible server",
    "llm_key": "Key for that server",
    "llm_token_budget": "Tokens for one call",
    "llm_deadline": "Seconds to wait for all the models together",
    "memory_llm_model": "Hindsight's model",
    "memory_llm_url": "Server of Hindsight's model",
    "memory_llm_key": "Key for Hindsight's model",
    "hindsight_url": "Hindsight's address",
    "hindsight_key": "Hindsight key",
}
_ELSEWHERE = "Set where this installation is started"
_FOR_A_TERMINAL = re.compile(rf"\b(?:{'|'.join(VARIABLES)})\b|\bprecedent [a-z]|(?<!\S)--[a-z]")


def _variable(name: str) -> str:
    return str(Settings.model_fields[name].alias)


def _form(name: str) -> DeltaGenerator:
    """A refused form keeps what was typed. A saved one starts afresh, so that no key stays in the browser."""
    return st.form(f"{name}:{st.session_state.get('settings saved', 0)}")


def _setting(name: str, help: str = "") -> dict[str, str]:
    """One setting's field, and what to save for it. A saved key never goes back to the browser."""
    me, label, variable = shell.caller(), _LABELS[name], _variable(name)
    value, fixed = getattr(me.services.settings, name), variable in fixed_settings(me)
    hint = joined(help, f"{_ELSEWHERE}." if fixed else "") or None
    key = f"{name}:{st.session_state.get('settings saved', 0)}:setting"
    if name.endswith("_key"):
        shown = _ELSEWHERE if fixed else "A key is saved. Type to replace it." if isinstance(value, SecretStr) else ""
        typed = st.text_input(
            label, key=key, type="password", placeholder=shown, help=hint, disabled=fixed, autocomplete="off"
        )
        remove = value is not None and not fixed and st.checkbox("Remove the saved key", key=f"remove:{key}")
        return {variable: typed} if typed or remove else {}
    before = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    typed = st.text_input(label, before, key=f"{key}:{before}", help=hint, disabled=fixed)
    return {variable: typed} if typed != before else {}


def _save(saving: Callable[[], str]) -> None:
    try:
        with st.spinner("Saving"):
            said = saving()
    except (PrecedentError, OSError) as error:
        notice("error", _for_a_page(str(error)))
    else:
        st.session_state["settings saved"] = st.session_state.get("settings saved", 0) + 1
        shell.done(_for_a_page(said))


def _for_a_page(message: str) -> str:
    """A setting goes by its field's label. A mend that takes a terminal is left to the manual."""
    for name, label in _LABELS.items():
        message = re.sub(rf"\b{_variable(name)}\b", f"“{label}”", message)
    left_out = "The manual's page on settings says how to mend that." if _FOR_A_TERMINAL.search(message) else ""
    return joined(_without_terminal(message), left_out)


def _without_terminal(message: str) -> str:
    return joined(*(part for part in re.split(r"(?<=\.)\s+|\n", message) if not _FOR_A_TERMINAL.search(part)))


def _show_diagnosis(part: Diagnosis) -> None:
    detail = _without_terminal(part.detail) if part.ok else _for_a_page(part.detail)
    notice("success" if part.ok else "error", f"{part.part.capitalize()}: {detail}")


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
    with _form("model"):
        changes = _setting("groq_key") | _setting("llm_models")
        with st.expander("Another server, and limits"):
            changes |= _setting("llm_url", "Such as `http://127.0.0.1:11434/v1`.")
            changes |= _setting("llm_key", "The Groq key is never sent to it.")
            changes |= _setting("llm_token_budget", "A free Groq key allows 8,000 a minute.")
            changes |= _setting("llm_deadline")
        if st.form_submit_button("Save and test", type="primary"):
            _save(partial(_save_model, changes))
    if tested := st.session_state.pop("model_test", None):
        _show_diagnosis(tested)


def _save_model(changes: Mapping[str, str]) -> str:
    note = save_settings(shell.caller(), changes)
    st.session_state["model_test"] = check_model(shell.caller())
    return joined("The model's settings are saved.", note)


def memory() -> None:
    me = shell.caller()
    faint(
        "Recall needs no model. With reflection, Hindsight also answers questions in its own words and forms "
        "observations, for which your records are sent to the model. It uses the key under Model, and goes on only "
        "if a test shows that the key's limits allow it."
    )
    own, remote = me.services.settings.memory_model, bool(me.services.settings.hindsight_url)
    with _form("reflection"):
        on = st.toggle("Reflection and observations", bool(own) and not remote, disabled=remote)
        if remote:
            faint("You use an existing Hindsight, which reflects if it has a model of its own.")
        with st.expander("Another model for it"):
            changes = _setting("memory_llm_model", "Leave it blank to use the first of the desks' models.")
            changes |= _setting("memory_llm_url") | _setting("memory_llm_key")
        with layout.row():
            saved = st.form_submit_button("Save", type="primary", disabled=remote)
            tested = st.form_submit_button("Test the saved key", disabled=remote)
        if saved and not on and changes.get(_variable("memory_llm_model")):
            notice("error", "A model is named, and the switch is off. Switch it on, or clear the name.")
        elif saved:
            _save(partial(switch_reflection, me, on, changes))
        elif tested:
            with st.spinner("Asking the model"):
                _show_diagnosis(check_reflection(me))
    with st.expander("An existing Hindsight instead of the embedded one", expanded=remote), _form("hindsight"):
        address = _setting("hindsight_url") | _setting("hindsight_key")
        if st.form_submit_button("Save the address"):
            _save(lambda: joined("Memory's settings are saved.", save_settings(me, address)))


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
