"""Two currencies are never added."""

import pandas as pd
import pytest

from core import api
from tests.support.commands import precedent


def policies(value="premiums", currency="currency", codes=("USD", "JPY")):
    return pd.DataFrame(
        {"month": month, "country": country, currency: code, value: amount + rise, "fee": 3.5}
        for month, rise in (("2025-01-01", 0), ("2025-02-01", 10))
        for country, code, amount in zip(("US", "JP"), codes, (100, 15_000), strict=True)
    )


def upload(rows):
    return api.Upload("t.csv", rows.to_csv(index=False).encode())


@pytest.mark.parametrize("value", ["premiums", "units", "sales", "Betrag"])
@pytest.mark.parametrize(
    ("currency", "codes"),
    [
        ("currency", ("USD", "JPY")),
        ("Währung", ("usd", "jpy")),
        ("paid in", ("$", "¥")),
        ("Bill Currency", ("Dollar", "Yen")),
    ],
)
def test_no_name_gets_a_figure_added_across_currencies(of_csv, value, currency, codes):
    with pytest.raises(api.metric.ColumnQuestion, match="holds 2 currencies"):
        of_csv(policies(value, currency, codes), "2025-02", value=value)


@pytest.mark.parametrize("spec", [{"measure": "mean"}, {"measure": "median"}, {"measure": "level"}, {"per": "rows"}])
def test_nor_is_it_averaged_or_ranked_across_them(of_csv, spec):
    with pytest.raises(api.metric.ColumnQuestion):
        of_csv(policies(), "2025-02", value="premiums", **spec)
    assert of_csv(policies(), "2025-02", value="premiums", currency="USD", **spec).details["change"] in (10, 20)


def test_one_currency_a_count_and_a_converted_column_need_no_question(of_csv):
    assert of_csv(policies(), "2025-02", "country=US", value="premiums").details["current"] == 110
    assert of_csv(policies(codes=("USD", "usd")), "2025-02", value="premiums").details["current"] == 15_120
    assert of_csv(policies("n", "land", ("USA", "ALL")), "2025-02", value="n").details["current"] == 15_120
    assert of_csv(policies(), "2025-02", measure="count").details["current"] == 2
    assert of_csv(policies("Paid (EUR)"), "2025-02", value="Paid (EUR)").details["currency"] == "EUR"


def test_the_answer_is_remembered_for_that_column_and_can_be_changed(tmp_path):
    policies().to_csv(file := tmp_path / "t.csv", index=False)

    def asked(*more, value="premiums"):
        return precedent("metric", file, "--value", value, "--period", "2025-02", "--no-memory", "--json", *more)

    assert asked().status == 2
    asked("--column", "premiums=number")
    assert (asked().json["details"]["current"], asked(value="fee").status) == (15_120, 2)
    assert asked("--column", "premiums=money").status == 2 and "--column" not in asked().err
    assert asked("--column", "premiums=gbp").json["details"]["currency"] == "GBP"
    assert asked("--column", "premiums=plenty").status == 2


def test_a_currency_is_not_borrowed_from_another_column_or_a_shared_sign(me, of_csv):
    rows = policies("sales").assign(revenue=1)
    converted = api.metric.define(me, upload(rows), api.metric.Spec(value="revenue", currency="USD"))
    with pytest.raises(api.metric.ColumnQuestion):
        api.metric.inquire(me, converted, question="sales in February 2025")
    with pytest.raises(api.metric.ColumnQuestion):
        api.metric.inquire(me, api.metric.define(me, spec=api.metric.Spec(value="sales"), like=converted), "2025-02")
    with pytest.raises(api.metric.ColumnQuestion):
        of_csv(policies(codes=("USD", "CAD")).assign(premiums="$5"), "2025-02", value="premiums")


def test_a_drill_down_cannot_widen_to_several_currencies(me):
    metric = api.metric.define(me, upload(policies()), api.metric.Spec(value="premiums"))
    case = api.metric.inquire(me, metric, "2025-02", where="country=US")
    with pytest.raises(api.metric.ColumnQuestion):
        api.metric.drill_down(me, case, "country", where="country=US|JP")
