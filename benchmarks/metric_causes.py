"""Planted causes in invented shops: how often each is named, and whether memory ever changes the finding.

.venv/bin/python -m benchmarks.metric_causes [FIRST_SEED]
"""

import os
import sys
from collections import Counter
from itertools import combinations, product

from benchmarks.common import fresh_home, no_hindsight
from core import api
from tests.support.metric_shops import VERDICTS, Shape, case_of, remember

SHAPES = [
    Shape(orders, weeks, noise, stock=weeks == 10, sundays=noise < 0.2)
    for orders, weeks, noise in product((False, True), (2, 10, 20), (0.05, 0.25))
]
MIXED = ("holiday", "big_order", "price_cut", "price_rise", "sold_out", "slump", "boom")


def main(first_seed):
    with fresh_home() as home:
        os.environ["HINDSIGHT_API_URL"] = no_hindsight()  # the order of checks comes from the ledger
        me = api.connect(home=home)
        for cause, verdict in VERDICTS.items():
            cases = [case_of(me, [cause], home, shape, first_seed + n, measure="sum") for n, shape in enumerate(SHAPES)]
            found = [api.answer(me, case, memory=False).verdict for case in cases]
            wrong = [(shape, got) for shape, got in zip(SHAPES, found, strict=True) if got != verdict]
            print(f"{cause:12} {len(found) - len(wrong)} of {len(found)}", *wrong, sep="\n    " if wrong else "")

        taught = [api.connect(cause, home=home) for cause in ("calendar", "outlier", "pricing", "stockout")]
        for caller in taught:
            remember(caller, caller.workspace)
        tally = Counter()
        for n, causes in enumerate(mix for size in (1, 2, 3) for mix in combinations(MIXED, size)):
            case = case_of(me, causes, home, SHAPES[n % len(SHAPES)], first_seed + n, measure="sum")
            full = api.answer(me, case, memory=False)
            for report in (api.answer(caller, case, save=False) for caller in taught):
                stopped = any(check["result"] == "skipped" for check in report.details["checks"])
                tally.update(runs=1, stopped=stopped, another_cause=report.verdict != full.verdict)
        print(f"One to three causes at once, with history pointing each way: {dict(tally)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
