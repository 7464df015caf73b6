"""What the benchmarks share: a throwaway home, and the public company data as a portfolio."""

import atexit
import csv
import io
import os
import socket
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from core import api
from core.engine.memory_index import stop_memory

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = Path(os.environ.get("PRECEDENT_PUBLIC_DATA", ROOT.parent / "shared" / "data"))
COMPANIES = PUBLIC / "companies" / "yc_2021_text_2026_status.csv"
AS_PORTFOLIO = api.ReadOptions(map={"outcome": "status_2026_03"}, ignore=["status_2021_12"])


@contextmanager
def fresh_home():
    with tempfile.TemporaryDirectory(prefix="precedent-benchmark-") as folder:
        try:
            yield Path(folder)
        finally:
            stop_memory(api.connect(home=folder))
            api.disconnect()


@cache
def _unanswered():
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    atexit.register(held.close)
    return held


def no_hindsight():
    """An address that this process holds and never answers."""
    return f"http://127.0.0.1:{_unanswered().getsockname()[1]}"


def companies():
    """By id, those whose description has at least four words."""
    if not COMPANIES.exists():
        sys.exit(f"{COMPANIES} is missing. Set PRECEDENT_PUBLIC_DATA to the folder of public data.")
    with COMPANIES.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {row["id"]: row for row in rows if len(f"{row['one_liner']} {row['long_description']}".split()) >= 4}


def import_companies(caller, rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    api.import_file(caller, "investments", api.Upload("companies.csv", text.getvalue().encode()), AS_PORTFOLIO)
    status = api.index(caller)
    if status.phase != "ready":
        sys.exit(status.detail)


def as_pitch(row):
    return api.pitch.read(f"# {row['name']}\n\n{row['one_liner']}\n\n{row['long_description']}")
