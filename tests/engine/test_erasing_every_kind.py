"""A word of its own is planted in a record of every kind. The desk answers, and each erase must take its word away."""

from contextlib import suppress

import pytest
from pydantic import ValidationError

from core import api
from core.engine.demo import DEMO_WORKSPACE
from core.engine.kinds import KINDS, desk_of
from core.engine.registry import DESKS
from core.evidence.records import Draft
from core.ledger.backup import restore_backup
from core.ledger.changes import changing
from core.ledger.schema import citations, metadata, records
from tests.ledger.make_format import FORMATS
from tests.support.banks import documents_in
from tests.support.databases import empty_database

PROSE = ("lesson", "note", "why", "reason", "text", "cause", "description", "title", "voice", "wording", "approver")


def word_of(kind):
    return f"Zorb{kind.replace('_', '')}ly"


def one_of_each_kind(me, desk):
    """From the newest stored release. Those that are cited come first, and the rest of the history is left out."""
    restore_backup(me.services.database, me.services.settings.home, max(FORMATS.iterdir()) / "backup.zip")
    held = {kind: api.records(me, kind) for kind in KINDS}
    assert all(held.values()), "The stored format lacks a kind of record."
    chosen = [
        max(ours, key=lambda record: bool(api.reports(me, citing=(kind, record.key))))
        for kind, found in held.items()
        if (ours := [record for record in found[:50] if desk_of(record.body) == desk])
    ]
    spare = records.c.standing.in_(["outcome", "statement"]) & records.c.key.not_in([one.key for one in chosen])
    cited = citations.select().with_only_columns(citations.c.record_id)
    ours = records.c.kind.in_([one.body.kind for one in chosen]) & records.c.id.in_(cited)
    with me.services.database.write() as connection:
        connection.execute(records.delete().where(spare, ~ours))
    return chosen


def plant(me, record):
    body, word = record.body, word_of(record.body.kind)
    for name in set(PROSE if body.retractable else ("note", "why")) & type(body).model_fields.keys():
        with suppress(ValidationError):  # it is a fixed choice
            body = body.model_validate(body.model_dump() | {name: f"{getattr(body, name) or 'Ask'} {word}"})
    with changing(me.required_workspace(), "Dana") as changes:
        changes.save([Draft(record.key, body, record.source)], "revised")
        for retracted in (True, False):
            changes.set_retracted(type(body), record.key, retracted, f"checked: with {word}")


def holding(me, hindsight, words):
    """Each of the words that is anywhere, with where."""
    with me.services.database.read() as connection:
        places = {
            table.name: str([*map(tuple, connection.execute(table.select()))]) for table in metadata.sorted_tables
        }
    files = (path for path in me.services.settings.home.rglob("*") if path.is_file())
    places |= {str(path): path.read_bytes().decode("latin-1") for path in files}
    places["Hindsight"] = str(documents_in(hindsight.address, me.required_workspace().bank))
    places = {place: text.lower() for place, text in places.items()}
    return {word: found for word in words if (found := [at for at, text in places.items() if word.lower() in text])}


@pytest.fixture
def me(request, memory, monkeypatch):
    if request.param == "sqlite":
        yield api.connect(DEMO_WORKSPACE, "Dana")
        return
    with empty_database(memory) as address:
        monkeypatch.setenv("PRECEDENT_DATABASE_URL", address)
        yield api.connect(DEMO_WORKSPACE, "Dana")
        api.disconnect()


@pytest.mark.parametrize(
    ("desk", "me"),
    [(desk.name, "postgresql" if desk.name == "incident" else "sqlite") for desk in DESKS],
    indirect=["me"],
)
def test_an_erase_takes_a_planted_word_out_of_the_ledger_the_files_and_hindsight(desk, me, memory):
    chosen = one_of_each_kind(me, desk)
    for record in chosen:
        plant(me, record)
    citing = {line.id for one in chosen for line in api.reports(me, desk, (one.body.kind, one.key), 1)}
    for id in sorted(citing):
        api.answer(me, api.report(me, id).case)
    for belief in [] if desk == "ap" else api.beliefs(me, desk)[:2]:
        if not belief.is_set_aside:
            api.review(me, belief.id, api.Ruling("pinned"))
    api.index(me)
    words = [word_of(record.body.kind) for record in chosen]
    before = holding(me, memory, words)
    assert list(before) == words and any("Hindsight" in places for places in before.values())
    assert any("reports" in places for places in before.values())
    gone = set()
    for ref in ((record.body.kind, record.key) for record in chosen):
        if ref not in gone:
            erased = api.erase(me, *ref)
            gone |= set(erased.parts)
            assert erased.left_hindsight
    assert holding(me, memory, words) == {}
    assert all(api.export_report(api.report(me, line.id).report, "md") for line in api.reports(me, desk))
