"""Levels, rates and percentiles."""

import numpy as np
import pandas as pd
import pytest

from core import api
from core.desks.metric.reading import kinds

DAYS = pd.date_range("2025-01-01", "2025-03-31")


def growing(name):
    plans = (("Basic", 4000), ("Pro", 6000))
    return pd.DataFrame(
        {"day": day, "plan": plan, name: at + 5 * n} for n, day in enumerate(DAYS) for plan, at in plans
    )


def figures(report):
    return report.details["baseline"], report.details["current"]


def test_a_level_takes_each_periods_end(of_csv):
    report = of_csv(growing("mrr"), "2025-02")
    assert figures(report) == (10_300, 10_580)
    assert "rose 2.7%" in report.summary


def test_a_level_taken_twice_a_day_counts_once(of_csv):
    rows = growing("balance")
    evening = rows.assign(day=rows.day + pd.Timedelta(hours=18), balance=rows.balance + 1)
    assert figures(of_csv(pd.concat([rows, evening]), "2025-02")) == (10_302, 10_582)


def test_what_may_be_a_level_is_asked_about_only_where_the_answer_depends_on_it(of_csv):
    rows = growing("widgets")
    with pytest.raises(api.Ambiguous, match=r"--measure level .* or --measure sum"):
        of_csv(rows, "2025-02")
    assert figures(of_csv(rows, "2025-02-01")) == (10_300, 10_310)
    assert figures(of_csv(rows, "2025-02", measure="level")) == (10_300, 10_580)
    assert figures(of_csv(rows, "2025-02", measure="sum"))[1] == rows[rows.day.dt.month == 2].widgets.sum()


def conversions():
    rows = pd.DataFrame({"day": DAYS.repeat(2), "channel": ["Search", "Email"] * len(DAYS)})
    rows["sessions"] = np.where(rows.channel == "Search", 4000, 1000)
    rows["orders"] = np.where(rows.channel == "Search", np.where(rows.day >= "2025-03", 160, 200), 80)
    return rows.assign(won=(rows.orders / rows.sessions).map("{:.2%}".format))


def test_a_rate_is_weighted_by_what_it_was_divided_by_and_shown_in_points(of_csv):
    rows = conversions()
    for table, spec in (
        (rows, {"value": "won"}),
        (rows.assign(won_pct=100 * rows.orders / rows.sessions), {"value": "won_pct"}),
        (rows, {"value": "orders", "per": "sessions"}),
        (rows, {"value": "orders/sessions", "measure": "ratio"}),
    ):
        assert "fell 0.8 points in 2025-03, from 5.6% in 2025-02 to 4.8%" in of_csv(table, "2025-03", **spec).summary


@pytest.mark.parametrize("value", ["won", "orders/sessions"])
def test_a_rate_with_no_sure_weight_is_never_summed_unasked(of_csv, value):
    rows = conversions()
    with pytest.raises(api.Ambiguous, match="may be a rate"):
        of_csv(rows.assign(orders=7), "2025-03", value=value)


@pytest.mark.parametrize(("measure", "share"), [("median", 0.5), ("p95", 0.95)])
def test_a_percentile_matches_pandas_and_its_move_is_placed(of_csv, measure, share):
    chance = np.random.default_rng(1)
    rows = pd.DataFrame({"day": DAYS.repeat(60)})
    rows = rows.assign(queue=chance.choice(list("abcd"), len(rows)), wait=chance.gamma(4, 5, len(rows)))
    rows.loc[(rows.day >= "2025-03") & (rows.queue == "b"), "wait"] += 30
    report = of_csv(rows, "2025-03", value="wait", measure=measure)
    assert figures(report) == pytest.approx(list(rows.groupby(rows.day.dt.month).wait.quantile(share))[1:])
    [segment] = report.details["segments"]
    assert segment["where"] == {"queue": "b"}
    assert segment["current"] == pytest.approx(rows[(rows.day >= "2025-03") & (rows.queue == "b")].wait.quantile(share))


def test_a_flow_that_fell_once_is_not_taken_for_a_level(of_csv):
    rows = pd.DataFrame({"day": DAYS, "widgets": np.random.default_rng(0).normal(1000, 10, len(DAYS)).round()})
    rows.loc[rows.day >= "2025-03", "widgets"] -= 300
    assert of_csv(rows, "2025-03").details["reading"]["measure"] == "sum"


def test_a_level_with_an_id_is_bridged(of_csv):
    before, now = {"a": 1000, "b": 50, "c": 30, "d": 20}, {"a": 1010, "b": 45, "d": 20, "e": 7}
    months = {"2025-01-31": before, "2025-02-28": now}
    rows = pd.DataFrame({"day": day, "customer": c, "mrr": x} for day, held in months.items() for c, x in held.items())
    bridge = of_csv(rows, "2025-02").details["bridge"]
    assert {part["name"]: part["size"] for part in bridge} == {"new": 7, "grown": 10, "shrunk": -5, "lost": -30}


@pytest.mark.parametrize("name", ["Vehicle Total", "net_position", "unfilled_orders", "deferred_revenue", "units"])
def test_no_name_gets_a_figure_that_moves_like_a_level_summed_unasked(of_csv, name):
    with pytest.raises(api.Ambiguous, match="level"):
        of_csv(growing(name), "2025-02", value=name)


@pytest.mark.parametrize(("usual", "moves"), [(5000, range(-9, 10)), (48, [0] * 12 + [1])])
def test_a_figure_that_barely_moves_is_asked_about_whatever_its_name(of_csv, usual, moves):
    rows = pd.DataFrame({"day": DAYS, "stav": usual + np.random.default_rng(0).choice(moves, len(DAYS))})
    with pytest.raises(api.Ambiguous, match="may be a level") as asked:
        of_csv(rows, "2025-02")
    assert str(asked.value).count("Say which") == 1


def test_the_kind_is_asked_once_for_tables_with_those_columns(me, of_csv):
    rows = growing("orders")
    table = api.metric.define(me, api.Upload("t.csv", rows.to_csv(index=False).encode())).table
    api.metric.remember_column(me, table, "orders", "level")
    assert figures(of_csv(rows[:-2], "2025-02")) == (10_300, 10_580)
    assert figures(of_csv(rows, "2025-02", measure="sum"))[0] == 314_650
    api.metric.remember_column(me, table, "orders", "flow")
    assert figures(of_csv(rows, "2025-02"))[0] == 314_650


def test_stock_that_is_run_down_and_refilled_is_asked_about_though_its_total_is_steady(of_csv):
    rows = pd.DataFrame(
        {"day": day, "sku": f"s{item}", "quantity": 300 - 10 * ((n + item) % 20)}
        for n, day in enumerate(DAYS)
        for item in range(20)
    )
    with pytest.raises(api.Ambiguous, match="level"):
        of_csv(rows, "2025-02")


def test_a_flow_that_is_smooth_from_hour_to_hour_is_summed(of_csv):
    hours = pd.date_range("2025-01-01", "2025-02-28 23:00", freq="h")
    rows = pd.DataFrame({"at": hours, "load": 1000 + 200 * np.sin(hours.hour / 24 * 2 * np.pi).round(1)})
    assert figures(of_csv(rows, "2025-02", date="at")) == (744_000, 672_000)


def test_levels_drift_and_flows_do_not():
    chance, days = np.random.default_rng(0), np.arange(90)

    def share(series):
        return np.mean([kinds.drifts(list(map(float, series()))) for _ in range(50)])

    assert share(lambda: 1000 + chance.normal(0, 10, 90).cumsum()) >= 0.95
    assert share(lambda: 50 + (chance.random(90) < 0.2).cumsum()) >= 0.95
    for shape in (1, np.where(days % 7 > 4, 0.6, 1), np.where(days // 7 == 9, 0.6, 1)):
        assert share(lambda shape=shape: chance.normal(1000, 30, 90) * shape) <= 0.1


@pytest.mark.parametrize("order", [1, -1])
def test_a_statements_balances_of_one_day_are_not_added(of_csv, order):
    rows = pd.DataFrame({"day": DAYS.repeat(3), "amount": np.random.default_rng(0).integers(-90, 99, 3 * len(DAYS))})
    rows["balance"] = 5000 + rows.amount.cumsum()
    with pytest.raises(api.BadInput, match="running balance"):
        of_csv(rows[::order], "2025-02", value="balance")
    timed = rows.assign(day=rows.day + pd.to_timedelta(rows.index % 3, "h"))
    assert figures(of_csv(timed[::order], "2025-02", value="balance"))[1] == rows[rows.day < "2025-03"].balance.iloc[-1]


def test_a_level_that_each_site_reads_on_its_own_dates_is_neither_summed_nor_taken_from_a_few(of_csv):
    rows = pd.DataFrame(
        {"day": pd.Timestamp(2025, month, 20 + n), "site": site, "held": 1000 * 3**n - 10 * 3**n * month}
        for n, site in enumerate(["Ash", "Elm", "Fir", "Oak"])
        for month in range(1, 13)
    )
    with pytest.raises(api.Ambiguous, match="may be a level"):
        of_csv(rows, "2025-Q3")
    report = of_csv(rows, "2025-Q3", measure="level")
    assert figures(report) == (37_600, 36_400)
    assert "each site at its latest reading" in report.summary
    assert figures(of_csv(rows, "2025-07-21", measure="level")) == (37_590, 37_560)
    assert figures(of_csv(rows, "2025-Q3", ["site=Ash|Elm"], measure="level")) == (3760, 3640)
    with pytest.raises(api.BadInput, match="no total before 2025-01-23"):
        of_csv(rows, "2025-01-22", measure="level")
    with pytest.raises(api.BadInput, match="1 reading may be out of date"):
        of_csv(rows[(rows.site != "Oak") | (rows.day < "2025-04")], "2025-Q3", measure="level")
    with pytest.raises(api.BadInput, match="other dates for each site and state"):
        of_csv(rows.assign(state=np.where(rows.day < "2025-08", "open", "shut")), "2025-Q3", measure="level")
    assert figures(of_csv(rows[rows.site == "Ash"], "2025-Q3", measure="level")) == (940, 910)
    aligned = rows.assign(day=rows.day + pd.offsets.MonthEnd(0))
    assert figures(of_csv(aligned, "2025-Q3", measure="level")) == (37_600, 36_400)
