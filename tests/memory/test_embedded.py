import queue
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import api
from core.desks.ap.records.history import Resolution
from core.engine.configuration import save_settings
from core.engine.memory_index import memory_status, stop_memory
from core.errors import with_hints
from core.memory.embedded.logs import Relay
from core.memory.embedded.postgres import Postgres
from core.memory.embedded.server import EmbeddedServer
from core.memory.history import History
from tests.faults.running import until
from tests.support.payables import Company
from tests.support.pitches import MATCH, load_fund
from tests.support.servers import Reply, ScriptedModel


def audit(caller):
    return api.answer(caller, api.pitch.read(MATCH))


def processes(server):
    state = server.files.read()
    return [state.keeper, state.hindsight, state.postgres]


def test_the_log_keeps_no_key_and_once_cases_arrive_no_message(capsys):
    lines = queue.Queue()
    relay = Relay(iter(lines.get, None), ["hunter2"])
    lines.put(b"cannot reach postgres:hunter2@host")
    assert until(lambda: capsys.readouterr().err).startswith("cannot reach postgres:[hidden]@host")
    relay.serving = True
    for line in ('  File "/a/b.py", line 3, in retain', "pg.DataError: bad Zanzibar", "Zanzibar, line two"):
        lines.put(line.encode())
    lines.put(None)
    relay.finish()
    assert capsys.readouterr().err.strip() == 'File "/a/b.py", line 3, in retain\npg.DataError'


@pytest.mark.parametrize("model", ["nobody/nothing", "/no/such/folder"])
def test_a_missing_embedding_model_is_named_with_its_mend(embedded, monkeypatch, tmp_path, model):
    with ScriptedModel() as hub:
        hub.script = [Reply(404)]
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("PRECEDENT_EMBEDDING_MODEL", model)
        me = api.connect()
        load_fund(me)
        report = audit(me)
    assert report.memory.state == "unavailable" and "PRECEDENT_" not in report.memory.note
    assert "PRECEDENT_EMBEDDING_MODEL" in with_hints(report.memory.note)
    assert memory_status(me).phase == "failed" and memory_status(me).waiting > 25
    assert "No comparable" not in report.model_dump_json()


@pytest.mark.slow
def test_hindsight_can_have_its_own_model_and_ends_when_idle(embedded, model, monkeypatch):
    monkeypatch.setenv("PRECEDENT_LLM_URL", "")
    monkeypatch.setenv("PRECEDENT_MEMORY_IDLE_MINUTES", "0.25")
    save_settings(api.connect(), {"PRECEDENT_MEMORY_LLM_MODEL": "own", "PRECEDENT_MEMORY_LLM_URL": model.url})
    me = api.connect()
    load_fund(me)
    assert "inv-01" in audit(me).memory.precedents  # although that model only ever fails
    assert "its own model own" in memory_status(me).detail
    until(lambda: any(request.body.get("model") == "own" for request in model.requests))
    until(lambda: memory_status(me).phase == "stopped")


@pytest.mark.slow
def test_a_question_during_the_start_is_answered_and_kills_during_the_start_are_outlived(embedded):
    me = api.connect()
    server = me.services.memory.server
    load_fund(me)
    early = audit(api.connect(wait=False))
    assert (early.memory.state, early.details["figures"]["mrr"]) == ("unavailable", "96000")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(audit, me)
        hindsight = until(lambda: processes(server)[1])
        hindsight.running().kill()
        until(lambda: processes(server)[1] not in (hindsight, None))
        first = processes(server)
        first[0].running().kill()
        first[2].running().kill()
        assert "inv-01" in waiting.result().memory.precedents
    assert not any(process.running() for process in first)


@pytest.mark.slow
def test_a_hung_hindsight_is_replaced(embedded, monkeypatch):
    monkeypatch.setenv("PRECEDENT_MEMORY_TIMEOUT", "4")
    me = api.connect()
    server = me.services.memory.server
    load_fund(me)
    server.endpoint(wait=True)
    hung = processes(server)[1]
    hung.running().suspend()
    assert "did not answer within 4 seconds" in audit(me).memory.note
    until(lambda: not hung.running())
    monkeypatch.setenv("PRECEDENT_MEMORY_TIMEOUT", "")
    assert "inv-01" in audit(api.connect()).memory.precedents


@pytest.mark.slow
def test_data_that_is_deleted_or_damaged_is_rebuilt_from_the_ledger(embedded, home):
    me = api.connect()
    server = me.services.memory.server
    load_fund(me)

    def rebuilt():
        assert "inv-01" in audit(me).memory.precedents
        return server.files.read().identity

    identities = [rebuilt()]
    data, before = Postgres(server._plan()).folder / "data", processes(server)
    shutil.rmtree(data)
    until(lambda: not before[1].running())
    identities.append(rebuilt())

    before = processes(server)
    shutil.rmtree(home / "memory")
    identities.append(rebuilt())
    assert not any(process.running() for process in before)

    stop_memory(me)
    (data / "global" / "pg_control").write_bytes(b"damaged")
    assert len({*identities, rebuilt()}) == 4


@pytest.mark.slow
def test_a_reflection_leads_back_to_current_records(embedded, monkeypatch):
    plan = EmbeddedServer._plan
    monkeypatch.setattr(EmbeddedServer, "_plan", lambda s: plan(s).model_copy(update={"llm": {"LLM_PROVIDER": "mock"}}))
    company = Company()
    company.approvals()
    api.index(company.me)
    history = History(company.me.open_workspace(), company.me.services.memory, wait=True)
    text, records = history.reflection("How have we handled extra charges from Acme?", [Resolution])
    assert text and {record.body.vendor for record in records} == {"Acme"}
