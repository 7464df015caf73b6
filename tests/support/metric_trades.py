"""Invented tables of several trades, each with its own kind of noise, whose last period may hold a planted fall."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core import api

END = pd.Timestamp("2025-06-30")  # a Monday; no table reaches it
LAST_WEEK = END - pd.Timedelta(weeks=1)
SHARES = {
    "region": {"North": 0.4, "South": 0.3, "East": 0.2, "West": 0.1},
    "channel": {"web": 0.6, "app": 0.3, "phone": 0.1},
    "plan": {"basic": 0.5, "plus": 0.25, "pro": 0.15, "team": 0.07, "trial": 0.03},
}


@dataclass(frozen=True)
class Plant:
    """What is left of the last period's business where `region` is this, or everywhere."""

    left: float = 1
    region: str | None = None

    def on(self, rows):
        hit = (rows.day >= LAST_WEEK) & (rows.region == self.region if self.region else True)
        return np.where(hit, self.left, 1)


def cells(days):
    rows = pd.MultiIndex.from_product([days, *SHARES.values()], names=["day", *SHARES]).to_frame(index=False)
    return rows, np.prod([rows[name].map(shares) for name, shares in SHARES.items()], axis=0)


def days_of(weeks, every="D"):
    return pd.date_range(END - pd.Timedelta(weeks=weeks), END, freq=every, inclusive="left")


def daily_totals(periods, plant, chance):
    rows, size = cells(days_of(periods))
    rows["value"] = 50_000 * size * plant.on(rows) * chance.lognormal(0, 0.2, len(rows))
    return rows, {"measure": "sum"}


def weekly_totals(periods, plant, chance):
    rows, size = cells(days_of(periods, "W-MON"))
    rows["value"] = 350_000 * size * plant.on(rows) * chance.lognormal(0, 0.08, len(rows))
    return rows, {"measure": "sum"}


def weekly_counts(periods, plant, chance):
    rows, size = cells(days_of(periods, "W-MON"))
    return rows.assign(value=chance.poisson(4000 * size * plant.on(rows))), {"measure": "sum"}


def few_lines(periods, plant, chance):
    rows, _ = weekly_totals(periods, plant, chance)
    return rows[(rows.plan == "basic") & (rows.channel != "phone")].drop(columns="plan"), {"measure": "sum"}


def arrivals(periods, plant, chance, daily):
    rows, size = cells(days_of(periods))
    rows = rows.loc[rows.index.repeat(chance.poisson(daily * size * plant.on(rows)))]
    return rows.assign(day=rows.day + pd.to_timedelta(chance.integers(0, 86_400, len(rows)), unit="s"))


def orders(periods, plant, chance):
    rows = arrivals(periods, plant, chance, 600)
    return rows.assign(value=chance.lognormal(3.5, 1, len(rows)).round(2)), {"measure": "sum"}


def tickets(periods, plant, chance):
    return arrivals(periods, plant, chance, 250).assign(value=1), {"measure": "count"}


def visitors(periods, plant, chance):
    rows = arrivals(periods, plant, chance, 500)
    return rows.assign(value=chance.integers(0, 20_000, len(rows))), {"measure": "distinct"}


def basket_size(periods, plant, chance):
    rows = arrivals(periods, Plant(), chance, 300)
    return rows.assign(value=chance.lognormal(3.5, 0.8, len(rows)) * plant.on(rows)), {"measure": "mean"}


def conversion(periods, plant, chance):
    rows, size = cells(days_of(periods))
    rows["visits"] = chance.poisson(12_000 * size)
    rate = rows.channel.map({"web": 0.05, "app": 0.03, "phone": 0.1}) * plant.on(rows)
    return rows.assign(value=chance.binomial(rows.visits, rate)), {"per": "visits"}


TRADES = (daily_totals, weekly_totals, weekly_counts, few_lines, orders, tickets, visitors, basket_size, conversion)


def investigated(me, trade, periods, plant, seed):
    """The report on the last week, with nothing said of roles or dimensions."""
    rows, spec = trade(periods, plant, np.random.default_rng(seed))
    table = api.Upload("table.parquet", rows.to_parquet(index=False))
    metric = api.metric.define(me, table, api.metric.Spec(value="value", date="day", **spec))
    return api.answer(me, api.metric.inquire(me, metric, "2025-W26", keep=False), memory=False, model=False)
