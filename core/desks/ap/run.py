"""Judges invoices in the order in which they arrived, each against the books as the earlier ones left them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from core.desks.ap.case import ApThresholds, Bill
from core.desks.ap.decision import Decision, decide
from core.desks.ap.first_read import Match, match
from core.desks.ap.payables import Payables, Seen
from core.desks.ap.precedent import Experience
from core.desks.ap.records import Queued
from core.desks.ap.report import build_report
from core.evidence.records import Record
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History


@dataclass(frozen=True)
class Judged:
    match: Match
    decision: Decision
    report: Report
    queued: Record[Queued] | None


@dataclass(frozen=True)
class Run:
    """These invoices, after every undecided one that came before them."""

    bills: Sequence[Bill]
    limits: ApThresholds
    books: Books
    today: date

    def judge(self, history: History | None, again: bool = False) -> Iterator[Judged]:
        """An invoice that is already decided is passed over, unless it is asked for `again`."""
        asked = {bill.id: bill for bill in self.bills}
        waiting = self.books.labelled(Queued, ["undecided"])
        invoices = [*(record.body.invoice for record in waiting), *(bill.invoice for bill in self.bills)]
        payables = Payables(self.books, invoices, leaving_out=asked if again else ())
        vendors = {invoice.vendor for invoice in invoices}
        experience = Experience(history, vendors, payables.vendors.are_same) if history else None

        earlier = [r.body for r in payables.queued.values() if r.body.undecided or (again and r.key in asked)]
        # A file that is read again, say with the right date order, is judged as it reads now.
        line = [asked.get(item.id) or item.bill for item in earlier]
        for bill in [*line, *(bill for bill in asked.values() if bill.id not in payables.queued)]:
            yield self._one(bill, payables, experience)

    def _one(self, bill: Bill, payables: Payables, experience: Experience | None) -> Judged:
        queued = payables.queued.get(bill.id)
        found = match(bill, payables)
        support = None
        if experience:
            support = {d.code: experience.support(bill.invoice, d, self.limits, self.today) for d in found.differences}
        escalated = queued is not None and queued.body.status == "escalated"
        decision = decide(found, support, self.limits, escalated)
        report = build_report(found, support, decision, experience.rules if experience else [])

        cleared = decision.verdict == "auto_approve"
        if not found.has("duplicate"):
            seen = Seen(bill.invoice, file=bill.file, booked_to=found.booked_to)
            payables.enter(seen, found.allocation.shares, approved=cleared)
        if cleared:
            payables.count_cleared(bill.invoice, decision.at_stake)
        return Judged(found, decision, report, queued)
