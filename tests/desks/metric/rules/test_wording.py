import re

import pandas as pd


def test_dates_that_ran_against_a_fall_are_told_apart(of_csv):
    rows = pd.DataFrame(
        {"date": pd.date_range("2025-03-03", periods=14), "sales": [100] * 7 + [190, 20, 30] + [60] * 4}
    )
    note = of_csv(rows, "2025-W11").details["note"]
    assert (
        "baseline: Tuesday 2025-03-11 (-80) and Wednesday 2025-03-12 (-70). The other way: Monday 2025-03-10 (+90)"
        in note
    )


def test_a_third_of_a_usual_change_is_given_its_share(of_csv):
    days = pd.date_range("2025-01-01", "2025-02-28")
    sales = [(100 if day.month == 1 else 78) * (0.2, 1, 1.8)[n % 3] for n, day in enumerate(days)]
    report = of_csv(pd.DataFrame({"date": days, "sales": sales}), "2025-02")
    assert report.verdict == "normal_variation"
    assert "Part of it is the calendar" in report.summary and "The rest is normal variation" in report.summary


def steady(last_week):
    days = pd.date_range("2025-01-06", periods=70)
    return pd.DataFrame({"date": days, "sales": [100 + n * 7 % 11 for n in range(63)] + [last_week] * 7})


def test_a_heading_agrees_with_its_sentence(of_csv):
    def told(report):
        return next(claim.text for claim in report.claims if claim.code == "normal_variation")

    assert told(of_csv(steady(16), "2025-W11")).startswith("Beyond normal variation: -84.9% is unusual")
    assert re.match(r"Normal variation: \S+ is a usual size", told(of_csv(steady(105), "2025-W11")))

    unjudged = of_csv(pd.DataFrame({"date": ["2025-01-01", "2025-02-01"], "sales": [1000, 1001]}), "2025-02")
    assert (unjudged.verdict, unjudged.verdict_words) == ("normal_variation", "Hardly changed")
    assert "normal variation" not in unjudged.summary

    rows = pd.concat(steady(105).assign(shop=shop, sales=lambda r, n=n: r.sales + n) for n, shop in enumerate("abcdef"))
    doubled = of_csv(pd.concat([rows, rows[rows.date >= "2025-03-14"]]), "2025-W11")
    assert (doubled.verdict, doubled.verdict_words) == ("data_gap", "Pipeline fault")
