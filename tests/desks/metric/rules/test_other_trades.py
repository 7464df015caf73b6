"""Tables unlike a shop's, with little history and no roles or dimensions given."""

import numpy as np
import pandas as pd
import pytest

from tests.support.commands import precedent
from tests.support.metric_trades import (
    Plant,
    basket_size,
    daily_totals,
    few_lines,
    investigated,
    tickets,
    weekly_totals,
)


def signups(start="2025-01-06", freq="D", seed=0):
    values = {"plan": ["free", "pro", "team"], "channel": ["ads", "organic", "email"], "country": ["US", "DE", "IN"]}
    days = pd.date_range(start, "2025-04-27", freq=freq)
    rows = pd.MultiIndex.from_product([days, *values.values()], names=["day", *values]).to_frame(index=False)
    return rows.assign(signups=np.random.default_rng(seed).poisson(200, len(rows)).astype(float))


def scaled(rows, among, factor, column="signups"):
    return rows.assign(**{column: rows[column].mask((rows.day >= "2025-04-21") & among, rows[column] * factor)})


@pytest.fixture
def asked(tmp_path):
    def ask(rows, value="signups", period="2025-W17", more=()):
        rows.to_parquet(file := tmp_path / "table.parquet")
        options = "--value", value, "--date", "day", "--period", period, "--no-memory", "--json"
        report = precedent("metric", file, *options, *more).json
        return report["verdict"], sorted(str(*s["where"].values()) for s in report["details"]["segments"])

    return ask


def test_two_periods_alone_tell_noise_from_a_segment_and_from_a_silent_source(asked):
    rows = signups("2025-04-14", "W-MON")
    assert asked(rows) == ("normal_variation", [])
    assert asked(scaled(rows, rows.plan == "pro", 0.7)) == ("segment", ["pro"])
    assert asked(rows[(rows.day < "2025-04-21") | (rows.channel != "ads")]) == ("data_gap", ["ads"])


def test_moves_that_cancel_are_the_finding(asked):
    rows = signups()
    assert asked(scaled(scaled(rows, rows.country == "US", 0.7), rows.country == "DE", 1.3)) == (
        "segment",
        ["DE", "US"],
    )


def test_steady_growth_is_a_trend_and_like_weekdays_are_no_calendar_effect(asked):
    rows = signups()
    assert asked(rows, period="2025-04-24") == ("normal_variation", [])
    growing = rows.assign(signups=rows.signups * 1.01 ** (rows.day - rows.day.min()).dt.days)
    assert asked(growing, more=("--measure", "sum")) == ("trend", [])


@pytest.mark.parametrize("price", ["cpc", "monthly_fee"])
def test_a_product_of_units_and_a_price_needs_no_roles(asked, price):
    rows = signups("2025-04-07").assign(**{price: 2.0})
    assert asked(scaled(rows, rows.plan == "pro", 1.5, price), f"signups*{price}")[0] == "pricing"


@pytest.mark.parametrize("form", ["%G-W%V", "KW %V/%G"])
def test_weeks_may_be_written_by_their_number(asked, form):
    rows = signups(freq="W-MON")
    assert asked(scaled(rows, rows.plan == "pro", 0.5).assign(day=rows.day.dt.strftime(form))) == ("segment", ["pro"])


def test_a_quiet_last_hour_is_no_partial_period(asked):
    rows = pd.DataFrame({"day": pd.date_range("2025-04-14 00:20", "2025-04-27 23:59", freq="30min"), "n": 1})
    assert asked(rows[:-2], "n")[0] != "partial_period"
    assert asked(rows[:-20], "n")[0] == "partial_period"


def test_days_lost_everywhere_blame_no_segment(asked):
    chance = np.random.default_rng(3)
    days = pd.date_range("2025-03-03", "2025-04-27").drop(["2025-04-22", "2025-04-23"])
    days = days.repeat(chance.poisson(150, len(days)))
    tickets = pd.DataFrame({"day": days, "queue": chance.choice(list("abcd"), len(days)), "n": 1})
    assert asked(tickets.assign(ticket=tickets.index), "n") == ("data_gap", [])


def test_with_two_weeks_of_history_noise_is_rarely_blamed_and_a_fall_is_placed(me):
    def blamed(trade, plant, seed):
        return [segment["where"] for segment in investigated(me, trade, 2, plant, seed).details["segments"]]

    trades = daily_totals, weekly_totals, tickets, basket_size
    quiet = [blamed(trade, Plant(left), seed) for trade in trades for seed, left in enumerate((1, 1, 1, 0.75, 0.75))]
    assert quiet.count([]) >= 0.9 * len(quiet)
    assert [blamed(trade, Plant(0.5, "South"), 5) for trade in trades] == [[{"region": "South"}]] * len(trades)


def test_a_few_lines_show_their_noise_by_their_earlier_weeks(me):
    reports = [investigated(me, few_lines, 5, Plant(0.75), seed) for seed in range(5)]
    assert [(report.verdict, report.details["segments"]) for report in reports] == [("unexplained", [])] * 5
