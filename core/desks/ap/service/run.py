"""Fetches from the books and the history what the rules need to judge a run of invoices."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial

from core.desks.ap.case import ApThresholds, Bill
from core.desks.ap.records.books import (
    Company,
    OrderLine,
    Pack,
    Posted,
    Receipt,
    Recurring,
    Tolerance,
    Vendor,
    vendor_label,
)
from core.desks.ap.records.history import ChargeWording, Policy, Resolution
from core.desks.ap.records.queue import Queued, buyer_label
from core.desks.ap.rules.beliefs import beliefs_from
from core.desks.ap.rules.judgement import Judge, Judgement
from core.desks.ap.rules.payables import Facts, Payables
from core.desks.ap.rules.precedent import Experience
from core.desks.ap.rules.vendors import Vendors
from core.evidence import clock
from core.evidence.beliefs import Belief
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History

_ORDER_LINES_COUNTED = 1000
_OF_THE_DEFAULTS = ("EUR", "USD", "GBP")  # in which the default limits make sense; they win a tie


@dataclass(frozen=True)
class Run:
    """These invoices, after every undecided one that came before them."""

    bills: Sequence[Bill]
    limits: ApThresholds
    books: Books
    today: date = field(default_factory=clock.today)
    only: Collection[str] | None = None  # the vendors whose undecided invoices are judged, if not all

    def reports(self, history: History | None) -> list[Report]:
        """As each would be judged now, though it may be decided already."""
        reports = {judged.match.bill.id: judged.report for judged in self.judge(history, again=True)}
        return [reports[bill.id] for bill in self.bills]

    def judge(self, history: History | None, again: bool = False) -> Iterator[Judgement]:
        """An invoice that is already decided is passed over, unless it is asked for `again`."""
        return self.judge_with(history, again).in_turn(self.bills, again)

    def judge_with(self, history: History | None, again: bool) -> Judge:
        waiting = self.books.labelled(Queued, ["undecided"])
        if self.only is not None:
            vendors = vendors_in(self.books)
            wanted = set(map(vendors.label, self.only))
            waiting = [record for record in waiting if vendors.label(record.body.invoice.vendor) in wanted]
        invoices = [*(record.body.invoice for record in waiting), *(bill.invoice for bill in self.bills)]
        names = {invoice.vendor for invoice in invoices}
        left_out = {bill.id for bill in self.bills} if again else ()
        payables = Payables(_facts(self.books, names), invoices, left_out)
        experience = experience_with(history, names, payables.vendors) if history else None
        rules = history.rules("ap") if history else []
        return Judge(payables, experience, rules, _with_currency(self.limits, self.books), self.today)


def vendors_in(books: Books) -> Vendors:
    return Vendors(books.all(Vendor))


def approved_for(books: Books, buyer: str) -> bool:
    return books.any_labelled(Queued, buyer_label(buyer))


def payables_of(books: Books, vendor: str) -> Payables:
    return Payables(_facts(books, [vendor]), [])


def experience_with(history: History, names: Iterable[str], vendors: Vendors) -> Experience:
    labels = {vendor_label(None), *vendors.labels(names)}
    policies, resolutions = history.all_labelled(Policy, labels), history.all_labelled(Resolution, labels)
    return Experience(policies, resolutions, history.set_aside, vendors, history.all(ChargeWording))


def beliefs(history: History, limits: ApThresholds, books: Books) -> list[Belief]:
    policies, resolutions, wordings = history.all(Policy), history.all(Resolution), history.all(ChargeWording)
    return beliefs_from(Experience(policies, resolutions, history.set_aside, vendors_in(books), wordings), limits)


def _with_currency(limits: ApThresholds, books: Books) -> ApThresholds:
    """Where none is set, the limits are in the currency of most order lines."""
    counts = {} if limits.currency else books.count_values(OrderLine, "currency", _ORDER_LINES_COUNTED)
    usual = max(sorted(counts), key=lambda code: (counts[code], code in _OF_THE_DEFAULTS), default=limits.currency)
    return limits.model_copy(update={"currency": usual})


def _facts(books: Books, names: Iterable[str]) -> Facts:
    vendors = vendors_in(books)
    labels = vendors.labels(names)
    return Facts(
        vendors=vendors,
        tolerances=books.all(Tolerance),
        recurring=books.all(Recurring),
        queued=books.labelled(Queued, labels),
        posted=books.labelled(Posted, labels),
        order_lines=partial(books.labelled, OrderLine),
        receipts=partial(books.labelled, Receipt),
        approved_for=cache(partial(approved_for, books)),
        companies=books.all(Company),
        packs=books.all(Pack),
    )
