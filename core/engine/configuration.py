"""Changing the installation's settings, and a workspace's thresholds."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from core import settings
from core.engine.callers import Caller, wire
from core.engine.cases import Thresholds
from core.engine.contract import load_desk
from core.engine.reflection import tested
from core.engine.registry import listing
from core.errors import BadInput, Forbidden
from core.evidence.figures import plain
from core.evidence.wording import capital
from core.intake.amounts import read_typed_in

_FOR_A_SHARED_PAGE = (
    "groq_key",
    "llm_key",
    "llm_models",
    "llm_token_budget",
    "llm_deadline",
    "reflection",
    "memory_llm_model",
    "memory_llm_key",
)
_MEMORY_SETTINGS = ("hindsight_url", "embedding_model", "memory_model")
_SWITCH, _OWN_MODEL = "PRECEDENT_REFLECTION", "PRECEDENT_MEMORY_LLM_MODEL"


def thresholds(caller: Caller, desk: str) -> Thresholds:
    caller.require("viewer", listing(desk).name)
    workspace = caller.existing_workspace()
    kind: type[Thresholds] = load_desk(desk).thresholds
    return kind.model_validate(workspace.thresholds(desk) if workspace else {})


def set_thresholds(caller: Caller, desk: str, changes: Mapping[str, Any]) -> Thresholds:
    current = thresholds(caller, desk)
    if unknown := changes.keys() - type(current).model_fields.keys():
        raise BadInput(f"There is no threshold {min(unknown)}. They are: {', '.join(type(current).model_fields)}.")
    try:
        new = type(current).model_validate(current.model_dump() | dict(changes))
    except ValidationError as error:
        titles = {name: field.title or name for name, field in type(current).model_fields.items()}
        faults = [
            ": ".join([*(titles[str(name)] for name in fault["loc"][:1]), settings.plain_fault(fault)])
            for fault in error.errors()
        ]
        raise BadInput(" ".join(f"{capital(fault)}." for fault in faults)) from None
    for name, field in type(new).model_fields.items():
        before, typed = getattr(current, name), changes.get(name)
        if isinstance(getattr(new, name), Decimal) and isinstance(typed, str) and typed != plain(before or Decimal(0)):
            read_typed_in(getattr(new, "currency", None), field.title or name, typed)
    if new != current:
        caller.require("manager", desk)
        caller.open_workspace().set_thresholds(desk, new.model_dump(mode="json"), caller.actor)
    return new


def fixed_settings(caller: Caller) -> set[str]:
    """The variables that saving cannot change, such as those that the environment or secrets.toml sets."""
    caller.require_administrator()
    # On a shared server, no one types an address for it to call, or changes how people sign in.
    editable = {str(settings.Settings.model_fields[name].alias) for name in _FOR_A_SHARED_PAGE}
    shared = caller.signed_in or caller.services.settings.behind_proxy
    return set(settings.fixed_values()) | (set(settings.VARIABLES) - editable if shared else set())


def save_settings(caller: Caller, changes: Mapping[str, str | None]) -> str:
    """Save by variable name; a blank removes. A running embedded memory restarts if the change is its own.

    Reflection follows the desks' model only to a key that passes its test. What is returned says if it went off.
    """
    before, after, note = caller.services.settings, _if_saved(caller, changes), ""
    follows = before.reflection and after.reflection and not after.hindsight_url
    moved = follows and after.memory_model != before.memory_model and _SWITCH not in fixed_settings(caller)
    if moved and not (found := tested(after)).ok:
        changes, note = {**changes, _SWITCH: None, _OWN_MODEL: None}, f"Reflection is now off. {found.detail}"
    _store(caller, changes)
    return note


def switch_reflection(caller: Caller, on: bool, changes: Mapping[str, str | None] | None = None) -> str:
    """On only if the key passes the test; else nothing is saved, `changes` included. Returns what was found."""
    changes = {**(changes or {}), **({_SWITCH: "true"} if on else {_SWITCH: None, _OWN_MODEL: None})}
    after = _if_saved(caller, changes)
    if (on and not after.reflection) or (not on and (after.reflection or after.memory_model)):
        raise BadInput("Reflection is set where this installation is started, and can be changed only there.")
    found = tested(after) if on else None
    if found and not found.ok:
        raise BadInput(found.detail)
    _store(caller, changes)
    return f"Reflection and observations are on. {found.detail}" if found else "Reflection and observations are off."


def _if_saved(caller: Caller, changes: Mapping[str, str | None]) -> settings.Settings:
    if refused := changes.keys() & fixed_settings(caller) - settings.fixed_values().keys():
        raise Forbidden(f"On a shared server, {min(refused)} is set in the environment.")
    return settings.if_saved(caller.services.settings.home, changes)


def _store(caller: Caller, changes: Mapping[str, str | None]) -> None:
    before = caller.services
    settings.save(before.settings.home, changes)
    after = wire(before.settings.home)
    if any(getattr(before.settings, name) != getattr(after.settings, name) for name in _MEMORY_SETTINGS):
        was_wanted = before.memory.server.status().phase != "stopped"
        before.memory.server.stop()
        if was_wanted:
            after.memory.server.start()
