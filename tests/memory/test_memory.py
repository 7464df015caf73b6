import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import api
from core.desks.pitch.records import Evaluation, Investment
from core.engine.memory_index import memory_status
from core.engine.records import create_workspace
from core.evidence.rules import Rule
from core.ledger.outbox import Outbox
from core.memory import client, learned, scale
from core.memory.banks import Bank
from core.memory.history import History
from core.memory.index import Index
from core.memory.worker import Refused
from tests.support.banks import documents_in
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.incidents import postmortem, team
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
    assert "password: [redacted]" in account and "hunter2" not in account
    assert subject == "meal kits fresh ingredients recipes parents"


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


def valves(caller, count=50):
    rows = "".join(f"Co{n},Industrial valve number {n}\n" for n in range(count))
    api.import_file(caller, "investments", table("company,description\n" + rows))


def test_a_bulk_import_under_way_is_never_no_precedent(memory):
    me = api.connect("fund", wait=False)
    valves(me, 45)
    report = api.answer(me, api.pitch.read(MATCH))
    assert (report.memory.state, "no_comparable" in codes(report)) == ("unavailable", False)
    assert "yet to index 40 records (investments)" in report.memory.note
    assert "no_comparable" in codes(api.answer(me, api.pitch.read(MATCH)))


@pytest.mark.parametrize("wait", [True, False])
def test_a_question_during_a_long_import_leaves_it_to_the_importer(me, wait):
    api.index(me)
    valves(me)
    asker = api.connect("fund", wait=wait)

    def ask(_waiting):
        report = api.answer(asker, api.pitch.read(MATCH), save=False)
        assert report.memory.precedents == ["k"]
        assert "yet to index 50 records (investments)" in report.memory.note
        raise InterruptedError

    with pytest.raises(InterruptedError):
        api.index(me, ask)


def test_a_long_import_of_another_kind_neither_hides_a_new_record_nor_makes_a_gap(memory):
    me = api.connect("fund", wait=False)
    api.import_file(me, "rules", table("Always call customers.", "rules.txt"), api.ReadOptions(desk="pitch"))
    valves(me)
    history = History(me.open_workspace(), me.services.memory, wait=False)
    history.like(Rule, ["Call customers"])
    assert history.complete and Outbox(me.open_workspace()).missing() == {"investments": 50}


def test_the_end_of_a_long_record_is_found_by_meaning(memory):
    filler = "The team met again and went through the agenda of the meeting.\n" * 60
    ending = "Rodents had chewed through the fibre cable. " * 9
    me = team({"long": f"{postmortem('A setting was wrong.', 'WARN pool full')}\n## Notes\n\n{filler}\n{ending}"})
    [scores] = me.services.memory.recall(me.open_workspace(), None, ["rats gnawing network wires"], wait=True).scores
    assert max(scores.values()) > 0.33


def hindsight_holding(monkeypatch, documents, reach):
    """Each passage's document, nearest first, and how many passages a search reaches at each budget."""

    async def count(_client, _bank, _tags):
        return len(documents)

    async def recall(_client, _bank, _query, budget, **_):
        found = documents[: reach[budget]]
        return client.Recalled(results=[{"document_id": id, "scores": {"semantic": 0.5}} for id in found])

    monkeypatch.setattr(client.Client, "acount_memories", count)
    monkeypatch.setattr(client.Client, "arecall", recall)


def test_long_records_do_not_crowd_out_the_rest(memory, monkeypatch):
    hindsight_holding(monkeypatch, ["long"] * 150 + ["short"], {"low": 100, "mid": 300})
    [hits] = Bank(memory.address, "any", 30).search(["valves"], [])
    assert (set(hits.documents), hits.cut_short) == ({"long", "short"}, False)


def test_a_search_that_hindsight_cut_short_is_never_no_precedent(me, monkeypatch):
    api.index(me)
    hindsight_holding(monkeypatch, [f"{n}-subject" for n in range(30)], {"low": 2})
    report = api.answer(me, api.pitch.read(MATCH))
    assert "stopped before it had searched" in report.memory.note and "no_comparable" not in codes(report)


def test_a_search_counts_passages_that_are_far_from_the_query(me, memory):
    api.index(me)
    bank, queries = Bank(memory.address, me.open_workspace().id, 30), [query for query, _ in scale.PAIRS]
    answers = bank.search(queries, ["kind:investments", "part:subject"])
    assert not all(hits.cosines for hits in answers) and not any(hits.cut_short for hits in answers)


def test_mental_models_are_deleted_beyond_the_first_page(memory, monkeypatch):
    held = [f"m{n}" for n in range(230)]

    async def send(_client, method, path, params=None):
        if method == "DELETE":
            return held.remove(path.rpartition("/")[2])
        return {"items": [{"id": id, "name": id} for id in held[params["offset"] :][: min(params["limit"], 100)]]}

    monkeypatch.setattr(client.Client, "_send", send)
    learned.delete_mental_models(Bank(memory.address, "any", 30))
    assert held == []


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


def test_changing_or_erasing_one_record_does_not_wait_for_a_long_import(memory):
    me = api.connect()
    api.import_file(me, "investments", table("id,company,description\na,Anvil,Forges\nb,Bolt,Fasteners\n"))
    api.index(me)
    api.retract(me, "investments", "a", "So that its entry lies under the import's")
    api.import_file(me, "investments", table("company,description\n" + "".join(f"C{n},Kilns\n" for n in range(200))))
    assert api.erase(me, "investments", "a").left_hindsight
    assert precedent("correct", "investments", "b", "--set", "description=Rivets", "--why", "Wrong").status == 0
    held = str(documents_in(memory.address, me.open_workspace().bank))
    assert "Rivets" in held and "Anvil" not in held and "Fasteners" not in held
    assert memory_status(me).waiting > 150


def test_a_process_never_takes_entries_that_wait_for_another_hindsight(memory):
    me = api.connect()
    api.import_file(me, "investments", table(KITS))
    workspace = me.open_workspace()
    index = Index(workspace, me.services.memory.bank(workspace, wait=True))
    index.ensure()
    Outbox(workspace).start_over("another home's")
    with pytest.raises(api.PrecedentError, match="Another Hindsight"):
        index.advance()
    assert memory_status(me).waiting == 1
