"""Dates across the top, total rows and columns, and hours written as digits."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.metric.reading.total_rows import Row, total_rows
from tests.support.metric_periods import LAYOUTS

MONTHS = pd.date_range("2025-01-01", periods=4, freq="MS")
WIDE = pd.DataFrame([[100, 102, 101, 60], [80, 81, 79, 80]], ["North", "South"], MONTHS).rename_axis("Region")


def figures(report):
    return report.details["baseline"], report.details["current"]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%b %Y", "%b-%y", "%Y-%m", "%Y%m"])
def test_dates_across_the_top_are_read_without_their_totals(of_csv, form):
    rows = WIDE.set_axis(MONTHS.strftime(form), axis=1)
    rows = rows.assign(**{"Q1 2025": rows.iloc[:, :3].sum(axis=1), "Total": rows.sum(axis=1)})
    rows.loc["All regions"] = rows.sum()
    report = of_csv(rows.reset_index(), "2025-04")
    assert figures(report) == (180, 140)
    assert report.details["contributors"][0] == {"where": {"Region": "North"}, "change": -41}


def test_rows_that_are_metrics_become_columns(of_csv):
    rows = WIDE.set_axis(["Revenue", "Tickets"]).rename_axis("Metric").reset_index()
    assert figures(of_csv(rows, "2025-04", value="Tickets")) == (79, 80)


def long(wide):
    return wide.rename_axis(columns="month").stack().reset_index(name="sales")


def test_a_total_row_counts_once_and_can_be_asked_about(of_csv):
    rows = long(pd.concat([WIDE, WIDE.sum().to_frame("Total").T]).rename_axis("Region"))
    assert figures(of_csv(rows, "2025-04")) == figures(of_csv(rows, "2025-04", "Region=Total")) == (180, 140)
    assert figures(of_csv(rows, "2025-04", "Region!=North")) == (79, 80)


@pytest.mark.parametrize("nothing", [0, None])
@pytest.mark.parametrize("months", [["2024-12-01"], ["2025-05-01"], ["2024-12-01", "2025-05-01"]])
def test_a_total_row_is_found_though_the_figure_begins_late_or_ends_early(of_csv, months, nothing):
    wide = pd.concat([WIDE, WIDE.sum().to_frame("Totals").T]).rename_axis("Region")
    for month in months:
        wide[pd.Timestamp(month)] = nothing
    assert figures(of_csv(long(wide), "2025-04", value="sales", measure="sum")) == (180, 140)


def test_a_company_called_total_is_no_total(of_csv):
    assert figures(of_csv(long(WIDE.rename({"South": "Total"})).sort_values("sales"), "2025-04")) == (180, 140)


def test_a_country_among_its_cities_gives_the_whole_and_they_give_the_contributors(of_csv):
    cities = pd.DataFrame(10, [f"City {n}" for n in range(30)], MONTHS)
    cities.iloc[0, -1] = 2
    rows = long(
        pd.concat([cities, (cities.sum() + np.array([25, 25, 25, 22])).to_frame("Ruritania").T]).rename_axis("place")
    )
    report = of_csv(
        rows.assign(kind=(rows.place == "Ruritania").map({True: "country", False: "city"})),
        "2025-04",
        measure="level",
        roles={"id": "place"},
    )
    assert figures(report) == (325, 314)
    assert [part["size"] for part in report.details["bridge"]] == [0, 0, -8, 0, -3]
    assert report.details["contributors"] == [{"where": {"place": "City 0"}, "change": -8}]


@given(st.lists(st.integers(1, 10_000), min_size=3, max_size=8))
def test_an_unlabelled_total_is_known_by_its_sum(parts):
    named = {f"part {n}": figure for n, figure in enumerate(parts)} | {"Europe": sum(parts)}
    rows = [Row(day, {"area": name}, figure * day) for day in (1, 2) for name, figure in named.items()]
    assert [condition.text for condition in total_rows(rows).conditions] == ["area=Europe"]


@pytest.mark.parametrize("form", ["%Y%m%d%H", "%Y%m%d%H%M"])
def test_hours_may_be_written_as_digits(of_csv, form):
    hours = pd.date_range("2025-04-01", "2025-04-21", freq="h")
    report = of_csv(pd.DataFrame({"date": hours.strftime(form), "sales": hours.day}), "2025-W16", measure="sum")
    assert figures(report) == (24 * sum(range(7, 14)), 24 * sum(range(14, 21)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_months_and_quarters_are_found_by_their_values(of_csv, layout):
    assert figures(of_csv(LAYOUTS[layout], "2019-Q2")) == (6, 15)


def test_a_date_made_of_a_year_and_a_month_is_made_again_for_a_saved_metric(me):
    metric = api.metric.define(me, api.Upload("t.csv", LAYOUTS["month_names"].to_csv(index=False).encode()))
    api.metric.save_metric(me, metric, "footfall")
    again = api.metric.define(me, like=api.metric.saved_metric(me, "footfall"))
    assert figures(api.answer(me, api.metric.inquire(me, again, "2019-05"), memory=False)) == (4, 5)


@pytest.mark.parametrize(
    "columns", [{"code": [201901, 201904, 201912]}, {"fiscal_year": 2019, "month": [1, 2, 3]}], ids=["codes", "fiscal"]
)
def test_what_only_looks_like_a_month_is_not_taken_for_one(of_csv, columns):
    with pytest.raises(api.BadInput, match=r"date column|not dates"):
        of_csv(pd.DataFrame(columns | {"sales": 1}), "2019-02")


def test_a_time_of_its_own_is_not_replaced_by_a_year_and_a_month(of_csv):
    days = pd.date_range("2025-04-01", "2025-04-21")
    rows = pd.DataFrame(
        {"time": days.map(pd.Timestamp.timestamp).astype(int), "year": 2025, "month": 4, "sales": days.day}
    )
    assert figures(of_csv(rows, "2025-W16", measure="sum")) == (sum(range(7, 14)), sum(range(14, 21)))


def test_a_footnote_with_a_comma_is_no_row(me):
    text = "month,area,sales\n201901,a,1\n201902,a,2\n201903,a,4\nflag = 1: figures may be late, please ask us,\n"
    metric = api.metric.define(me, api.Upload("t.csv", text.encode()))
    assert figures(api.answer(me, api.metric.inquire(me, metric, "2019-03", keep=False), memory=False)) == (2, 4)
