import json
import stat
from dataclasses import replace
from urllib.parse import urlsplit

import pandas as pd
import psycopg
import pytest

from core import api
from core.desks.metric.rules.probe import Probe
from core.memory.embedded.postgres import free_port
from tests.support.databases import new_database
from tests.support.metric_periods import LAYOUTS
from tests.support.metric_shops import WEEK, Shape, checks, shop
from tests.support.metric_warehouses import load

ODD = "it's 100% a\\b ${system:java.version}"
ROWS = shop(["price_cut", "sold_out", "doubled", "big_order", "partial"], Shape(orders=True, weeks=5, stock=True))
ROWS = ROWS.rename(columns={"store": "Store Name"}).replace({"channel": {"till": ODD}})
ROWS["epoch"] = (ROWS.day - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
ROWS["digits"] = ROWS.day.dt.strftime("%Y%m%d").astype(int)
ROWS["nanoseconds"] = ROWS.epoch * 10**9
ROWS["hour"] = ROWS.day.dt.strftime("%Y%m%d%H").astype(int)
ROWS["fill_rate"] = ROWS.qty / (ROWS.order_id % 7 + 4)
ROWS["room"] = ROWS.order_id % 7 + 4
ROWS["discount"] = (ROWS.order_id % 3 / 10).astype("float32")
ROWS["buyer"] = ROWS.order_id * 7919 % 700
QUESTIONS = [
    ({"value": "qty*price"}, []),
    ({"value": "sales/(qty-1)", "date": "epoch", "time_zone": "Europe/London"}, [f"channel={ODD}"]),
    ({"value": "sales", "per": "qty", "roles": {"record": ""}}, ["qty>1"]),
    ({"value": "buyer", "measure": "distinct", "date": "nanoseconds"}, []),
    ({"value": "sales", "roles": {"stock": ""}, "date": "digits"}, []),
    ({"value": "sales", "measure": "p95", "date": "hour"}, []),
    ({"value": "sales", "measure": "median"}, ["discount=0.1"]),
    ({"value": "fill_rate"}, []),
    ({"value": "sales where qty>1", "per": "distinct order_id"}, ["day!=Saturday|Sunday"]),
    ({"value": "stock", "measure": "level", "roles": {"id": "sku"}}, []),
]


def findings(me, source):
    api.import_file(me, "events", api.Upload("e.csv", b"kind,starts,segment\ncompetitor,2025-04-15,Store Name=york"))
    for given, where in QUESTIONS:
        spec = api.metric.Spec(**{"date": "day", "by": ("Store Name", "channel")} | given)
        case = api.metric.inquire(me, api.metric.define(me, source, spec), WEEK, where=where, keep=False)
        report = api.answer(me, case, memory=False)
        yield report.verdict, *((c["name"], c["result"]) for c in report.details["checks"])
        yield [segment["where"] for segment in report.details["segments"]]
        yield pytest.approx([report.details["change"], *(c["size"] or 0 for c in report.details["checks"])], abs=1e-4)


def assert_same_answers(me, tmp_path, connection):
    ROWS.to_parquet(tmp_path / "orders.parquet")
    theirs = [getattr(found, "expected", found) for found in findings(me, api.metric.Warehouse(connection, "orders"))]
    assert theirs == list(findings(me, tmp_path / "orders.parquet"))


def test_postgresql_carries_each_holders_latest_reading(me, hindsight):
    days = pd.date_range("2025-01-01", periods=90)
    rows = pd.DataFrame({"day": days, "tank": list("abc") * 30, "held": range(90)})
    load(address := new_database(hindsight), "tanks", rows)
    api.metric.add_connection(me, "dw", address)
    metric = api.metric.define(me, api.metric.Warehouse("dw", "tanks"), api.metric.Spec(measure="level"))
    report = api.answer(me, api.metric.inquire(me, metric, "2025-02", keep=False), memory=False)
    assert (report.details["baseline"], report.details["current"]) == (28 + 29 + 30, 56 + 57 + 58)


def test_postgresql_gives_the_same_answers_and_its_password_goes_nowhere(me, hindsight, home, tmp_path):
    address = new_database(hindsight)
    load(address, "orders", ROWS)
    api.metric.add_connection(me, "dw", address)
    assert_same_answers(me, tmp_path, "dw")

    metric = api.metric.define(me, api.metric.Warehouse("dw", "public.orders"))
    api.metric.save_metric(me, metric, "sales")
    report = api.answer(me, api.metric.inquire(me, metric, question="Why did sales fall in York in W16?"))
    api.metric.record(me, report.id)
    password = urlsplit(address).password
    assert [file.name for file in home.rglob("*") if file.is_file() and password.encode() in file.read_bytes()] == [
        "connections.json"
    ]
    assert password not in json.dumps(report.model_dump(mode="json"))
    assert stat.S_IMODE((home / "connections.json").stat().st_mode) == 0o600
    with pytest.raises(api.BadInput, match="no connection dw"):
        api.metric.define(api.connect("another"), api.metric.Warehouse("dw", "orders"))
    with pytest.raises(api.BadInput, match="does not exist"):
        api.metric.define(me, api.metric.Warehouse("dw", "no such table"))


def assert_periods_are_read(me, connection):
    for name in LAYOUTS:
        metric = api.metric.define(me, api.metric.Warehouse(connection, name))
        metric = api.metric.define(me, like=metric)
        report = api.answer(me, api.metric.inquire(me, metric, "2019-Q2", keep=False), memory=False)
        assert (name, report.details["baseline"], report.details["current"]) == (name, 6, 15)


def test_postgresql_reads_months_and_quarters(me, hindsight):
    address = new_database(hindsight)
    for name, rows in LAYOUTS.items():
        load(address, name, rows)
    api.metric.add_connection(me, "dw", address)
    assert_periods_are_read(me, "dw")


def test_postgresql_filters_on_reals_and_sums_money(me, hindsight):
    with psycopg.connect(address := new_database(hindsight), autocommit=True) as connection:
        connection.execute(
            "CREATE TABLE fees (day date, discount real, paid money); "
            "INSERT INTO fees VALUES ('2025-04-07', 0.1, 1200.25), ('2025-04-14', 0.1, 900), ('2025-04-14', 0.2, 5)"
        )
    api.metric.add_connection(me, "dw", address)
    metric = api.metric.define(me, fees := api.metric.Warehouse("dw", "fees"), api.metric.Spec(value="paid"))
    report = api.answer(me, api.metric.inquire(me, metric, WEEK, where="discount=0.1", keep=False), memory=False)
    assert (report.details["baseline"], report.details["current"]) == (1200.25, 900)
    for value, middle in (("paid", 452.5), ("discount", 0.15)):
        metric = api.metric.define(me, fees, api.metric.Spec(value=value, measure="median"))
        report = api.answer(me, api.metric.inquire(me, metric, WEEK, keep=False), memory=False)
        assert report.details["current"] == middle


@pytest.mark.parametrize("record", ["", "ticket"])
def test_a_warehouse_sends_no_row_of_a_record_that_stands_apart(me, hindsight, monkeypatch, record):
    rows = pd.DataFrame({"day": pd.date_range("2025-04-07", "2025-04-21", periods=300, inclusive="left")})
    rows = rows.assign(day=rows.day.dt.floor("s"), ticket=rows.index + 7000, agent="Bo", cost=100.0 + rows.index % 9)
    rows.loc[200, ["agent", "cost"]] = "Private", 90_000
    load(address := new_database(hindsight), "tickets", rows)
    api.metric.add_connection(me, "dw", address)
    sent, ask = {}, Probe.ask
    monkeypatch.setattr(Probe, "ask", lambda *given: sent.setdefault(given[1], ask(*given)))
    spec = api.metric.Spec(value="cost", by=("agent",), roles={"record": record})
    metric = api.metric.define(me, api.metric.Warehouse("dw", "tickets"), spec)
    report = api.answer(me, api.metric.inquire(me, metric, WEEK, keep=False), memory=False)
    [found] = checks(report)["outlier"]["records"]
    assert (report.verdict, found["value"]) == ("outlier", 90_000)
    assert found["record"] == ("ticket 7200" if record else "one row of Wednesday 2025-04-16")
    own = [row for sql, answer in sent.items() if "AS usual" in sql or "ROW_NUMBER" in sql for row in answer]
    assert len(own) == 3 + bool(record) and "Private" not in str(own)


def test_only_a_manager_at_the_command_line_sets_a_connection(me, dead_port):
    address = f"postgresql://ana:hunter22@127.0.0.1:{dead_port}/shop"
    for caller, message in (
        (replace(me, roles={"metric": "analyst"}), "manager"),
        (replace(me, signed_in=True), "command line"),
        (me, "cannot be opened"),
    ):
        with pytest.raises(api.BadInput, match=message) as refusal:
            api.metric.add_connection(caller, "dw", address)
        assert "hunter22" not in str(refusal.value)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_spark_gives_the_same_answers_locally_and_through_connect(me, tmp_path, monkeypatch):
    sql = pytest.importorskip("pyspark.sql")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    port = free_port()
    settings = {
        "spark.driver.memory": "800m",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    spark = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    try:
        ROWS.to_parquet(tmp_path / "spark.parquet", coerce_timestamps="us")
        spark.sql(f"CREATE TABLE orders USING parquet LOCATION '{tmp_path / 'spark.parquet'}'")
        for name, address in (("here", "local"), ("cluster", f"sc://127.0.0.1:{port}")):
            api.metric.add_connection(me, name, address)
            assert_same_answers(me, tmp_path, name)
        for name, rows in LAYOUTS.items():
            rows.to_parquet(tmp_path / f"{name}.parquet")
            spark.sql(f"CREATE TABLE {name} USING parquet LOCATION '{tmp_path / name}.parquet'")
        assert_periods_are_read(me, "here")
        file = api.metric.Warehouse("here", str(tmp_path / "spark.parquet"))
        assert api.metric.define(me, file).value == "sales"
        with pytest.raises(api.BadInput, match="only the command line"):
            api.metric.define(replace(me, waits=False), file)
    finally:
        spark.stop()
