from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.pitch.records import Company, Investment
from core.desks.pitch.records.terms import overlap
from core.desks.pitch.rules import gate, nearest
from core.evidence.records import Record
from core.memory.history import History
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.pitches import MATCH, NO_MATCH, claim, codes


def ask(caller, does, name="Newco", **options):
    return api.answer(caller, api.pitch.corrected(api.pitch.read(does), company=name, description=does), **options)


def likeness(number, score, outcome="active", does="Anvils"):
    deal = Investment(company=f"Firm {number}", description=does, amount=100, outcome=outcome)
    company = Company((Record(str(number), deal, 1, datetime.now(UTC), "", ""),))
    return gate.Likeness(company, "anvils", score, 0, gate.FLOOR)


def test_the_same_business_in_other_words_is_shown_first_and_a_neighbour_is_no_precedent(fund):
    for does, key in {
        "Online booking and SMS reminders that cut no-shows for dentists' practices.": "inv-03",
        "We connect truckers with companies that have freight to ship.": "inv-04",
        "An accounting app that files tax returns for the self-employed.": "inv-05",
    }.items():
        memory = ask(fund, does, save=False).memory
        assert [*memory.precedents, *memory.nearest][0] == key and len(memory.precedents + memory.nearest) == 3
    report = ask(fund, "Crop insurance for smallholder farmers.")
    assert (report.memory.precedents, len(report.memory.nearest), codes(report).count("nearest")) == ([], 3, 3)
    assert [record.key for record in api.pitch.nearest(fund, report)] == report.memory.nearest
    assert claim(report, "nearest").text == (
        "Nearest, not confirmed: Fieldnote Robotics (Autonomous weeding robots for vegetable farms). Still active."
    )
    assert report.cited_by(claim(report, "nearest"))[0].record.key == "inv-07"
    assert "No comparable" not in report.model_dump_json() and "750,000" not in report.model_dump_json()


def test_none_is_said_only_when_nothing_is_near(fund):
    report = ask(fund, "Reusable rocket engines for small satellite launchers.")
    assert (report.memory.nearest, claim(report, "no_comparable").text) == ([], "No comparable case on record.")


def test_a_judgement_recomputes_in_place_is_not_asked_again_and_can_be_taken_back(fund):
    earlier, report = (api.answer(fund, api.pitch.read(NO_MATCH)) for _ in range(2))
    assert (report.memory.nearest[0], report.details["totals"]) == ("inv-04", [])
    confirmed = api.pitch.judge(fund, report.id, "haulwise").report
    assert (confirmed.id, confirmed.memory.precedents, confirmed.verdict) == (report.id, ["inv-04"], "dig_deeper")
    assert confirmed.details["totals"] == [{"currency": "USD", "deals": 1, "invested": "1200000", "returned": "90000"}]
    assert api.report(fund, report.id).report == confirmed
    assert api.report(fund, earlier.id).report.memory.precedents == ["inv-04"]

    api.pitch.edit_company(fund, "Haulwise", api.pitch.About(company="Loadwise"))
    assert "inv-04" in ask(fund, "Now we sell reusable rocket engines.", "Hullsong Ltd").memory.precedents

    said = precedent("deals", "comparable", report.id, "inv-04", "--no", "--workspace", "fund", "--json").json
    assert "inv-04" not in said["memory"]["precedents"] + said["memory"]["nearest"]
    assert [one["company"] for one in said["details"]["not_comparable"]] == ["Loadwise"]
    assert api.pitch.take_back(fund, report.id, "inv-04").report.memory.nearest == report.memory.nearest
    with pytest.raises(api.BadInput, match="No one has said"):
        api.pitch.take_back(fund, report.id, "inv-04")
    assert api.pitch.judge(fund, report.id, "inv-04").report.memory.precedents == ["inv-04"]


def test_a_close_loss_holds_the_verdict_until_it_is_dismissed(fund, monkeypatch):
    monkeypatch.setattr(gate, "MARGIN", 1)
    report = api.answer(fund, api.pitch.read(MATCH))
    assert (report.verdict, report.memory.precedents, report.details["totals"]) == ("dig_deeper", [], [])
    assert claim(report, "close_loss").text.startswith("PlateParade and Supperloop are close to this pitch, and lost")
    recommendation = api.export_report(report, "md").partition("## What the company does")[0]
    assert "a deal that may be comparable lost money" in recommendation and "The same causes" in recommendation
    assert api.pitch.judge(fund, report.id, "PlateParade", comparable=False).report.verdict == "dig_deeper"
    freed = api.pitch.judge(fund, report.id, "Supperloop", comparable=False).report
    assert freed.verdict == "advance" and "evaluated_before" not in codes(freed)


def test_a_judgement_counts_while_memory_is_down_and_holds_for_either_company():
    me = api.connect()
    api.import_file(me, "investments", table("company,description\nAsh,Kiln software\nBirch,Glaze shop"))
    api.pitch.judge(me, ask(me, "Software for kilns.", "Ash").id, "Birch")
    report = ask(me, "A shop for glazes.", "Birch")
    assert (report.memory.state, report.memory.precedents) == ("unavailable", ["birch", "ash"])
    with pytest.raises(api.BadInput, match="company of this pitch"):
        api.pitch.judge(me, report.id, "Birch")


def test_a_guessed_description_makes_no_precedent():
    matches = nearest.match("anvils", None, [likeness(1, 0.9, "written_off")], [], guessed=True)
    assert (matches.comparables, [company.name for company in matches.holding]) == ([], ["Firm 1"])


def test_no_count_is_cut_in_silence():
    ranking = [likeness(n, 0.9, "written_off") for n in range(55)]
    ranking += [likeness(n, 0.6, "written_off" if n == 99 else "active") for n in range(55, 100)]
    matches = nearest.match("anvils", None, ranking, [], beyond=[likeness(100, 0).company])
    told = {finding.code: finding.text for finding in nearest.describe(matches, [])}
    assert len(matches.comparables) == 55 and told["more_nearest"].startswith("Also close, and not confirmed (42)")
    assert told["close_loss"].startswith("Firm 99 is close") and "left out 1 company" in told["search_limit"]


def test_a_loss_that_a_search_left_out_holds_the_verdict_until_it_is_judged(fund, monkeypatch):
    like = History.like

    def cut_short(history, kind, subjects):
        [hits] = like(history, kind, subjects)
        return [[hit for hit in hits if hit.record.body.company == "PlateParade"]]

    monkeypatch.setattr(History, "like", cut_short)
    report = api.pitch.judge(fund, api.answer(fund, api.pitch.read(MATCH)).id, "PlateParade", comparable=False).report
    assert report.verdict == "dig_deeper" and "Supperloop" in claim(report, "close_loss").text
    while waiting := [one["key"] for one in report.details["nearest"] if one["holds_verdict"]]:
        report = api.pitch.judge(fund, report.id, waiting[0], comparable=False).report
    assert report.verdict == "advance" and "no_comparable" not in codes(report)


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from(["anvils", "kilns"])), min_size=1, max_size=12), st.data())
def test_wherever_a_search_stops_no_close_company_is_lost(found, data):
    everything = []
    for number, (meaning, does) in enumerate(sorted(found, reverse=True)):
        one = likeness(number, meaning, does=does)
        everything.append(replace(one, wording=overlap("anvils", one.company.first.body.subject())))
    returned = everything[: data.draw(st.integers(1, len(everything)))]
    beyond = gate.beyond_the_search("anvils", returned, [one.company for one in everything])
    assert all(one.company in beyond for one in everything[len(returned) :] if one.is_close)
    assert gate.may_go_on(returned) or not beyond


@given(st.lists(st.floats(0, 1), max_size=12))
def test_whenever_anything_is_near_the_first_three_are_shown_once_each(scores):
    ranking = [likeness(n, score) for n, score in enumerate(sorted(scores, reverse=True))]
    matches = nearest.match("anvils", None, ranking, [])
    shown = [one.company.key for one in (*matches.comparables, *matches.nearest, *matches.also_close)]
    assert shown == [one.company.key for one in ranking[: len(shown)]]
    assert len(shown) >= min(len(scores), 3) if max(scores, default=0) >= gate.NEAR else shown == []


@given(st.lists(st.floats(0, 1), max_size=100), st.integers(0, 5000))
def test_the_floor_keeps_out_the_unrelated_and_lets_in_the_identical(similarities, portfolio):
    assert gate.NEAR < gate.floor(similarities, portfolio) < 0.9 - gate.MARGIN
