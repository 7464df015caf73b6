import json
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.metric.case.inquiry import Definition, Table
from core.desks.metric.case.periods import around, baseline_of, read_period
from core.desks.metric.reading.questions import Calendar, Measured, Vocabulary, read_question
from core.evidence.clock import as_of
from tests.support.metric_shops import WEEK, Shape, case_of, shop
from tests.support.servers import Reply, completion

VALUES = {
    "region": ["South", "North", "South East"],
    "channel": ["Online", "Store"],
    "shop_id": ["7", "12"],
    "land": ["US"],
}


COLUMNS = dict.fromkeys([*VALUES, "order_id"], "text") | {"date": "date", "revenue": "number", "profit": "number"}
REVENUE = Definition(table=Table(name="t.csv", columns=COLUMNS), value="revenue", date="date")


def read(text, latest=date(2026, 6, 2), **calendar):
    with as_of(date(2026, 6, 3)):
        return read_question(text, Vocabulary(REVENUE, VALUES, Calendar(latest, date(2023, 1, 1), **calendar)))


@pytest.mark.parametrize(
    ("text", "period", "baseline", "where"),
    [
        ("Why did revenue drop 19% in the South in W13?", "2026-W13", "", ["region=South"]),
        ("why is online revenue up in week 40", "2025-W40", "", ["channel=Online"]),
        ("South East, March 2026 vs last year", "2026-03", "last-year", ["region=South East"]),
        ("What happened last week in shop 12?", "2026-W22", "", ["shop_id=12"]),
        ("tell us why revenue fell from W11 to W13 excluding the North", "2026-W13", "2026-W11", ["region!=North"]),
        ("Why did we miss the budget in Q1 in the US?", "2026-Q1", "forecast", ["land=US"]),
        ("revenue in april compared with february, North and South", "2026-04", "2026-02", ["region=North|South"]),
        ("Why was Monday so low?", "2026-06-01", "", []),
        ("Explain 2026-03-02 to 2026-03-15", "2026-03-02..2026-03-15", "", []),
        ("What happened between 1 and 15 May?", "2026-05-01..2026-05-15", "", []),
        ("against W11", "", "2026-W11", []),
        ("why the dip in the week of 4 May?", "2026-W19", "", []),
        ("W13 excluding the South and North, online", "2026-W13", "", ["region!=South|North", "channel=Online"]),
        ("Why were Q1 2025 sales so much lower than Q4?", "2025-Q1", "2024-Q4", []),
        ("Q1 2026 vs 2024", "2026-Q1", "2024-Q1", []),
        ("Q1 revenue in 2024", "2024-Q1", "", []),
        ("February vs March", "2026-02", "2026-03", []),
        ("March last year", "2025-03", "", []),
        ("on April 21 compared to the previous Monday", "2026-04-21", "2026-04-20", []),
        ("on April 21-22", "2026-04-21..2026-04-22", "", []),
        ("why were sales low from 3 May to 9 May", "2026-05-03..2026-05-09", "", []),
        ("December 20 to January 3", "2025-12-20..2026-01-03", "", []),
        ("Black Friday 2024 against last year", "2024-11-29", "2023-11-24", []),
        ("H2 2025 vs H1", "2025-07..2025-12", "2025-01..2025-06", []),
        ("year to date", "2026-01-01..2026-06-02", "2025-01-01..2025-06-02", []),
        ("this month vs last month", "2026-06", "previous", []),
        ("yesterday vs last week", "2026-06-02", "2026-05-26", []),
        ("last 3 months vs the previous 3 months", "2026-03..2026-05", "2025-12..2026-02", []),
        ("Tuesday last week", "2026-05-26", "", []),
        ("revenue QoQ", "2026-Q1", "previous", []),
        ("why is revenue down from March", "", "2026-03", []),
        ("why did May beat April's revenue, not the South", "2026-05", "2026-04", ["region!=South"]),
        ("1H25 over 1H24", "2025-01..2025-06", "2024-01..2024-06", []),
        ("May 4th revenue this year vs last", "2026-05-04", "2025-05-04", []),
        ("2025 vs 2024, in March", "2025-03", "2024-03", []),
        ("the 3 months to May vs the 3 months before", "2026-03..2026-05", "2025-12..2026-02", []),
        ("YTD vs the same period in 2024", "2026-01-01..2026-06-02", "2024-01-01..2024-06-02", []),
        (
            "Easter week (30 March - 5 April) against the week before",
            "2026-03-30..2026-04-05",
            "2026-03-23..2026-03-29",
            [],
        ),
        ("Revenue is ahead of last year so far this year", "2026-01-01..2026-06-02", "2025-01-01..2025-06-02", []),
        ("2026 YTD vs 2025 YTD", "2026-01-01..2026-06-02", "2025-01-01..2025-06-02", []),
        ("so far in 2026 vs last year to date", "2026-01-01..2026-06-02", "2025-01-01..2025-06-02", []),
        ("this month so far vs last month to date", "2026-06-01..2026-06-02", "2026-05-01..2026-05-02", []),
        ("March YTD", "2026-01..2026-03", "2025-01..2025-03", []),
        ("why is revenue behind last year?", "", "last-year", []),
        ("why was revenue up on March in May", "2026-05", "2026-03", []),
        ("why was revenue down on Monday", "2026-06-01", "", []),
        ("what's behind last week's drop", "2026-W22", "", []),
        ("Why the big revenue drop in May, and which store drove it?", "2026-05", "", []),
        ("Revenue took a beating in May. Which products?", "2026-05", "", []),
        ("The South generated less revenue in May, oddly", "2026-05", "", ["region=South"]),
        ("Has profit been holding up in May, and if so why?", "2026-05", "", []),
        ("Can you check if we struggled in May? It looks dismal", "2026-05", "", []),
        ("revenue in May excluding weekends", "2026-05", "", ["date!=Saturday|Sunday"]),
    ],
)
def test_a_plain_question_is_read_without_a_model(text, period, baseline, where):
    reading = read(text)
    assert (reading.period, reading.baseline, reading.where, reading.unread) == (period, baseline, where, [])


@pytest.mark.parametrize(
    ("text", "measured"),
    [
        ("Why did profit fall in April?", Measured("profit")),
        ("number of orders in April", Measured("order_id", "distinct")),
        ("median profit in April", Measured("profit", "median")),
        ("profit as a share of revenue in April", Measured("profit", "ratio", "revenue")),
        ("sales in April", Measured()),
        ("95th percentile of profit in April", Measured("profit", "p95")),
        ("average order value in April", Measured("revenue", "ratio", "distinct order_id")),
        ("the South's share of profit in April", Measured("profit where region=South", "ratio", "profit")),
    ],
)
def test_the_metric_comes_from_the_question(text, measured):
    assert (read(text).measured, read(text).unread) == (measured, [])


@pytest.mark.parametrize(
    "text",
    [
        "why did refunds rise in May", "revenue in May, not the Midlands", "North vs South in May",
        "orders over $100 in May", "why did regions drop in May", "May vs the usual", "revenue and profit in May",
        "why did revenue growth slow in May", "January and April", "revenue in FY25",
        "revenue last weekend", "revenue before May",
        "why did revenue drop from 14 April to 21 April", "Monday 5 May 2026", "revenue up to March",
        "why was revenue low in the fall", "average daily revenue in May", "May revenue vs the 2025 average",
        "revenue 2024 to date", "why did revenue lag last month", "revenue ahead of Christmas Day",
        "why did running revenue fall in May", "why is running down in May", "why were South runs low in May",
        "revenue from processing in May", "why did revenue recorded fall in May", "why did we serve more in May",
        "why did we refund more revenue in May", "revenue in May if we struggled in the Midlands",
        "healthy revenue in May", "revenue in May. Which mornings?", "revenue in May, which didn't improve",
        "revenue in May. Which products in Leeds?", "why did revenue at Hammer fall in May",
        "why did big orders fall in May", "why did we keep fewer orders in May", "why was South building down in May",
        "why is the North lower than the South in May vs April", "revenue in the week before Easter Sunday",
    ],
)  # fmt: skip
def test_what_may_be_another_question_is_not_taken_as_read(text):
    try:
        assert read(text).unread
    except api.BadInput as error:
        assert "does not exist" not in str(error)


def table(me, header, lines, name="t.csv"):
    return api.metric.define_for_questions(me, api.Upload(name, "\n".join([header, *lines]).encode()))


def figures(me, metric, question):
    report = api.answer(me, api.metric.inquire(me, metric, question=question, keep=False), memory=False, model=False)
    return report.details["baseline"], report.details["current"]


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("average order value, April vs March", (30, 20)),
        ("items per order, April vs March", (3, 2)),
        ("the share of revenue paid in cash, April vs March", (2 / 3, 0.25)),
        ("revenue on Saturdays, April vs March", (40, 10)),
    ],
)
def test_counts_shares_and_weekdays_give_the_right_figures(me, question, wanted):
    march = ["2025-03-01,a,cash,1,10", "2025-03-01,a,cash,3,30", "2025-03-31,b,card,2,20"]
    april = ["2025-04-05,c,cash,1,10", "2025-04-30,d,card,1,10", "2025-04-30,d,card,2,20"]
    idle = [f"2025-02-{day:02},{day},card,1,5" for day in range(1, 29)]
    metric = table(me, "date,order_id,tender,qty,revenue", march + april + idle)
    assert figures(me, metric, question) == pytest.approx(wanted)


def test_a_nameless_figure_takes_the_questions_noun_but_no_filter_does(me):
    towns = {'"Ely, Cambs"': 900, '"Hull, Yorks"': 600}
    lines = [
        f"01/{m % 12 + 1:02}/{2024 + m // 12},{town},{rent + 5 * m}" for m in range(18) for town, rent in towns.items()
    ]
    metric = table(me, "date,town,value", lines)
    assert figures(me, metric, "How has Ely rent changed since the end of 2024?") == (955, 985)
    assert figures(me, metric, "median rent, March 2025 vs a year ago") == (760, 820)
    for question, asked in {
        "rent in May": "cannot be added",
        "Ely rent in the suburbs in May": "suburbs",
        "Why did Bath rise in May?": "Bath",
        "luxury rent in Ely in May": "luxury",
    }.items():
        with pytest.raises(api.BadInput, match=asked):
            figures(me, metric, question)


def test_part_of_a_columns_name_serves_only_where_it_tells_the_column_apart(me):
    header = "date,north_visits,south_visits,north_visits_pct_change,late_orders,trip_distance"
    metric = table(me, header, ["2025-03-01,1,2,3,4,5", "2025-04-30,6,7,8,9,10"])
    assert api.metric.understand(me, metric, "the North in April").metric.value == "north_visits"
    for word in ("visits", "orders", "trips"):
        with pytest.raises(api.metric.Unclear, match=word):
            api.metric.understand(me, metric, f"{word} in April")


def test_a_heading_is_found_by_the_stems_of_a_phrase(me):
    header = "date,Buses: Riders,Trams: Riders,Locks and Weirs: Traffic,new_leads_count,open_leads_count"
    metric = table(me, header, ["2025-03-01,1,2,3,4,5", "2025-04-30,6,7,8,9,10"])
    for said, column in {"bus riders": 1, "lock and weir traffic": 3, "new leads": 4}.items():
        assert api.metric.understand(me, metric, f"{said} in April").metric.value == header.split(",")[column]
    with pytest.raises(api.BadInput):
        api.metric.understand(me, metric, "bus and tram riders in April")


def test_values_are_told_from_ordinary_words_and_asked_about_only_where_their_rows_differ(me):
    rows = ["Ely,Ely,held,PINK TIN GIFT BOX", "Hull,Hull,open,BLUE TIN GIFT BOX", "Hull,Bath,open,RED TIN GIFT BOX"]
    lines = [f"2025-{day},{row},5" for day in ("03-01", "04-30") for row in rows]
    metric = table(me, "date,sold_in,sent_from,status,item,revenue", lines)
    assert figures(me, metric, "Ely revenue in April") == (5, 5)
    for question in ("Hull revenue in April", "pink revenue in April"):
        with pytest.raises(api.metric.Unclear, match=question[:4]):
            figures(me, metric, question)
    metric = table(me, "date,stage,revenue", ["2025-03-01,being processed,1", "2025-04-30,done,2"])
    with pytest.raises(api.metric.Unclear, match="process"):
        figures(me, metric, "why did we process more revenue in April")


def test_a_report_names_the_metrics_kind_among_its_readings(me):
    metric = table(me, "date,mrr", ["2025-03-31,100", "2025-04-30,104"])
    [kind] = api.answer(me, api.metric.inquire(me, metric, "2025-04", keep=False), memory=False).readings
    assert (kind.field, kind.value, kind.status) == ("kind", "level", "sure")


def test_last_week_is_the_last_that_an_older_table_covers():
    assert read("last week", date(2026, 3, 23), grain="week").period == "2026-W13"
    assert read("last week", date(2026, 3, 27)).period == "2026-W13"
    with pytest.raises(api.BadInput, match="2026-W13, which is cut short, or 2026-W12"):
        read("last week", date(2026, 3, 24))


def test_a_fiscal_year_goes_by_the_year_in_which_it_ends():
    assert read("FY25", fiscal_start=4).period == "2024-04..2025-03"
    assert read("Q1 FY26", fiscal_start=4).period == "2025-04..2025-06"


def test_a_word_is_asked_about_once_and_offered_for_another_wording(memory, me, why):
    rows = shop(["slump"], Shape(weeks=2))
    with pytest.raises(api.metric.Unclear, match="minster"):
        why(rows, "", question="Why did sales drop at the minster shop in W16?")
    metric = api.metric.define(me, api.Upload("t.csv", rows.to_csv(index=False).encode()))
    api.metric.remember_word(me, metric, "minster shop", "store=York")
    assert api.metric.understand(me, metric, "sales at the Minster shop in W16").where == ("store=York",)
    with pytest.raises(api.metric.Unclear) as asked:
        api.metric.understand(me, metric, "sales at the minster branch in W16")
    assert asked.value.choices[0] == "store=York"


PIECES = "W13 Q4 2026 31 1 may to - , ( last same week of first half end since vs ago the before Monday YTD South fy"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8).map(" ".join))
def test_any_question_is_read_or_refused(text):
    try:
        period = read(text).period
    except api.BadInput:
        return
    assert not period or read_period(period).length > 0


@given(
    st.dates(date(1990, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["day", "week", "month", "quarter", "year"]),
    st.integers(0, 6),
)
def test_a_periods_label_reads_back_and_the_previous_one_touches_it(day, unit, week_starts):
    span = around(day, unit, week_starts)
    assert read_period(span.label, week_starts) == span
    assert span.first_day <= day <= span.last_day
    assert baseline_of(span, "previous").last_day == span.first_day - timedelta(1)


def test_a_wrong_premise_is_corrected_and_an_unknown_place_refused(why):
    rows = shop(["slump"], Shape(weeks=2, noise=0))
    assert "It fell 65.3%, not 19%." in why(rows, "", question="Why did sales drop 19% in York in W16?").summary
    assert "It did not rise" in why(rows, "", question="Why did sales jump in W16?").summary
    with pytest.raises(api.BadInput, match="“Bath” was not understood"):
        why(rows, "", question="Why did sales drop in Bath in W16?")


def test_a_model_reads_a_harder_question_but_cannot_invent_a_segment(model, why):
    rows, question = shop(["slump"], Shape(weeks=2)), "What went wrong near the minster just before Easter?"
    reading = {"period": WEEK, "baseline": "previous", "where": ["store=York"], "direction": "fall"}
    reading |= {"value": "", "per": "", "measure": "as_it_is", "unclear": []}
    model.script = [completion(reading), completion({"remarks": []}), completion(reading | {"where": ["store=Ely"]})]
    assert why(rows, "", question=question).details["reading"]["where"] == ["store=York"]
    with pytest.raises(api.metric.Unclear):
        why(rows, "", question=question)


def test_a_model_cannot_pass_over_a_filter_move_plain_dates_or_overrule_the_rules(model, me):
    metric = table(me, "date,shop,north_visits,south_visits", ["2025-03-01,Ely,1,2", "2025-04-30,Hull,3,4"])
    reply = {"period": "2025-03", "baseline": "previous", "where": [], "direction": "fall", "unclear": []}
    model.script = [completion(reply | {"value": "south_visits", "per": "", "measure": "as_it_is"})]
    asked = api.metric.understand(me, metric, "footfall downtown, April vs March")
    assert (asked.metric.value, asked.period, asked.baseline) == ("south_visits", "2025-04", "2025-03")
    for question, word in {"south visits in Bath, April vs March": "Bath", "north, April vs March": "north"}.items():
        with pytest.raises(api.metric.Unclear, match=word):
            api.metric.understand(me, metric, question)


def calling(*calls):
    made = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for n, (name, given) in enumerate(calls)
    ]
    return Reply(
        body={
            "choices": [
                {"message": {"role": "assistant", "content": None, "tool_calls": made}, "finish_reason": "tool_calls"}
            ]
        }
    )


def test_a_follow_up_runs_the_tools_that_a_model_picks_and_checks_its_words(model, tmp_path):
    me = api.connect()
    case = case_of(me, ["slump"], tmp_path, Shape(weeks=2, noise=0))
    report = api.answer(me, case, memory=False, model=False)
    sentences = [
        {"text": "York's channels fell alike.", "sources": ["s1"]},
        {"text": "That is 987,654.", "sources": ["s1"]},
    ]
    model.script = [
        calling(("drill_down", {"by": "colour", "where": []}), ("shell", {})),
        calling(("drill_down", {"by": "channel", "where": ["store=York"]})),
        completion("Done."),
        completion({"sentences": sentences}),
    ]
    answer = api.metric.follow_up(me, case, report, "Did York's shoppers simply switch to buying remotely?")
    assert answer.details["calls"] == [{"tool": "drill_down", "by": "channel", "where": ["store=York"]}]
    assert ([claim.basis for claim in answer.claims], answer.withheld) == (["computed", "generated"], 1)
    assert "no column colour" in model.requests[1].prompt


def test_plain_follow_ups_need_no_model(me, tmp_path):
    case = case_of(me, ["slump"], tmp_path, Shape(weeks=2))
    report = api.answer(me, case, memory=False)
    for question, tool in (
        ("break it down by sku", "drill_down"),
        ("Was it pricing in York?", "run_check"),
        ("What about Hull?", "investigate"),
    ):
        assert [call["tool"] for call in api.metric.follow_up(me, case, report, question).details["calls"]] == [tool]
    rows = api.metric.drill_down(me, case, "store")
    assert rows[0]["where"] == {"store": "York"}
    assert sum(row["change"] for row in rows) == pytest.approx(report.details["change"])


@pytest.mark.parametrize("label", ["hour", "lane"])
def test_what_may_label_a_row_is_asked_about_before_it_divides(me, label):
    lines = ["2025-03-01,10,9", "2025-04-30,60,17"]
    worked, clock = (table(me, f"date,revenue,{name}", lines) for name in (f"{label}s", label))
    question = f"revenue per {label} in April"
    assert api.metric.understand(me, worked, question).metric.per == f"{label}s"
    with pytest.raises(api.metric.Unclear) as asked:
        api.metric.understand(me, clock, question)
    for meaning, wanted in zip(asked.value.choices, [(label, ()), ("", (label,))], strict=True):
        api.metric.remember_word(me, clock, asked.value.word, meaning)
        read = api.metric.understand(me, clock, question).metric
        assert (read.per, read.by) == wanted


def test_a_file_that_says_what_it_holds_is_not_answered_about_something_else(me):
    metric = table(me, "date,value", ["2025-03-01,10", "2025-04-01,60"], "boardings.csv")
    assert figures(me, metric, "boardings in April") == (10, 60)
    with pytest.raises(api.metric.Unclear, match="fares"):
        figures(me, metric, "fares in April")


def test_a_year_of_the_table_is_not_taken_for_the_size_of_a_change():
    assert read("revenue in 2023 grew by 2025").unread == ["2025"]
    assert read("revenue in 2023 grew by 4025").premise.amount == 4025
