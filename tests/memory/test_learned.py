"""Reflect, observations and mental models on the real server, with its built-in stand-in for a language model."""

import time

import pytest

from core import api
from core.desks.ap.records.history import Resolution
from core.desks.incident.rules.runbook import GENERATED
from core.engine.inspector import insights
from core.evidence.report import Basis
from core.memory import learned
from core.memory.embedded.server import EmbeddedServer
from core.memory.history import History
from tests.support.incidents import postmortem, team
from tests.support.payables import Company

QUESTION = "How have we handled extra charges from Acme?"


def eventually(look):
    for _ in range(120):
        if found := look():
            return found
        time.sleep(0.5)
    pytest.fail("Hindsight did not get there in a minute")


@pytest.mark.slow
def test_what_hindsight_generates_leads_to_records_and_goes_with_them(embedded, monkeypatch):
    plan = EmbeddedServer._plan
    llm = {"LLM_PROVIDER": "mock", "ENABLE_AUTO_CONSOLIDATION": "false"}  # as if indexed before reflection was on
    monkeypatch.setattr(EmbeddedServer, "_plan", lambda s: plan(s).model_copy(update={"llm": llm}))
    company = Company()
    company.approvals()
    me, workspace = company.me, company.me.open_workspace()
    api.index(me)
    keys = {record.key for record in api.records(me, "resolutions")}

    def mental_model():
        return History(workspace, me.services.memory, wait=True).mental_model("Acme", QUESTION, [Resolution])

    def shown(form):
        return [{record.key for record in item.records} for item in insights(me) if item.form == form]

    text, records = eventually(mental_model)
    assert text and {record.key for record in records} == keys == shown("mental model")[0]
    assert all(sources <= keys for sources in eventually(lambda: shown("observation")))
    assert api.ask_memory(me, QUESTION).details["answered_by"] == "reflect"

    gone = shown("observation")[0].pop()
    api.retract(me, "resolutions", gone, "Entered twice")
    assert (mental_model(), insights(me)) == (None, [])
    api.index(me)
    assert not any(gone in sources for sources in shown("observation") + shown("mental model"))
    assert {record.key for record in eventually(mental_model)[1]} == keys - {gone}

    api.erase(me, "resolutions", min(keys - {gone}))
    assert not [
        item for item in learned.generated(me.services.memory.bank(workspace, True)) if item.form == "mental model"
    ]

    a_runbook_gains_its_mental_model_as_generated_text()


def a_runbook_gains_its_mental_model_as_generated_text():
    steps = ("Raised the limit", "worked"), ("Restarted pgbouncer", "no effect")
    me = team({key: postmortem("pgbouncer reached max_client_conn.", "WARN pool full", *steps) for key in ("a", "b")})
    api.index(me)

    def generated(**options):
        book = api.incident.runbook(me, "orders-api", **options)
        claims = [claim for claim in book.claims if claim.section == GENERATED]
        cited = {item.record.key for item in book.evidence for claim in claims if item.id in claim.evidence}
        return claims and ({claim.basis for claim in claims}, cited)

    assert eventually(generated) == ({Basis.GENERATED}, {"a", "b"})
    assert not generated(generated=False)
    api.retract(me, "postmortems", "a", "Entered twice")
    assert not generated()
    api.index(me)
    assert eventually(generated) == ({Basis.GENERATED}, {"b"})
