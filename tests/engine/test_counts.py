from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import api
from core.engine import counts
from core.engine.passages import matched, passage
from core.evidence import clock
from core.intake.past_periods import read_period
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.payables import Company, invoice
from tests.support.servers import completion

TODAY = date(2026, 5, 20)
DEALS = """id,company,description,sector,stage,invested_on,amount,currency,outcome,outcome_on,returned
a1,Alder Foods,Meal kits,Food,seed,2019-02-01,100,USD,written_off,2021-06-01,0
a2,Alder Foods,Meal kits,Food,series a,2020-02-01,50,USD,written_off,2021-06-01,0
b,Birchline,Payroll,Fintech,seed,2021-03-01,200,EUR,exited,2025-01-10,900
c,Cedarpay,Cards,fintech,,2021-09-01,,,active,,
d,Dogwood,Loans,Fintech,seed,,,,passed,2021-04-01,
"""
DECISIONS = """id,invoice,vendor,exception,amount,currency,decision,decided_on,reviewer
1,N1,Norrland Metals Ltd,extra_charge,40,EUR,approved,2026-03-02,Mara Quill
2,N1,NORRLAND METALS,price,10.10,EUR,approved,2026-03-02,Mara Quill
3,N2,Norrland Metals Ltd,price,70,EUR,escalated,2026-03-30,Mara Quill
4,N2,Norrland Metals Ltd,price,70,EUR,rejected,2026-04-02,Ivo Brandt
5,T1,Tern Paper,terms,15,EUR,approved,2026-04-03,Ivo Brandt
6,T2,Tern Inks,extra_charge,5,USD,approved,2026-04-04,Ivo Brandt
"""
POSTS = """published_at,platform,format,text,likes,impressions
2026-04-01,instagram,reel,Spring,10,100
2026-04-02,x,text,Summer,5,100
2026-04-03,x,text,@ann thanks,1,100
"""


@pytest.fixture
def me():
    caller = api.connect("firm")
    for kind, rows in (("investments", DEALS), ("resolutions", DECISIONS), ("posts", POSTS)):
        api.import_file(caller, kind, table(rows))
    with clock.as_of(TODAY):
        yield caller


def test_counts_and_totals_come_from_the_ledger_with_no_model_and_no_hindsight(me):
    expected = {
        "How many deals have we made?": "4 deals",
        "How many companies did we back?": "3 companies",
        "How many deals did we pass on?": "1 deal",
        "how many fintech investments": "2 deals",
        "How many deals were written off in 2021?": "2 deals",
        "How many deals from 2021 were written off?": "0 deals",
        "Number of seed or series A deals before 2021": "2 deals",
        "How much did we invest in total?": "€200 and $150 over 4 deals",
        "How much have we invested in Alder?": "$150 over 2 deals",
        "How much did we invest in food companies in 2020?": "$50 over 1 deal",
        "What did we invest in total?": "€200 and $150 over 4 deals",
        "How many exits in 2025?": "1 deal",
        "How many exited companies?": "1 company",
        "How many exceptions were approved by Ivo?": "2 exceptions",
        "What is the total returned?": "€900 and $0 over 4 deals",
        "How many invoices from Norrland did we approve?": "1 invoice",
        "How many invoices were rejected last month?": "1 invoice",
        "How many price exceptions did Mara approve between February and March?": "1 exception",
        "How many exceptions have we had?": "5 exceptions",
        "What is the total of the extra charges we approved?": "€40 and $5 over 2 exceptions",
        "Total value of approved exceptions": "€50.10 and $5 over 4 exceptions",
        "How many reels did we publish this year?": "1 post",
        "How many likes did we get on X?": "5 likes over 1 post",
        "How many posts mention spring?": "1 post",
        "How many incidents were there in Q1?": "0 incidents",
    }
    assert {question: api.ask_memory(me, question).verdict_words for question in expected} == expected


def test_a_count_says_what_it_left_out_and_splits_into_groups(me):
    seed = api.ask_memory(me, "How many seed deals?")
    assert seed.details["left_out"] == {"that we passed on": 1, "with no stage on record": 1}
    assert seed.details["records"] == [["investments", "b"], ["investments", "a1"]]
    split = api.ask_memory(me, "How much did we invest by sector?")
    assert "leaves out 1 deal with no figure" in split.summary
    assert split.details["groups"] == {
        "Fintech": {"number": 2, "totals": {"EUR": "200"}},
        "Food": {"number": 2, "totals": {"USD": "150"}},
    }
    assert api.ask_memory(me, split.details["count"]).details == split.details


def test_a_question_that_is_not_fully_understood_gets_no_count(me):
    offered = counts.offers(me)
    questions = [
        "How many deals were not written off?",
        "How many non-fintech deals?",
        "How many deals over $100?",
        "How many deals were seed or exited?",
        "How many deals returned?",
        "How many sectors have we invested in?",
        "How many written-off deals in 2021?",
        "How many deals were active in 2020?",
        "How much was returned in 2025?",
        "How many invoices from Tern?",
        "How many invoices from Zebra?",
        "How many vendors had price exceptions?",
        "How many invoices had price and tax exceptions?",
        "How many invoices were approved by March?",
        "How many invoices were paid in March?",
        "How many posts in 2025 in 2026?",
        "How many posts on 31 February?",
        "How many posts have likes?",
        "What is the average amount invested?",
        "How much did we lose?",
    ]
    assert [question for question in questions if counts.read(question, offered).whole] == []
    report = api.ask_memory(me, "How many fintech deals had a solo founder?")
    assert (report.verdict, report.details["unread"]) == ("not_counted", ["solo", "founder"])
    assert report.details["count"]["where"] == {"sector": ["Fintech"]} and "number" not in report.details

    words = ["How", "many", "fintech", "deals", "were", "exited", "in", "2025"]
    assert counts.read(" ".join(words), offered).whole

    @settings(max_examples=25)
    @given(st.from_regex(r"z[a-z]{2,6}|\d{1,3}|[<>=%]|not|except", fullmatch=True), st.integers(0, 8))
    def any_further_word_stops_it(word, place):
        assert not counts.read(" ".join([*words[:place], word, *words[place:]]), offered).whole

    any_further_word_stops_it()


def test_the_model_only_fills_the_controls_and_only_with_what_is_on_offer(me, model):
    me = api.connect("firm")
    where = [{"facet": "outcome", "values": ["Written off"]}]
    said = dict.fromkeys(("total", "since", "until", "dated", "by")) | {"of": "deals", "where": where}
    model.script = [completion(said), completion(said | {"where": [{"facet": "outcome", "values": ["bust"]}]})]
    report = api.ask_memory(me, "How many of our bets went bust?")
    assert (report.verdict, report.details["count"]["where"]) == ("not_counted", {"outcome": ["written off"]})
    assert api.ask_memory(me, report.details["count"]).details["number"] == 2
    assert api.ask_memory(me, "How many of our bets went bust?").details["count"]["of"] is None
    assert api.ask_memory(me, "How many deals?").details["number"] == 4 and len(model.requests) == 2


def test_a_count_covers_every_record_that_counts_and_that_the_person_may_see(me):
    rows = "".join(f"\nx{n},Firm {n},Tools,0.10,USD" for n in range(250))
    api.import_file(me, "investments", table(f"id,company,description,amount,currency{rows}"))
    api.retract(me, "investments", "a2", "Entered twice")
    ran = precedent("count", "deals", "--total", "invested", "--workspace", "firm", "--json").json["details"]
    assert (ran["number"], ran["totals"]) == (253, {"EUR": "200", "USD": "125"})
    misspelt = precedent("count", "deals", "--where", "sector=Fintec", "--workspace", "firm")
    assert misspelt.status == 2 and "Fintech, Food" in misspelt.err
    api.grant(me, "clerk@example.com", "viewer", ["ap"])
    clerk = api.connect_as("clerk@example.com", "firm")
    assert api.ask_memory(clerk, "How many deals?").verdict == "not_counted"
    with pytest.raises(api.BadInput, match="no “deals”"):
        api.ask_memory(clerk, {"of": "deals"})


def test_a_total_names_its_largest_group_first(me):
    api.import_file(me, "investments", table("id,company,description,sector,amount,currency\ne,Elm,Ore,Mining,900,USD"))
    asked = {"of": "deals", "total": "invested", "by": "sector", "where": {"sector": ["Food", "Mining"]}}
    assert list(api.ask_memory(me, asked).details["groups"]) == ["Mining", "Food"]


def test_a_question_that_takes_every_record_is_not_answered_from_the_nearest(me):
    for question in ("Which vendor has the most invoices?", "How often did we reject invoices?"):
        assert api.ask_memory(me, question).verdict == "not_counted"


def test_an_invoice_is_paid_once_it_is_in_a_batch_and_unknown_where_the_books_do_not_say():
    company = Company()
    company.reports(invoice("A"))
    api.import_file(company.me, "invoices", table("invoice,vendor,date,amount\nOld,Acme,2020-01-06,10"))

    def count(question):
        details = api.ask_memory(company.me, question).details
        return details["number"], details["left_out"]

    assert count("How many invoices were approved?") == (1, {"with no decision on record": 1})
    assert count("How many invoices were paid?") == (0, {"with no status on record": 1})
    api.ap.export(company.me)
    assert count("How many invoices were paid?") == (1, {"with no status on record": 1})


def test_an_invoice_counts_once_although_it_arrived_twice():
    company = Company()
    company.reports(invoice("A"))
    once = api.ask_memory(company.me, "What is the total amount of our invoices?").details
    company.reports(invoice("A", description="Sent again"))
    twice = api.ask_memory(company.me, "What is the total amount of our invoices?").details
    assert (twice["number"], twice["totals"], sum(twice["left_out"].values())) == (1, once["totals"], 1)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("in june", "2025-06-01", "2025-06-30"),
        ("last quarter", "2026-01-01", "2026-03-31"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("in the last year", "2025-05-21", "2026-05-20"),
        ("in the past 7 days", "2026-05-14", "2026-05-20"),
        ("from november to february 2024", "2023-11-01", "2024-02-29"),
        ("after 2024", "2025-01-01", "None"),
        ("before 3 march", "None", "2026-03-02"),
    ],
)
def test_a_period_has_the_days_that_its_words_name(words, first, last):
    assert tuple(map(str, read_period(words, TODAY))) == (first, last)


def test_hindsight_names_the_passage_of_a_record_that_matches_in_other_words(memory):
    me, filler = api.connect(), "The board met each month and discussed the budget. " * 19
    lesson = (
        f"{filler}{filler[:980]}Their lorries kept breaking down on the motorway, and the engines were beyond repair."
    )
    api.import_file(me, "investments", table(f'id,company,description,lesson\nk,Kestrel,Haulage,"{lesson}"'))
    api.index(me)
    [shown] = matched(me, "Did trucks have mechanical failures?", ["truck"], api.records(me, "investments"), True)
    assert shown.startswith("…") and "lorries" in shown


def test_the_passage_of_a_long_record_is_the_one_that_matched():
    text = f"{'The morning was quiet. ' * 40}The certificate had expired. {'Nothing else came up. ' * 40}Renewed."
    assert passage(text, ["certif", "expir"]).startswith("…The certificate had expired.")
    assert passage(text, ["tls"], by_meaning="Renewed.") == "…Renewed."
    assert passage(text, ["tls"], by_meaning="What it said before a correction.").startswith("The morning")
