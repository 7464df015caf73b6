import numpy as np
import pandas as pd
import pytest

from core import api
from tests.support.commands import precedent
from tests.support.metric_shops import MONDAY, VERDICTS, Shape, case_of, checks, shop

ORDERS = Shape(orders=True, weeks=6)


def offset(rows):
    return (rows.day.dt.normalize() - pd.Timestamp(MONDAY)).dt.days


def test_each_planted_cause_is_named_and_the_parts_add_up(me, tmp_path):
    for number, (cause, verdict) in enumerate(VERDICTS.items()):
        shape = ORDERS if number % 2 else Shape(weeks=6)
        report = api.answer(me, case_of(me, [cause], tmp_path, shape), memory=False)
        assert report.verdict == verdict, cause
        assert sum(part["size"] for part in report.details["parts"]) == pytest.approx(report.details["change"])
        assert all(check["sql"] for check in checks(report).values() if check["result"] != "not_applicable")


def test_two_causes_share_the_change_and_no_money_counts_twice(why):
    quiet = Shape(noise=0)
    report = why(shop(["holiday", "price_cut", "sold_out"], quiet), calendar="GB-ENG")
    parts = {part["name"]: part["size"] for part in report.details["parts"]}
    assert parts.keys() == {"calendar", "stockout", "pricing", "unexplained"}
    assert abs(parts["unexplained"]) < 0.001 * abs(report.details["change"])


def test_price_volume_and_mix_add_up_and_a_shift_of_mix_is_not_pricing(why):
    rows = shop([], Shape(noise=0))
    rows.loc[(offset(rows) >= 0) & (rows.sku == "SKU-0"), "qty"] -= 30
    rows.loc[(offset(rows) >= 0) & (rows.sku == "SKU-1"), "qty"] += 30
    report = why(rows.assign(sales=rows.qty * rows.price))
    pricing = checks(report)["pricing"]
    assert (pricing["result"], pricing["price"], pricing["volume"]) == ("ruled_out", 0, 0)
    assert pricing["mix"] == pytest.approx(report.details["change"])


def test_an_empty_day_is_a_gap_or_a_closure_until_a_calendar_or_a_load_log_says_which(why):
    rows = shop(["holiday"], Shape(weeks=4))
    unsure = why(rows)
    assert unsure.verdict == "data_gap"
    assert "either a gap in the data or a closure" in checks(unsure)["data_gap"]["text"]
    assert checks(unsure)["calendar"]["result"] == "not_applicable"

    def logged(status):
        return why(rows, links={"loads": pd.DataFrame({"date": ["2025-04-18"], "status": status, "rows": 0})})

    assert logged("ok").verdict == "calendar"
    assert "a gap and not a closure" in checks(logged("failed"))["data_gap"]["text"]


def test_a_second_load_is_found_under_new_ids(why):
    rows = shop(["doubled"], ORDERS)
    report = why(rows.assign(order_id=range(len(rows))))
    assert "in all but their ids" in checks(report)["data_gap"]["text"]
    assert report.verdict == "data_gap"


def test_zeros_are_not_missing_and_a_closed_store_has_not_run_out(why):
    rows = shop([])
    rows.loc[(offset(rows) >= 2) & (rows.store == "Hull"), ["qty", "sales"]] = 0
    report = why(rows)
    assert report.verdict == "segment"
    assert [segment["where"] for segment in report.details["segments"]] == [{"store": "Hull"}]


def test_linked_tables_of_stock_and_prices_stand_in_for_columns(why):
    stocked = shop(["sold_out"], Shape(stock=True))
    levels = stocked.groupby(["day", "sku", "store"], as_index=False).stock.max()
    report = why(stocked[stocked.qty > 0].drop(columns="stock"), links={"stock": levels})
    assert report.verdict == "stockout"
    assert "Stock levels show" in checks(report)["stockout"]["text"]

    cut = shop(["price_cut"])
    prices = cut.groupby(["sku", "price"], as_index=False).day.min().rename(columns={"day": "valid from"})
    bare = cut.drop(columns=["qty", "price"])
    assert "quantity or price column" in checks(why(bare))["pricing"]["text"]
    assert checks(why(bare, links={"prices": prices}))["pricing"]["size"] == pytest.approx(
        checks(why(cut))["pricing"]["size"]
    )


def test_an_event_counts_only_where_it_overlaps_and_never_outranks_the_measured_cause(me, why):
    def record(segment, starts="2025-04-15"):
        text = f"id,kind,starts,ends,segment,text\ne,competitor,{starts},2025-04-27,{segment},Half price at Rival"
        api.import_file(me, "events", api.Upload("events.csv", text.encode()))

    record("store=york")
    report = why(shop(["slump"]))
    assert report.verdict == "competitor"
    assert "not proof" in report.summary
    assert [part["name"] for part in report.details["parts"]] == ["unexplained"]
    assert why(shop(["price_cut"])).verdict == "pricing"
    assert "Part of it is pricing" in why(shop(["slump", "price_cut"])).summary
    for elsewhere in (("store=Hull",), ("store=York", "2025-04-21"), ("planet=Mars",)):
        record(*elsewhere)
        assert why(shop(["slump"])).verdict == "segment"


def test_a_return_to_normal_is_put_down_to_the_baseline(why):
    rows = shop([])
    rows.loc[offset(rows).between(-7, -1), ["qty", "sales"]] *= 2
    assert checks(why(rows))["abnormal_baseline"]["result"] == "confirmed"


def test_offsetting_moves_under_a_flat_total_are_surfaced(why):
    rows = shop([], Shape(noise=0.02))
    for store, factor in (("York", 0.5), ("Hull", 1.5)):
        rows.loc[(offset(rows) >= 0) & (rows.store == store), "sales"] *= factor
    report = why(rows.drop(columns=["qty", "price"]))
    assert {segment["where"]["store"] for segment in report.details["offsetting"]} == {"York", "Hull"}
    assert "store=York" in report.summary


def test_nulls_are_a_segment_and_a_larger_loss_is_a_fall(why):
    rows = pd.DataFrame({"team": ["a", "b", None], "profit": [-300, -300, -400], "budget": [-300, -300, -300]})
    report = why(rows, "", name="", value="profit", expected="budget", date=None, by=("team",))
    assert (report.details["change"], report.details["percent"]) == (-100, pytest.approx(-11.111, abs=0.001))
    assert [segment["where"] for segment in report.details["segments"]] == [{"team": None}]
    assert "below budget" in report.summary


def test_a_ratio_over_minutes_splits_rate_from_mix(why):
    minutes = 1_700_000_040 + 60 * np.arange(5)
    rows = pd.MultiIndex.from_product([minutes, [1, 2, 3], ["tv", "app"]]).to_frame(
        index=False, name=["min", "cdn", "device"]
    )
    rows = rows.assign(cnt=1000, stalls=np.where((rows["min"] == minutes[-1]) & (rows.cdn == 2), 200, 20))
    period = "2023-11-14T22:18:00..2023-11-14T22:18:00"
    report = why(
        rows,
        period,
        "2023-11-14T22:14:00Z..2023-11-14T22:17:00Z",
        value="stalls",
        per="cnt",
        date="min",
        by=("cdn", "device"),
    )
    [segment] = report.details["segments"]
    assert (report.verdict, segment["where"], segment["mix"]) == ("segment", {"cdn": "2"}, 0)
    assert segment["rate"] == report.details["change"] == pytest.approx(0.06)


def test_each_measure_matches_pandas(why):
    rows = shop(["slump"], ORDERS)
    rows["buyer"] = rows.order_id * 7919 % 900
    now = rows[offset(rows) >= 0]
    wanted = {"count": ("", len(now)), "distinct": ("buyer", now.buyer.nunique()), "mean": ("sales", now.sales.mean())}
    for measure, (value, figure) in wanted.items():
        assert why(rows, measure=measure, value=value).details["current"] == pytest.approx(figure)


def test_a_silent_source_costs_a_distinct_count_only_those_seen_nowhere_else(why):
    report = why(shop(["silent"], Shape(weeks=3)), measure="distinct", value="sku")
    assert (report.verdict, checks(report)["data_gap"]["size"]) == ("normal_variation", 0)


def test_days_begin_in_the_metrics_time_zone_also_when_the_clocks_change(why):
    at = pd.date_range("2025-03-10", "2025-04-08", freq="h", tz="UTC")
    rows = pd.DataFrame({"at": at, "epoch": [int(t.timestamp()) for t in at], "naive": at.tz_localize(None), "n": 1})
    for column, stored in (("at", None), ("epoch", None), ("naive", "UTC")):
        report = why(rows, "2025-03-30", value="n", date=column, by=(), time_zone="Europe/Berlin", stored_zone=stored)
        assert (report.details["current"], report.details["baseline"]) == (23, 24)
    assert (
        why(rows, "2025-W14", value="n", date="at", by=(), time_zone="Europe/Berlin", week_starts="sun").details[
            "current"
        ]
        == 167
    )


def test_a_shorter_month_is_the_calendar_and_monthly_rows_are_not_partial(why):
    days = pd.DataFrame({"day": pd.date_range("2023-01-01", "2025-03-31"), "sales": 100})
    assert why(days, "2025-02", by=()).verdict == "calendar"
    assert why(days, "2025-03", "last-year", by=()).details["reading"]["baseline"] == "2024-03"
    assert why(days[days.day.dt.day == 1], "2025-03", by=()).verdict == "normal_variation"


def test_the_online_retail_cases(public_data):
    def ask(period, *more):
        table = public_data / "metrics" / "online_retail.parquet"
        flags = (
            "--value",
            "Quantity*UnitPrice",
            "--date",
            "InvoiceDate",
            "--calendar",
            "GB-ENG",
            "--no-memory",
            "--json",
        )
        return precedent("metric", table, *flags, "--period", period, *more).json

    partial = ask("2011-W49")
    assert partial["verdict"] == "partial_period"
    assert all(words in partial["summary"] for words in ("fell 6.0%", "14.3% up"))
    easter = checks(ask("2011-W16"))
    assert (easter["calendar"]["result"], easter["calendar"]["trading_days"]) == ("confirmed", [4, 6])
    assert easter["data_gap"]["result"] == "ruled_out"
    buyer = ask("2011-W38")["details"]
    assert (buyer["change"], buyer["segments"][0]["change"]) == pytest.approx((114_434.10, 67_776.08))
    assert buyer["segments"][0]["where"] == {"CustomerID": "17450"}
    order = checks(ask("2011-W49", "--where", "Quantity>0"))["outlier"]
    assert (order["result"], order["size"]) == ("confirmed", pytest.approx(168_469.60))


@pytest.mark.parametrize("wholesale", [3, 12])
def test_more_wholesale_orders_are_no_price_change_and_a_dearer_list_is(of_csv, wholesale):
    def orders(shifted, dearer):
        for day in pd.date_range("2025-03-03", periods=28):
            is_late = day >= pd.Timestamp("2025-03-24")
            for n in range(40):
                is_bulk = n < (30 if is_late and shifted else 10)
                price = (6 if is_bulk else 10) * (dearer if is_late else 1)
                units = wholesale if is_bulk else 3
                yield {"date": day, "order_id": f"{day:%j}-{n}", "sku": "tea", "qty": units, "price": price}

    def pricing(rows):
        return next(
            c["result"] for c in of_csv(pd.DataFrame(rows), "2025-W13").details["checks"] if c["name"] == "pricing"
        )

    assert pricing(orders(shifted=True, dearer=1)) != "confirmed"
    assert pricing(orders(shifted=False, dearer=1.2)) == "confirmed"
