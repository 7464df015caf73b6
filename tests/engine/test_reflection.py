"""The switch and its test, through the real groq SDK; and an observation made a rule."""

import pytest

from core import api, settings
from core.engine import promotion
from core.engine.configuration import save_settings, switch_reflection
from core.engine.inspector import insights
from core.engine.reflection import check_reflection
from core.ledger.records import record_id
from core.memory import learned
from core.memory.embedded.server import EmbeddedServer
from tests.support.commands import precedent
from tests.support.payables import Company
from tests.support.servers import completion, refusal

FREE, PAID = ({"x-ratelimit-limit-tokens": limit} for limit in ("8000", "250000"))


@pytest.fixture
def keyed(model, monkeypatch):
    monkeypatch.setenv("HINDSIGHT_API_URL", "")
    monkeypatch.delenv("PRECEDENT_LLM_KEY")
    save_settings(api.connect(), {"PRECEDENT_LLM_KEY": "first-key"})
    return model


def hindsights_model():
    plan = EmbeddedServer(settings.load())._plan().llm
    return plan.get("LLM_MODEL"), plan.get("LLM_API_KEY")


def test_reflection_goes_on_with_the_desks_key_only_if_its_limits_allow_it(keyed):
    refused = [
        (completion("Yes", headers=FREE), "8,000 tokens a minute"),
        (refusal(429, x_ratelimit_limit_tokens="8000"), "8,000 tokens a minute"),
        (refusal(429, x_ratelimit_limit_tokens="250000"), "at its rate limit"),
        (refusal(401), "refused the key"),
    ]
    for reply, why in refused:
        keyed.script = [reply]
        with pytest.raises(api.BadInput, match=why):
            switch_reflection(api.connect(), True)
        assert hindsights_model() == (None, None)
    keyed.script = [completion("Yes", headers=PAID)]
    assert precedent("reflection", "--json").json["ok"] and hindsights_model() == (None, None)
    assert precedent("reflection", "--on", "--json").json["on"] and hindsights_model() == ("large", "first-key")
    assert keyed.requests[-1].headers["authorization"] == "Bearer first-key"
    assert precedent("reflection", "--off").status == 0 and hindsights_model() == (None, None)


def test_a_new_key_is_tested_before_reflection_follows_it(keyed):
    keyed.script = [completion("Yes"), completion("Yes", headers=PAID), completion("Yes", headers=FREE)]
    assert "states no limit" in switch_reflection(api.connect(), True)
    assert save_settings(api.connect(), {"PRECEDENT_LLM_KEY": "second-key"}) == ""
    assert hindsights_model() == ("large", "second-key")
    assert "Reflection is now off" in save_settings(api.connect(), {"PRECEDENT_LLM_KEY": "free-key"})
    assert (hindsights_model(), settings.load().model_key) == ((None, None), "free-key")


def test_a_model_named_for_hindsight_is_on_by_itself_and_never_gets_another_servers_key(keyed, monkeypatch):
    monkeypatch.setenv("PRECEDENT_MEMORY_LLM_MODEL", "own")
    assert hindsights_model() == ("own", "none")
    with pytest.raises(api.BadInput, match="only there"):
        switch_reflection(api.connect(), False)
    monkeypatch.setenv("PRECEDENT_REFLECTION", "true")
    assert hindsights_model() == ("own", "none")
    monkeypatch.setenv("PRECEDENT_MEMORY_LLM_KEY", "its-key")
    assert (hindsights_model(), keyed.requests) == (("own", "its-key"), [])


def test_with_no_key_or_with_another_hindsight_the_test_says_so(monkeypatch):
    assert "existing Hindsight" in check_reflection(api.connect()).detail
    monkeypatch.setenv("HINDSIGHT_API_URL", "")
    assert "no key" in check_reflection(api.connect()).detail


def test_a_manager_promotes_an_observation_while_its_records_stand(memory, monkeypatch):
    company = Company("firm")
    company.approvals(count=1)
    me = company.me
    api.index(me)
    [record] = api.records(me, "resolutions")
    behind = [record_id(me.required_workspace(), "resolutions", record.key)]
    made = learned.Generated("observation", "", "Extra charges from Acme get approved.", behind)
    monkeypatch.setattr(learned, "generated", lambda _: [made])
    id = promotion.id_of(insights(me)[0])
    api.grant(me, "clerk@example.com", "analyst", ["ap"])
    api.grant(me, "clerk@example.com", "manager", ["pitch"])
    with pytest.raises(api.Forbidden):
        promotion.promote(api.connect_as("clerk@example.com", "firm"), id)
    with pytest.raises(api.BadInput, match="Choose the desk"):
        promotion.promote(me, id, "pitch")
    rule = precedent("promote", id, "--workspace", "firm", "--json").json
    assert (rule["body"]["desk"], rule["body"]["text"], rule["standing"]) == ("ap", made.text, "statement")
    with pytest.raises(api.BadInput, match="already"):
        promotion.promote(me, id)
    api.retract(me, "resolutions", record.key, "Entered twice")
    api.index(me)
    with pytest.raises(api.BadInput, match="changed or gone"):
        promotion.promote(me, id, text="Approve freight from Acme.")
