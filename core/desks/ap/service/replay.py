"""Past invoices as trials: would the desk have cleared each, and did a person?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

from core.desks.ap.case import ApThresholds, Bill, Invoice
from core.desks.ap.details import ApDetails
from core.desks.ap.records.books import Posted, vendor_label
from core.desks.ap.records.exceptions import TITLES, Difference
from core.desks.ap.records.history import Resolution
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.beliefs import bare_invoice
from core.desks.ap.rules.decision import decide
from core.desks.ap.rules.identity import Twins
from core.desks.ap.rules.matching import Match
from core.desks.ap.rules.report import build_report
from core.desks.ap.rules.vendors import Vendors
from core.desks.ap.service.run import experience_with, vendors_in
from core.engine.trials import Measure, Replay, Trial
from core.evidence import clock
from core.evidence.findings import quoted
from core.evidence.records import Record, slug
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History

Decisions = Sequence[Record[Resolution]]


def trials(history: History, books: Books) -> Iterator[Trial]:
    decided: dict[tuple[str, str], list[Record[Resolution]]] = defaultdict(list)
    for record in reversed(history.all(Resolution)):
        decided[_which(record.body.vendor, record.body.invoice or record.key)].append(record)
    queued = sorted(books.all(Queued), key=lambda record: record.body.sequence)
    ours = Twins((record.body.invoice for record in queued), vendors_in(books).label)
    for item in queued:
        invoice = item.body.invoice
        decisions = decided.pop(_which(invoice.vendor, invoice.number), [])
        if not item.body.undecided:
            # An auto-approval is the product's own word, so it cannot say whether clearing was right.
            approved = None if item.body.automatic and item.body.status != "rejected" else item.body.accepted
            yield _whole(invoice, item.body.arrived_on, [item, *decisions], approved)
    for posted in reversed(books.all(Posted)):
        if posted.body.is_booked and (invoice := posted.body.invoice) not in ours:
            decisions = decided.pop(_which(invoice.vendor, invoice.number), [])
            day = max(invoice.date, decisions[0].body.decided_on) if decisions else invoice.date
            yield _whole(invoice, day, [posted, *decisions], _approved(decisions))
    for decisions in decided.values():
        first = decisions[0]
        bill = Bill(id=first.key, file=first.source, invoice=bare_invoice(first.body, first.body.decided_on))
        title = f"{first.body.vendor} {first.body.invoice or ''}".strip()
        score, judge = partial(_score, _approved(decisions)), partial(_judge_exceptions, bill, decisions)
        yield Trial(first.key, title, first.body.decided_on, bill, decisions, score, judge)


def _which(vendor: str, number: str) -> tuple[str, str]:
    return vendor_label(vendor), slug(number).lstrip("0")


def _approved(decisions: Decisions) -> bool:
    """By the last word on each exception."""
    return all(word == "approved" for word in {r.body.exception: r.body.decision for r in decisions}.values())


def _whole(invoice: Invoice, day: date, answers: Sequence[Record[Any]], approved: bool | None) -> Trial:
    bill = Bill(id=f"replay {answers[0].key}", file=answers[0].source, invoice=invoice)
    return Trial(answers[0].key, f"{invoice.vendor} {invoice.number}", day, bill, answers, partial(_score, approved))


def _judge_exceptions(bill: Bill, decisions: Decisions, limits: ApThresholds, history: History | None) -> Report:
    """An invoice that was never posted is known only by its exceptions and their sizes."""
    heading = quoted(f"{bill.invoice.vendor} {bill.invoice.number}", bill.file)
    sizes = {record.body.exception: record.body.amount for record in decisions}
    differences = [Difference(code, size, TITLES[code], [heading]) for code, size in sizes.items()]
    found = Match(bill, heading, vendor=None, differences=differences, cleared_in_month=Decimal(0))
    support = None
    if history:
        experience = experience_with(history, [bill.invoice.vendor], Vendors([]))
        support = {d.code: experience.support(bill.invoice, d, limits, clock.today()) for d in differences}
    return build_report(found, support, decide(found, support, limits, escalated=False), [])


def _score(approved: bool | None, report: Report) -> dict[str, float]:
    cleared = ApDetails.of(report).would_auto_approve
    return {"touchless": float(cleared)} | ({} if approved is None else {"wrong": float(cleared and not approved)})


REPLAY = Replay(
    measures=[
        Measure("touchless", "Resolved without a person", "higher"),
        Measure("wrong", "Wrong approvals", "lower"),
    ],
    trials=trials,
    method="A case is a posted or decided invoice, judged by the books of its day; one known only from its "
    "resolutions is judged by those exceptions alone. An approval is wrong if a reviewer rejected or escalated that "
    "invoice. Vendors, orders and tolerances have no dates, and are as they are today.",
    hindsight_job="Hindsight decides nothing at this desk: money moves only on a vendor's exact record in the ledger. "
    "It suggests an expense account and what a charge is, and shows other vendors' like cases beside an opened "
    "invoice. A replay scores none of those.",
)
