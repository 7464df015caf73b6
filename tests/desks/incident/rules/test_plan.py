from datetime import date

import pytest

from core import api
from core.desks.incident.rules.steps import reusable
from core.evidence.fixes import Fix
from core.evidence.records import Draft
from core.ledger.changes import changing
from core.ledger.outbox import Outbox
from core.ledger.records import record_id
from tests.desks.incident.rules.test_anchoring import TRACES
from tests.support.commands import precedent
from tests.support.incidents import postmortem, said, team, triage
from tests.support.servers import completion

LINE = "10:00:00 WARN pgbouncer: no more connections allowed (max_client_conn)"
ALERT = f"Pool exhausted on orders-api\n{LINE}"


def history(*incidents, rules=""):
    cause = "pgbouncer reached max_client_conn."
    files = {f"pm{n}": postmortem(cause, LINE, *steps, day=f"2026-03-0{n}") for n, steps in enumerate(incidents, 1)}
    return team(files, rules)


def test_mixed_results_are_counted_and_what_ever_backfired_is_not_advised():
    me = history(
        [("Restarted pgbouncer", "worked"), ("Raised the pool size", "worked")],
        [("Bounced the pgbouncer pods", "no effect"), ("Increased pool size to 90", "made it worse")],
        [("Restarting pgbouncer", "worked")],
    )
    report = triage(me, ALERT)
    assert report.details["do"][0] == (
        "Restarting pgbouncer: worked 2 of 3 times (pm3, 2026-03-03; pm1, 2026-03-01), "
        "had no effect 1 of 3 times (pm2, 2026-03-02)."
    )
    assert "made it worse 1 of 2 times (pm2, 2026-03-02)" in said(report, "avoid")
    assert "pool size" not in said(report, "do")
    assert report.details["ask"][0].startswith("Noor Haddad")
    assert all(text in report.details["chat"] for part in ("do", "avoid", "ask") for text in report.details[part])


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (
            "kubectl rollout undo deploy/api --to-revision=41",
            "kubectl rollout undo deploy/api --to-revision=<revision>",
        ),
        ("Rolled back to v2.14.1", "Rolled back to <revision>"),
        ("Reverted 9f3c2ab", "Reverted <revision>"),
        ("helm rollback api 17", "helm rollback api <revision>"),
        ("Restarted pgbouncer on db-prod-03.example.net", "Restarted pgbouncer on <host>"),
        ("Drained ip-10-0-3-17.ec2.internal", "Drained <host>"),
        ("Deleted api-7d9f8c6b5d-x2x9z", "Deleted api-<pod>"),
        ("Raised max_client_conn from 400 to 800 on S3", "Raised max_client_conn from 400 to 800 on S3"),
    ],
)
def test_an_old_revision_or_host_becomes_a_placeholder(step, expected):
    assert reusable(step) == expected


def test_rules_are_in_every_plan_word_for_word_and_outrank_a_step():
    rollback = "Roll back with `ship undo --to v1.2.3  --host db-01`, never by hand."
    me = history([("Restarted pgbouncer", "worked")], rules=f"{rollback}\nNever restart pgbouncer.")
    assert f"Team rule: {rollback}" in triage(me, "The printer is jammed").details["do"]
    report = triage(me, ALERT)
    assert "restarted pgbouncer" not in said(report, "do")
    assert "a team rule forbids it" in said(report, "avoid")
    assert "Team rule" not in triage(me, ALERT, memory=False).details["chat"]


def test_only_what_the_engineer_marks_becomes_memory():
    me = team()
    alert = "orders-api returns 500\n" + TRACES["python"].format("fees", "split", 3)
    first = triage(me, alert)
    assert triage(me, alert).verdict == "first_time"
    assert precedent("record", first.id, "--workspace", "ops").status == 2
    assert precedent("record", first.id, "--worked", "A slip", "--workspace", "ops").status == 0
    assert precedent("record", first.id, "--not-tried", "A slip", "--workspace", "ops", "--json").status == 0
    assert api.incident.postmortems(me)[0].body.actions == ()
    marks = ("--worked", "Pinned the fee table", "--worse", "Restarted the pods", "--by", "Jo")
    assert precedent("record", first.id, "--confirm", *marks, "--workspace", "ops").status == 0
    second = triage(me, alert)
    assert (second.verdict, second.details["ask"][0][:3]) == ("seen_before", "Jo:")
    api.incident.record(me, second.id, api.incident.Happened(confirm=True, steps=[("1", "worked")]))
    third = triage(me, alert)
    assert "pinned the fee table: worked 2 of 2 times" in said(third, "do")
    assert "restarted the pods: made it worse (" in said(third, "avoid")


@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_a_recorded_trace_is_known_again(trace):
    me = team()
    first = triage(me, trace.format("Fees", "split", 3))
    api.incident.record(me, first.id, api.incident.Happened(cause="An empty basket."))
    verdicts = [triage(me, trace.format(name, "split", 8)).verdict for name in ("Fees", "Tax")]
    assert verdicts == ["seen_before", "first_time"]


def test_a_confirmed_pipeline_incident_is_an_outage_until_it_is_retracted():
    me = team()
    report = triage(me, "The nightly job failed on orders-etl")
    assert api.records(me, "outages") == []
    happened = api.incident.Happened(cause="The source was late.", on=date(2026, 3, 2))
    key = api.incident.record(me, report.id, happened).key
    assert [(r.body.cause, r.body.starts) for r in api.records(me, "outages")] == [("pipeline", date(2026, 3, 2))]
    api.retract(me, "postmortems", key, "a drill")
    assert api.records(me, "outages") == []


def test_a_supervisors_fix_is_precedent_for_the_same_crash_only():
    me = team()
    fix = Fix(title="Default a missing id", before="a", after="b", origin="supervisor", fixed_on=date(2026, 3, 1),
              exception="KeyError", function="split", path="jobs/fees.py")  # fmt: skip
    with changing(me.open_workspace(), "supervisor") as changes:
        changes.save([Draft("fix-1", fix, "a crash")], "healed")
    report = triage(me, TRACES["python"].format("fees", "split", 3))
    assert (report.verdict, report.memory.precedents) == ("seen_before", ["fix-1"])
    assert "default a missing id" in said(report, "do")
    assert triage(me, TRACES["python"].format("tax", "split", 3)).verdict == "first_time"


def test_the_plan_the_beliefs_and_the_runbook_agree_and_obey_a_manager():
    me = history(
        [("Restarted pgbouncer", "no effect")], [("Restarted pgbouncer", "no effect"), ("Raised the limit", "worked")]
    )
    listed = {b["text"].partition(",")[0]: b["id"] for b in precedent("beliefs", "--workspace", "ops", "--json").json}
    assert listed.keys() == {"“Restarted pgbouncer” never helped: 0 of 2", "“Raised the limit” worked: 1 of 1"}
    assert set(triage(me, ALERT).beliefs) == set(listed.values())
    book = {claim.code: claim.text for claim in api.incident.runbook(me, "Orders-API").claims}
    assert book["no_effect"] in triage(me, ALERT).details["avoid"]
    api.review(me, listed["“Raised the limit” worked: 1 of 1"], api.Ruling("retired", "it hid the cause"))
    report = triage(me, ALERT)
    assert "raised the limit" not in said(report, "do")
    assert "belief_set_aside" in [claim.code for claim in report.claims]


def test_the_models_read_is_blind_shared_by_both_lanes_and_names_nothing_absent(model):
    def reply(request):
        cite = [request.id_of("lookup")]
        causes = ("The tax lookup is slow.", "PgBouncer is saturated.", "It takes 9 seconds.")
        return completion({"remarks": [{"topic": "cause", "text": text, "sources": cite} for text in causes]})

    me = history([("Restarted pgbouncer", "worked")], rules="Never flush the cache.")
    model.script, model.requests[:] = [reply], []
    both = api.compare(me, api.incident.read("Pool exhausted\n10:00:00 WARN tax lookup took 4s"))
    assert len(model.requests) == 1
    assert not any(word in model.requests[0].prompt for word in ("pgbouncer", "flush"))
    for report in (both.on, both.off):
        assert [c.text for c in report.claims if c.basis == "generated"] == ["Possible cause: The tax lookup is slow."]
        assert report.withheld == 2


def test_recall_finds_a_symptom_in_other_words(memory):
    me = team(
        {"mail": postmortem("A template was empty.", "", symptom="Customers get no receipt emails", service="mailer")}
    )
    assert triage(me, "Shoppers say that their emailed purchase receipts never arrive").memory.precedents == ["mail"]
    report = triage(me, "The warehouse scanner shows the wrong shelf")
    assert (report.verdict, report.memory.state) == ("first_time", "on")


def test_a_passage_deep_in_a_postmortem_is_found_until_it_is_retracted(memory):
    filler = "\n\n".join(
        f"At {hour}:00 the team met and went through the dashboards once more." * 4 for hour in range(12)
    )
    deep = (
        f"# A bad Tuesday\n\n{filler}\n\nIn the end, rodents had gnawed through the fibre optic cable in the basement."
    )
    me = team({"deep": deep, "other": "# Billing\n\nInvoices were sent twice.", "third": "# Search\n\nIt was stale."})
    alert = "Mice chewed the network wiring downstairs"
    assert triage(me, alert).memory.nearest[0] == "deep"
    workspace, server = me.open_workspace(), me.services.memory
    Outbox(workspace).start_over(server.bank(workspace, True).endpoint.identity)  # as release 0.1.0 left a bank
    Outbox(workspace).done(Outbox(workspace).newest(10))
    server.bank(workspace, True).write([], [f"{record_id(workspace, 'postmortems', 'deep')}-passages"])
    assert triage(me, alert).memory.nearest[0] == "deep"
    api.retract(me, "postmortems", "deep", "A drill")
    triage(me, alert)
    assert len(server.search(workspace, "postmortems", alert, True)) == 2


def test_the_demos_replay_finds_fixes_and_repeats_no_backfire():
    me = api.connect("demo")
    api.load_demo(me, ["incident"])
    verdicts = [api.answer(me, api.incident.read(path)).verdict for path in api.examples("incident")]
    assert verdicts == ["seen_before", "new_trigger", "new_trigger", "new_trigger"]
    proof = api.replay(me, "incident")
    assert (len(proof.cases), proof.leaks, [case.key for case in proof.cases if case.worse]) == (42, [], [])
    recognised = [case for case in proof.cases if case.on.scores.get("cited")]
    assert len(recognised) >= 8 and all(case.on.scores["fix"] > case.off.scores["fix"] for case in recognised)
    [cited] = [measure for measure in proof.measures if measure.name == "cited"]
    assert (cited.informed.cases, cited.control.cases) == (17, 0)  # the repeats that were missed count too


def test_a_runbook_heads_an_incident_with_its_own_title_and_passes_no_line_off_as_confirmed():
    line = "ERROR tank: snapshot rotation failed, the storage pool is full"
    me = team({"pm": postmortem("Snapshot rotation failed.", line, symptom="Storage pool is full")})
    book = api.incident.runbook(me, "orders-api")
    assert book.sections[0].startswith("1. Storage pool is full")
    assert next(claim.text for claim in book.claims if claim.code == "signature").startswith(
        "Recognised by these lines, which nobody"
    )
