import json
from dataclasses import replace

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks import pitch
from core.desks.ap import desk as ap_desk
from core.desks.pitch import desk as pitch_desk
from core.engine.grades import grade
from core.engine.saved_replays import GONE, OUTDATED, last_replay
from core.engine.snapshots import scratch_id
from core.errors import MemoryUnavailable
from core.evidence import proof_text
from core.evidence.findings import working
from core.evidence.proof import paired
from core.ledger.schema import metadata
from core.memory.banks import Bank
from core.memory.service import Memory
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.payables import Company, invoice
from tests.support.servers import completion

DEALS = """id,company,description,sector,invested_on,outcome,outcome_on,lesson
a,Alder,Weekly meal kits with recipes delivered to families,Food,2019-01-01,written_off,2021-06-01,Churn ate it
b,Birch,Meal kits and recipes delivered weekly to busy families,Food,2020-01-01,exited,2020-06-01,
c,Cedar,Recipe meal kits delivered to families each week,Food,2022-01-01,active,,
d,Damson,Satellite images of crops for insurers,Space,2022-01-01,written_off,,Undated loss
e,Elm,Weekly meal kits delivered to families with recipes,Food,,active,,
"""


def everything(caller):
    with caller.services.database.read() as connection:
        return {name: connection.execute(sa.select(stored)).all() for name, stored in metadata.tables.items()}


def measure(proof, name):
    return next(found for found in proof.measures if found.name == name)


def test_nothing_from_the_future_is_known_and_the_workspace_is_untouched(memory, monkeypatch):
    me, seen = api.connect("fund"), {}
    api.import_file(me, "investments", table(DEALS))
    api.import_file(
        me, "rules", table("Since 2021-01-01: Call customers.\nWritten down today."), api.ReadOptions(desk="pitch")
    )
    before, conclude = everything(me), pitch_desk.DESK.conclude

    def spied(read, history):
        [report] = conclude(read, history)
        seen.setdefault(report.title, report)
        return [report]

    monkeypatch.setattr(pitch_desk, "DESK", replace(pitch_desk.DESK, conclude=spied))
    proof = api.replay(me, pitch.LISTING.name)
    known = {
        name: {deal["key"]: deal["outcome"] for deal in report.details["comparables"]} for name, report in seen.items()
    }
    assert known == {"Alder": {}, "Birch": {"a": "active"}, "Cedar": {"a": "written_off", "b": "exited"}, "Damson": {}}
    told = {name: report.model_dump_json() for name, report in seen.items()}
    assert "Churn" not in told["Birch"] and "Churn" in told["Cedar"]
    assert (
        "Call customers" not in told["Birch"]
        and "Call customers" in told["Cedar"]
        and "Written down" not in told["Cedar"]
    )
    assert ([case.key for case in proof.cases if case.control], proof.leaks) == (["a", "d"], [])
    assert (measure(proof, "found").informed.on, measure(proof, "invented").informed.on) == (1, 0)
    assert any("too few" in note for note in proof.notes) and any("no date" in note for note in proof.notes)
    assert everything(me) == before
    assert not Bank(memory.address, scratch_id(me.required_workspace(), "pitch"), 20).exists()


def test_only_the_lane_with_hindsight_finds_a_company_by_its_meaning(memory, monkeypatch):
    me = api.connect("fund")
    api.import_file(me, "investments", table(DEALS))
    proof = api.replay(me, "pitch")
    found = measure(proof, "found")
    assert (found.informed.on, found.informed.ledger, found.informed.off) == (1, 0, 0)
    assert (found.hindsight_adds.better, found.ledger_adds.better) == (2, 0)
    assert [case.found_by_hindsight for case in proof.cases] == [0, 1, 0, 3]
    assert (proof.work["on"].recalls, proof.work["ledger"].recalls, proof.incomplete) == (4, 0, 0)

    def down(*_):
        raise MemoryUnavailable("It is down.")

    monkeypatch.setattr(Memory, "recall", down)
    proof = api.replay(me, "pitch")
    [said] = proof_text.on_hindsight(proof)
    assert "4 of 4 cases, so this replay cannot say" in said and not proof_text.hindsight_rows(proof)


def test_a_saved_replay_opens_as_it_was_and_holds_no_words_of_an_erased_record(memory):
    me = api.connect("fund")
    api.import_file(me, "investments", table(DEALS.replace("\na,", "\nalder-kits,")))
    assert last_replay(me, "pitch") is None
    proof = api.replay(me, "pitch")
    assert last_replay(me, "pitch") == proof and "alder-kits" in proof.cases[1].precedents
    assert precedent("replay", "pitch", "--saved", "--workspace", "fund", "--json").json == proof.model_dump(
        mode="json"
    )
    [file] = me.files().rglob("*.json")
    assert "alder" not in file.read_text().lower()

    api.erase(me, "investments", "alder-kits")
    after = last_replay(me, "pitch")
    assert "alder" not in after.model_dump_json().lower() and OUTDATED in after.notes
    assert [case.title for case in after.cases] == [GONE, "Birch", "Damson", "Cedar"]
    assert precedent("replay", "code", "--saved", "--workspace", "fund").status == 2


@pytest.fixture
def freight():
    """Fourteen approvals, then a rejection that nothing foretold."""
    company = Company()
    for day in range(1, 15):
        company.approvals(count=1, day=f"2026-05-{day:02}")
    company.load("resolutions", "X9,Acme,extra_charge,40,rejected,2026-05-20,")
    company.load("invoices", invoice("P1", date="2026-06-02"))
    return company


def test_a_case_is_scored_before_its_own_answer_is_known_and_harm_is_listed(freight):
    proof = api.replay(freight.me, "ap")
    assert [case.on.verdict for case in proof.cases[:4]] == [
        "escalate",
        "recommend_approve",
        "recommend_approve",
        "auto_approve",
    ]
    touchless = measure(proof, "touchless")
    assert (touchless.informed.cases, touchless.informed.better, touchless.informed.finding) == (14, 12, "helps")
    assert (touchless.control.cases, touchless.control.difference, proof.leaks) == (2, 0, [])
    assert [(case.title, case.worse) for case in proof.made_worse] == [("Acme X9", ["wrong"])]
    assert touchless.curve[0].on == 0 and touchless.curve[2].on == 1 and not proof.synthetic
    assert (touchless.ledger_adds.finding, touchless.hindsight_adds.difference) == ("helps", 0)
    assert proof_text.on_hindsight(proof)[0].startswith("Hindsight adds nothing")
    assert "Resolved without a person" in proof_text.on_hindsight(proof)[0]


def test_cases_of_one_day_learn_only_from_those_answered_before():
    company = Company()
    company.approvals(count=5)
    assert [len(case.precedents) for case in api.replay(company.me, "ap").cases] == [0, 1, 2, 3, 4]


def test_a_difference_in_the_control_group_is_flagged_as_a_leak(freight, monkeypatch):
    conclude = ap_desk.DESK.conclude

    def leaky(read, history):
        return [report.model_copy(update={"verdict": "hold"} if history else {}) for report in conclude(read, history)]

    monkeypatch.setattr(ap_desk, "DESK", replace(ap_desk.DESK, conclude=leaky))
    assert api.replay(freight.me, "ap").leaks == ["acme/P1/2026-06-02"]


def test_the_command_labels_the_demo_synthetic_and_an_empty_history_as_such():
    api.load_demo(api.connect("other"), ["ap"])
    assert "Synthetic" in precedent("replay", "ap", "--workspace", "other", "--cases", "5").out
    assert precedent("replay", "ap", "--json").json["cases"] == []
    assert [precedent("replay", *wrong).status for wrong in (["cats"], ["ap", "--runs", "2"])] == [2, 2]


def test_runs_with_a_model_count_flips_and_are_graded(model):
    company = Company()
    company.approvals()
    company.load("invoices", invoice("P1", freight="40", date="2026-06-02"))

    def reply(request):
        if "Two answers" in request.prompt:
            return completion({"a": 2, "b": 2})
        said = {
            "text": "Freight was billed" + " again" * len(model.requests) + ".",
            "sources": [request.sources[0]["id"]],
        }
        return completion({"sentences": [said, said | {"text": "It is 777."}], "note_to_vendor": ""})

    model.script = [reply]
    proof = api.replay(api.connect("books"), "ap", runs=2)
    assert proof.model.model_dump() == {
        "runs": 2,
        "answers": 2,
        "verdict_flips": 0,
        "text_flips": 2,
        "grade_flips": 0,
        "shown": 4,
        "withheld": 4,
        "failed": 0,
    }
    assert (measure(proof, "grade").informed.on, proof.work["on"].tokens) == (2, 42)


def test_one_blind_call_grades_both_answers_in_shuffled_order_and_equal_ones_equally(model):
    model.script = [lambda request: completion({"a": 2, "b": 0})]
    grader, truth = api.connect().services.model, [working("The pool leaked.")]
    grades = {grade(grader, truth, "one", "other", str(seed)) for seed in range(8)}
    assert grades == {(2, 0), (0, 2)} and len(model.requests) == 8
    assert not any("memory" in json.dumps(request.body).lower() for request in model.requests)
    assert grade(grader, truth, "same words", "same  words", "0") == (2, 2)


@given(
    st.lists(st.tuples(st.sampled_from([0.0, 1.0]), st.sampled_from([0.0, 1.0])), min_size=1, max_size=40),
    st.booleans(),
)
def test_an_interval_holds_its_difference_and_mirrors_with_the_lanes(pairs, share):
    one, other = paired(pairs, "higher", share), paired([pair[::-1] for pair in pairs], "lower", share)
    assert one.low - 1e-9 <= one.difference <= one.high + 1e-9
    assert (one.finding, one.better, one.low) == (other.finding, other.better, pytest.approx(-other.high))
    assert (one.finding == "too_few") == (len(pairs) < 10)
