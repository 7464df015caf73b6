"""Invented shops of many shapes, each with chosen causes planted in its last week. Unlike the demo's on purpose."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from core import api

MONDAY = date(2025, 4, 14)  # Good Friday falls in this week
WEEK = "2025-W16"
VERDICTS = {
    "nothing": "normal_variation", "partial": "partial_period", "missing_day": "data_gap", "silent": "data_gap",
    "late": "data_gap", "doubled": "data_gap", "blank": "data_gap", "holiday": "calendar", "big_order": "outlier",
    "price_cut": "pricing", "price_rise": "pricing", "sold_out": "stockout", "slump": "segment", "boom": "segment",
}  # fmt: skip


@dataclass(frozen=True)
class Shape:
    orders: bool = False  # one row an order, and not a day's total
    weeks: int = 10
    noise: float = 0.1
    stock: bool = False
    sundays: bool = True


def shop(causes, shape=Shape(), seed=0):
    chance = np.random.default_rng(seed)
    days = [MONDAY + timedelta(n) for n in range(-7 * shape.weeks, 7) if shape.sundays or n % 7 != 6]
    items = {f"SKU-{n}": (price, pull) for n, (price, pull) in enumerate([(24, 1.5), (9.5, 1), (15, 0.8), (40, 0.3)])}
    index = pd.MultiIndex.from_product([days, ["Leeds", "York", "Hull"], ["web", "till"], list(items)])
    rows = index.to_frame(index=False, name=["day", "store", "channel", "sku"])
    rows["day"] = pd.to_datetime(rows.day)
    rows["price"] = rows.sku.map(lambda sku: float(items[sku][0]))
    rate = rows.sku.map(lambda sku: items[sku][1]) * np.where(rows.day.dt.day_of_week == 5, 1.4, 1)
    rate *= chance.lognormal(0, shape.noise, len(rows))
    now = rows.day >= pd.Timestamp(MONDAY)
    for cause, factor in (("slump", 0.35), ("boom", 2.2)):
        rate[now & (rows.store == "York") & (cause in causes)] *= factor
    rows["stock"] = 50
    out = now & (rows.sku == "SKU-0") & (rows.day.dt.day_of_week >= 2) & ("sold_out" in causes)
    rate[out], rows.loc[out, "stock"] = 0, 0
    if shape.orders:
        rows = rows.loc[rows.index.repeat(chance.poisson(9 * rate))].reset_index(drop=True)
        rows["qty"] = chance.integers(1, 4, len(rows))
        rows["day"] += pd.to_timedelta(chance.integers(9 * 3600, 19 * 3600, len(rows)), unit="s")
        rows["order_id"] = np.arange(len(rows)) + 1000
    else:
        rows["qty"] = (rate * 40).round().astype(int)
    return _spoiled(rows if shape.stock else rows.drop(columns="stock"), causes, chance)


def _spoiled(rows, causes, chance):
    day = (rows.day.dt.normalize() - pd.Timestamp(MONDAY)).dt.days
    for cause, factor in (("price_cut", 0.6), ("price_rise", 1.6)):
        rows.loc[(day >= 0) & rows.sku.isin(["SKU-0", "SKU-2"]) & (cause in causes), "price"] *= factor
    if "big_order" in causes:
        rows.loc[rows.index[(day == 1) & (rows.sku == "SKU-3")][0], "qty"] = int(rows.qty[day >= 0].sum() * 0.2)
    rows["sales"] = (rows.qty * rows.price).round(2)
    rows.loc[day.between(1, 3) & (rows.channel == "web") & ("blank" in causes), "sales"] = np.nan
    gone = {
        "partial": day >= 4,
        "missing_day": day == 1,
        "silent": day.between(1, 5) & (rows.store == "Hull"),
        "late": day.between(4, 6) & (chance.random(len(rows)) < 0.7),
        "holiday": day == 4,
    }
    kept = ~np.any([mask for cause, mask in gone.items() if cause in causes] or [day != day], axis=0)
    return pd.concat([rows[kept], rows[kept & day.between(1, 2) & ("doubled" in causes)]], ignore_index=True)


def metric_of(me, rows, folder, **spec):
    path = folder / f"shop-{len(list(folder.glob('*.parquet')))}.parquet"
    rows.to_parquet(path, index=False)
    given = {"name": "sales", "value": "sales", "date": "day", "by": ("store", "channel")} | spec
    return api.metric.define(me, path, api.metric.Spec(**given))


def case_of(me, causes, folder, shape=Shape(), seed=0, **spec):
    calendar = "GB-ENG" if "holiday" in causes else ""
    metric = metric_of(me, shop(causes, shape, seed), folder, calendar=calendar, **spec)
    return api.metric.inquire(me, metric, WEEK, keep=False)


def remember(me, cause, times=3, metric="sales"):
    """Earlier investigations of both directions, all with this cause."""
    others = "; ".join(name for name in ("calendar", "outlier", "pricing", "stockout") if name != cause)
    lines = [
        f"{direction}-{n},{metric},2025-W{n + 2:02},{direction},{cause},{others},2025-03-{n + 1:02}"
        for n in range(times)
        for direction in ("fall", "rise")
    ]
    text = "\n".join(["id,metric,period,direction,cause,ruled_out,confirmed_on", *lines])
    api.import_file(me, "investigations", api.Upload("past.csv", text.encode()))


def checks(report):
    details = report["details"] if isinstance(report, dict) else report.details
    return {check["name"]: check for check in details["checks"]}
