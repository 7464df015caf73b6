"""The CPU time of indexing, and of commands that use memory, beside release 0.1.0. The servers' time is included.

python -m benchmarks.memory_speed PATH-OF-0.1.0'S-PRECEDENT [RECORDS]
"""

import csv
import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.common import companies
from core import api
from core.memory.embedded.state import Files

ROUNDS = 3
COMMANDS = [["pitch", api.examples("pitch")[0]], ["ask", "Have we backed software for payments?"]]


class Release:
    """With a home and a memory server of its own."""

    def __init__(self, precedent, home):
        self._precedent, self._home = Path(precedent).absolute(), home
        ours = ("PRECEDENT_", "HINDSIGHT_", "GROQ_")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self._environment["PRECEDENT_HOME"] = str(home)

    def warm_up(self, file):
        self.run("import", "investments", file)
        # Commands are compiled once, as an installed copy is.
        self._environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self._home / "bytecode")}
        for words in COMMANDS:
            self.run(*words)

    def run(self, *words):
        ran = subprocess.run(
            [self._precedent, *words], env=self._environment, cwd=self._home.parent, capture_output=True
        )
        if ran.returncode or b"unavailable" in ran.stdout + ran.stderr:
            sys.exit((ran.stdout + ran.stderr).decode())

    def cost(self, *words):
        """Seconds of CPU: the command's own, and the servers' meanwhile."""
        before = _commands(), self._servers()
        self.run(*words)
        return _commands() - before[0], self._servers() - before[1]

    def _servers(self):
        keeper, total = Files(self._home / "memory").read().keeper.running(), 0
        for process in [keeper, *keeper.children(recursive=True)]:
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])  # with the children that have ended
        return total


def _commands():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def portfolio(file, rows):
    with file.open("w", encoding="utf-8", newline="") as out:
        lines = ([row["name"], f"{row['one_liner']} {row['long_description']}"] for row in rows)
        csv.writer(out).writerows([["company", "description"], *lines])
    return file


def main(old, records="100"):
    rows, count = list(companies().values()), int(records)
    with tempfile.TemporaryDirectory(prefix="precedent-benchmark-") as name, ExitStack() as running:
        folder = Path(name)
        both = Release(old, folder / "old"), Release(Path(sys.executable).with_name("precedent"), folder / "new")
        first, rest = portfolio(folder / "first.csv", rows[:5]), portfolio(folder / "rest.csv", rows[5 : 5 + count])
        for release in both:
            running.callback(release.run, "stop")
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda release: release.warm_up(first), both))
        then, now = (count / release.cost("import", "investments", rest)[1] for release in both)
        print(f"Indexing: {now:.1f} records a second of the servers' CPU, against {then:.1f}. Ratio: {now / then:.2f}")
        for words in COMMANDS:
            rounds = [[release.cost(*words) for release in both] for _ in range(ROUNDS)]
            for what, measure in (("the command alone", lambda cost: cost[0]), ("with the servers", sum)):
                then, now = (median(map(measure, costs)) for costs in zip(*rounds, strict=True))
                print(f"{words[0]}, {what}: {now:.2f} s against {then:.2f} s. Ratio: {now / then:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
