"""The ledger of release 0.1.0, whose labels, signatures and belief ids hold the stems of another stemmer.

answers-0.1.0.json is what that release made of it while Hindsight was down: the verdict and the precedents for each
postmortem's own symptoms and logs, and each belief by its id.
"""

import json
import lzma
from datetime import date
from pathlib import Path

import pytest

from core import api
from core.desks.incident.details import TriageDetails
from core.desks.incident.records import Action, Story
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.signature import SIGNATURE_VERSION, signed
from core.evidence.beliefs import Review
from core.evidence.records import Draft
from core.ledger.changes import changing
from tests.ledger.make_format import FORMATS
from tests.support.incidents import triage

THEN = json.loads(Path(__file__).with_name("answers-0.1.0.json").read_text("utf-8"))
FOUND = {key: (verdict, True, True) for key, (verdict, _) in THEN["found"].items()}  # itself, and no stranger


@pytest.fixture
def demo(home):
    home.mkdir()
    (home / "ledger.db").write_bytes(lzma.decompress((FORMATS / "0.1.0" / "ledger.db.xz").read_bytes()))
    return api.connect("demo")


def found(me):
    reports = {r.key: triage(me, "\n".join([*r.body.symptoms, *r.body.logs])) for r in api.incident.postmortems(me)}
    kept = {key: set(report.memory.precedents) <= set(THEN["found"][key][1]) for key, report in reports.items()}
    return {key: (report.verdict, key in report.memory.precedents, kept[key]) for key, report in reports.items()}


def test_the_same_incidents_are_found_before_and_after_importing_them_again(demo):
    assert found(demo) == FOUND
    for file in (api.examples("incident")[0].parents[1] / "postmortems").iterdir():
        if any(key.lower() in file.name.lower() for key in FOUND):
            api.import_file(demo, "postmortems", api.Upload.of(file))
    assert {record.body.signature_version for record in api.incident.postmortems(demo)} == {SIGNATURE_VERSION}
    assert found(demo) == FOUND


def test_a_stored_postmortem_is_weighed_with_the_signature_that_it_would_get_today(demo):
    records = api.incident.postmortems(demo)
    assert any(record.body.cause_words != signed(record.body).cause_words for record in records)
    assert [PastIncident.of(r).story.model_dump() for r in records] == [signed(r.body).model_dump() for r in records]


def test_what_was_read_from_prose_is_to_check_and_what_was_stated_or_marked_counts(demo):
    statuses = {r.key: {action.status for action in r.body.actions} for r in api.incident.postmortems(demo)}
    assert [statuses[f"INC-10{n}"] for n in (1, 2, 3, 4)] == [{"sure"}, {"sure"}, {"sure"}, {"to_check"}]
    assert Action.model_validate({"text": "Ran it", "result": "worked", "quote": "", "where": "marked by Jo"}).counts


@pytest.mark.parametrize(
    ("part", "value", "quote", "where", "guessed"),
    [
        ("cause", "A bad push.", "A bad push.", "line 4", True),
        ("cause", "A bad push.", "A bad push.", "summary", True),
        ("cause", "A bad push.", "A bad push.", "root_cause", False),
        ("cause", "A bad push.", "", "corrected by Jo", False),
        ("date", "2026-03-04", "4 March 2026, 10:15 UTC", "line 3", False),
        ("date", "2026-03-04", "We had upgraded on 2026-03-04.", "line 9", True),
        ("date", "2026-03-04", "2026-03-04", "front matter, date", True),
        ("date", "2026-03-04", "2026-03-04-outage.md", "the file's name", True),
        ("service", "cart-api", "cart-api (EU)", "line 4", False),
        ("service", "cart-api", "cart-api was slow", "line 1", True),
    ],
)
def test_a_part_that_the_rules_guessed_is_to_check(part, value, quote, where, guessed):
    stored = {"title": "An outage", part: value}
    past = Story.model_validate(stored | {"quotes": {part: [{"text": quote, "where": where}]}})
    assert past.to_check == ((part,) if guessed else ())
    assert Story.model_validate(stored).to_check == ()  # as a person recorded it


def test_a_guess_is_settled_by_a_person_or_by_the_file_that_states_it(demo):
    def waiting():
        return [api.incident.postmortem(demo, f"INC-10{n}").body.to_check for n in (1, 2, 3)]

    assert waiting() == [("date", "cause"), ("cause",), ()]
    api.incident.correct(demo, "INC-102", api.incident.Correction(cause="The batches were too large."))
    assert waiting() == [("date", "cause"), (), ()]
    for file in (api.examples("incident")[0].parents[1] / "postmortems").glob("INC-10[12].*"):
        api.import_file(demo, "postmortems", api.Upload.of(file))
    assert waiting() == [(), (), ()]
    assert api.incident.postmortem(demo, "INC-102").body.cause == "The batches were too large."


def test_each_review_stays_with_its_belief(demo):
    reviews = [
        Review(belief=id, desk="incident", text=text, status="emerging", action="retired", on=date(2026, 1, 5))
        for id, text in THEN["beliefs"].items()
    ]
    with changing(demo.open_workspace(), "Dana") as changes:
        changes.save([Draft(review.belief, review, "a review") for review in reviews], "reviewed")
    for record in api.incident.postmortems(demo):
        steps = [(action.text, action.result) for action in record.body.actions]
        api.incident.correct(demo, record.key, api.incident.Correction(actions=steps, checked=True))
    assert {belief.id: belief.text for belief in api.beliefs(demo, "incident") if belief.is_set_aside} == THEN[
        "beliefs"
    ]
    assert triage(demo, api.examples("incident")[0].read_text("utf-8")).details["steps"] == []


def test_a_saved_report_has_the_same_details_and_still_opens_after_an_erasure(demo):
    [line] = api.reports(demo, "incident")
    report = api.report(demo, line.id).report
    details = TriageDetails.of(report)
    assert details.as_json() == report.details
    api.erase(demo, "postmortems", details.diagnosis_from)
    assert TriageDetails.of(api.report(demo, line.id).report).diagnosis == "[erased]"
