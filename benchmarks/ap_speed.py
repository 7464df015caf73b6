"""The CPU of `ap check` on 10,000 invoices against 100,000 order lines, beside that of another release.

    .venv/bin/python -m benchmarks.ap_speed [OTHER_PRECEDENT_COMMAND [INVOICES]]

Each order has ten received lines, and each invoice bills three of them; one in five adds freight. The time is the
whole command's: starting, reading the file, judging, storing every report and printing. Needs Linux.
"""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.ap_simulation import upload
from benchmarks.common import fresh_home
from core.evidence.clock import today

LINES, BILLED, VENDORS = 10, 3, 200


def run(command, home, *arguments):
    """Seconds of CPU, peak megabytes, and what it printed."""
    environment = os.environ | {"PRECEDENT_HOME": str(home)}
    with subprocess.Popen([command, *arguments], env=environment, cwd=home, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read().decode()
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, printed


def tables_of(invoices):
    lines = [(f"PO{n}", line, f"Vendor {n % VENDORS}") for n in range(invoices) for line in range(1, LINES + 1)]
    bills = [
        [f"N{order}", vendor, today(), order, line, "", 5, "12.50"] for order, line, vendor in lines if line <= BILLED
    ]
    bills += [[*bill[:4], "", "Freight", 1, "9.00"] for bill in bills[:: 5 * BILLED]]
    return {
        "vendors": upload("vendor", [[f"Vendor {n}"] for n in range(VENDORS)]),
        "orders": upload("order,line,vendor,quantity,unit_price", [[*line, 5, "12.50"] for line in lines]),
        "receipts": upload("order,line,quantity", [[*line[:2], 5] for line in lines]),
        "day": upload("invoice,vendor,date,order,line,item,quantity,unit_price", bills),
    }


def measure(command, tables):
    """Seconds of CPU, and each invoice's id and verdict."""
    with fresh_home() as home:
        for name, table in tables.items():
            (home / f"{name}.csv").write_bytes(table.data)
        importing = sum(run(command, home, "import", kind, f"{kind}.csv")[0] for kind in list(tables)[:3])
        seconds, megabytes, printed = run(command, home, "ap", "check", "day.csv")
    print(f"{command}: {seconds:.1f} s, {megabytes:.0f} MB; the books took {importing:.1f} s to import", flush=True)
    return seconds, [line.split()[:2] for line in printed.splitlines()]


if __name__ == "__main__":
    tables = tables_of(int(sys.argv[2]) if sys.argv[2:] else 10_000)
    seconds, verdicts = measure(Path(sys.executable).with_name("precedent"), tables)
    if sys.argv[1:]:
        others, their_verdicts = measure(Path(sys.argv[1]).absolute(), tables)
        same = sum(ours == theirs for ours, theirs in zip(verdicts, their_verdicts, strict=True))
        print(f"{seconds / others:.2f} of the other's time. The same verdict: {same:,} of {len(verdicts):,}.")
