from dataclasses import replace

import numpy as np
import pandas as pd

from core import api
from core.desks.metric.service.investigations import waiting
from tests.support.metric_shops import MONDAY, WEEK, Shape, shop


def save(me, name, rows):
    api.metric.save_metric(me, api.metric.define(me, api.Upload("t.csv", rows.to_csv(index=False).encode())), name)


def test_a_scan_puts_the_unusual_first_and_on_home_until_its_cause_is_confirmed(me):
    for name, causes in (("calm", []), ("troubled", ["sold_out"])):
        save(me, name, shop(causes, Shape(weeks=10)))
    first, second = api.metric.scan(me)
    assert (first.metric, first.period, first.unusual, first.verdict) == ("troubled", WEEK, True, "stockout")
    assert (second.unusual, second.report) == (False, "")
    assert api.metric.scan(me, ["troubled"])[0].report == first.report
    assert waiting(me)[0].text.startswith(f"troubled is unusual in {WEEK}")

    save(me, "troubled", shop(["price_cut"], Shape(weeks=10)).assign(day=lambda rows: rows.day + pd.Timedelta(days=7)))
    assert [one.metric for one in api.metric.latest_scans(me)] == ["calm"]
    [later] = api.metric.scan(me, ["troubled"], save=False)
    assert (later.report, later.last_time) == ("", f"a stock-out ({WEEK}, not confirmed)")
    assert waiting(me)[0].text.startswith("troubled is unusual in 2025-W17")
    api.metric.record(me, first.report)
    asked = api.metric.inquire(me, api.metric.saved_metric(me, "troubled"), later.period)
    api.metric.record(me, api.answer(me, asked, model=False).id)
    assert waiting(me) == []


def test_a_page_does_not_put_the_saved_copy_over_a_newer_scan_of_the_file(me, tmp_path):
    rows, path = shop([], Shape(weeks=4)), tmp_path / "sales.csv"
    rows[rows.day < pd.Timestamp(MONDAY)].to_csv(path, index=False)
    api.metric.save_metric(me, api.metric.define(me, path), "sales")
    rows.to_csv(path, index=False)
    assert [api.metric.scan(who, save=False)[0].period for who in (me, replace(me, waits=False))] == [WEEK, WEEK]


def test_a_season_excuses_only_as_much_as_it_explains(me):
    months = pd.date_range("2021-01-01", "2025-01-01", freq="MS")
    sales = np.random.default_rng(0).normal(1000, 10, len(months)) * np.where(months.month == 12, 1.5, 1)
    for name, last in (("as ever", 1000), ("worse", 700)):
        save(me, name, pd.DataFrame({"month": months, "sales": [*sales[:-1], last]}))
    found = [(one.metric, one.verdict, one.unusual) for one in api.metric.scan(me, save=False)]
    assert found == [("worse", "seasonality", True), ("as ever", "seasonality", False)]


def test_a_short_history_is_not_judged(me):
    save(
        me, "young", pd.DataFrame({"month": pd.date_range("2025-01-01", periods=3, freq="MS"), "sales": [90, 100, 80]})
    )
    [one] = api.metric.scan(me, save=False)
    assert (one.unusual, one.judged) == (True, False)


def test_last_time_is_found_for_a_metric_with_conditions_of_its_own(me):
    upload = api.Upload("t.csv", shop(["sold_out"], Shape(weeks=10)).to_csv(index=False).encode())
    api.metric.save_metric(me, api.metric.define(me, upload, api.metric.Spec(where=("store!=Moon",))), "on Earth")
    api.answer(me, api.metric.inquire(me, api.metric.saved_metric(me, "on Earth"), "2025-W15"), model=False)
    assert api.metric.scan(me, save=False)[0].last_time.endswith("(2025-W15, not confirmed)")
