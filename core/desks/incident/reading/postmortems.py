"""A file of Markdown, text or JSON as the postmortems in it, with their secrets masked."""

import json
import re
from pathlib import PurePath
from typing import Any

from core.desks.incident.reading import outline
from core.desks.incident.reading.accounts import account_of
from core.desks.incident.reading.alerts import not_json
from core.desks.incident.records import Story
from core.errors import BadInput
from core.evidence.redaction import redact
from core.intake.dates import DateOrder
from core.intake.files import Upload, read_json

MAX_CHARACTERS, MAX_IN_A_FILE = 500_000, 5000
_DEEPEST = 10  # levels of JSON that are read


def read_postmortems(upload: Upload, order: DateOrder | None = None) -> dict[str, Story]:
    """By key. One for a file, unless it is a JSON list of them."""
    upload.refuse_unreadable()
    if upload.data.startswith((b"%PDF", b"PK\x03\x04")) or upload.suffix in (".csv", ".tsv", ".xls", ".jsonl"):
        raise BadInput(f"{upload.name} is not Markdown, text or JSON. Save the postmortem as one of those.")
    text, stem = upload.text(), PurePath(upload.name).stem
    if upload.suffix != ".json" and not re.match(r'\s*\{\s*"', text):
        _check_length(upload.name, text)
        text = redact(text)
        kept = "\n".join(map(outline.plain, text.split("\n")))
        account = account_of(stem, upload.name, kept, outline.of_text(text), order)
        return {account.natural_key() if stem.casefold() == "index" else stem: account}  # a folder for each post
    given = _entries(upload.name, text)
    accounts = {}
    for number, fields in enumerate(given, 1):
        _check_length(upload.name, json.dumps(fields))
        key = stem if len(given) == 1 else f"{stem}-{fields.get('id') or number}"
        if key in accounts:
            raise BadInput(f"{upload.name} has two postmortems with the key {key}. Give each its own id.")
        passages = outline.of_fields(_masked(fields))
        kept = "\n\n".join(": ".join(filter(None, (one.where, one.text, one.result))) for one in passages)
        accounts[key] = account_of(key, upload.name, kept, passages, order)
    return accounts


def _check_length(name: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"{name} is over the limit of {MAX_CHARACTERS:,} characters for one postmortem.")


def _entries(name: str, text: str) -> list[dict[str, Any]]:
    try:
        given = read_json(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(not_json(name, error)) from None
    if isinstance(given, dict):
        wrapped = given.get("postmortems") or given.get("incidents") or given.get("postmortem")
        given = wrapped if isinstance(wrapped, list) else [wrapped if isinstance(wrapped, dict) else given]
    if not (isinstance(given, list) and given and all(isinstance(entry, dict) and entry for entry in given)):
        raise BadInput(f"{name} holds no postmortem. It needs an object with fields such as title, cause and actions.")
    if len(given) > MAX_IN_A_FILE:
        raise BadInput(f"{name} is over the limit of {MAX_IN_A_FILE:,} postmortems in a file.")
    return given


def _masked(value: Any, depth: int = 0) -> Any:
    if isinstance(value, dict | list) and depth > _DEEPEST:
        return ""
    if isinstance(value, dict):
        return {key: _masked(_secret(key, inner), depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_masked(inner, depth + 1) for inner in value]
    return redact(value.replace("\0", "")) if isinstance(value, str) else value


def _secret(key: str, value: Any) -> Any:
    """In JSON the word that gives a secret away is its key."""
    return redact(f"{key}: {value}").removeprefix(f"{key}: ") if isinstance(value, str) else value
