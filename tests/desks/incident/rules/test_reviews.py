import pytest

from core import api
from core.desks.incident.records import Webhook
from core.desks.incident.service.tokens import admit
from core.errors import WrongToken
from core.ledger.changes import changing
from tests.desks.incident.rules.test_plan import ALERT, LINE
from tests.support.incidents import postmortem, said, team, triage

CAUSE = "pgbouncer reached max_client_conn."


def told(day, cause=CAUSE, logs=LINE, step="Raised the pgbouncer limit"):
    return postmortem(cause, logs, (step, "worked"), day=f"2026-03-0{day}")


def retire_the_belief(me):
    [belief] = api.beliefs(me, "incident")
    return api.review(me, belief.id, api.Ruling("retired", "It hid the cause")).id


def state(me):
    """What the page of beliefs shows, and whether the plan and the runbook advise the step."""
    runbook = [claim.code for claim in api.incident.runbook(me, "orders-api").claims]
    shown = {belief.id: belief.is_set_aside for belief in api.beliefs(me, "incident")}
    return shown, "pgbouncer limit" in said(triage(me, ALERT), "do"), "worked" in runbook


@pytest.mark.parametrize(
    "remove",
    [lambda me: api.retract(me, "postmortems", "b", "Twice"), lambda me: api.erase(me, "postmortems", "b")],
    ids=["retracted", "erased"],
)
def test_a_review_holds_while_incidents_come_and_go(remove):
    reworded = "A sale took pgbouncer to its max_client_conn."
    me = team({"b": told(2), "c": told(3, reworded, LINE, "Increased the pgbouncer limit to 900")})
    id = retire_the_belief(me)
    retired = {id: True}, False, False
    remove(me)
    assert state(me) == retired
    team({"a": told(1, "pgbouncer had hit max_client_conn overnight.")})
    assert state(me) == retired
    api.review(me, id, api.Ruling("restored"))
    assert state(me) == ({id: False}, True, True)
    assert triage(me, ALERT).beliefs == [id]


def test_a_review_holds_when_the_cause_is_told_in_other_words():
    me = team({"b": told(2)})
    retired = {retire_the_belief(me): True}, False, False
    api.incident.correct(me, "b", api.incident.Correction(cause="A sale brought more shoppers than ever."))
    assert state(me) == retired
    team({"c": told(3, "Marketing mailed everyone at once.").replace("Service:", "Repeats: b\nService:")})
    api.retract(me, "postmortems", "b", "Twice")
    assert state(me) == retired


def test_a_review_does_not_spread_to_the_same_step_under_another_trigger():
    me = team({"old": told(1, "The certificate had expired.", "ERROR x509: certificate has expired")})
    retire_the_belief(me)
    team({"new": told(2)})
    api.retract(me, "postmortems", "old", "Not ours")
    shown, *advised = state(me)
    assert (list(shown.values()), advised) == ([False], [True, True])


def test_a_correction_on_the_memory_page_gives_a_new_signature_and_keeps_no_secret():
    me = team({"pm": told(1)})
    line = "ERROR x509: certificate has expired"
    changes = {"cause": "The certificate had expired. password=hunter2222", "logs": [line]}
    past = api.correct(me, "postmortems", "pm", changes, "It was misread").body
    assert "hunter2222" not in past.cause
    assert past.quotes["cause"][0].where == "corrected"
    team({"pm": told(1).replace("Noor Haddad", "Ada Okafor")})
    assert triage(me, ALERT).verdict == "new_trigger"
    assert triage(me, f"Pool exhausted on orders-api\n{line}").verdict == "seen_before"


def test_a_webhook_whose_record_was_erased_can_be_turned_on_again():
    me = team()
    old = api.incident.make_token(me)
    with changing(me.open_workspace(), me.actor) as changes:
        changes.erase(Webhook, "incident")
    assert not api.incident.webhook_is_on(me)
    admit(me, api.incident.make_token(me))
    with pytest.raises(WrongToken):
        admit(me, old)
    api.incident.revoke_token(me)
    assert not api.incident.webhook_is_on(me)
