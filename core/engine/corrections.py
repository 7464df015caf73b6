"""Correcting the fields of a record, and saying what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from core.engine.callers import Caller
from core.engine.kinds import body_of, desk_of, role_to_change
from core.engine.records import changeable, get_record, with_its_reports
from core.engine.registry import DESKS
from core.errors import BadInput
from core.evidence.records import Body, Record
from core.evidence.wording import capital, field_words, joined, listed
from core.intake.amounts import read_currency
from core.intake.files import read_json
from core.intake.validation import requirement
from core.ledger.changes import changing


@dataclass(frozen=True)
class Corrected:
    record: Record[Any]
    changed: list[str]  # fields; with none there is no new revision
    kept: list[str]  # those that were given another value, and that this kind of record holds back

    def sentence(self) -> str:
        changed, kept = (listed([field_words(name) for name in names]) for names in (self.changed, self.kept))
        if not (changed or kept):
            return "Nothing was changed: the record already says that."
        held = f"Left as it was, since a correction alone cannot change it: {kept}." if kept else ""
        return joined(f"Corrected: {changed}." if changed else "Nothing was changed.", held)


def correct(caller: Caller, kind: str, key: str, changes: Mapping[str, Any], why: str) -> Record[Any]:
    """Change fields of a record. A text is read as the field's type, a blank clears it, and a list is JSON."""
    return apply_correction(caller, kind, key, changes, why).record


def apply_correction(caller: Caller, kind: str, key: str, changes: Mapping[str, Any], why: str) -> Corrected:
    changeable(caller, kind, key, role_to_change(kind))
    if not why.strip():
        raise BadInput("Say why the record is corrected.")
    changed: list[str] = []
    kept: list[str] = []

    def edit(stored: Body) -> Body:
        wanted = _edited(stored, changes)
        caller.require(role_to_change(kind), desk_of(wanted))
        body = stored if wanted == stored else wanted.corrected_over(stored)
        asked, differing = _differing(wanted, stored), _differing(body, stored)
        kept.extend(name for name in asked if name not in differing)
        changed.extend(differing if kept else [name for name in differing if name in asked])
        return body

    with changing(caller.required_workspace(), caller.actor) as ledger:
        ledger.revise(body_of(kind), key, edit, why.strip(), f"a correction by {caller.actor}")
    record = get_record(caller, kind, key)
    return Corrected(with_its_reports(caller, record) if changed else record, changed, kept)


def _differing(one: Body, other: Body) -> list[str]:
    fields = type(one).model_fields.items()
    return [field.alias or name for name, field in fields if getattr(one, name) != getattr(other, name)]


def _edited(stored: Body, changes: Mapping[str, Any]) -> Body:
    fields = stored.model_dump(mode="json")
    if unknown := changes.keys() - fields.keys():
        raise BadInput(f"These records have no field {min(unknown)}. They have: {', '.join(fields)}.")
    for name, value in changes.items():
        if isinstance(value, str) and not value.strip():
            del fields[name]
        elif isinstance(value, str) and isinstance(fields[name], list | dict) and value.lstrip().startswith(("[", "{")):
            try:
                fields[name] = read_json(value)
            except (ValueError, RecursionError):
                raise BadInput(f"{name} is not valid JSON.") from None
        else:
            fields[name] = value
    try:
        return type(stored).model_validate(_with_known_names(fields, stored.model_dump(mode="json")))
    except ValidationError as error:
        raise BadInput(" ".join(dict.fromkeys(map(_in_words, error.errors())))) from None


def _with_known_names(fields: Mapping[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    """A mistyped desk would leave a rule at none, and a mistyped currency would be totalled apart."""
    known = dict(fields)
    for name, value in fields.items():
        if not value or value == stored.get(name):
            continue
        if isinstance(value, dict):
            known[name] = _with_known_names(value, before if isinstance(before := stored.get(name), dict) else {})
        elif name == "desk":
            known[name] = _desk(str(value))
        elif name == "currency":
            known[name] = read_currency(str(value))
            if not known[name]:
                raise BadInput(f"“{value}” is not a currency. Use a code such as USD.")
    return known


def _desk(text: str) -> str:
    for desk in DESKS:
        if text.strip().casefold() in (desk.name, desk.title.casefold()):
            return desk.name
    raise BadInput(f"There is no desk “{text}”. The desks are {listed([desk.title for desk in DESKS])}.")


def _in_words(fault: ErrorDetails) -> str:
    place = ", ".join(f"entry {part + 1}" if isinstance(part, int) else field_words(part) for part in fault["loc"])
    if fault["type"] == "value_error":  # our own words
        ours = fault["msg"].removeprefix("Value error, ").rstrip(".")
        return f"The field “{place}”: {ours}." if place else f"{capital(ours)}."
    return f"The field “{place}” {requirement(fault)}."
