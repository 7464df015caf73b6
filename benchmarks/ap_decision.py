"""The CPU of one decision and of the listing that follows it, with a short past and with one ten times as long.

    .venv/bin/python -m benchmarks.ap_decision [PAST]

The past is of posted invoices, spread over 50 vendors. Fifty invoices wait, and the queue has been listed, as on the
page. Five of them are their vendor's only one. The others are five to a vendor, so that four are judged afresh.
"""

import sys
import time
from statistics import median

from benchmarks.ap_simulation import upload
from benchmarks.common import fresh_home
from core import api
from core.evidence.clock import today

VENDORS, WAITING, DECISIONS = 50, 50, 5
HEADER = "invoice,vendor,date,order,amount"
CASES = ("its vendor's only one", "one of its vendor's five")


def prepare(home, past):
    me = api.connect(home=home)
    api.import_file(me, "vendors", upload("vendor,iban", [[f"Vendor {n}", f"DE{n}"] for n in range(VENDORS)]))
    posted = [[f"P{n}", f"Vendor {n % VENDORS}", "2025-06-15", f"PO{n}", 100 + n] for n in range(past)]
    api.import_file(me, "invoices", upload(HEADER, posted))
    vendors = [n if n < DECISIONS else DECISIONS + n // 5 for n in range(WAITING)]
    new = [[f"N{9_000_000 + n}", f"Vendor {vendor}", today(), "", 10 + n] for n, vendor in enumerate(vendors)]
    api.ap.check(me, api.ap.read(me, upload(HEADER, new)))
    ids = [item.id for item in api.ap.queue(me)]
    return me, dict(zip(CASES, (ids[:DECISIONS], ids[DECISIONS::5][:DECISIONS]), strict=True))


def cpu(me, id):
    started = time.thread_time()
    api.ap.decide(me, [id], "approved")
    api.ap.queue(me)
    return time.thread_time() - started


def measure(past):
    with fresh_home() as home:
        me, cases = prepare(home, past)
        return {case: median(cpu(me, id) for id in ids) for case, ids in cases.items()}


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 2000
    short, long = measure(size), measure(10 * size)
    for case in CASES:
        print(
            f"Deciding {case}: {short[case]:.3f} s at {size:,} past invoices and {long[case]:.3f} s at "
            f"{10 * size:,}, which is {long[case] / short[case]:.2f} times"
        )
