import pytest

from tests.support.pitches import read

DECK = "# Kilno\n\n---\n\n## Problem\n\nPots crack.\n\n---\n\n## Solution\n\nSchedules.\n\n---\n\n## Team\n\nAna"


def figures(slides):
    """Of a deck that goes on with these slides. `//` parts slides and `;;` lines, and `?` marks what is to check."""
    text = DECK + "".join(f"\n\n---\n\n## {slide}" for slide in slides.replace(";;", "\n\n").split("//"))
    found = [one for one in read(text).readings if one.field not in ("company", "description", "stage")]
    return {
        f"{one.field}{'?' * (one.status == 'to_check')}={one.value}{f'@{one.period}' * bool(one.period)}".replace(
            " ", ""
        )
        for one in found
    }


@pytest.mark.parametrize(
    ("slides", "expected"),
    [
        ("Traction;;400 customers", "customers=400"),
        ("We are growing;;400 customers", "customers=400"),
        ("Why Kilno;;400 customers", "customers?=400"),
        ("Why Kilno;;We have 400 customers.", "customers=400"),
        ("Financials;;ARR: $2M", "arr?=2000000"),
        ("Traction;;Spring goals;;400 customers", "customers?=400"),
        ("Traction;;400 potential customers", "customers?=400"),
        ("Traction;;Run rate: $2M", "revenue?=2000000"),
        ("Business model;;CAC: $40", "cac?=40"),
        ("Traction;;MRR: $5K//Business model;;CAC: $40", "mrr=5000 cac=40"),
        ("The ask;;Burn: $25K a month", "burn?=25000"),
        ("The ask;;Cash: $90K;;Burn: $25K a month", "cash=90000 burn=25000"),
    ],
)
def test_a_figure_of_today_needs_its_heading_or_its_sentence_to_say_so(slides, expected):
    assert figures(slides) == set(expected.split())


@pytest.mark.parametrize(
    ("slides", "expected"),
    [
        ("The ask;;$2M seed round to hire potters", "raise=2000000"),
        ("The ask;;Seed round: $200K (completed)", "raise?=200000"),
        ("The ask;;Series A: $5M in 2028", "raise?=5000000"),
        ("The ask;;Seed round at $5M valuation", "valuation?=5000000"),
        ("The ask;;Equity: 70% founders", "equity?=70"),
        ("The ask;;Raising $1M;;Raise: $5M at $20M pre-money", "raise?=1000000 raise?=5000000 pre_money?=20000000"),
        ("Raising $1M to reach studios in every northern town", "raise=1000000"),
        ("Market;;TAM: 500K studios × $6,000/yr = $3B", "tam?=3000000000"),
        ("Market;;TAM: $6,000,000 × 500 towns", "tam?=6000000"),
        ("Market;;SOM: 900 studios at scale = $540K ARR", "som?=540000"),
        ("Market;;TAM: 50M", "tam?=50000000"),
        ("Market;;Market size: $450M", "tam?=450000000"),
        ("Serviceable market;;Studios near a railway;;Glazes and clay bought there: $45M", "sam?=45000000"),
    ],
)
def test_the_round_and_the_markets_need_their_own_names(slides, expected):
    assert figures(slides) == set(expected.split())


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Potter: $9/month;;Pro: $20/month", "price=9 price=20"),
        ("$200 per month per studio", "price=200"),
        ("Potter: $9/month;;Studio: $20/month", "price?=9 price?=20"),
        ("Pro: $20/month;;We net: $17/month", "price=20 price?=17"),
        ("Pro: $20/month;;Lessons: $50/hour", "price=20 price?=50"),
        ("Schools (future);;Pro: $20/month", "price?=20"),
        ("What it costs us;;Hosting plan: $20/month", "price?=20"),
    ],
)
def test_a_price_with_no_label_needs_a_price_list(lines, expected):
    assert figures(f"Business model;;{lines}") == set(expected.split())


@pytest.mark.parametrize(
    ("slides", "expected"),
    [
        ("Forecast;;### Year 2;;Revenue: $900K", "planned_revenue=900000@year2"),
        ("Forecast;;### Year 2;;ARR: $1M;;ARR: $3M", "planned_arr?=1000000@year2 planned_arr?=3000000@year2"),
        ("Forecast;;Revenue: $900K", "planned_revenue?=900000"),
        ("Forecast;;Gross margin: 80%", "planned_margin?=80"),
        (
            "Forecast;;Year 2: $5M revenue → $50M valuation",
            "planned_revenue=5000000@year2 planned_valuation?=50000000@year2",
        ),
        ("Roadmap;;Target: large potteries with $10M ARR", "planned_arr?=10000000"),
        ("Roadmap;;✅ 100 users", "planned_users?=100"),
        ("Traction;;Month 3: 400 users", "planned_users?=400@month3"),
        ("Goals;;| KPI | Target | Actual |\n|-|-|-|\n| Users | 400 | 20 |", "planned_users=400 users?=20"),
    ],
)
def test_only_a_forecasts_own_lines_are_sure_plans(slides, expected):
    assert figures(slides) == set(expected.split())
