from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from core.evidence.figures import find_figures, show_money


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("$54K", 54_000, "USD"), ("USD34.6 million", 34_600_000, "USD"), ("€1,2 Mio", 1_200_000, "EUR"),
        ("1,2 Mio. €", 1_200_000, "EUR"), ("₹5 lakh", 500_000, "INR"), ("2 Cr", 20_000_000, None),
        ("Rs. 12,34,567", 1_234_567, "INR"), ("€250.000", 250_000, "EUR"), ("$1.250M", 1_250_000, "USD"),
        ("CHF 1'200'000", 1_200_000, "CHF"), ("1 200 000 euros", 1_200_000, "EUR"), ("-$40k", -40_000, "USD"),
        ("A$3.5bn", 3_500_000_000, "AUD"), ("$2M CAD", 2_000_000, "CAD"), ("half a million dollars", 500_000, "USD"),
        ("two hundred fifty thousand", 250_000, None), ("5 months", 5, None), ("₹1.5 lakh crore", 15 * 10**11, "INR"),
        ("R$ 210 mil", 210_000, "BRL"), ("$2 mil", 2_000_000, "USD"), ("RM3 million", 3_000_000, "MYR"),
        ("KSh 40M", 40_000_000, "KES"), ("a hundred and twenty thousand dollars", 120_000, "USD"),
    ],
)  # fmt: skip
def test_a_figure_is_read_with_its_scale_and_currency(text, value, currency):
    [figure] = find_figures(f"It was {text} in all")
    assert (figure.value, figure.currency) == (value, currency)


def test_both_ends_of_a_range_share_its_scale():
    assert [figure.value for figure in find_figures("$1-2M")] == [1_000_000, 2_000_000]


@given(st.decimals(0, 10**12, places=2), st.sampled_from(["en_US", "de_DE", "fr_FR", "en_IN"]))
def test_any_countrys_way_of_writing_an_amount_gives_it_back(value, locale):
    pattern = "#,##,##0.00" if locale == "en_IN" else "#,##0.00"
    assert [f.value for f in find_figures(format_decimal(value, pattern, locale))] == [value]


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["USD", "EUR", "INR", "CHF", None]))
def test_money_as_we_show_it_reads_back(value, currency):
    assert [(f.value, f.currency) for f in find_figures(show_money(value, currency))] == [(value, currency)]


@given(st.text("0123456789.,$€ -kMx%'", max_size=60))
def test_no_run_of_signs_and_digits_breaks_the_reader(text):
    assert all(isinstance(f.value, Decimal) and 0 <= f.start < f.end <= len(text) for f in find_figures(text))
