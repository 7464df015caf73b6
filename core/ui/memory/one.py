"""One record: its source, its revisions, who relied on it, and the ways to change it."""

from functools import partial
from typing import Any

import streamlit as st

from core.engine import inspector, records
from core.engine.callers import Caller
from core.engine.inspector import Inspected, hindsight_facts
from core.engine.kinds import desk_of, role_to_change
from core.evidence.records import Record, Standing
from core.evidence.wording import field_words, shorten
from core.ui import layout, shell
from core.ui.memory.correct import correction_form
from core.ui.memory.erase import erase_form
from core.ui.report import report_table
from core.ui.text import errors_shown, faint, moment, notice, table, tiles, words_of

_CHANGE_LENGTH = 80


def one_record(kind: str, key: str) -> None:
    me = shell.caller()
    layout.back("All records", _leave)
    found = inspector.inspect(me, kind, key)
    record, body = found.record, found.record.body
    if record.retracted:
        notice("warning", "This record is retracted. It counts nowhere, and the reports that cite it are marked.")
    notice("info", body.account())
    tiles(
        [
            ("Kind", words_of(kind)),
            ("Key", key),
            ("Standing", body.standing.capitalize()),
            ("Happened", f"{body.happened_at() or 'undated'}"),
            ("In memory", found.indexing.capitalize()),
        ]
    )
    faint(f"From {record.source}. {found.refusal}")
    if body.retractable and me.may(role_to_change(kind), desk_of(body)):
        _changes(me, found)
    if me.may("manager", desk_of(body)):
        erase_form(me, record, _leave)
    layout.section("Revisions")
    _revisions(found)
    layout.section("Saved reports that cite it")
    report_table(found.cited_by, "No saved report cites it.")
    if body.standing.may_be_precedent:
        layout.section("What Hindsight holds for it")
        with errors_shown():
            facts = [(fact.part, fact.type, fact.text) for fact in hindsight_facts(me, kind, key)]
            table(["Part", "Type", "Text"], facts, "Nothing.")


def _revisions(found: Inspected) -> None:
    rows = [
        (
            f"{now.revision}",
            moment(now.recorded_at),
            now.author,
            now.action,
            now.why,
            "; ".join(_differences(before.body, now.body)),
        )
        for before, now in zip([found.revisions[0], *found.revisions], found.revisions, strict=False)
    ]
    table(["Revision", "When", "Who", "What", "Why", "Changed"], reversed(rows))


def _changes(me: Caller, found: Inspected) -> None:
    record = found.record
    if record.retracted:
        restore = partial(records.unretract, me, record.body.kind, record.key)
        st.button("Restore", on_click=shell.attempt, args=(restore, "The record counts again."))
    else:
        if record.body.standing is not Standing.ASSESSMENT:  # the product's own finding is not a person's to reword
            correction_form(me, record)
        _retract(me, record, len(found.cited_by))


def _retract(me: Caller, record: Record[Any], cited: int) -> None:
    with layout.folded_form("Retract", "retract", ":material/undo:"):
        faint(f"It stops counting at once, and can be restored. Saved reports that will be marked: {cited}.")
        why = st.text_input("Why is it retracted?")
        if st.form_submit_button("Retract it", type="primary"):
            records.retract(me, record.body.kind, record.key, why)
            shell.done("The record is retracted. The reports that cite it are listed below.")


def _leave() -> None:
    for name in ("kind", "key"):
        st.query_params.pop(name, None)


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{field_words(name)} {_as_text(part)}" for name, part in value.items() if _as_text(part))
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    return "" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _differences(before: Any, after: Any, place: str = "") -> list[str]:
    """Down to the field that differs, however deep it lies."""
    if before == after:
        return []
    if isinstance(before, dict) and isinstance(after, dict):
        parts = [(field_words(name), before.get(name), after.get(name)) for name in before | after]
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        parts = [(f"entry {n}", old, new) for n, (old, new) in enumerate(zip(before, after, strict=True), 1)]
    else:
        was, now = (shorten(_as_text(value), _CHANGE_LENGTH) or "blank" for value in (before, after))
        return [f"{place}: {was} → {now}"] if _as_text(before) != _as_text(after) else []
    return [line for name, old, new in parts for line in _differences(old, new, f"{place}, {name}".removeprefix(", "))]
