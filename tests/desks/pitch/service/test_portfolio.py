from datetime import date

import pytest

from core import api
from core.api import pitch
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.pitches import BROKEN, MATCH, claim

Happened, Transaction = pitch.Happened, pitch.Transaction
SCHEDULE = """Portfolio Company,One-liner,Round,Security,Investment Date,Cost,Fair Value,Realized Proceeds,Status,Flags
Kitco,Weekly meal kits with recipes for parents,Seed,SAFE,1/15/2020,"$300,000",$0,$0,Written off,solo founder
Kitco Inc.,Weekly meal kits with recipes for parents,Bridge,Note,1/19/2021,"$100,000",$0,$0,Written off,solo founder
Ash,Kiln software for potters,Seed,SAFE,3/14/2021,"$250,000","$900,000","$90,000",Partially realized,
Ash,Kiln software for potters,Seed,Warrant,3/14/2021,"$50,000","$60,000",$0,Marked down,
Birch,Glaze shop,Seed,SAFE,5/1/2021,"$200,000",$0,"$620,000",Realized,
Total,,,,,"$900,000","$960,000","$710,000",,
"""
TOLD = {"company": "Pantrypost", "description": "Meal kits for working parents"}


@pytest.fixture
def me():
    caller = api.connect()
    api.import_file(caller, "investments", table(SCHEDULE))
    return caller


def money(me, name):
    return [tuple(vars(position).values()) for position in pitch.company(me, name).positions]


def test_a_schedule_imports_as_companies_and_again_without_doubling(me):
    again = api.import_file(me, "investments", table(SCHEDULE.replace('"$60,000"', '"$10,000"')))
    assert (again.added, again.revised) == (0, 1) and "The 5 rows are 3 companies" in " ".join(again.notes)
    states = {company.name: company.state for company in pitch.companies(me)}
    assert states == {"Kitco": "written_off", "Ash": "active", "Birch": "exited"}
    assert money(me, "ash") == [("USD", 300_000, 90_000, 910_000)]


def test_a_company_counts_once_in_comparables_totals_flags_beliefs_and_the_replay(memory, me):
    report = api.answer(me, pitch.read(MATCH))
    assert (report.memory.precedents, report.details["portfolio"]) == (
        ["kitco-2020-01-15"],
        {"written_off": 1, "active": 1, "exited": 1},
    )
    assert report.details["totals"] == [{"currency": "USD", "deals": 1, "invested": "400000", "returned": "0"}]
    assert "Invested $400,000 in 2 cheques, from 2020-01-15. Written off" in claim(report, "comparable").text
    assert "(written off). Across the portfolio" in claim(api.answer(me, pitch.read(BROKEN)), "same_red_flag").text
    assert "1 of the 1 that ended, against 1 of 2" in api.beliefs(me, "pitch")[0].text
    proof = api.replay(me, "pitch")
    assert ([case.title for case in proof.cases], proof.leaks) == (["Kitco", "Ash", "Birch"], [])


def test_commands_add_and_edit_a_company_and_its_transactions():
    def deals(*arguments):
        return precedent("deals", *arguments, "--json").json

    first = deals("add", "Elm", "--description", "Clay", "--amount", "€100K", "--on", "2021-01-04")
    deals("follow-on", "Elm", "--amount", "50K", "--on", "2022-02-01")
    deals("partial-exit", "elm", "--amount", "30K", "--on", "2023-03-01")
    deals("transaction", first["key"], "--fair-value", "400K")
    deals("edit", "Elm", "--name", "Elmwood", "--sector", "Crafts")
    [held] = deals("list")
    assert (held["company"], held["sector"], held["outcome"], len(held["records"])) == (
        "Elmwood",
        "Crafts",
        "active",
        3,
    )
    assert held["positions"] == [{"currency": "EUR", "invested": "150000", "returned": "30000", "fair_value": "400000"}]
    assert "€400,000, without 1 cheque that no one has valued" in precedent("deals", "list").out

    deals("outcome", "Elmwood", "--outcome", "exited", "--returned", "500K")
    ended = pitch.company(api.connect(), "Elmwood")
    assert (ended.state, ended.result, ended.position.fair_value) == ("exited", 350_000, None)


def test_two_currencies_are_never_added(me):
    pitch.add_transaction(me, "Kitco", "cheque", Transaction(amount="€50K", on=date(2021, 2, 1)))
    kitco = pitch.company(me, "Kitco")
    assert (kitco.result, kitco.lost_money) == (None, True)
    assert kitco.deal().startswith("Invested $400,000 and €50,000 in 3 cheques")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda me: pitch.add_company(me, pitch.About(company="ASH Ltd", description="x"), Transaction()), "already"),
        (lambda me: pitch.add_company(me, pitch.About(company="Elm"), Transaction()), "what it sells"),
        (lambda me: pitch.add_transaction(me, "Oak", "cheque", Transaction(amount="5")), "no company Oak"),
        (
            lambda me: pitch.add_transaction(me, "Ash", "cheque", Transaction(amount="-5")),
            "Amount cannot be less than 0",
        ),
        (lambda me: pitch.add_transaction(me, "Ash", "partial_exit", Transaction(amount="5", on="2019-01-01")), "sell"),
        (lambda me: pitch.edit_transaction(me, "ash-2021-03-14", Transaction(fair_value="€5")), "one currency"),
        (lambda me: pitch.update(me, "Ash", Happened(outcome="exited", returned="10K")), "90,000 already"),
        (lambda me: pitch.update(me, "Ash", Happened(outcome="exited")), "some money already"),
        (lambda me: pitch.update(me, "Ash", Happened(outcome="active", amount="1M")), "several cheques"),
    ],
)
def test_an_impossible_entry_is_refused_and_changes_nothing(me, change, cause):
    before = api.records(me)
    with pytest.raises(api.BadInput, match=cause):
        change(me)
    assert api.records(me) == before


def test_invested_again_after_a_correction_revises_the_deal_and_a_new_round_is_a_follow_on():
    me, case = api.connect(), pitch.read(MATCH)
    invested = Happened(outcome="active", amount="250K", on=date(2024, 1, 5))
    deal = pitch.record(me, api.answer(me, case).id, invested, **TOLD)
    corrected = api.answer(me, pitch.corrected(case, {"cash": "1M"}))
    again = pitch.record(me, corrected.id, Happened(outcome="active", amount="300K"), company="Pantry Box")
    assert (again.key, again.revision, again.body.invested_on) == (deal.key, 2, date(2024, 1, 5))
    assert [company.name for company in pitch.companies(me)] == ["Pantry Box"]

    later = api.answer(me, pitch.read(MATCH.text() + "\nThis is our next round."))
    pitch.record(me, later.id, Happened(outcome="active", amount="400K"), company="Pantry Box")
    assert money(me, "Pantry Box") == [("USD", 700_000, None, None)]
    pitch.record(me, later.id, Happened(outcome="written_off"))
    assert pitch.company(me, "Pantry Box").result == -700_000


def test_passing_on_a_later_round_changes_no_cheque_and_the_company_still_ends_whole(me):
    report = api.answer(me, pitch.read(MATCH))
    pitch.record(me, report.id, Happened(outcome="passed"), company="Ash")
    assert pitch.company(me, "Ash").state == "active"
    pitch.record(me, report.id, Happened(outcome="exited", returned="1M"))
    assert (pitch.company(me, "Ash").result, len(pitch.company(me, "Ash").cheques)) == (700_000, 2)


def test_a_guessed_name_adds_no_cheque_to_a_company_on_record(me):
    report = api.answer(
        me, pitch.read("# Our story\n\nASH\n\nMeal kits with recipes, delivered weekly to busy families")
    )
    assert [one.status for one in report.readings if one.field == "company"] == ["to_check"]
    with pytest.raises(api.BadInput, match="may be from"):
        pitch.record(me, report.id, Happened(outcome="active", amount="1M"))
    assert len(pitch.company(me, "Ash").cheques) == 2
    pitch.record(me, report.id, Happened(outcome="active", amount="1M"), company="Ash")
    assert len(pitch.company(me, "Ash").cheques) == 3


def test_a_deal_is_recorded_with_a_guessed_description_which_makes_no_precedent_by_itself(memory):
    me, does = api.connect(), "Meal kits with recipes, delivered weekly to busy families"
    report = api.answer(me, pitch.read(f"# Supperbox\n\n{does}"))
    assert [one.status for one in report.readings if one.field == "description"] == ["to_check"]
    deal = pitch.record(me, report.id, Happened(outcome="active"))
    twin = pitch.corrected(pitch.read("# Other\n\nA deck."), company="Other", description=does)
    guessed = api.answer(me, twin).memory
    pitch.record(me, report.id, Happened(outcome="active"), description=does)
    assert (guessed.precedents, guessed.nearest, api.answer(me, twin).memory.precedents) == ([], [deal.key], [deal.key])


def test_a_slogan_is_never_stored_as_a_description():
    me = api.connect()
    report = api.answer(me, pitch.read("# Grinwell\n\nEvery smile tells a story."))
    with pytest.raises(api.BadInput, match="description"):
        pitch.record(me, report.id, Happened(outcome="active"), company="Grinwell")
    assert pitch.companies(me) == []
