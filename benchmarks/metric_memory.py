"""Queries and seconds that memory saves on PostgreSQL, on the embedded memory's own server.

.venv/bin/python -m benchmarks.metric_memory [SHOPS] [RUNS]
"""

import sys
from statistics import median

import pandas as pd

from benchmarks.common import fresh_home
from core import api
from tests.support.databases import new_database
from tests.support.metric_shops import WEEK, Shape, remember, shop
from tests.support.metric_warehouses import load

CASES = (
    ("sold_out", "stockout"),
    ("price_cut", "pricing"),
    ("big_order", "outlier"),
    ("silent", "data_gap"),
    ("sold_out", "pricing"),
    ("slump", "pricing"),
)


def chain(cause, shops):
    """Several invented shops as one table."""
    parts = [shop([cause] * (cause != "big_order" or n == 0), Shape(orders=True, weeks=20), n) for n in range(shops)]
    rows = pd.concat(parts, ignore_index=True)
    rows.loc[rows.qty > 10, ["qty", "sales"]] *= shops
    return rows.assign(order_id=rows.index)


def main(shops=12, times=3):
    with fresh_home() as home:
        server = api.connect(home=home).services.memory.server
        server.endpoint(wait=True)
        address = new_database(server)
        for number, (cause, taught) in enumerate(CASES):
            me = api.connect(f"shop-{number}", home=home)
            load(address, me.workspace, rows := chain(cause, shops))
            api.metric.add_connection(me, "dw", address)
            remember(me, taught)
            api.index(me)
            spec = api.metric.Spec(name="sales", value="sales", date="day", by=("store", "channel"))
            case = api.metric.inquire(me, api.metric.define(me, api.metric.Warehouse("dw", me.workspace), spec), WEEK)
            runs = [api.compare(me, case) for _ in range(times)]
            lanes = [
                f"{lane} {reports[0].verdict}, {reports[0].details['queries']} queries, "
                f"{median(r.work.seconds for r in reports):.2f} s"
                for lane in ("off", "on")
                if (reports := [getattr(both, lane) for both in runs])
            ]
            print(f"{cause}, history says {taught}, {len(rows):,} rows: {'; '.join(lanes)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
