import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import api
from core.desks.ap.records import Resolution
from core.memory.embedded.server import EmbeddedServer
from core.memory.history import History
from tests.support.payables import Company
from tests.support.pitches import MATCH, load_fund
from tests.support.servers import Reply, ScriptedModel


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def audit(caller):
    return api.answer(caller, api.pitch.read(MATCH))


def processes(server):
    state = server.files.read()
    return [state.keeper, state.hindsight, state.postgres]


def test_one_server_starts_for_all_survives_kills_and_stops(embedded, home):
    (home.parent / ".env").write_text("HINDSIGHT_API_HOST=0.0.0.0\n")
    me = api.connect()
    server = me.services.memory.server
    load_fund(me)
    early = audit(api.connect(wait=False))
    assert (early.memory.state, early.details["figures"]["mrr"]) == ("unavailable", "96000")

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: EmbeddedServer(me.services.settings).endpoint(True), range(3)))) == 1
    assert "inv-01" in audit(me).memory.precedents
    first = processes(server)
    listening = {c.laddr.ip for p in first for c in p.running().net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}
    assert first[2].running().uids().real != 0
    assert stat.S_IMODE((home / "memory" / "state.json").stat().st_mode) == 0o600

    first[0].running().kill()
    first[2].running().kill()
    until(lambda: not first[0].running())
    assert "inv-01" in audit(me).memory.precedents
    assert not any(process.running() for process in first)

    second = processes(server)
    assert api.stop_memory(me) and not api.stop_memory(me)
    assert not any(process.running() for process in second)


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
    assert report.memory.state == "unavailable" and "PRECEDENT_EMBEDDING_MODEL" in report.memory.note
    assert api.memory_status(me).phase == "failed" and api.memory_status(me).waiting > 25
    assert "No comparable" not in report.model_dump_json()


def test_hindsight_can_have_its_own_model_and_ends_when_idle(embedded, model, monkeypatch):
    monkeypatch.setenv("PRECEDENT_LLM_URL", "")
    monkeypatch.setenv("PRECEDENT_MEMORY_IDLE_MINUTES", "0.25")
    api.save_settings(api.connect(), {"PRECEDENT_MEMORY_LLM_MODEL": "own", "PRECEDENT_MEMORY_LLM_URL": model.url})
    me = api.connect()
    load_fund(me)
    assert "inv-01" in audit(me).memory.precedents  # although that model only ever fails
    assert "its own model own" in api.memory_status(me).detail
    until(lambda: any(request.body.get("model") == "own" for request in model.requests))
    until(lambda: api.memory_status(me).phase == "stopped")


@pytest.mark.slow
def test_a_killed_hindsight_restarts_and_deleted_data_is_rebuilt(embedded, home):
    me = api.connect()
    load_fund(me)
    api.index(me)
    server = me.services.memory.server
    hindsight = processes(server)[1]
    hindsight.running().kill()
    until(lambda: processes(server)[1] not in (hindsight, None))
    assert "inv-01" in audit(me).memory.precedents
    api.stop_memory(me)
    shutil.rmtree(home / "memory")
    assert "inv-01" in audit(me).memory.precedents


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
