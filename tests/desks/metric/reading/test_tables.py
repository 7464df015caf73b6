import gzip
import io
from contextlib import closing

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from core import api
from core.desks.metric.reading.conditions import Condition
from core.desks.metric.reading.expressions import arithmetic
from core.desks.metric.reading.tables import cells
from core.desks.metric.service.engines import Embedded
from tests.support.commands import precedent

CLEAN = "day,shop,sales\n2026-03-12,007,1200.50\n2026-03-12,Köln,30\n2026-03-13,007,200.25\n2026-03-13,Köln,-30\n"
GERMAN = (
    "Umsatz im März\n\nday;shop;sales\r\n12.03.2026;007;1.200,50 €\r\n12.03.2026;Köln;30,00 €\r\n;;\r\n"
    "13.03.2026;007;200,25 €\r\n13.03.2026;Köln;(30,00 €)\r\nTotal;;1.400,75 €\r\n"
)
COLUMNS = {"a": "number", "Unit Price": "integer", "name": "text"}


def workbook():
    file = io.BytesIO()
    pd.read_csv(io.StringIO(CLEAN), dtype={"shop": str}, parse_dates=["day"]).to_excel(file, index=False, startrow=2)
    return file.getvalue()


def totals(me, name, data, **options):
    metric = api.metric.define(
        me, api.Upload(name, data), api.metric.Spec(value="sales", date="day", by=("shop",)), api.ReadOptions(**options)
    )
    rows = api.metric.drill_down(me, api.metric.inquire(me, metric, "2026-03-13", keep=False), "shop")
    return {row["where"]["shop"]: (row["baseline"], row["current"]) for row in rows}


def test_a_table_reads_alike_however_it_was_saved(me):
    saved = {
        "clean.csv": CLEAN.encode(),
        "german.csv": GERMAN.encode("cp1252"),
        "packed.csv.gz": gzip.compress(CLEAN.replace(",", "\t").encode("utf-16")),
        "book.xlsx": workbook(),
        "us.csv": CLEAN.replace("2026-03-12", "3/12/2026 11:30 PM")
        .replace("2026-03-13", "3/13/2026 12:05 AM")
        .encode(),
        "text.parquet": pd.read_csv(io.StringIO(CLEAN), dtype=str).to_parquet(),
        "digits.csv": CLEAN.replace("2026-03-", "202603").encode(),
    }
    for name, data in saved.items():
        assert totals(me, name, data) == {"007": (1200.5, 200.25), "Köln": (30, -30)}, name


def test_a_long_file_reads_like_a_short_one(me, monkeypatch):
    monkeypatch.setattr(cells, "SMALL", 4000)
    title, header, rest = GERMAN.partition("day;shop;sales\r\n")
    body, total, _ = rest.partition("Total;;")
    data = f"{title}{header}{body * 100}{total}140.075,00 €".encode("cp1252")
    assert totals(me, "long.csv", data) == {"007": (120_050, 20_025), "Köln": (3000, -3000)}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (CLEAN.replace("200.25", "lots"), [], "row 4, column sales: 'lots' is not a number"),
        (CLEAN.replace("2026-03-12", "02/03/2026").replace("2026-03-13", "03/03/2026"), [], "--date-order"),
        (CLEAN.replace("1200.50", "$5").replace("200.25", "€4"), [], "Two currencies"),
        (CLEAN, ["--where", "shop=Koln"], "Did you mean Köln?"),
        (CLEAN, ["--period", "2027-W01"], "runs from 2026-03-12 to 2026-03-13"),
        (CLEAN, ["--period", "2026-W54"], "is not a period"),
        (CLEAN, ["--calendar", "GB-XYZ"], "GB has: ENG"),
        (CLEAN, ["--by", "colour"], "no column colour"),
        ("day,sales\n", [], "no rows"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, text, flags, message):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    ran = precedent(
        "metric",
        tmp_path / "t.csv",
        "--value",
        "sales",
        "--date",
        "day",
        "--period",
        "2026-03-13",
        "--no-memory",
        *flags,
    )
    assert ran.status == 2 and message in ran.err


def test_an_expression_is_arithmetic_and_nothing_else():
    assert arithmetic("(A - 1) * unit price / 0", COLUMNS).columns == ("a", "Unit Price")
    for text in (
        "a; SELECT 1",
        "(SELECT 1)",
        "read_csv('t.csv')",
        "sum(a)",
        "a -- b",
        "a || 'x'",
        "t.a",
        "a AS b",
        "*",
        "",
    ):
        with pytest.raises(api.BadInput):
            arithmetic(text, COLUMNS)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_a_value_in_a_condition_stays_text(value):
    sql = Condition("name", "=", (value,)).sql(COLUMNS)
    assert duckdb.connect().execute(
        f"SELECT count(*) FROM (VALUES (?), (?)) AS t(name) WHERE {sql}", [value, value + "x"]
    ).fetchone() == (1,)


def test_the_engine_reads_its_own_file_and_no_other(tmp_path):
    for name in ("ours", "other"):
        pd.DataFrame({"a": [1]}).to_parquet(tmp_path / f"{name}.parquet")
    with closing(Embedded("t", tmp_path / "ours.parquet")) as engine:
        assert engine.run("SELECT a / NULLIF(0, 0) FROM t") == [(None,)]
        for sql in (f"FROM '{tmp_path / 'other.parquet'}'", "SET enable_external_access = true"):
            with pytest.raises(api.BadInput):
                engine.run(sql)


def test_a_workbooks_hidden_rows_are_asked_about(tmp_path):
    book = Workbook()
    for row in (["date", "sales"], ["2025-01-01", 10], ["2025-02-01", 20], ["2025-02-01", 500]):
        book.active.append(row)
    book.active.row_dimensions[4].hidden = True
    book.save(file := tmp_path / "t.xlsx")
    asked = "metric", file, "--period", "2025-02", "--no-memory", "--json"
    assert "hidden rows: 4" in precedent(*asked).err
    assert [precedent(*asked, "--hidden-rows", way).json["details"]["current"] for way in ("skip", "read")] == [20, 520]
