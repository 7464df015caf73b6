"""What the AP queue tells Home, and a manager who is about to review a belief."""

from core.desks.ap.records.books import Vendor
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.judgement import Judgement
from core.desks.ap.service.payments import unfetched, unpaid
from core.desks.ap.service.queue import run_of
from core.desks.ap.service.run import vendors_in
from core.engine.answers import reports
from core.engine.callers import Caller, label_counts, stored
from core.evidence.work import Waiting
from core.ledger.books import Books
from core.ledger.reports import BELIEFS
from core.memory.history import History


def waiting(caller: Caller) -> list[Waiting]:
    """What waits for a person, a line for each kind."""
    caller.require("viewer", "ap")
    books = Books(caller.existing_workspace())
    approved, posted = unpaid(books, vendors_in(books))
    counts = {
        ("Invoices to decide", "Queue"): sum(label_counts(caller, Queued, "undecided").values()),
        ("Approved and not exported", "Payments"): len(approved) - len(posted),
        ("Batches whose file was not fetched", "Payments"): len(unfetched(caller)),
        ("Bank changes to confirm", "Vendors"): sum(len(one.body.waiting_accounts) for one in stored(caller, Vendor)),
    }
    return [Waiting(f"{what}: {count:,}", count, tab) for (what, tab), count in counts.items() if count]


def would_change(caller: Caller, belief: str, now: History, then: History) -> list[str]:
    """How the open invoices would fare with the history `then`, in which the belief has been reviewed."""
    caller.require("manager", "ap")
    pairs = zip(*(run_of(caller, []).judge(history) for history in (now, then)), strict=True)
    moved = [
        after
        for before, after in pairs
        if _cleared(before) != _cleared(after) or before.report.verdict != after.report.verdict
    ]
    clearing = sum(judged.report.verdict == "auto_approve" for judged in moved)
    counts = {
        "Open invoices that would need a reviewer's own judgement": len(moved) - clearing,
        "Open invoices that would clear at once": clearing,
    }
    lines = [f"{what}: {count}." for what, count in counts.items() if count] or ["No open invoice would change."]
    relying = {line.id for line in reports(caller, "ap", (BELIEFS, belief))}
    unexported = Books(caller.existing_workspace()).labelled(Queued, ["unexported"])
    if cleared := sum(item.body.automatic and item.body.report in relying for item in unexported):
        lines.append(
            f"Invoices that it cleared and that are not exported yet: {cleared}. They stay approved "
            "unless you undo them in the AP queue."
        )
    return lines


def _cleared(judged: Judgement) -> set[str]:
    """The exceptions that need no reviewer, though the invoice may wait for something else."""
    return {reason.code for reason in judged.decision.reasons if reason.verdict == "auto_approve"}
