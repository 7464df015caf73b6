"""How often the Pitch audit shows a true comparable, and how often it takes a false one for a precedent.

    .venv/bin/python -m benchmarks.gate [--calibrate] [--scores FILE]

The pairs in data/ are model-labelled. The even ones calibrate the gate and the odd ones report on it.
Each company of a pair is a pitch, against random portfolios: with its partner among them for what is shown, and
without for false precedents. Any precedent among random companies counts as false.
Hindsight's scores are kept in FILE, so that a second run indexes nothing.
"""

import argparse
import csv
import json
import random
import sys
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean, stdev

from benchmarks.common import ROOT, companies, fresh_home
from core import api
from core.desks.pitch.records import Company, Investment
from core.desks.pitch.rules import gate
from core.desks.pitch.rules.nearest import match
from core.evidence.records import Draft, Record
from core.ledger.changes import changing
from core.memory.banks import MOST_RECALLED
from core.memory.history import History

SIZES, DRAWS, STRANGERS = (25, 250), 40, 290


def score_all(deals, pitches):
    """Each company's likeness to each pitch, from the real Hindsight. No bank holds more than one recall returns."""
    scores, ids = {id: {} for id in pitches}, list(deals)
    with fresh_home() as home:
        for start in range(0, len(ids), MOST_RECALLED):
            caller = api.connect(f"bank-{start}", home=home)
            with changing(caller.open_workspace(), caller.actor) as changes:
                changes.save([Draft(id, deals[id], "") for id in ids[start : start + MOST_RECALLED]], "")
            history = History(caller.open_workspace(), replace(caller.services.memory, accounts=False), wait=True)
            for place in range(0, len(pitches), 10):
                some = pitches[place : place + 10]
                for id, hits in zip(some, history.like(Investment, [deals[id].subject() for id in some]), strict=True):
                    scores[id] |= {hit.record.key: hit.similarity for hit in hits}
            if not history.complete:
                sys.exit(history.use([]).note)
    return scores


def load(kept):
    rows = companies()
    with (ROOT / "benchmarks" / "data" / "comparable_pairs.csv").open() as file:
        pairs = list(csv.reader(file))[1:]
    pitches = [id for pair in pairs for id in pair]
    strangers = random.Random(1).sample(sorted(rows.keys() - set(pitches)), STRANGERS)
    deals = {
        id: Investment(company=rows[id]["name"], description=f"{rows[id]['one_liner']} {rows[id]['long_description']}")
        for id in [*pitches, *strangers]
    }
    scores = json.loads(kept.read_text()) if kept and kept.exists() else score_all(deals, pitches)
    if kept:
        kept.write_text(json.dumps(scores))
    records = {id: Record(id, deal, 1, datetime.now(UTC), "", "") for id, deal in deals.items()}
    return pairs, strangers, records, scores


def rates(pairs, strangers, records, scores, size):
    """For each pair, the shares of its portfolios in which each thing happened."""
    draw, shares = random.Random(2), defaultdict(list)
    for pair in pairs:
        seen = defaultdict(list)
        for pitch, partner in (pair, pair[::-1]):
            for _ in range(DRAWS):
                keys = draw.sample(strangers, size)
                among, alone = (matches(pitch, some, records, scores) for some in ([partner, *keys[1:]], keys))
                precedents = {one.company.key for one in among.comparables}
                seen["true one shown"].append(partner in precedents | {one.company.key for one in among.nearest})
                seen["true one a precedent"].append(partner in precedents)
                seen["a false precedent"].append(bool(alone.comparables))
                seen["a stranger close"].append(any(one.is_close for one in alone.nearest))
        for name, happened in seen.items():
            shares[name].append(fmean(happened))
    return shares


def matches(pitch, keys, records, scores):
    """What the audit makes of the companies that one recall would return."""
    meanings = {key: scores[pitch].get(key, 0) for key in keys}
    recalled = [Company((records[key],)) for key in sorted(keys, key=lambda key: -meanings[key])[:MOST_RECALLED]]
    terms = records[pitch].body.subject()
    return match(terms, None, gate.ranked(terms, recalled, meanings, len(keys)), [])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calibrate", action="store_true")
    parser.add_argument("--scores", type=Path)
    options = parser.parse_args()
    pairs, strangers, records, scores = load(options.scores)
    half = pairs[0 if options.calibrate else 1 :: 2]
    print(f"{'Calibration' if options.calibrate else 'Held-out'} half: {len(half)} pairs, with 95% intervals")
    for size in SIZES:
        for name, shares in rates(half, strangers, records, scores, size).items():
            print(f"{size} companies, {name}: {fmean(shares):.1%} ± {1.96 * stdev(shares) / len(shares) ** 0.5:.1%}")


if __name__ == "__main__":
    main()
