"""Input over each size limit under a memory cap, and how time and memory grow at ten times the usual size.

    .venv/bin/python -m benchmarks.limits

Each is a whole command in its own process, which is killed if it holds more than the cap.
"""

import io
import os
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import psutil
from PIL import Image

from benchmarks.common import fresh_home, no_hindsight
from core import api
from tests.support.files import pdf

CAP = 1024  # MB
MB = 2**20
PITCH, CODE, ALERT = (["pitch", "--no-memory"], ["code", "--no-memory"], ["incident", "--no-memory"])
DEALS, INVOICE = ["import", "investments", "--dry-run"], ["ap", "read"]
METRIC = ["metric", "--no-memory", "--value", "v", "--date", "day", "--period", "2026-W10"]


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts:
            archive.writestr(name, content)
    return data.getvalue()


def nested(depth):
    return zipped([("a.zip", nested(depth - 1))] if depth else [("a.xml", "<a/>")])


def picture():
    data = io.BytesIO()
    Image.new("1", (10_000, 9000)).save(data, "PNG")
    return data.getvalue()


OVER = {
    "a file of 101 MB": (DEALS, "a.csv", lambda: b"a,b\n" * (101 * MB // 4)),
    "500,001 rows": (DEALS, "a.csv", lambda: b"company,description\n" + b"a,b\n" * 500_001),
    "1,001 columns": (DEALS, "a.csv", lambda: (b"company,description" + b",x" * 1000 + b"\n") * 2),
    "a cell of 100,001 characters": (DEALS, "a.csv", lambda: b"company,description\na," + b"x" * 100_001),
    "JSON nested 100,000 deep": (DEALS, "a.json", lambda: b"[" * 100_000),
    "a workbook that unpacks to 510 MB": (DEALS, "a.xlsx", lambda: zipped([("xl/workbook.xml", b" " * 510 * MB)])),
    "1,002 rules": (
        ["import", "rules", "--desk", "ap", "--dry-run"],
        "a.txt",
        lambda: "".join(f"Rule {n}\n" for n in range(1002)).encode(),
    ),
    "a deck of 501 pages": (PITCH, "a.pdf", lambda: pdf(*[[(9, 9, 9, "x")]] * 501).data),
    "a deck of 50 million characters": (PITCH, "a.md", lambda: b"word " * 10_000_000),
    "a ZIP of 20,001 files": (INVOICE, "a.zip", lambda: zipped((f"{n}.xml", "") for n in range(20_001))),
    "a ZIP nested 5 deep": (INVOICE, "a.zip", lambda: nested(5)),
    "XML of 1,000,001 elements": (INVOICE, "a.xml", lambda: b"<Invoice>" + b"<a/>" * 1_000_001 + b"</Invoice>"),
    "XML nested 100,000 deep": (INVOICE, "a.xml", lambda: b"<a>" * 100_000),
    "a picture of 90 million pixels": (INVOICE, "a.png", picture),
    "a source ZIP that unpacks to 510 MB": (CODE, "a.zip", lambda: zipped([("a.py", b"\n" * 510 * MB)])),
    "a source file of 50 MB": (CODE, "a.py", lambda: b"x = 1\n" * (50 * MB // 6)),
    "a postmortem of 50 million characters": (
        ["import", "postmortems", "--dry-run"],
        "a.md",
        lambda: b"word " * 10_000_000,
    ),
    "a fix of 60,000 characters": (
        ["import", "fixes", "--dry-run"],
        "a.csv",
        lambda: b"title,before,after\na,x," + b"y" * 60_000,
    ),
    "a draft of 50 million characters": (
        ["post", "Check", "--no-memory", "--platform", "x", "--draft"],
        "a.txt",
        lambda: b"word " * 10_000_000,
    ),
}
DECK = api.examples("pitch")[0].read_text("utf-8")
FUNCTION = (
    "def f{n}(db, name):\n    rows = db.execute('select a from t where b = ?', (name,))\n    return [row[0] for row "
    "in rows]\n"
)
GROWING = {
    "deals to import": (
        DEALS,
        "a.csv",
        5000,
        lambda n: "company,description\n" + "".join(f"F{i},Kilns {i}\n" for i in range(n)),
    ),
    "copies of a deck": (PITCH, "a.md", 20, lambda n: DECK * n),
    "invoices to read": (
        INVOICE,
        "a.csv",
        2000,
        lambda n: "invoice,vendor,date,amount\n" + "".join(f"{i},A,2026-01-20,5\n" for i in range(n)),
    ),
    "functions to audit": (CODE, "a.py", 1500, lambda n: "".join(FUNCTION.format(n=i) for i in range(n))),
    "log lines": (
        ALERT,
        "a.log",
        30_000,
        lambda n: "".join(f"12:00:{i % 60:02} ERROR upstream 502 for order {i}\n" for i in range(n)),
    ),
    "rows of a metric": (
        METRIC,
        "a.csv",
        200_000,
        lambda n: (
            "day,shop,v\n" + "".join(f"2026-{1 + i % 3:02}-{1 + i % 28:02},s{i % 11},{i % 97}\n" for i in range(n))
        ),
    ),
    "posts to import": (
        ["import", "posts", "--dry-run"],
        "a.csv",
        2000,
        lambda n: "id,published_at,platform,reach\n" + "".join(f"{i},2026-01-20 09:00,x,5\n" for i in range(n)),
    ),
}


def run(home, command, name, data):
    """Its status, its CPU seconds, its peak in MB, and the last thing that it said."""
    (path := home / name).write_bytes(data)
    words = [sys.executable, "-c", "from core.cli import main; main()", *command, str(path)]
    environment = os.environ | {"PRECEDENT_HOME": str(home), "HINDSIGHT_API_URL": no_hindsight()}
    before, peak = os.times(), 0
    with (
        (home / "said").open("w+") as said,
        psutil.Popen(words, env=environment, stdout=subprocess.DEVNULL, stderr=said) as process,
    ):
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss // MB)
                if peak > CAP:
                    process.kill()
            time.sleep(0.01)
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        said.seek(0)
        return process.returncode, seconds, peak, said.read().strip().replace(str(home), "")[:130]


def main():
    with fresh_home() as home:
        _, idle_seconds, idle_peak, _ = run(home, DEALS, "a.csv", b"company,description\na,b")
        print(f"A command with next to no input: {idle_seconds:.1f} s, {idle_peak} MB")
        for what, (command, name, make) in OVER.items():
            status, seconds, peak, said = run(home, command, name, make())
            print(f"{'refused' if status == 2 else f'STATUS {status}'}  {what}: {seconds:.1f} s, {peak} MB. {said!r}")
        for what, (command, name, size, make) in GROWING.items():
            usual, tenfold = (run(home, command, name, make(n).encode()) for n in (size, 10 * size))
            assert usual[0] == tenfold[0] == 0, (usual, tenfold)
            print(
                f"{size:,} {what}, times ten: {tenfold[1] / usual[1]:.1f} times the time ({tenfold[1]:.1f} s), "
                f"{tenfold[2] / usual[2]:.1f} times the memory ({tenfold[2]} MB)"
            )


if __name__ == "__main__":
    main()
