"""One record: its source, its revisions, who relied on it, and the ways to change it."""

import json
from functools import partial
from typing import Any

import streamlit as st

from core.engine import inspector, records
from core.engine.callers import Caller
from core.engine.inspector import Inspected, hindsight_facts
from core.engine.kinds import desk_of, role_to_change
from core.evidence.records import Record
from core.evidence.wording import shorten
from core.ui import layout, shell
from core.ui.memory.erase import erase_form
from core.ui.report import report_table
from core.ui.text import errors_shown, faint, moment, notice, table, tiles, words_of

_LONG_FIELD = 90  # characters; what is longer is edited in a box of several lines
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
            ("Kind", kind.capitalize()),
            ("Key", key),
            ("Standing", body.standing.capitalize()),
            ("Happened", f"{body.happened_at() or 'undated'}"),
            ("In memory", found.indexing.capitalize()),
        ]
    )
    faint(f"From {record.source}. {found.refusal}")
    if body.retractable and me.may(role_to_change(kind), desk_of(body)):
        _changes(me, found)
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
            _differences(before.body, now.body),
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
        _correct(me, record)
        _retract(me, record, len(found.cited_by))
    if me.may("manager", desk_of(record.body)):
        erase_form(me, record, _leave)


def _correct(me: Caller, record: Record[Any]) -> None:
    with layout.folded_form("Correct", f"correct:{record.body.kind}:{record.key}:{record.revision}", ":material/edit:"):
        fields = {name: _as_text(value) for name, value in record.body.model_dump(mode="json").items()}
        typed = {name: _field(name, text) for name, text in fields.items()}
        why = st.text_input("Why is it corrected?")
        if st.form_submit_button("Save the correction", type="primary"):
            changes = {name: text for name, text in typed.items() if text != fields[name]}
            records.correct(me, record.body.kind, record.key, changes, why)
            shell.done("The record is corrected.")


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


def _field(name: str, text: str) -> str:
    label = words_of(name)
    return st.text_area(label, text) if len(text) > _LONG_FIELD or "\n" in text else st.text_input(label, text)


def _as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _differences(before: dict[str, Any], after: dict[str, Any]) -> str:
    def brief(value: Any) -> str:
        return shorten(_as_text(value), _CHANGE_LENGTH) or "blank"

    changed = [name for name, value in after.items() if before.get(name) != value]
    return "; ".join(f"{name}: {brief(before.get(name))} → {brief(after[name])}" for name in changed)
