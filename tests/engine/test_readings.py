"""Checking readings, on the Pitch audit, whose deck here leaves its revenue in doubt."""

import pytest
from pydantic import ValidationError

from core import api
from core.engine import readings as checks
from core.engine.overview import waiting
from core.evidence.readings import Fact, Reply
from tests.support.commands import precedent

DECK = """# Kilnworks

Kilnworks sells scheduling software to pottery studios.

## Traction

MRR: $12,000

MRR: $15,000

## The ask

We are raising $900K.
"""


@pytest.fixture
def me():
    return api.connect("fund", "Dana")


def audit(me, **options):
    return api.answer(me, api.pitch.read(DECK), **options)


def doubts(report):
    return {one.value: one.id for one in report.readings if (one.field, one.status) == ("mrr", "to_check")}


def test_a_guess_cannot_be_made_a_fact(me):
    guess = next(one for one in audit(me).readings if one.status == "to_check")
    with pytest.raises(ValidationError):
        Fact(**dict(guess))


def test_a_confirmation_recomputes_every_report_that_asked_and_is_never_asked_again(me):
    first, second = audit(me), audit(me)
    asked = doubts(first)
    assert asked == doubts(second) and len(asked) == 2 and "mrr" not in first.details["figures"]
    assert [one.report for one in api.readings(me) if one.field == "mrr"] == [second.id] * 2
    assert sum(one.count for one in waiting(me)["pitch"] if one.report) == len(api.readings(me))

    api.confirm(me, [asked["12000"]], drop=True)
    [now] = api.confirm(me, [asked["15000"]])
    assert now.id in (first.id, second.id) and len(api.reports(me)) == 2
    for report in (*(api.report(me, id).report for id in (first.id, second.id)), audit(me), audit(me, memory=False)):
        assert (report.details["figures"]["mrr"], doubts(report)) == ("15000", {})


def test_the_command_takes_back_a_reading_that_was_dropped(me):
    report = audit(me)
    id = doubts(report)["12000"]
    api.confirm(me, [id], drop=True)
    precedent("confirm", id, "--take-back", "--report", report.id, "--workspace", "fund")
    assert doubts(api.report(me, report.id).report) == doubts(report)
    with pytest.raises(api.BadInput, match="Nothing was said"):
        checks.unconfirm(me, report.id, [id])


def test_an_answer_can_be_corrected_taken_back_and_given_again(me):
    report = audit(me)
    case, id = api.report(me, report.id).case, doubts(report)["15000"]
    assert api.confirm(me, [id], "16K")[0].details["figures"]["mrr"] == "16000"
    assert id in doubts(checks.take_back(me, case, report, id).report).values()
    assert id in doubts(audit(me)).values()
    [planned] = api.confirm(me, [id], field="planned_mrr")
    assert [(one.field, one.status) for one in planned.readings if one.id == id] == [("planned_mrr", "confirmed")]


def test_one_bad_reply_stores_none(me):
    report = audit(me)
    replies = [Reply(doubts(report)["12000"]), Reply(doubts(report)["15000"], "plenty")]
    with pytest.raises(api.BadInput, match="plenty"):
        checks.check(me, api.report(me, report.id).case, report, replies)
    assert api.records(me, "confirmations") == []


def test_checking_an_answer_that_is_not_saved_writes_nothing(me, home):
    case = api.pitch.read(DECK)
    report = api.answer(me, case, memory=False)
    checked = checks.check(me, case, report, [Reply(None, "$40K", "cash")])
    assert (checked.report.details["figures"]["cash"], checked.report.saved, home.exists()) == ("40000", False, False)


@pytest.mark.parametrize("drop", [False, True])
def test_retracting_a_confirmation_works_its_report_out_again_and_so_does_restoring_it(me, drop):
    report = audit(me)
    id = doubts(report)["15000"]
    [checked] = api.confirm(me, [id], drop=drop)
    api.retract(me, "confirmations", id, "A slip")
    assert api.report(me, report.id).report.readings == report.readings != checked.readings
    api.unretract(me, "confirmations", id)
    assert api.report(me, report.id).report.readings == checked.readings


def test_erasing_a_deal_erases_its_decks_file_and_confirmations(me, home):
    report = audit(me)
    api.confirm(me, [doubts(report)["15000"]])
    deal = api.pitch.record(me, report.id, api.pitch.Happened(outcome="passed"), description="Studio scheduling")
    assert [path for path in (home / "files").rglob("*") if path.is_file()]
    api.erase(me, "investments", deal.key)
    assert [path for path in (home / "files").rglob("*") if path.is_file()] == [] == api.records(me, "confirmations")
    again = audit(me)
    assert api.confirm(me, [doubts(again)["15000"]])[0].details["figures"]["mrr"] == "15000"


def test_the_commands_list_and_confirm(tmp_path):
    (tmp_path / "deck.md").write_text(DECK)
    report = precedent("pitch", tmp_path / "deck.md", "--json").json
    listed = precedent("readings", report["id"], "--json").json
    assert listed and all(one.keys() >= {"id", "field", "value", "status", "quote", "where"} for one in listed)
    assert [precedent("confirm", *words).status for words in ([], ["q-none"], ["--all"])] == [2, 2, 2]
    done = precedent("confirm", "--report", report["id"], "--all", "--json").json
    assert (done["checked"], done["reports"][0]["id"]) == ([one["id"] for one in listed], report["id"])
    assert precedent("readings", "--json").json == []


def test_a_viewer_may_list_and_not_confirm(me):
    id = doubts(audit(me))["15000"]
    api.grant(me, "eli@example.com", "viewer", ["pitch"])
    api.grant(me, "eli@example.com", "analyst", ["ap"])
    api.grant(me, "sam@example.com", "analyst", ["ap"])
    assert api.readings(api.connect_as("sam@example.com", "fund")) == []
    viewer = api.connect_as("eli@example.com", "fund")
    assert id in [one.id for one in api.readings(viewer)]
    with pytest.raises(api.Forbidden):
        api.confirm(viewer, [id])
