"""Whether the revenue figures agree with one another."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from core.desks.pitch.case import PitchThresholds
from core.desks.pitch.rules.checks.result import SECTION, money, result
from core.desks.pitch.rules.sheet import Sheet, Span, StatedFigure
from core.evidence.findings import Finding
from core.evidence.report import Basis

DISCOUNTS = 15  # per cent: few companies collect their list price exactly
BY_USE = re.compile(
    r"(?:per|/) ?(?:seat|user|employee|head|unit|device|vehicle|truck|site|location|student|patient|room|order"
    r"|transaction|agent|driver|acre|hectare|door|bed|worker|member)\b|\bplus\b|\+ ?\d|usage",
    re.IGNORECASE,
)
_LOWEST_TIER = re.compile(r"\b(?:from|start\w* at|starting|entry|basic|starter)\b", re.IGNORECASE)
AVERAGE = re.compile(r"average|avg|ARP[AUC]|ACV", re.IGNORECASE)


class Income(NamedTuple):
    span: Span  # of one month
    reading: StatedFigure


def monthly_revenue(figures: Sheet) -> Income | None:
    """Today's, so never from a year's total, which a growing company has left behind."""
    if mrr := figures.get("mrr"):
        return Income(mrr.span, mrr)
    if arr := figures.get("arr"):
        return Income(arr.span / 12, arr)
    revenue = figures.get("revenue")
    return Income(revenue.span, revenue) if revenue and revenue.period == "month" else None


def typical_price(figures: Sheet) -> list[StatedFigure]:
    """What one customer pays: the stated average, else every tier. Nothing where it depends on use."""
    prices = [price for price in figures.all("price") if price.period]
    averages = [price for price in prices if AVERAGE.search(price.source.quote)]
    by_use = any(BY_USE.search(price.source.quote) for price in prices)
    return averages[-1:] or ([] if by_use else sorted(prices, key=lambda price: price.monthly.value))


def arr_against_mrr(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    arr, mrr, revenue = figures.get("arr"), figures.get("mrr"), figures.get("revenue")
    if not arr and revenue and revenue.period == "year" and re.search(r"(?i)run.rate", revenue.source.quote):
        arr = replace(revenue, period=None)
    if not (arr and mrr) or _far_apart(arr, mrr):
        return
    year = mrr.span * 12
    steps = f"{mrr.shown} × 12 = {money(year, mrr)}"
    if arr.span.agrees(year, limits.tolerance):
        yield result("arr_ok", "ok", f"ARR of {arr.shown} agrees with MRR of {mrr.shown}.", steps, arr, mrr)
    else:
        text = f"The deck claims ARR of {arr.shown}, but MRR of {mrr.shown} makes {money(year, mrr)} a year."
        yield result("arr_mismatch", "flag", text, steps, arr, mrr)


def customers_times_price(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    customers, prices, income = figures.get("customers"), typical_price(figures), monthly_revenue(figures)
    if not (customers and prices and income) or _far_apart(customers, income.reading):
        return
    stated, revenue = income
    least, most = customers.span * prices[0].monthly, customers.span * prices[-1].monthly
    quote = prices[0].source.quote
    open_ended = not AVERAGE.search(quote) and (_LOWEST_TIER.search(quote) or prices[0].ranged)
    slack = limits.tolerance + DISCOUNTS
    too_high = stated.exceeds(most, slack) and not open_ended
    price = prices[-1] if too_high else prices[0]
    implied = f"{money(customers.span * price.monthly, price)} a month"
    steps = (
        f"{customers.shown} × {money(price.monthly, price)} a month = {implied}; stated: "
        f"{money(stated, revenue)} a month"
    )
    if too_high or least.exceeds(stated, slack):
        text = f"{customers.shown} customers at {price.shown} make {implied}, but {revenue.title} is {revenue.shown}."
        yield result("revenue_mismatch", "flag", text, steps, customers, price, revenue)
    else:
        text = f"{customers.shown} customers and the stated pricing fit {revenue.title} of {revenue.shown}."
        yield result("revenue_ok", "ok", text, steps, customers, price, revenue)


def stated_twice(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    """Not a flag: the second value may be of something that the rules cannot tell apart."""
    for name in ("raise", "pre_money", "post_money", "cash", "mrr", "arr", "tam", "sam", "som"):
        if not (used := figures.get(name)):
            continue
        rivals = [
            other
            for other in figures.all(name)
            if other.status == "actual" and (other.month, other.currency) == (used.month, used.currency)
        ]
        if other := next((r for r in rivals if not r.span.agrees(used.span, limits.tolerance)), None):
            text = f"{used.title} is given as {used.shown} and as {other.shown}."
            text += " The first was used; correct it if need be."
            yield Finding("stated_twice", text, Basis.INPUT, [used.source, other.source], SECTION, "caution")


def _far_apart(one: StatedFigure, other: StatedFigure) -> bool:
    return bool(one.month and other.month and abs(one.month - other.month) > 1) or "past" in (one.status, other.status)
