import json
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.pitch.case import PitchThresholds
from core.desks.pitch.reading.vocabulary import CUES, ENGLISH, ENTRIES, FOREIGN, STAGES, TOPICS, find_labels, words_in
from core.desks.pitch.records.metrics import GROWS, METRICS
from core.desks.pitch.rules.first_read import first_read
from core.desks.pitch.rules.sheet import MONTHS_IN
from core.intake.documents import Block, Document
from tests.support.pitches import BROKEN, OPENING, audit, claim, codes, read

DECKS = Path(__file__).with_name("decks")
EXPECTED = json.loads((DECKS / "expected.json").read_text("utf-8"))
LABELLED = ("raise", "pre_money", "post_money", "cash", "burn", "mrr", "arr", "tam", "sam", "som")
SENTENCES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()


def figures(text):
    """As `mrr=54000`, with a question mark on what is to check."""
    found = [one for one in read(text).readings if one.field not in ("company", "description", "stage")]
    return {f"{one.field}{'?' * (one.status == 'to_check')}={one.value}" for one in found}


def actuals(first, *statuses):
    def value(one):
        per = next((months for name, months in MONTHS_IN.items() if one.shown.endswith(f" a {name}")), 1)
        return Decimal(one.value) / (per if one.field == "burn" else 1)

    return {(one.field, value(one)) for one in first.readings if one.field in METRICS and one.status in statuses}


def of_blocks(*blocks, **document):
    case = api.pitch.Pitch(document=Document(name="deck", blocks=list(blocks), **document))
    return first_read(case, PitchThresholds())


def test_each_entry_of_the_vocabulary_does_what_its_example_shows():
    for entry in ENTRIES["labels"]:
        found = {field.rstrip("?") for field, _ in (one.split("=") for one in figures(entry["example"]))}
        assert entry["name"] in [label.name for label in find_labels(entry["example"])], entry
        assert (not found) if entry["name"] == "other" else entry["name"] in found, entry
    for group, patterns in (("topics", TOPICS), ("cues", CUES), ("stages", STAGES)):
        assert all(patterns[entry["name"]].search(entry["example"]) for entry in ENTRIES[group])
    assert figures(ENTRIES["plain"]["example"]) == {"mrr=54000"}
    assert ENGLISH & {*words_in(ENTRIES["english"]["example"])} and FOREIGN & {*words_in(ENTRIES["foreign"]["example"])}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Raising USD34.6 million at a $120M post-money valuation", "raise=34600000 post_money=120000000"),
        ("We are raising €1,2 Mio for 15% at €6,8 Mio pre.", "raise=1200000 equity=15 pre_money=6800000"),
        ("TAM $9B SAM $2B", "tam=9000000000 sam=2000000000"),
        ("$9B TAM $2B SAM", "tam=9000000000 sam=2000000000"),
        ("TAM / SAM: $9B / $2B", "tam=9000000000 sam=2000000000"),
        ("## Market\n\nSOM — FIRST CITY\n\n$3M ARR", "som=3000000"),
        ("$54K\nMRR\n120\nCustomers", "mrr=54000 customers=120"),
        ("MRR\n$54K\nBurn\n$80K\nThanks", "mrr=54000 burn=80000"),
        ("$54K     $80K\nMRR      Monthly burn", "mrr=54000 burn=80000"),
        ("MRR is $54K and we expect $200K MRR by 2028.", "mrr=54000 planned_mrr=200000"),
        ("# A\n\n## Projections\n\nARR: $5M\n\n## Traction\n\nARR: $600K", "arr=600000 planned_arr=5000000"),
        ("# A\n\n## Projections\n\n### Base case\n\nARR: $5M", "arr?=5000000"),
        ("# A\n\n## Milestones\n\n$40K MRR", "planned_mrr?=40000"),
        ("# A\n\n## Traction and milestones\n\n$40K MRR", "mrr?=40000"),
        ("# A\n\n## The ask\n\n12 months: $1M ARR", "planned_arr=1000000"),
        ("# A\n\n## Competition\n\nZed charges $70 a week\n\nYew has 300 customers", ""),
        ("# A\n\n## Team\n\nAna grew Zed to $9M ARR.\n\nTeam members: 8", ""),
        ("# A\n\n## Team\n\nAna Ruiz, CEO\n\nMRR: $12K", "mrr=12000"),
        ("# A\n\n## Team\n\nAna Ruiz, CEO\n\n## At a glance\n\nMRR: $12K", "mrr=12000"),
        ("# A\n\n## Team\n\nAna previously ran Zed.\n\nMRR: $12K", "mrr?=12000"),
        ("# A\n\n## Team\n\nAna Ruiz, CEO\n\n## Zed\n\nARR: $9M", "arr?=9000000"),
        ("# A\n\n## Roadmap\n\nKey metrics:\n\n- $12M ARR", "arr?=12000000"),
        ("Revenue: $0\n\nARR: $12M", "revenue=0 arr?=12000000"),
        ("SAM\n\n$28B · rentals in the north of the country", "sam=28000000000"),
        ("TAM: 4.5 (billion)", "tam=4500000000"),
        ("# A\n\n## Business model\n\n$18M / yr", "price?=18000000"),
        ("| | Booking fees | Licences |\n|-|-|-|\n| Mix | 82 | 18 |", ""),
        ("# A\n\n## The ask\n\nSales: $200K\n\n$300K\n\n$900K", "raise?=900000"),
        ("Category | Amount | Purpose", ""),
        ("MRR: $40K3$60K", "mrr?=40"),
        ("Cash: $5\ufffd8K", "cash?=5"),
        ("We ran a glaze maker's launch, raising $700K from backers.", "raise?=700000"),
        ("We are raising $2M to hire potters, open depots, buy vans, print leaflets and enter Spain.", "raise=2000000"),
        ("With 40 customers, a depot pays its own rent.", "customers?=40"),
        ("ARR is $2M, judging by what studios told Ana about likely kiln orders.", "arr?=2000000"),
        ("# A\n\n## Phase 3\n\nPricing: $900 a year", "planned_price?=900"),
        ("# A\n\n## Pricing strategy\n\nPrice: $900 a year", "price=900"),
        ("# A\n\n## Business model\n\nPro: $90/month\n\nOur cut: $14K/year", "price=90 price?=14000"),
        ("# A\n\n## Forecast\n\nRevenue: $7M ARR", "planned_arr=7000000"),
        ("# A\n\n## Forecast\n\nBurn: $600K", "planned_burn?=600000"),
        ("Expenses: $600K", "burn?=600000"),
        ("Cash: $2M\n\nBurn: $1.2M\n\nRunway: 20 months", "cash=2000000 burn?=1200000 runway=20"),
        ("Cash: $2M\n\nBurn: $200K\n\nRunway: 20 months", "cash=2000000 burn=200000 runway=20"),
        ("| Year | EBITDA | Margin |\n|-|-|-|\n| 2029 | $1M | 12% |", "planned_margin?=12"),
        (
            "# A\n\n## Revenue forecast\n\n| Year | Clay (40%) | ARR |\n|-|-|-|\n| 2029 | $80K | $3M |",
            "planned_arr=3000000",
        ),
        ("# A\n\n## Roadmap\n\n70 users so far", "users?=70"),
        ("The kiln market is valued at $3B.", "tam?=3000000000"),
        ("# A\n\n## P R I C I N G\n\nOne kiln, all glazes: $35", "price?=35"),
        ("# A\n\n## Terms\n\n400,000", "raise?=400000"),
        ("Our competitor has $90M ARR. We have $1M ARR.", "arr=1000000"),
        ("We raised $500K last year and are now raising $2M.", "raise=2000000"),
        ("Handles 10,000 users", "users?=10000"),
        ("MRR is $54K.\n\nMRR: $45K", "mrr?=54000 mrr?=45000"),
        ("MRR is $54K.\n\nMRR: $45K\n\nARR: $540K", "mrr=45000 arr=540000 mrr?=54000"),
        ("CAC: $50\n\nWe expect $1M ARR.", "planned_cac?=50 planned_arr=1000000"),
        ("This round gives us two years of runway.", "runway_after=24"),
        ("Raising $1M.\n\nUse of funds: 60% sales, 40% product", "raise=1000000 use_of_funds=60 use_of_funds=40"),
        ("Raising $1M.\n\nUse of funds: 60% sales, 30% product", "raise=1000000 use_of_funds?=60 use_of_funds?=30"),
    ],
)
def test_a_figure_is_sure_only_where_nothing_casts_doubt(text, expected):
    assert figures(text) == set(expected.split())


def test_a_table_gives_todays_figure_and_the_forecast_as_a_series():
    first = read("| ($000s) | 2025A | 2026A | 2027E | 2028E |\n|-|-|-|-|-|\n| ARR | 300 | 900 | 2,700 | 5,000 |")
    assert [(one.field, one.period, one.shown, one.status) for one in first.readings if "arr" in one.field] == [
        ("arr", "2026", "$900,000", "sure"),
        ("planned_arr", "2027", "$2,700,000", "sure"),
        ("planned_arr", "2028", "$5,000,000", "sure"),
        ("past_arr", "2025", "$300,000", "sure"),
    ]


def test_no_sentence_gives_a_wrong_figure_for_sure():
    """After `=>` stands what must be sure or offered, and after `~>` what the rules may miss."""
    for line in SENTENCES:
        text, arrow, stated = line.replace("\\n", "\n").partition(" =>" if " =>" in line else " ~>")
        true = {(name, Decimal(value)) for name, value in (pair.split("=") for pair in stated.split())}
        first, several = read(text), {"price"} & {name for name, _ in true}
        assert {one for one in actuals(first, "sure") if one[0] not in several} <= true, text
        assert arrow == " ~>" or true <= actuals(first, "sure", "to_check"), text


@pytest.mark.parametrize("name", EXPECTED)
def test_varied_pitches_give_no_wrong_figure_flag_or_name_for_sure(name):
    first, expected = read(api.Upload.of(DECKS / name)), EXPECTED[name]
    true = {(figure, Decimal(value)) for figure, value in expected["figures"].items()}
    assert {one for one in actuals(first, "sure") if one[0] in LABELLED} <= true
    assert {figure for figure, _ in true - actuals(first, "sure", "to_check")} == set(expected.get("missed", []))
    assert set(first.flags) <= set(expected["codes"])
    assert (first.profile.company or expected["company"]).casefold().startswith(expected["company"].casefold())


@given(
    st.sampled_from(["Roadmap", "Milestones", "Competitors", "Our team", "Market size", "5-year forecast", "Year 2"]),
    st.sampled_from(["{} ARR", "ARR: {}", "Revenue | {}", "We have {} in GMV."]),
    st.integers(1, 999).map("${}K".format),
    st.sampled_from(["\n\n", "\n\n---\n\n"]),
)
def test_nothing_under_a_doubtful_heading_is_sure_traction(heading, line, amount, between):
    report = audit(f"{OPENING}We are raising $1M.{between}## {heading}\n\n{line.format(amount)}")
    assert not report.details["figures"].keys() & set(GROWS) and report.verdict == "dig_deeper"


@pytest.mark.parametrize("doubt", ["ocr", "loose"])
def test_a_picture_or_a_loose_pair_is_to_check_until_arithmetic_bears_it_out(doubt):
    title = [Block(text=text, where="slide 2", page=2, role="heading") for text in ("Kiln", "Traction")]
    mrr, arr = (
        Block.row(cells, "slide 2", 2).model_copy(update={doubt: True, "box": (0.1, 0.2, 0.3, 0.4)})
        for cells in (["MRR", "$50K"], ["ARR", "$600K"])
    )
    [alone] = [one for one in of_blocks(*title, mrr).readings if one.field == "mrr"]
    assert (alone.status, alone.spot.page, alone.spot.boxes) == ("to_check", 2, ((0.1, 0.2, 0.3, 0.4),))
    assert of_blocks(*title, mrr, arr).figures.current.keys() == {"mrr", "arr"}


def slide(page, *lines):
    return [Block(text=text, where=f"slide {page}", page=page, box=(0.1, 0.1, 0.5, 0.2)) for text in lines]


@pytest.mark.parametrize(
    ("text", "name", "shown"),
    [
        ("SAM: £40–60M", "sam", "£40,000,000–£60,000,000"),
        ("We are raising $1-2M.", "raise", "$1,000,000–$2,000,000"),
        ("This round gives us 18-24 months of runway.", "runway_after", "18–24 months"),
        ("Gross margin: 60-70%", "margin", "60–70%"),
    ],
)
def test_a_range_is_shown_whole_until_a_person_narrows_it(text, name, shown):
    first = read(text)
    assert [one.shown for one in first.readings if one.field == name] == [shown] == [first.figures.get(name).shown]
    assert read(text, {name: shown}).figures.get(name).shown == shown
    assert not read(text, {name: shown.partition("–")[0]}).figures.get(name).ranged


def test_an_amount_is_offered_by_the_label_above_its_caption_or_by_its_slide():
    row = Block.row(["Studios within a day's drive", "$80K"], "slide 2", 2)
    first = of_blocks(
        *slide(1, "Kiln"), *slide(2, "Where we start", "SOM"), row, *slide(3, "Join us", "$650K", "Terms")
    )
    offered = {(one.field, one.value, one.status) for one in first.readings if one.field in METRICS}
    assert offered == {("som", "80000", "to_check"), ("raise", "650000", "to_check")}


def test_a_price_beside_a_rivals_is_to_check():
    first = of_blocks(*slide(2, "Business model", "Kiln", "$98 / firing", "Top incumbent", "$112 / firing"))
    assert {one.status for one in first.readings if one.field == "price"} == {"to_check"}


def test_a_logos_letter_is_no_name_and_a_virtue_is_no_description():
    cover = slide(1, "K", "KILNO", "Fire", "better", "today", "kilno.example")
    first = of_blocks(*cover, *slide(2, "Solution", "Kilno keeps queues short, fees low and support fast."))
    assert (first.profile.company, first.profile.sure_description) == ("Kilno", "")


@pytest.mark.parametrize(
    ("cover", "later", "name", "status"),
    [
        (["BETA", "Firing schedules"], "BETA", "BETA", "to_check"),
        (["Fire Well.", "Kilno", "get-kilno.example"], "Fire Well.", "Kilno", "sure"),
        (["Kilno Works", "Firing schedules"], "Studios fire with Kilno Works daily.", "Kilno Works", "sure"),
        (["KilnoWorks", "kilnoworks.example"], "Studios fire with Kilno Works daily.", "Kilno Works", "to_check"),
        (["Kilno", "Glazo", "kilno.example glazo.example"], "Thanks", "Kilno", "to_check"),
    ],
)
def test_a_name_on_a_drawn_cover_needs_a_second_witness_and_no_rival(cover, later, name, status):
    [found] = [one for one in of_blocks(*slide(1, *cover), *slide(2, later)).readings if one.field == "company"]
    assert (found.value, found.status) == (name, status)


def test_markets_out_of_order_on_a_drawn_slide_raise_no_flag():
    first = of_blocks(*slide(1, "Kiln"), *slide(2, "Market", "TAM: $2B", "SAM: $9B"))
    assert not first.flags and {one.status for one in first.readings if one.field in METRICS} == {"to_check"}


def test_a_subtitle_is_no_name_and_a_word_on_the_deck_is_no_description():
    about = "This deck provides every slide that the designer needs for the pottery studio launch."
    first = of_blocks(*slide(1, "Firing schedules for studios", "Craft Track", about), *slide(2, "Craft Track entry"))
    assert [(one.field, one.value, one.status) for one in first.readings] == [
        ("description", "Firing schedules for studios", "to_check")
    ]


@pytest.mark.parametrize("burn", ["We burn $100K a month.", "We expect to burn $100K a month."])
def test_a_runway_that_the_burn_does_not_give_never_holds(burn):
    report = audit(f"{OPENING}We are raising $2M. This round gives us 24 months of runway. {burn}")
    assert "funded_runway_ok" not in codes(report) and report.details["flags"] == []
    assert len([one for one in report.claims if one.tone == "caution" and "lasts 20 months" in one.text]) == 1


def test_a_hidden_slide_and_another_language_are_pointed_out():
    hidden = of_blocks(Block(text="MRR: $5K", where="slide 1"), hidden=["slide 2"])
    assert "Hidden by its author, and so not read: slide 2." in [finding.text for finding in hidden.findings]
    report = audit("# Ofen\n\nWir planen die Brände für Töpfer und das ist für die Öfen von Vorteil.\n\nMRR: €5.000")
    assert "other_language" in codes(report) and "Not found" not in report.model_dump_json()
    assert (report.verdict, report.details["figures"]) == ("dig_deeper", {})


def test_every_quotation_is_in_the_deck():
    deck = " ".join(BROKEN.text().split())
    quotes = [" ".join(item.quote.split()) for item in audit(BROKEN).evidence if item.basis == "input"]
    assert quotes and all(quote in deck for quote in quotes)


def test_a_correction_is_a_confirmed_reading():
    deck = OPENING + "MRR is $40K. ARR is $900K. Our annual burn is $1.2M."
    assert "arr_mismatch" in codes(audit(deck))
    corrected = audit(deck, {"arr": "480K", "cash": "€1,2 Mio", "users": "2000"})
    assert "arr_ok" in codes(corrected)
    assert corrected.details["figures"] == {
        "cash": "1200000", "burn": "100000", "mrr": "40000", "arr": "480000", "users": "2000",
    }  # fmt: skip
    assert {one.field for one in corrected.readings if one.status == "confirmed"} == {"arr", "cash", "users"}
    assert "arr" not in audit(deck, {"arr": "none"}).details["figures"]


def test_every_figure_as_shown_is_a_valid_correction():
    shown = {name: reading.shown for name, reading in read(BROKEN).figures.current.items()}
    assert {name: reading.shown for name, reading in read(BROKEN, shown).figures.current.items()} == shown


@pytest.mark.parametrize(
    "correction", [{"mrr": "lots"}, {"mrr": "5%"}, {"mrr": "-5"}, {"colour": "5"}, {"churn": "$5"}]
)
def test_a_correction_that_is_no_such_figure_is_refused(correction):
    with pytest.raises(api.BadInput, match="figure"):
        read(OPENING, correction)


@given(st.dictionaries(st.sampled_from(list(METRICS)), st.sampled_from(["0", "0.001", "1", "7.5", "999T"]), min_size=8))
def test_no_combination_of_figures_breaks_a_check(typed):
    bounded = {"percent": ("999T", "100"), "count": ("0.001", "3")}
    typed = {name: text.replace(*bounded.get(METRICS[name].kind, ("", ""))) for name, text in typed.items()}
    typed = {name: text.split(".")[0] if METRICS[name].kind == "count" else text for name, text in typed.items()}
    assert audit(BROKEN, typed).verdict in ("advance", "dig_deeper", "decline")


WORDS = (
    "MRR|ARR|burn|cash|raising|runway|growth|from|to|in|months|customers|$0|$5K|0|12|20%|3x|2027|,|.|\n|\n\n|:|MoM|("
    "|Use of funds|Year 1|-|/|\n\n## |TAM|valuation"
)


@given(st.lists(st.sampled_from([*WORDS.split("|"), "|", "\t"]), max_size=40).map(" ".join))
def test_no_jumble_of_words_breaks_the_audit_or_gives_two_readings_one_id(text):
    report = audit(f"Pitch {text}")
    assert report.claims and len({one.id for one in report.readings}) == len(report.readings)


def test_an_amount_that_gave_no_figure_is_listed():
    report = audit(OPENING + "MRR is $40K.\n\nOur war chest is worth $90K.")
    [item] = report.cited_by(claim(report, "unassigned_amounts"))
    assert item.quote == "Our war chest is worth $90K."


@pytest.mark.parametrize("title", ["Freightly", "Investment Memo: Freightly", "Freightly: seed round pitch deck"])
def test_the_subject_is_found_under_any_title(title):
    profile = read(f"# {title}\n\nFreightly is a marketplace for shippers and truckers.").profile
    assert (profile.company, profile.terms) == ("Freightly", "marketplace shippers truckers")


@pytest.mark.parametrize("opening", ["Hola! We're Cosecha.", "Fwd: worth a look?", "# Partner memo - Cosecha"])
def test_a_greeting_or_a_kind_of_document_is_not_the_company(opening):
    assert audit(f"{opening}\n\nCosecha lends to avocado exporters.").title == "Cosecha"


def test_a_slogan_may_be_searched_by_and_is_no_description():
    first = read("# Grin\n\nBrighter smiles, happier mornings")
    assert "smiles" in first.profile.terms and not first.profile.sure_description


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It is free for everyone.", ""),
        ("We don't have a revenue model.", "revenue_model=none"),
        ("Ana is a solo founder.", "founders?=1"),
        ("Ana isn't a solo founder.", ""),
        ("\n\n## Team\n\nAna Ruiz, founder", ""),
        ("\n\n## Team\n\nAna Ruiz, solo founder", "founders=1"),
    ],
)
def test_a_flag_in_words_needs_a_plain_statement(sentence, expected):
    assert figures(f"# Kilnworks\n\nKilnworks plans firings for pottery studios. {sentence}") == set(expected.split())


def test_a_stage_is_named_in_any_spelling():
    assert api.pitch.corrected(api.pitch.read(OPENING), stage="Series-A").stage == "series A"
    assert read(OPENING, stages="Preseed, SERIES A").limits.stages == ["pre-seed", "series A"]
