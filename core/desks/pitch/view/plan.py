"""The plan in two charts, the forecast and the cash. Both are drawn from facts alone."""

from decimal import Decimal
from math import ceil

import altair as alt
import pandas as pd

from core.desks.pitch.rules.plan import cash, forecast
from core.desks.pitch.rules.plan.result import money
from core.desks.pitch.rules.sheet import Sheet
from core.evidence.readings import facts, to_check
from core.evidence.report import Report
from core.evidence.wording import capital, counted
from core.ui import charts
from core.ui.text import faint

_INCOME = {"planned_arr", "planned_mrr", "planned_revenue"}
_SPENDING = {"planned_burn", "burn", "runway_after", "planned_runway"}
_MOST_MONTHS = 60
_SOM_WITHIN = 5  # times the tallest bar: a line any higher would flatten the bars
_SHORT = "replace(format(datum.value, '~s'), 'G', 'B')"


def show_plan(report: Report) -> None:
    figures = Sheet.of(facts(report.readings))
    read = {reading.field for reading in report.readings}
    drawn = _draw_forecast(figures)
    if read & _INCOME:
        _say_what_waits(report, "forecast", _INCOME | {"arr", "mrr", "revenue"}, drawn)
    drawn = _draw_cash(figures)
    if "raise" in read and read & _SPENDING:
        _say_what_waits(report, "cash", _SPENDING | {"raise", "cash"}, drawn)


def _say_what_waits(report: Report, chart: str, fields: set[str], drawn: bool) -> None:
    if waiting := sum(reading.field in fields for reading in to_check(report.readings)):
        verb = "leaves out" if drawn else "waits for"
        faint(f"The chart of the {chart} {verb} {counted(waiting, 'reading')} that nobody has confirmed yet.")


def _draw_forecast(figures: Sheet) -> bool:
    planned = [values[0] for values in forecast.by_date(figures).values()]
    if not planned:
        return False
    kind, currency = planned[0].kind, planned[0].stated.currency
    today = forecast.income_today(figures, planned[0])
    actual = [today] if today and today.stated.currency == currency else []
    rows = [(f"Actual {one.kind}", "Actual", one) for one in actual]
    rows += [(capital(one.stated.when or ""), "Plan", one) for one in planned]
    if len(rows) < 2:
        return False
    frame = pd.DataFrame(
        {
            "When": when,
            "Figure": status,
            "Amount": float(one.yearly),
            "Shown": one.shown,
            "From": one.stated.source.where,
        }
        for when, status, one in rows
    )
    base = alt.Chart(frame).encode(x=alt.X("When:N", sort=None, title=None), y=_money(f"Yearly {kind}", currency))
    colours = alt.Scale(domain=["Actual", "Plan"], range=[charts.BLUE, charts.AMBER])
    chart = base.mark_bar().encode(
        color=alt.Color("Figure:N", title=None, scale=colours), tooltip=["When:N", "Shown:N", "From:N"]
    ) + base.mark_text(dy=-8, color=charts.GREY).encode(text="Shown:N")
    size = forecast.market(figures)
    if size and size.currency == currency and size.value <= _SOM_WITHIN * max(one.yearly for one in planned):
        words = f"{size.title} {money(size.value, size)}"
        line = alt.Chart(pd.DataFrame([{"Amount": float(size.value), "Market": words}])).encode(y="Amount:Q")
        chart += line.mark_rule(color=charts.GREY, strokeDash=[6, 4])
        chart += line.mark_text(align="left", dx=4, dy=-8, color=charts.GREY).encode(x=alt.value(0), text="Market:N")
    charts.draw(chart, height=300)
    return True


def _draw_cash(figures: Sheet) -> bool:
    funds, burns = cash.funds(figures), cash.burns(figures)
    if not (funds and burns):
        return False
    rows = []
    for name, burn in burns.items():
        end = min(funds.span.value / burn, Decimal(_MOST_MONTHS))
        words = f"{name}, {money(burn, funds.asked)} a month"
        for month in (*range(ceil(end)), end):
            rows.append({"Month": float(month), "Amount": float(funds.span.value - burn * month), "Burn": words})
    colours = [charts.BLUE if name == cash.TODAY else charts.AMBER for name in burns]
    lines = (
        alt.Chart(pd.DataFrame(rows))
        .mark_line(point=True)
        .encode(
            x=alt.X("Month:Q", title="Months after the round closes").axis(tickMinStep=1),
            y=_money("Cash left" if funds.cash else "Left of the raise", funds.asked.currency),
            color=alt.Color("Burn:N", sort=None, title=None)
            .scale(range=colours)
            .legend(labelLimit=0, direction="vertical", columns=1),
            tooltip=["Burn:N", alt.Tooltip("Month:Q", format=".1~f"), alt.Tooltip("Amount:Q", format=",.0f")],
        )
    )
    charts.draw(lines, height=300)
    return True


def _money(title: str, currency: str | None) -> alt.Y:
    return alt.Y("Amount:Q", title=f"{title}, {currency}" if currency else title).axis(labelExpr=_SHORT, tickCount=5)
