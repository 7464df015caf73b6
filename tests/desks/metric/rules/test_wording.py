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
