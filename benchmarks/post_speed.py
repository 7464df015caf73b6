"""A plan with no model at 5,000 posts.

    python -m benchmarks.post_speed [--indexed 200]

All the posts are in the ledger, which the estimates read. Only the latest `--indexed` are sent to Hindsight, since
indexing is slow; `--indexed 5000` is the full run, and 0 asks no Hindsight at all.
"""

import argparse
import os
import random
import time
from datetime import date
from statistics import median

from benchmarks.common import fresh_home, no_hindsight
from core import api
from core.ledger.outbox import Outbox
from tests.support.posts import history, reels_lead, table

POSTS, RUNS = 5000, 9
WORDS = ["espresso", "filter", "pastry", "barista", "roast", "morning", "cake", "beans", "yard", "music", "bread"]


def main(indexed):
    chance = random.Random(1)
    rows = [
        row | {"text": f"{' '.join(chance.choices(WORDS, k=18))}. Come and see us. #coffee #cafe"}
        for row in history(POSTS, reels_lead, start=date(2012, 1, 1), every=1)
    ]
    if not indexed:
        os.environ["HINDSIGHT_API_URL"] = no_hindsight()
    with fresh_home() as home:
        me = api.connect("brand", home=home)
        api.post.save_profile(
            me, {"topics": WORDS[:5], "time_zone": "Europe/London", "rules": ["No emojis", "Closed on Mondays"]}
        )
        if indexed:
            api.import_file(me, "posts", table(rows[-indexed:]))
            api.index(me)
        started = time.perf_counter()
        api.import_file(me, "posts", table(rows))
        print(f"Import of {POSTS:,}: {time.perf_counter() - started:.2f} s")
        outbox = Outbox(me.open_workspace())
        outbox.done(outbox.newest(2 * POSTS))  # the rest are passed over, so that a plan does not wait for them
        walls, used = [], []
        for _ in range(RUNS):
            started, cpu = time.perf_counter(), time.process_time()
            report = api.answer(me, api.post.brief("Write a post for our new espresso", "instagram"), model=False)
            walls.append(time.perf_counter() - started)
            used.append(time.process_time() - cpu)
        print(f"Plan, {indexed:,} indexed, memory {report.memory.state}, format {report.details['format']}:")
        print(
            f"  first {walls[0]:.2f} s ({used[0]:.2f} s of CPU), "
            f"then {median(walls[1:]):.2f} s ({median(used[1:]):.2f} s of CPU)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--indexed", type=int, default=200)
    main(parser.parse_args().indexed)
