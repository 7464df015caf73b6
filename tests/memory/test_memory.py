import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import api
from core.desks.pitch.records import Evaluation, Investment
from core.engine.records import create_workspace
from core.memory import scale
from core.memory.banks import Bank
from core.memory.history import History
from core.memory.worker import Refused
from tests.support.banks import documents_in
from tests.support.files import table
from tests.support.pitches import MATCH, codes
from tests.support.servers import Reply, ScriptedModel

KITS = "id,company,description,lesson\nk,Kitco,Meal kits with fresh ingredients and recipes for parents,{}\n"


def precedents(caller):
    report = api.answer(caller, api.pitch.read(MATCH), save=False)
    assert report.memory.state == "on"
    return report.memory.precedents


def stored(server, caller):
    """Each document's text, as Hindsight has it."""
    return sorted(documents_in(server.address, caller.open_workspace().id).values())


@pytest.fixture
def me(memory):
    caller = api.connect("fund")
    api.import_file(caller, "investments", table(KITS.format("")))
    return caller


def test_a_new_record_is_recallable_by_the_next_question(me):
    assert precedents(api.connect("fund", wait=False)) == ["k"]


def test_a_retracted_record_stops_counting_at_once_and_can_come_back(me, memory):
    assert precedents(me) == ["k"]
    api.retract(me, "investments", "k", "not ours")
    assert (precedents(me), stored(memory, me)) == ([], [])
    api.reindex(me)
    assert (precedents(me), stored(memory, me)) == ([], [])
    api.unretract(me, "investments", "k")
    assert precedents(me) == ["k"]


def test_a_stale_hit_is_dropped_by_the_ledger(me):
    api.index(me)
    api.retract(me, "investments", "k", "not ours")
    with me.services.database.write() as connection:
        connection.exec_driver_sql("DELETE FROM outbox")
    assert precedents(me) == []


def test_a_lost_bank_is_rebuilt_even_when_a_write_comes_first(me, memory):
    api.index(me)
    bank = Bank(memory.address, me.open_workspace().id, 30)
    bank.delete()
    assert precedents(me) == ["k"]
    bank.delete()
    api.import_file(me, "investments", table("company,description\nBolt,Electric ferries\n"))
    assert precedents(me) == ["k"]


def test_a_recall_stays_in_its_workspace(me):
    api.index(me)
    other = api.connect("other")
    create_workspace(other)
    assert precedents(other) == []


def test_secrets_and_assessments_never_reach_hindsight(me, memory):
    api.import_file(me, "investments", table(KITS.format("They leaked password: hunter2")))
    api.answer(me, api.pitch.read(MATCH))
    api.reindex(me)
    assert len(api.records(me, "evaluations")) == 1
    account, subject = stored(memory, me)
    assert account.endswith("password: [redacted]") and subject == "meal kits fresh ingredients recipes parents"


def test_an_assessment_cannot_be_asked_for_as_precedent(me):
    history = History(me.open_workspace(), me.services.memory, wait=True)
    for call in (lambda: history.like(Evaluation, ["x"]), lambda: history.labelled(Evaluation, "x")):
        with pytest.raises(TypeError, match="assessment"):
            call()


@pytest.mark.parametrize("query", ["", "???", "word " * 5000, "数据" * 2000, "a1-" * 900])
def test_any_query_can_be_recalled(me, query):
    history = History(me.open_workspace(), me.services.memory, wait=True)
    history.like(Investment, [query])
    assert history.complete


def test_a_bulk_import_under_way_is_never_no_precedent(memory):
    me = api.connect("fund", wait=False)
    rows = "".join(f"Co{n},Industrial valve number {n}\n" for n in range(60))
    api.import_file(me, "investments", table("company,description\n" + rows))
    report = api.answer(me, api.pitch.read(MATCH))
    assert (report.memory.state, "no_comparable" in codes(report)) == ("unavailable", False)
    assert "yet to index 20 records" in report.memory.note
    assert "no_comparable" in codes(api.answer(me, api.pitch.read(MATCH)))


def test_a_record_that_hindsight_refuses_does_not_hold_up_the_rest(me, monkeypatch):
    write = Bank.write

    def picky(bank, documents, remove=()):
        if any("Bolt" in document.text for document in documents):
            raise Refused("no")
        write(bank, documents, remove)

    monkeypatch.setattr(Bank, "write", picky)
    api.import_file(me, "investments", table("company,description\nBolt,Electric ferries\n"))
    status = api.index(me)
    report = api.answer(me, api.pitch.read(MATCH))
    assert (status.waiting, status.refused, report.memory.precedents, report.memory.state) == (
        0,
        1,
        ["k"],
        "unavailable",
    )


def test_trips_work_from_many_threads_and_from_inside_a_loop_and_leave_no_thread(me):
    async def inside_a_loop():
        return precedents(me)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda _: asyncio.run(inside_a_loop()), range(12))) == [["k"]] * 12
    assert not [thread for thread in threading.enumerate() if thread.name == "hindsight-trip"]


def test_writes_wait_in_the_outbox_while_memory_is_down(request):
    me = api.connect("fund")
    api.import_file(me, "investments", table(KITS.format("")))
    api.import_file(me, "rules", table("Always call customers.", "rules.txt"), api.ReadOptions(desk="pitch"))
    status, report = api.index(me), api.answer(me, api.pitch.read(MATCH))
    assert (status.phase, status.waiting, report.memory.state) == ("failed", 2, "unavailable")
    assert "cannot be reached" in report.memory.note
    assert {"runway_ok", "standing_rule"} <= set(codes(report))
    assert not any(words in report.model_dump_json().lower() for words in ("no comparable", "no precedent"))
    request.getfixturevalue("memory")
    assert precedents(api.connect("fund")) == ["k"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(delay=3), "did not answer within"),
        (Reply(500), "failed (500)"),
        (Reply(404), "404"),
        (Reply(200, "<p>"), "failed"),
    ],
)
def test_a_hindsight_that_misbehaves_is_unavailable(monkeypatch, reply, cause):
    with ScriptedModel() as server:
        server.script = [reply]
        monkeypatch.setenv("HINDSIGHT_API_URL", server.url)
        monkeypatch.setenv("PRECEDENT_MEMORY_TIMEOUT", "0.5" if reply.delay else "30")
        report = api.answer(api.connect(), api.pitch.read(MATCH))
    assert report.memory.state == "unavailable" and cause in report.memory.note


def test_the_server_wants_its_key(memory, monkeypatch):
    monkeypatch.setenv("HINDSIGHT_API_KEY", "wrong")
    assert "refused the key" in api.answer(api.connect(), api.pitch.read(MATCH)).memory.note


def test_the_standard_scale_is_the_default_models(memory):
    measured = scale.measure(memory.address, 60)
    assert measured.model_dump() == pytest.approx(scale.STANDARD.model_dump(), abs=0.005)


def test_another_models_scores_are_mapped_onto_the_standard():
    compressed = scale.Scale(unrelated=0.75, related=0.88)
    assert [compressed.standard(0.75), compressed.standard(0.88)] == pytest.approx(list(dict(scale.STANDARD).values()))
