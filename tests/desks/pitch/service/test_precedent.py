import re
from datetime import date

import pytest

from core import api
from core.desks.pitch.records.flags import FLAGS, flags_in
from core.engine.records import revisions
from tests.support.files import table
from tests.support.pitches import BROKEN, MATCH, NO_MATCH, claim, codes, load_fund

Happened = api.pitch.Happened
HULLSONG = {"company": "Hullsong", "description": "Acoustic sensors that detect corrosion in the hulls of cargo ships."}
RIVAL = NO_MATCH.text().replace("Hullsong", "Keelwatch")


def ask(caller, deck, **options):
    return api.answer(caller, api.pitch.read(deck), **options)


def test_comparables_come_with_their_recorded_outcomes(fund):
    report = ask(fund, MATCH)
    assert sorted(report.memory.precedents) == ["inv-01", "inv-02", "inv-24"]
    assert report.details["totals"] == [{"currency": "USD", "deals": 2, "invested": "1050000", "returned": "180000"}]
    assert "a loss of $600,000. Lesson: Four in five" in claim(report, "comparable").text
    assert "We passed on 2022-08-08; nothing was invested" in claim(report, "comparable_passed").text
    assert claim(report, "comparable_outcomes").text == (
        "Among the comparables: 1 exited, 1 written off. "
        "Across the portfolio of 23: 6 exited, 8 written off, 9 still active."
    )
    assert (report.verdict, ask(fund, MATCH, memory=False).verdict) == ("dig_deeper", "dig_deeper")


def test_an_active_comparable_is_a_possible_conflict(fund):
    report = ask(fund, "# Newco\n\nCarbon accounting software that reports emissions for factories.")
    assert claim(report, "possible_conflict").text.startswith("Carbontally")


def test_without_a_precedent_there_is_no_loss_figure_even_beside_a_shared_flag(fund):
    sheet = (
        "id,company,description,founders,amount,outcome,lesson\nx,Lone,Ski wax,1,777000,written_off,We lost $777K.\n"
    )
    api.import_file(fund, "investments", table(sheet))
    report = ask(fund, BROKEN)
    text = report.model_dump_json()
    assert (report.memory.precedents, report.details["totals"]) == ([], [])
    assert "Lone (written off)" in text and "Tutorbridge (written off)" in text
    assert not re.search(r"777[,K0]|350,?000|loss of", text)


def test_totals_never_add_two_currencies(fund):
    sheet = (
        "id,company,description,amount,outcome\nx,Kochbox,Meal kits with recipes delivered to parents,€50000,"
        "written_off\n"
    )
    api.import_file(fund, "investments", table(sheet))
    totals = ask(fund, MATCH).details["totals"]
    assert {total["currency"]: total["invested"] for total in totals} == {"USD": "1050000", "EUR": "50000"}


def test_a_flag_suggested_by_a_lesson_counts_only_once_confirmed(fund):
    def flagged():
        report = ask(fund, BROKEN)
        same = " ".join(c.text for c in report.claims if c.code == "same_red_flag")
        return same, {(s["key"], s["flag"]) for s in report.details["suggested_flags"]}

    same, suggested = flagged()
    assert "Mintquest" not in same and {("inv-18", "solo_founder"), ("inv-22", "arr_mismatch")} <= suggested
    api.pitch.confirm_flag(fund, "inv-18", "solo_founder")
    api.pitch.confirm_flag(fund, "inv-22", "arr_mismatch", confirmed=False)
    same, left = flagged()
    assert "Mintquest" in same and "Stayscribe" not in same
    assert suggested - left == {("inv-18", "solo_founder"), ("inv-22", "arr_mismatch")}


def test_a_dismissed_flag_stops_counting_or_says_why_it_cannot():
    me = api.connect()
    deals = "id,company,description,founders,red_flags\na,Ash,Kiln software,,sole founder\nb,Birch,Glaze shop,1,"
    api.import_file(me, "investments", api.Upload("deals.csv", deals.encode()))
    assert api.pitch.confirm_flag(me, "a", "solo_founder", confirmed=False).body.flags == set()
    with pytest.raises(api.BadInput, match="own record shows"):
        api.pitch.confirm_flag(me, "b", "solo_founder", confirmed=False)


def test_an_audit_is_never_precedent(fund):
    first = ask(fund, NO_MATCH)
    again = ask(fund, NO_MATCH.text().replace("| Cash | €900K |", "| Cash | €880K |"))
    assert claim(again, "evaluated_before").text.startswith("Evaluated before, not an investment")
    assert claim(again, "figure_changed").text == "Cash: €900,000 then, €880,000 now."
    assert (again.verdict, again.memory.precedents, ask(fund, RIVAL).memory.precedents) == (first.verdict, [], [])


def test_a_recomputation_is_not_an_earlier_audit(fund):
    case = api.pitch.read(NO_MATCH)
    first = api.answer(fund, case)
    second = api.answer(fund, api.pitch.corrected(case, {"cash": "1M"}, corrects=first.id))
    assert "evaluated_before" not in codes(second)
    assert [record.body.figures["cash"] for record in api.records(fund, "evaluations")] == ["€1,000,000"]


def test_what_happened_becomes_precedent_and_later_gets_its_outcome(fund):
    report = ask(fund, NO_MATCH)
    deal = api.pitch.record(fund, report.id, Happened(outcome="active", amount="400K", on=date(2024, 1, 5)), **HULLSONG)
    assert claim(ask(fund, RIVAL), "possible_conflict").text.startswith("Hullsong")
    ended = api.pitch.record(fund, report.id, Happened(outcome="written_off", returned="€40,000", lesson="Slow sales"))
    assert (ended.key, ended.revision, ended.body.invested_on) == ("hullsong-2024-01-05", 2, deal.body.invested_on)
    assert "a loss of €360,000 (0.1x). Lesson: Slow sales" in claim(ask(fund, RIVAL), "comparable").text
    own = ask(fund, NO_MATCH)
    assert (own.details["totals"], "This company is already on record." in own.summary) == ([], True)
    assert "same_company" in codes(own) and "not an investment" not in claim(own, "evaluated_before").text


def test_only_a_new_deal_reads_the_deck_again(fund, monkeypatch):
    report = api.answer(fund, api.pitch.read(NO_MATCH))
    api.pitch.record(fund, report.id, api.pitch.Happened(outcome="active", amount="100K"))
    monkeypatch.delattr("core.desks.pitch.service.deals.first_read")
    assert api.pitch.record(fund, report.id, api.pitch.Happened(outcome="written_off")).body.state == "written_off"


def test_a_saved_report_says_which_of_its_records_were_retracted(fund):
    report = ask(fund, MATCH)
    api.retract(fund, "investments", "inv-01", "another fund's")
    assert [ref.key for ref in api.report(fund, report.id).withdrawn] == ["inv-01"]
    assert [line.id for line in api.reports(fund, citing=("investments", "inv-01"))] == [report.id]


@pytest.mark.parametrize(
    ("happened", "cause"),
    [
        ({"outcome": "exited", "on": "2001-01-01"}, "before the deal's"),
        ({"outcome": "exited", "on": "2199-01-01"}, "future"),
        ({"outcome": "exited", "returned": "€5M"}, "one currency"),
        ({"outcome": "exited", "returned": "a lot"}, "not a clear"),
        ({"outcome": "exited", "returned": "-5"}, "Returned cannot be less than 0"),
        ({"outcome": "passed", "amount": "5"}, "no amount"),
        ({"outcome": "passed"}, "retract"),
    ],
)
def test_an_impossible_outcome_is_refused_and_changes_nothing(happened, cause):
    me = api.connect()
    load_fund(me)
    with pytest.raises(api.BadInput, match=cause):
        api.pitch.update(me, "inv-05", Happened(**happened))
    assert len(revisions(me, "investments", "inv-05")) == 1


def test_a_pitch_with_no_name_is_nobodys_earlier_audit():
    me, deck = api.connect(), "Pitch deck\n\nWe sell firing schedules to pottery studios. MRR $5K, cash $90K."
    report = ask(me, deck)
    assert (report.details["company"], api.records(me)) == (None, [])
    with pytest.raises(api.BadInput, match="--company"):
        api.pitch.record(me, report.id, Happened(outcome="passed"))
    told = {"company": "Kiln", "description": "Firing schedules for pottery studios"}
    assert api.pitch.record(me, report.id, Happened(outcome="passed"), **told).body.outcome == "passed"


def test_each_flags_own_title_names_it_alone():
    assert {code: flags_in(flag.title) for code, flag in FLAGS.items()} == {code: {code} for code in FLAGS}
    assert flags_in("This was not a solo founder problem.") == flags_in("It wasn't a solo founder.") == set()
    assert flags_in("They couldn’t monetise it.") == {"no_revenue_model"}


def test_the_real_deck_against_real_companies(memory, public_data):
    me, folder = api.connect(), public_data / "companies"
    options = api.ReadOptions(map={"outcome": "status_2026_03"}, skip_bad_rows=True)
    batch, _ = api.preview_import(me, "investments", api.Upload.of(folder / "yc_2021_text_2026_status.csv"), options)
    assert len(batch.drafts) + len(batch.faults) == 3162
    assert all("description" in fault for fault in batch.faults) and len(batch.drafts) > 3000
    report = ask(me, api.Upload.of(folder / "hackathon_deck.pdf"))
    assert (report.verdict, report.details["flags"]) == ("dig_deeper", [])
    assert ("tam", "2000000000") in [(one.field, one.value) for one in report.readings]
