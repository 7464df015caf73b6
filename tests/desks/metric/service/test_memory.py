import json
from datetime import date
from pathlib import Path

import pytest

from core import api
from core.desks.metric.rules.progress import watching_checks
from core.desks.metric.service.demo import outage_case, prepared_case
from core.evidence.events import Outage
from core.evidence.records import Draft
from core.ledger.changes import changing
from tests.support.commands import precedent
from tests.support.metric_shops import WEEK, Shape, case_of, checks, metric_of, remember, shop

SHORT = Shape(weeks=5, noise=0.05)


def skipped(report):
    return {name for name, check in checks(report).items() if check["result"] == "skipped"}


def codes(report):
    return [claim.code for claim in report.claims]


def test_history_that_points_the_wrong_way_changes_the_work_and_not_the_cause(me, tmp_path):
    remember(me, "pricing")
    for causes in (["price_cut"], ["sold_out"], ["big_order"], ["price_cut", "sold_out", "boom"], ["slump"]):
        both = api.compare(me, case_of(me, causes, tmp_path, SHORT))
        assert both.on.verdict == both.off.verdict, causes
        assert not skipped(both.off)
        assert {"partial_period", "normal_variation", "abnormal_baseline", "data_gap"} == set(
            both.on.details["order"][:4]
        )
        if causes == ["price_cut"]:
            assert "stockout" in skipped(both.on)
            assert both.on.details["queries"] < both.off.details["queries"]
    assert not skipped(both.on)  # a segment alone never ends the run


def test_a_cause_that_seems_to_explain_it_all_does_not_hide_a_larger_one(me, tmp_path):
    rows = shop(["sold_out"], Shape(weeks=5, noise=0))
    week = rows.day >= "2025-04-14"
    rows.loc[week & (rows.sku == "SKU-1"), "price"] *= 0.5
    rows.loc[week & (rows.sku == "SKU-3"), "qty"] *= 3
    rows["sales"] = rows.qty * rows.price
    remember(me, "pricing")
    report = api.answer(me, api.metric.inquire(me, metric_of(me, rows, tmp_path), WEEK))
    assert checks(report)["pricing"]["size"] / report.details["change"] > 0.6
    assert report.verdict == "stockout"


def test_the_words_of_a_note_do_not_order_the_checks(me, tmp_path):
    text = "metric,period,cause,confirmed_on,note\nsales,2025-W03,stockout,2025-01-20,pricing pricing price cut"
    api.import_file(me, "investigations", api.Upload("past.csv", text.encode()))
    assert api.answer(me, case_of(me, ["price_cut"], tmp_path, SHORT)).details["order"][4] == "stockout"


def test_from_a_file_to_a_confirmed_cause_to_a_shorter_run(memory, home, tmp_path):
    file = tmp_path / "sales.csv"
    shop(["sold_out"], SHORT).to_csv(file, index=False)
    ask = "metric", file, "--value", "sales", "--by", "store,sku", "--date", "day", "--period", WEEK
    precedent(*ask, "--no-memory"), precedent(*ask, "--compare")
    assert not (home / "files").exists()

    first = precedent(*ask, "--json").json
    assert (first["verdict"], first["memory"]["precedents"], skipped(first)) == ("stockout", [], set())
    stored = precedent("record", first["id"], "--unreliable", "The Hull till lags", "--json").json
    assert "pricing" in stored["body"]["ruled_out"]

    second = precedent(*ask, "--json").json
    assert (second["memory"]["state"], second["memory"]["precedents"]) == ("on", [stored["key"]])
    assert {"skipped", "unreliable_source"} <= {claim["code"] for claim in second["claims"]}
    corrected = precedent("record", second["id"], "--cause", "competitor promotion", "--json").json["body"]
    assert (corrected["cause"], corrected["proposed"]) == ("competitor", "stockout")
    assert skipped(second) and not skipped(second) & set(corrected["ruled_out"])

    file.unlink()
    assert not skipped(precedent("metrics", "rest", second["id"], "--json").json)
    assert len(list(home.glob("files/*/tables/*"))) == 1


def test_unlike_questions_about_one_week_are_recorded_apart(me, tmp_path):
    metric = metric_of(me, shop([], Shape(weeks=2)), tmp_path)
    questions = [{"where": "store=York"}, {"where": "store!=York"}, {"where": "store=York", "baseline": "2025-W14"}]
    reports = [api.answer(me, api.metric.inquire(me, metric, WEEK, **question)) for question in questions]
    assert [api.metric.record(me, report.id).key for report in reports] == [
        "sales-2025-w16-store-york",
        "sales-2025-w16-store-not-york",
        "sales-2025-w16-against-2025-w14-store-york",
    ]


def test_a_watcher_is_told_of_each_check_as_it_starts_and_ends(me, tmp_path):
    told = []
    with watching_checks(told.append):
        report = api.answer(me, case_of(me, [], tmp_path, Shape(weeks=2)), memory=False)
    expected = [(name, state) for name, check in checks(report).items() for state in ("running", check["result"])]
    assert [(state.name, state.result) for state in told] == expected


def test_a_retired_belief_no_longer_orders_the_checks_and_a_pinned_one_does(me, tmp_path):
    remember(me, "stockout")
    case = case_of(me, ["sold_out"], tmp_path, SHORT)
    [belief] = api.answer(me, case).beliefs
    api.review(me, belief, api.Ruling("retired", "A new depot"))
    report = api.answer(me, case)
    assert not skipped(report) and "belief_set_aside" in codes(report)

    rule = api.Upload("rules.txt", b"Check stock-outs first for weekly drops in sales.")
    api.import_file(me, "rules", rule, api.ReadOptions(desk="metric"))
    report = api.answer(me, case)
    assert skipped(report) and "rule_applied" in codes(report)


def test_an_outage_is_cited_with_memory_on_and_the_verdict_stays(me):
    day = date(2026, 6, 9)
    with changing(me.open_workspace(), "Ana") as changes:
        changes.save([Draft("o", Outage(cause="pipeline", starts=day, text="The loader crashed"), "a test")], "")
    both = api.compare(me, outage_case(me, day))
    assert both.on.verdict == both.off.verdict == "data_gap"
    assert "outage" in codes(both.on) and "outage" not in codes(both.off)


def test_a_stakeholders_format_is_stored_once_and_applied(tmp_path):
    shop(["price_cut"], SHORT).to_parquet(tmp_path / "t.parquet")
    precedent("metrics", "save", "net sales", tmp_path / "t.parquet", "--value", "sales")
    precedent("metrics", "format", "Finance head", "--lines", 2), precedent("metrics", "format", "Analyst")
    headline, cause = precedent(
        "metrics", "ask", "why are net sales down in week 16", "--for", "finance head"
    ).out.splitlines()
    assert headline.startswith("net sales fell") and cause.startswith("The cause is pricing")
    assert "Stock-outs, ruled out" in precedent("metric", "net sales", "--period", WEEK, "--for", "Analyst").out
    assert "stored: " in precedent("metric", "net sales", "--period", WEEK, "--for", "Nobody").err


def test_the_demos_prepared_case_takes_fewer_checks_with_memory(me):
    api.load_demo(me, ["metric"])
    both = api.compare(me, prepared_case(me))
    assert both.on.verdict == both.off.verdict == "stockout"
    assert skipped(both.on) and "wrong_premise" not in codes(both.on)
    kept = set(me.files().rglob("*.parquet"))
    case, _ = api.metric.reopened(me, api.answer(me, prepared_case(me)).id)
    assert kept == set(me.files().rglob("*.parquet")) and Path(case.home, case.metric.table.path) in kept


@pytest.mark.slow
def test_the_demo_replays_to_the_confirmed_causes(memory):
    api.load_demo(api.connect("demo"), ["metric"])
    ran = precedent("replay", "metric", "--workspace", "demo", "--json")
    assert ran.status == 0 and "Checks run" in json.dumps(ran.json)
