"""A triage at 1,000 postmortems beside one at 100, and a 50 MB log beside one of 5 MB.

    .venv/bin/python -m benchmarks.incident_speed

The postmortems are the demo's, again and again for other services and on other days, each with a component of its
own in its cause. So one in six has the alert's symptom, and all of those are weighed. Every timed triage starts with
empty caches, as a command does, and includes reading the alert, the recall and saving the report. Needs Linux.
"""

import os
import random
import re
import statistics
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

from benchmarks.common import fresh_home
from core import api
from core.desks.incident.reading import terms
from core.desks.incident.rules import signature, steps
from core.engine import demo

SEEDS = sorted((demo.SEEDS / "incident" / "postmortems").iterdir())


def word(chance):
    return "".join(chance.choices("bdfgklmnprstvz", k=7))


def postmortems(first, last):
    chance = random.Random(first)
    for number in range(first, last):
        seed = SEEDS[number % len(SEEDS)]
        text = re.sub(r"2026-\d\d-\d\d", str(date(2023, 1, 1) + timedelta(number)), seed.read_text())
        text = re.sub(r"(?i)(service\W{1,5})([a-z]+-[a-z]+)", rf"\1team{chr(97 + number % 20)}-\2", text, count=1)
        text = re.sub(r"(?i)(cause\W{1,5})(?=\w)", rf"\1`{word(chance)}_{word(chance)}` began it. ", text, count=1)
        yield api.Upload(f"pm-{number}{seed.suffix}", text.encode())


def triage(me, path):
    for module in (terms, steps, signature):
        for function in vars(module).values():
            getattr(function, "cache_clear", lambda: None)()
    started, cpu = time.perf_counter(), time.process_time()
    report = api.answer(me, api.incident.read(path), model=False)
    return time.perf_counter() - started, time.process_time() - cpu, report


def history(me, first, last):
    started = time.process_time()
    for upload in postmortems(first, last):
        api.import_file(me, "postmortems", upload)
    importing = time.process_time() - started
    # With any review, a triage must group every postmortem to find which steps it covers. That is the slower path.
    api.review(me, api.beliefs(me, "incident")[0].id, api.Ruling("retired", "to be timed"))
    api.index(me)
    runs = [triage(me, path) for path in api.examples("incident") * 3]
    median = statistics.median(run[0] for run in runs)
    print(
        f"{last:,} postmortems (importing {last - first:,} took {importing:.1f} s of CPU): median {median:.2f} s, "
        "slowest "
        f"{max(run[0] for run in runs):.2f} s, most CPU {max(run[1] for run in runs):.2f} s, up to "
        f"{max(run[2].work.records_read for run in runs)} records read, memory {runs[-1][2].memory.state}"
    )
    return median


def log(home, megabytes):
    chance, path = random.Random(1), home / "service.log"
    with path.open("w") as file:
        while file.tell() < megabytes * 2**20:
            level, status = chance.choice([("INFO", 200)] * 18 + [("WARN", 429), ("ERROR", 502)])
            user = word(chance) if chance.random() < 0.05 else chance.getrandbits(32)  # some lines never fold
            file.write(
                f"2026-05-01T10:00:00.123Z {level} POST /v1/pay user={user} status={status} "
                f"took={chance.randint(2, 90)}ms\n"
            )
    command = [Path(sys.executable).with_name("precedent"), "incident", path, "--no-memory"]
    process = subprocess.Popen(command, env=os.environ | {"PRECEDENT_HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    print(
        f"A log of {megabytes} MB: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1000:.0f} MB "
        "at most"
    )
    return usage.ru_maxrss


if __name__ == "__main__":
    with fresh_home() as home:
        small = log(home, 5)
        print(f"Ten times the log took {log(home, 50) / small:.2f} times the memory")
        me = api.connect(home=home)
        few = history(me, 0, 100)
        print(f"Ten times the history took {history(me, 100, 1000) / few:.1f} times as long")
