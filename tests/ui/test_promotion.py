from core import api
from core.ledger.records import record_id
from core.memory import learned
from tests.support.payables import Company
from tests.ui.test_ask_and_settings import labelled, pressed
from tests.ui.test_pages import alone, opened, text_of  # noqa: F401

SEEN = "Extra charges from Acme get approved."


def test_an_observation_is_listed_once_and_stays_in_sight_while_it_becomes_a_rule(memory, monkeypatch):
    company = Company("firm")
    company.approvals(count=2)
    me = company.me
    api.index(me)
    keys = [record.key for record in api.records(me, "resolutions")]
    ids = [record_id(me.required_workspace(), "resolutions", key) for key in keys]
    monkeypatch.setattr(
        learned, "generated", lambda _: [learned.Generated("observation", "", SEEN, [id]) for id in ids]
    )
    tab = {"beliefs_tab": "Hindsight's own"}
    app = opened("beliefs", workspace="firm", tab="Hindsight's own")
    assert text_of(app).count(SEEN) == 1 and all(f">{key}</a>" in text_of(app) for key in keys)

    labelled(app.text_area, "The rule").set_value("x" * 2001)
    assert "up to 2,000 characters" in pressed(app, "Make it a rule", **tab)
    assert len(labelled(app.text_area, "The rule").value) == 2001

    company.approvals(count=1, day="2026-06-01")  # a colleague's new record, which waits to be indexed
    labelled(app.text_area, "The rule").set_value("Approve Acme's freight.")
    assert "It is a rule at AP queue" in pressed(app, "Make it a rule", **tab) and not app.text_area
    assert [rule.body.text for rule in api.records(me, "rules")] == ["Approve Acme's freight."]

    api.correct(me, "resolutions", keys[0], {"decision": "rejected"}, "Mistyped")
    app.session_state["beliefs_tab"] = "Hindsight's own"
    assert SEEN not in text_of(app.run()) and "Memory is indexing" in text_of(app)
