"""Judges invoices in the order in which they arrived, each against the books as the earlier ones left them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.desks.ap.case import ApThresholds, Bill
from core.desks.ap.records.queue import PRODUCT, Queued
from core.desks.ap.rules.billed import unseen_under
from core.desks.ap.rules.clearing import settled_by
from core.desks.ap.rules.decision import Decision, decide
from core.desks.ap.rules.matching import Match, match
from core.desks.ap.rules.payables import EarlierInvoice, Payables
from core.desks.ap.rules.precedent import Experience
from core.desks.ap.rules.report import build_report
from core.evidence.records import Record
from core.evidence.report import Report
from core.evidence.rules import Rule


@dataclass(frozen=True)
class Judgement:
    match: Match
    decision: Decision
    report: Report
    queued: Record[Queued] | None

    def on(self, item: Queued, today: date) -> Queued:
        """With what was found, and the status that needs no person. What a person reopened is not filed again."""
        found, closes = self.match, self.decision.closes
        settled = settled_by(found)
        item = item.model_copy(
            update={
                "settled_by": settled,
                "paid_before": found.paid_before if settled in (None, "original") else Decimal(0),
                "charges": tuple(wording for difference in found.differences for wording in difference.charges),
                "packs": tuple(found.unknown_packs),
                "billed_unseen": unseen_under(found.allocation.shares) | item.billed_unseen,
            }
        )
        if closes is None or (closes == "filed" and self.queued):
            return item
        item = item.model_copy(update={"automatic": True, "decided_by": PRODUCT, "decided_on": today})
        return item.approved() if closes in ("approved", "settled") else item.model_copy(update={"status": closes})

    def replaced(self) -> Iterator[Queued]:
        """The stored invoices that this one takes the place of. One that was paid stays as it is."""
        unpaid = [seen for seen in self.match.originals if not seen.paid]
        for seen in [*self.match.replaces, *unpaid]:
            item = seen.record.body if seen.record else None
            if isinstance(item, Queued) and item.status == "rejected":
                if self.match.bill.invoice.corrects or not item.invoice.corrects:  # or it would count as standing
                    yield item.model_copy(update={"status": "replaced"})
            elif isinstance(item, Queued) and item.accepted and seen in unpaid:
                note = f"The correction {self.match.bill.invoice.number} replaces it."
                yield item.model_copy(update={"status": "replaced", "note": note})


@dataclass(frozen=True)
class Judge:
    payables: Payables
    experience: Experience | None  # none with memory off
    rules: Sequence[Record[Rule]]
    limits: ApThresholds
    today: date

    def in_turn(self, bills: Sequence[Bill], again: bool) -> Iterator[Judgement]:
        """These, after every undecided one before them. A decided one is passed over, unless asked for `again`."""
        asked, queued = {bill.id: bill for bill in bills}, self.payables.queued
        earlier = [r.body for r in queued.values() if r.body.undecided or (again and r.key in asked)]
        # A file that is read again, say with the right date order, is judged as it reads now.
        line = [asked.get(item.id) or item.bill for item in earlier]
        return map(self._one, [*line, *(bill for bill in asked.values() if bill.id not in queued)])

    def _one(self, bill: Bill) -> Judgement:
        payables, experience = self.payables, self.experience
        queued = payables.queued.get(bill.id)
        found = match(bill, payables)
        support = None
        if experience:
            support = {d.code: experience.support(bill.invoice, d, self.limits, self.today) for d in found.differences}
        escalated = queued is not None and (queued.body.status == "escalated" or queued.body.reopened)
        decision = decide(found, support, self.limits, escalated)
        report = build_report(found, support, decision, self.rules)

        cleared = decision.closes in ("approved", "settled")
        if not found.has("duplicate") and decision.reasons[0].code != "not_a_bill":
            seen = EarlierInvoice(
                bill.invoice,
                file=bill.file,
                booked_to=found.booked_to,
                rejected=bool(found.replaced_by),
                table=bill.table,
            )
            payables.enter(seen, found.allocation.shares, approved=cleared)
        if cleared:
            payables.count_cleared(bill.invoice, decision.at_stake)
        return Judgement(found, decision, report, queued)
