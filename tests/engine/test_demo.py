from datetime import date, timedelta

import pytest

from core import api
from core.desks.metric.service.demo import EXAMPLES, example_case
from core.engine.contract import load_desk
from core.engine.counts import offers
from core.engine.demo import prepared_case, reset_demo, weeks_behind, weeks_moved
from core.engine.demo_dates import moved
from core.engine.overview import learned_this_week, waiting
from core.engine.records import record_counts
from core.engine.registry import DESKS
from core.engine.tour import bring_to_check, story
from core.engine.trends import trends
from core.evidence import clock
from core.evidence.readings import to_check
from tests.support.files import table


@pytest.fixture
def demo():
    me = api.connect("demo")
    api.load_demo(me)
    return me


def test_the_tour_the_story_and_every_desks_beliefs_are_computed_with_no_key(memory, demo):
    api.index(demo)
    for desk in DESKS:
        both = api.compare(demo, prepared_case(demo, desk.name))
        assert both.on.memory.precedents and both.diff.only_on and not both.off.memory.precedents, desk.name
        headline = load_desk(desk.name).headline
        assert headline(both.on).words != headline(both.off).words, desk.name
    held = api.beliefs(demo)
    assert {belief.desk for belief in held} == {desk.name for desk in DESKS} == set(waiting(demo))
    assert len({belief.id for belief in held}) == len(held) and learned_this_week(demo)
    assert all(offer.items for offer in offers(demo).values())
    assert api.ask_memory(demo, "How many incidents?").details["number"] == len(api.records(demo, "postmortems"))

    known = {fix.key for fix in api.records(demo, "fixes")}
    crash, *asked = story(demo)
    audit, metric = (api.compare(demo, scene.case) for scene in asked)
    assert crash.change["After"].words == "Healed"
    for scene, both in zip(asked, (audit, metric), strict=True):
        assert scene.headline(both.on).words != scene.headline(both.off).words
    [fix] = {fix.key for fix in api.records(demo, "fixes")} - known
    assert crash.diff and fix in audit.on.memory.precedents
    cited = [[item.record.kind for item in report.evidence if item.record] for report in (metric.on, metric.off)]
    assert metric.on.verdict == "data_gap" and ["outages" in kinds for kinds in cited] == [True, False]

    first = bring_to_check(demo, "pitch").report
    [burn] = to_check(first.readings)
    api.confirm(demo, [burn.id])
    again = bring_to_check(demo, "pitch").report
    assert (again.id, to_check(again.readings)) == (first.id, [])
    assert [any(claim.tone == "flag" for claim in one.claims) for one in (first, again)] == [False, True]

    for desk in DESKS:
        case = prepared_case(demo, desk.name)
        relied_on = api.answer(demo, case, save=False).beliefs
        assert set(relied_on) <= {belief.id for belief in api.beliefs(demo, desk.name)}
        for id in relied_on:
            api.review(demo, id, api.Ruling("retired", "To see the desk obey"))
        assert not set(relied_on) & set(api.answer(demo, case, save=False).beliefs), desk.name


def test_days_and_weeks_move_by_whole_weeks_and_nothing_else_does():
    text = "2026-12-28T09:00Z in 2026-W53, PO-2026-12-280, 0001-01-01"
    assert moved(text, 1) == "2027-01-04T09:00Z in 2027-W01, PO-2026-12-280, 0001-01-01"
    assert moved(moved(text, 170), -170) == text


def homes_charts_show_the_desks_learning(me):
    found = trends(me)
    early, late = found.periods[2:6], found.periods[-4:]
    assert found.by == "week" and all(week.cases for week in found.periods[2:])
    assert {desk for week in found.periods for desk in week.cases} >= {"ap", "code", "incident", "post"}
    assert sum(week.touchless_share for week in early) < sum(week.touchless_share for week in late)
    assert not early[0].cleared and all(week.cleared for week in late)
    assert sum(week.questions for week in early) > sum(week.questions for week in late)
    for line in api.reports(me, "incident"):
        cited = [item.record for item in api.report(me, line.id).report.evidence if item.record]
        days = [api.get_record(me, ref.kind, ref.key).body.happened_at() for ref in cited]
        assert all(day <= line.created_at.astimezone().date() for day in days if day)


def test_years_later_the_demo_is_recent_has_work_at_each_desk_and_its_example_files_give_the_same_answers():
    me, day = api.connect("demo", wait=False), date(2031, 8, 13)
    with clock.as_of(day):
        api.load_demo(me)
        assert all(waiting(me).values())
        for kind in ("fixes", "investigations", "resolutions", "postmortems", "posts"):
            assert day - timedelta(90) < max(record.body.happened_at() for record in api.records(me, kind)) <= day
        assert not [belief.text for belief in api.beliefs(me) if belief.status == "stale" and belief.desk != "pitch"]
        assert len(api.ap.queue(me)) == 3 and not api.ap.next_batch(me).ready
        homes_charts_show_the_desks_learning(me)

        bills = api.ap.read(me, api.Upload.of(api.examples("ap")[0]))
        assert [report.verdict for report in api.ap.check(me, bills)] == [
            *["auto_approve"] * 4, "recommend_reject", "recommend_reject", "hold", "escalate", "escalate",
        ]  # fmt: skip
        sales = api.metric.define(me, api.examples("metric")[0], api.metric.Spec(value="revenue", date="date"))
        cases = [
            api.metric.inquire(me, sales, "2026-W13", where=["region=South"]),
            *(example_case(me, label) for label in EXAMPLES),
            api.incident.read(api.examples("incident")[0]),
        ]
        assert [api.answer(me, case, save=False).verdict for case in cases] == [
            "stockout", "stockout", "calendar", "data_gap", "outlier", "partial_period", "seen_before",
        ]  # fmt: skip

    before = api.reports(me), record_counts(me), weeks_moved(me)
    with clock.as_of(day + timedelta(weeks=5)):
        assert not any(result.added or result.revised for result in api.load_demo(me))
        assert (api.reports(me), record_counts(me), weeks_moved(me), weeks_behind(me)) == (*before, 5)


def test_a_reset_removes_what_was_added_and_touches_no_other_workspace(demo):
    fresh, other = record_counts(demo), api.connect("fund")
    for me in (demo, other):
        api.import_file(me, "investments", table("company,description\nMine,Kilns"))
    api.retract(demo, "investments", "inv-01", "To see it come back")
    reset_demo(demo)
    assert (record_counts(demo), record_counts(other)) == (fresh, {"investments": 1})
    for refused in (reset_demo, story):
        with pytest.raises(api.BadInput, match="demo"):
            refused(other)


@pytest.mark.slow
def test_no_desks_replay_leaks(memory, demo):
    for desk in DESKS:
        proof = api.replay(demo, desk.name)
        assert proof.synthetic and proof.leaks == [], desk.name
        assert sum(not case.control for case in proof.cases) >= 10, desk.name
