"""`ap check` of 10,000 invoices against 100,000 order lines, beside a tenth of that.

    .venv/bin/python -m benchmarks.ap_speed

Each order has ten received lines, and each invoice bills three of them; one in five adds freight. The time is the
whole command's: starting, reading the file, judging, storing every report and printing. Needs Linux.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.ap_simulation import upload
from benchmarks.common import fresh_home
from core import api

LINES, BILLED, VENDORS = 10, 3, 200


def run(home, *arguments):
    """Seconds, and peak megabytes."""
    command = [Path(sys.executable).with_name("precedent"), *arguments]
    started = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"PRECEDENT_HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def measure(invoices):
    lines = [(f"PO{n}", line, f"Vendor {n % VENDORS}") for n in range(invoices) for line in range(1, LINES + 1)]
    bills = [
        [f"N{order}", vendor, "2026-06-15", order, line, "", 5, "12.50"]
        for order, line, vendor in lines
        if line <= BILLED
    ]
    bills += [[*bill[:4], "", "Freight", 1, "9.00"] for bill in bills[:: 5 * BILLED]]
    tables = {
        "vendors": upload("vendor", [[f"Vendor {n}"] for n in range(VENDORS)]),
        "orders": upload("order,line,vendor,quantity,unit_price", [[*line, 5, "12.50"] for line in lines]),
        "receipts": upload("order,line,quantity", [[*line[:2], 5] for line in lines]),
        "day": upload("invoice,vendor,date,order,line,item,quantity,unit_price", bills),
    }
    with fresh_home() as home:
        for name, table in tables.items():
            (home / f"{name}.csv").write_bytes(table.data)
        importing = sum(run(home, "import", kind, home / f"{kind}.csv")[0] for kind in list(tables)[:3])
        seconds, megabytes = run(home, "ap", "check", home / "day.csv")
        waiting = len(api.ap.queue(api.connect(home=home)))
    print(
        f"{invoices:,} invoices: {seconds:.1f} s, {megabytes:.0f} MB, {waiting:,} wait; the books took "
        f"{importing:.0f} s to import"
    )
    return seconds


if __name__ == "__main__":
    small = measure(1000)
    print(f"Ten times the work took {measure(10_000) / small:.1f} times as long")
