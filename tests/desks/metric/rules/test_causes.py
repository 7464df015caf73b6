"""When, where and whether it is usual, and what may be called the cause."""

import io

import docx
import numpy as np
import pandas as pd
import pytest

from core import api
from core.desks.metric.rules.checks.recurring import recurs, steady_pace
from tests.support.metric_shops import Shape, checks, shop


def rides(first="2025-03-03", last="2025-04-27"):
    days = pd.date_range(first, last)
    return pd.DataFrame({"day": days, "rides": np.random.default_rng(0).normal(1000, 15, len(days)).round()})


def test_the_days_that_hold_a_fall_are_named_though_no_cause_is(of_csv):
    rows = rides()
    rows.loc[rows.day.between("2025-04-21", "2025-04-22"), "rides"] = 5, 200
    report = of_csv(rows, "2025-W17")
    assert [one["day"] for one in report.details["days"][:2]] == ["2025-04-21", "2025-04-22"]
    assert "). Most of it came on Monday 2025-04-21 and Tuesday 2025-04-22" in report.summary


def test_a_fifth_is_part_of_it_and_not_the_cause(of_csv):
    rows = rides()
    rows.loc[rows.day.dt.day_of_week == 5, "rides"] -= 250
    rows.loc[rows.day.between("2025-04-25", "2025-04-26"), "rides"] -= 400
    report = of_csv(rows, "2025-04-25..2025-04-26")
    assert report.verdict == "unexplained"
    assert "Part of it is the calendar" in report.summary and "The cause is" not in report.summary


def test_thin_days_are_sized_whole_though_one_store_sent_nothing(why):
    report = why(shop(["late"], Shape(weeks=20, noise=0.05), 4))
    assert report.verdict == "data_gap"
    assert checks(report)["data_gap"]["size"] == pytest.approx(report.details["change"], rel=0.25)


def test_a_row_that_is_always_the_largest_stands_apart_only_from_its_own_past(of_csv):
    weeks, sizes = pd.date_range("2025-03-03", periods=8, freq="W-MON"), [245, *range(100, 80, -1)]
    rows = pd.DataFrame([(week, f"s{n}", size) for week in weeks for n, size in enumerate(sizes)])
    rows.columns = ["day", "store", "sales"]
    for last, size in ((260, 0), (900, 655)):
        rows.loc[(rows.day == weeks[-1]) & (rows.store == "s0"), "sales"] = last
        assert checks(of_csv(rows, "2025-W17", measure="sum"))["outlier"]["size"] == size


def test_a_gap_against_the_change_is_a_caveat(of_csv):
    rows = rides()
    rows.loc[rows.day >= "2025-04-21", "rides"] += 600
    report = of_csv(rows[rows.day != "2025-04-23"], "2025-W17")
    assert (report.verdict, checks(report)["data_gap"]["result"]) == ("unexplained", "confirmed")
    assert "A caveat" in report.summary


def test_a_quiet_day_in_a_thin_slice_is_no_fault(of_csv):
    rows = rides().assign(town="Leeds")
    thin = rows[(rows.index % 9 != 4) & (rows.day != "2025-04-23")].assign(town="Ely", rides=3)
    report = of_csv(pd.concat([rows, thin]), "2025-W17", "town=Ely")
    assert checks(report)["data_gap"]["result"] == "ruled_out"


def test_the_same_step_in_earlier_years_is_the_season_and_a_new_one_is_not(of_csv):
    rows = rides("2022-01-01", "2025-02-28")
    december = rows.day.dt.month == 12
    report = of_csv(rows.assign(rides=rows.rides.mask(december, rows.rides * 1.5)), "2025-01")
    assert report.verdict == "seasonality"
    assert checks(report)["seasonality"]["size"] == pytest.approx(report.details["change"], rel=0.05)
    once = of_csv(rows.assign(rides=rows.rides.mask(december & (rows.day > "2024-01"), rows.rides * 1.5)), "2025-01")
    assert (once.verdict, checks(once)["seasonality"]["result"]) == ("unexplained", "ruled_out")


def test_one_earlier_year_only_suggests_a_season(of_csv):
    rows = rides("2023-06-01", "2025-02-28")
    report = of_csv(rows.assign(rides=rows.rides.mask(rows.day.dt.month == 12, rows.rides * 1.5)), "2025-01")
    assert (report.verdict, checks(report)["seasonality"]["result"]) == ("unexplained", "inconclusive")
    assert "It may be the season" in report.summary


@pytest.mark.parametrize("period", ["2024-06", "2024"])
def test_slow_growth_is_a_trend_though_older_years_fell(of_csv, period):
    months = pd.date_range("2018-01-01", "2024-12-01", freq="MS")
    rows = pd.DataFrame({"month": months, "staff": 90_000 + 100 * abs(np.arange(len(months)) - 40)})
    assert of_csv(rows, period, measure="level").verdict == "trend"


def test_noise_is_seldom_a_season_or_a_trend():
    chance = np.random.default_rng(0)
    for years in (1, 2, 3, 5):
        assert np.mean([recurs(list(chance.normal(0, 0.05, years)), 0.05) for _ in range(300)]) < 0.08
    assert np.mean([bool(steady_pace(list(enumerate(chance.normal(100, 5, 6))))) for _ in range(300)]) < 0.04


def test_a_normal_change_still_names_its_days_and_contributors(why):
    report = why(shop([], Shape(weeks=6)))
    assert report.verdict == "normal_variation" and report.details["days"]
    stores = [one["change"] for one in report.details["contributors"] if "store" in one["where"]]
    assert sum(stores) == pytest.approx(report.details["change"])


def test_a_segment_that_moved_far_is_not_ruled_out(of_csv):
    weeks = pd.date_range("2025-02-03", periods=12, freq="W-MON")
    swinging = pd.DataFrame({"day": weeks, "town": "Ely", "sales": [1000, 610] * 6})
    report = of_csv(pd.concat([swinging, swinging.assign(town="Leeds", sales=2000)]), "2025-W17")
    assert checks(report)["segment"]["result"] != "ruled_out"
    assert "town=Ely" in checks(report)["segment"]["text"]


def test_an_export_opens_with_the_note_and_its_charts(why):
    report = why(shop(["price_cut"], Shape(weeks=3)))
    page = api.export_report(report, "html")
    assert page.index("The cause is pricing") < page.index('<img src="data:image/png') < page.index("Ruled out")
    assert len(docx.Document(io.BytesIO(api.export_report(report, "docx"))).inline_shapes) == page.count("<img") == 4
