"""Listing and undoing imports, and knowing a row again."""

import sqlite3
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import api
from core.ledger.outbox import Outbox
from tests.support.commands import precedent

HEAD = "company,description,outcome\n"
ACME, BOLT = "Acme,Sells anvils to coyotes,active\n", "Bolt,Rents scooters by the minute,active\n"
OWN = (
    "company,description,Kürzel,Wann\nAcme,Sells anvils to coyotes,D-1,2021-03-04\nBolt,Rents scooters,D-2,2022-05-06\n"
)
OLD, NEW = "DE89370400440532013000", "DE02120300000000202051"


@pytest.fixture
def me():
    return api.connect(actor="Dana")


def load(me, text, kind="investments", name="deals.csv", **options):
    return api.import_file(me, kind, api.Upload(name, text.encode()), api.ReadOptions(**options))


def outcomes(me):
    return {record.body.company: record.body.outcome for record in api.records(me, "investments")}


def keys(me):
    return sorted(record.key for record in api.records(me, "investments"))


def vendor(me, iban, name="Acme"):
    return load(me, f"vendor,iban,terms_days\n{name},{iban},30\n", "vendors").id


def accounts(me):
    return [(record.body.iban, record.body.pending_iban) for record in api.records(me, "vendors")]


def test_what_an_import_added_goes_and_comes_back_with_the_file(me):
    first = load(me, HEAD + ACME + BOLT)
    assert load(me, HEAD + ACME + BOLT).id is None
    assert len(api.undo_import(me, first.id, dry_run=True).removed) == len(outcomes(me)) == 2
    api.undo_import(me, first.id)
    assert outcomes(me) == {}
    assert [entry.counts for entry in Outbox(me.required_workspace()).newest(9)] == [False, False]
    assert load(me, HEAD + ACME + BOLT).added == len(outcomes(me)) == 2
    assert [line.undone_by for line in api.imports(me)] == [None, "Dana"]
    assert api.undo_import(me, first.id).already
    assert len(outcomes(me)) == 2


def test_a_revision_is_taken_back_and_the_same_file_makes_it_again(me):
    load(me, HEAD + ACME)
    later = HEAD + ACME.replace("active", "exited")
    assert api.undo_import(me, load(me, later).id).reverted == keys(me)
    assert outcomes(me) == {"Acme": "active"}
    assert load(me, later).revised == 1
    assert outcomes(me) == {"Acme": "exited"}


def test_what_was_changed_since_is_kept_and_named(me):
    first = load(me, HEAD + ACME + BOLT)
    acme, bolt = keys(me)
    api.correct(me, "investments", acme, {"outcome": "exited"}, "sold")
    second = load(me, HEAD + BOLT.replace("active", "written_off"))
    kept = {one.key: one.why for one in api.undo_import(me, first.id).kept}
    assert kept == {acme: "revised since by Dana", bolt: f"revised since by the later import {second.id}"}
    api.undo_import(me, second.id)
    assert outcomes(me) == {"Acme": "exited"}


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["active", "exited", "written_off"]), min_size=1, max_size=4), st.data())
def test_in_any_order_of_undoing_the_latest_import_that_stands_holds(words, data):
    me = api.connect(uuid.uuid4().hex)
    standing = {id: word for word in words if (id := load(me, HEAD + ACME.replace("active", word)).id)}
    for id in data.draw(st.permutations(list(standing))):
        api.undo_import(me, id)
        del standing[id]
        assert list(outcomes(me).values()) == list(standing.values())[-1:]


def test_an_undo_takes_the_role_that_the_import_took(me):
    id = load(me, "No solo founders.", "rules", "rules.txt", desk="pitch").id
    api.grant(me, "ana@example.com", "analyst")
    with pytest.raises(api.Forbidden):
        api.undo_import(api.connect_as("ana@example.com"), id)
    assert len(api.records(me, "rules")) == 1


@pytest.mark.parametrize("name", ["Acme", "Acme GmbH"])
@pytest.mark.parametrize("between", ["nothing", "no account", "no account, undone"])
def test_another_account_waits_though_the_vendors_import_was_undone(me, name, between):
    api.undo_import(me, vendor(me, OLD))
    if between != "nothing":
        id = vendor(me, "")
        assert accounts(me) == [(None, None)]
        if "undone" in between:
            api.undo_import(me, id)
        else:
            name = "Acme"
    vendor(me, NEW, name)
    assert accounts(me) == [(None, NEW)]
    api.ap.confirm_bank(me, name, NEW, accept=False)
    assert accounts(me) == [(None, None)]


@pytest.mark.parametrize(
    ("later", "left"), [(None, (None, OLD)), ("", (None, OLD)), (NEW, (None, NEW)), (OLD, (OLD, None))]
)
def test_an_undone_account_leaves_a_vendor_that_was_changed_since(me, later, left):
    first = vendor(me, OLD)
    api.correct(me, "vendors", "acme", {"terms_days": "14"}, "agreed")
    second = later is not None and load(me, f"vendor,iban,terms_days\nAcme,{later},45\n", "vendors").id
    api.undo_import(me, first)
    assert accounts(me) == [left]
    if second:
        api.undo_import(me, second)
        assert accounts(me) == [(None, OLD)]


def test_an_account_that_waited_waits_again(me):
    vendor(me, OLD)
    api.undo_import(me, vendor(me, NEW))
    assert accounts(me) == [(OLD, None)]
    vendor(me, NEW)
    assert accounts(me) == [(OLD, NEW)]


def test_undoing_a_first_account_does_not_clear_the_way_for_another(me):
    vendor(me, "")
    api.undo_import(me, vendor(me, OLD))
    assert accounts(me) == [(None, None)]
    vendor(me, NEW)
    assert accounts(me) == [(None, NEW)]


def test_a_better_mapping_moves_records_with_their_corrections_and_can_be_undone(me):
    load(me, OWN, ignore=["Wann"])
    before = keys(me)
    api.correct(me, "investments", before[0], {"lesson": "Mind the cliff"}, "learnt")
    better = load(me, OWN, map={"id": "Kürzel", "invested_on": "Wann"})
    assert (better.added, better.revised, keys(me)) == (0, 2, ["D-1", "D-2"])
    moved = api.get_record(me, "investments", "D-1").body
    assert (moved.lesson, str(moved.invested_on)) == ("Mind the cliff", "2021-03-04")
    api.correct(me, "investments", "D-2", {"lesson": "Too early"}, "learnt")
    assert [one.key for one in api.undo_import(me, better.id).kept] == ["D-2"]
    assert keys(me) == ["D-2", before[0]]


def test_rows_that_were_stored_without_marks_are_known_by_their_place(me):
    load(me, OWN, ignore=["Wann"])
    with me.services.database.write() as connection:
        connection.exec_driver_sql("UPDATE records SET mark = NULL")
    load(me, OWN.replace("Rents scooters", "Another firm"), map={"id": "Kürzel"})
    assert keys(me)[:2] == ["D-1", "D-2"]
    assert sorted(record.body.company for record in api.records(me, "investments")) == ["Acme", "Bolt", "Bolt"]


def test_keys_that_shift_leave_no_line_behind(me):
    text = "order,vendor,quantity,unit_price,A,B\nP1,Acme,5,10,1,2\nP1,Acme,7,20,2,3\n"
    load(me, text, "orders", map={"line": "A"})
    load(me, text, "orders", map={"line": "B"})
    assert {record.key: record.body.quantity for record in api.records(me, "orders")} == {"P1/2": 5, "P1/3": 7}


@pytest.mark.parametrize(
    ("text", "mapping"),
    [(OWN.replace("D-1", ""), {}), (OWN.replace("D-1", "D-9"), {}), (OWN, {"id": "", "invested_on": ""})],
)
def test_an_erased_record_does_not_return_under_another_key(me, text, mapping):
    load(me, OWN, map={"id": "Kürzel", "invested_on": "Wann"})
    api.erase(me, "investments", "D-1")
    assert load(me, text, map=mapping, ignore=["Wann"] if mapping else []).erased == 1
    assert list(outcomes(me)) == ["Bolt"]


def test_erased_words_are_in_no_earlier_key_import_log_or_mapping(me, home):
    text = OWN.replace("Acme", "Zyxwv").replace("Bolt,Rents scooters,D-2,2022-05-06\n", "")
    load(me, text, name="zyxwv.csv", ignore=["Wann"], values={"company": {"Zyxwv Ltd": "Zyxwv"}})
    load(me, text, name="zyxwv.csv", map={"id": "Kürzel"})
    api.erase(me, "investments", "D-1")
    assert [line.file for line in api.imports(me)] == ["[erased]"] * 2
    assert api.records(me, "mappings")[0].body.answers["map"] == {"id": "Kürzel"}
    if me.services.database.file:
        ledger = sqlite3.connect(home / "ledger.db")
        assert "zyxwv" not in "".join(ledger.iterdump()).lower()
        ledger.close()


def test_a_backup_carries_what_an_undo_needs_and_emptying_clears_it(me, tmp_path):
    load(me, HEAD + ACME)
    id = load(me, HEAD + ACME.replace("active", "exited")).id
    api.backup(me, tmp_path / "backup")
    me.required_workspace().empty()
    assert api.imports(me) == []
    api.restore(me, tmp_path / "backup")
    api.undo_import(me, id)
    assert outcomes(me) == {"Acme": "active"}


def test_the_commands_list_preview_and_undo(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "vendors.csv").write_bytes("vendor\nŁódź Steel\n".encode("cp1250"))
    (folder / "scan.pdf").write_bytes(b"%PDF")
    words = ("import", "vendors", folder, "--encoding", "cp1250", "--workspace", "w", "--json")
    assert precedent(*words, "--dry-run").json[0]["encoding"].endswith("1250")
    ran = precedent(*words)
    assert f"Passed over {folder / 'scan.pdf'}" in ran.err
    [line] = precedent("imports", "--workspace", "w", "--json").json
    assert (line["id"], line["file"], line["added"]) == (ran.json[0]["id"], "vendors.csv", 1)
    assert "łódź-steel" in precedent("imports", "undo", line["id"], "--dry-run", "--workspace", "w").out
    assert precedent("imports", "--workspace", "w", "--json", "undo", line["id"]).json["removed"] == ["łódź-steel"]
    assert precedent("imports", "undo", "i-0", "--workspace", "w").status == 2
