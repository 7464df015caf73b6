"""Short histories: how often noise is blamed as a segment or given a cause, and how often a real fall is placed.

.venv/bin/python -m benchmarks.metric_noise [FIRST_SEED] [TABLES]
"""

import sys
from collections import Counter
from itertools import count, product

from benchmarks.common import fresh_home
from core import api
from core.desks.metric.rules.checks import FAULTS, MEASURED, RECURRING
from tests.support.metric_trades import TRADES, Plant, investigated

WEEKS = (2, 3, 5, 10)
PLANTS = {
    "nothing": Plant(),
    "all fall": Plant(0.75),
    "South falls": Plant(0.65, "South"),
    "West falls": Plant(0.5, "West"),
}


def _is_a_cause(check):
    return check["result"] == "confirmed" and check["name"] in (*FAULTS, *MEASURED, *RECURRING)


def main(first_seed=0, tables=3):
    seeds, total, false_causes = count(first_seed), Counter(), []
    with fresh_home() as home:
        me = api.connect(home=home)
        for trade in TRADES:
            tally = Counter()
            for (name, plant), weeks, _ in product(PLANTS.items(), WEEKS, range(tables)):
                report = investigated(me, trade, weeks, plant, next(seeds))
                blamed = [segment["where"] for segment in report.details["segments"]]
                tally[name] += blamed == ([{"region": plant.region}] if plant.region else [])
                tally["nothing, called normal"] += name == "nothing" and report.verdict == "normal_variation"
                if false := [c["name"] for c in report.details["checks"] if _is_a_cause(c)]:
                    false_causes.append((trade.__name__, name, weeks, report.verdict, false))
            print(f"{trade.__name__:14} right of {len(WEEKS) * tables}: {dict(tally)}", flush=True)
            total.update(tally)
    print(f"{'all':14} right of {len(WEEKS) * tables * len(TRADES)}: {dict(total)}")
    print(f"Given a cause, or a part of one, where none was planted: {len(false_causes)}", *false_causes, sep="\n    ")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
