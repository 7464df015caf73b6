"""The books as they stand for a run of invoices: what is ordered, received, billed and already seen."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product
from typing import Any

from core.desks.ap.case import Bill, Invoice, Line
from core.desks.ap.records.books import (
    Company,
    OrderLine,
    Pack,
    Per,
    Posted,
    Receipt,
    Recurring,
    Tolerance,
    order_label,
    orders_named,
    reference,
)
from core.desks.ap.records.exceptions import Code, money_in
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.allocation import Position, Share, allocate, allocate_settled, position_for
from core.desks.ap.rules.billed import Unposted, not_on_record, presumed_ours
from core.desks.ap.rules.corrections import Corrections, is_resend
from core.desks.ap.rules.identity import Identity, Twins, plain_number
from core.desks.ap.rules.repeats import SameAmount
from core.desks.ap.rules.vendors import Vendors
from core.evidence.records import Record, bare_name


@dataclass(slots=True)
class EarlierInvoice:
    """It is posted, in the queue, or earlier in this run."""

    invoice: Invoice
    record: Record[Any] | None = None
    file: str = ""
    rejected: bool = False
    booked_to: str | None = None
    posted: bool = False  # the accounting system has it too
    table: str | None = None  # where it is earlier in this run
    identity: Identity = field(init=False)

    def __post_init__(self) -> None:
        self.identity = Identity.of(self.invoice)

    def is_listed_with(self, bill: Bill) -> bool:
        """One table has both. A file's name does not tell, since each day's export may have the same."""
        item = self.record.body if self.record else None
        return bill.table is not None and bill.table == (item.table if isinstance(item, Queued) else self.table)

    @property
    def awaits_recovery(self) -> bool:
        return self.record is not None and isinstance(self.record.body, Queued) and self.record.body.recovery == "open"

    @property
    def paid(self) -> bool:
        """Or it is in the accounting system's hands."""
        item = self.record.body if self.record else None
        return self.posted or (isinstance(item, Queued) and item.accepted and bool(item.batch or item.settled_by))

    @property
    def settled_at(self) -> Decimal:
        """Its payable, unless a person approved less."""
        item = self.record.body if self.record else None
        if isinstance(item, Queued) and item.approved_amount is not None:
            return item.paid_before + item.approved_amount
        return self.invoice.payable

    @property
    def vouched_for(self) -> bool:
        """The accounting system has it, or a person approved it as it is."""
        item = self.record.body if self.record else None
        by_a_person = isinstance(item, Queued) and item.accepted and not item.automatic and not item.approved_amount
        return self.posted or by_a_person


@dataclass
class Allocation:
    shares: list[Share] = field(default_factory=list)
    strays: list[Line] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # references that are no order of this vendor


@dataclass
class _Account:
    """One vendor's side of the books."""

    seen: dict[str, list[EarlierInvoice]] = field(default_factory=lambda: defaultdict(list))
    by_amount: dict[tuple[bool, Decimal], SameAmount[EarlierInvoice]] = field(
        default_factory=lambda: defaultdict(SameAmount)
    )
    # By whether the total is all that is stated, whether it is a credit, and the total with tax.
    by_total: dict[tuple[bool, bool, Decimal | None], SameAmount[EarlierInvoice]] = field(
        default_factory=lambda: defaultdict(SameAmount)
    )
    without_order: list[EarlierInvoice] = field(default_factory=list)
    cleared: dict[tuple[int, int], Decimal] = field(default_factory=lambda: defaultdict(Decimal))


@dataclass(frozen=True)
class Facts:
    """What the books hold on a run's vendors. Orders are too many to hand over whole, so they are given by label."""

    vendors: Vendors
    tolerances: Sequence[Record[Tolerance]]
    recurring: Sequence[Record[Recurring]]
    queued: Sequence[Record[Queued]]
    posted: Sequence[Record[Posted]]
    order_lines: Callable[[Sequence[str]], Sequence[Record[OrderLine]]]
    receipts: Callable[[Sequence[str]], Sequence[Record[Receipt]]]
    approved_for: Callable[[str], bool]  # whether a person approved any vendor's invoice to this buyer
    companies: Sequence[Record[Company]] = ()
    packs: Sequence[Record[Pack]] = ()


class Payables:
    def __init__(self, facts: Facts, invoices: Sequence[Invoice], leaving_out: Collection[str] = ()) -> None:
        """Starts from the decided invoices. Undecided ones are added one by one, as they are judged."""
        self._facts = facts
        self._orders: dict[str, list[Position]] = {}
        self._awaiting_order: dict[str, list[EarlierInvoice]] = defaultdict(list)  # they bill it once it is loaded
        self._vendors_orders: dict[str, list[str]] = {}
        self._accounts: dict[str, _Account] = defaultdict(_Account)
        self.vendors = facts.vendors
        self._label = facts.vendors.label
        self._tolerances = {(self._label(t.body.vendor), t.body.exception, t.body.per): t for t in facts.tolerances}
        self._recurring = {self._label(r.body.vendor): r for r in facts.recurring}

        queued = sorted(facts.queued, key=lambda record: record.body.sequence)
        self.queued = {record.key: record for record in queued}
        standing = (r.body.invoice for r in queued if r.body.invoice.corrects and r.body.status != "rejected")
        turned_away = [r.body.invoice for r in queued if r.body.invoice.corrects and r.body.status == "rejected"]
        self.corrections = Corrections([*standing, *(i for i in invoices if i not in turned_away)], self._label)
        self._paid_short = [r.body for r in queued if r.body.accepted and r.body.approved_amount is not None]
        self._learn([r.body for r in queued if r.body.accepted and not r.body.automatic])
        self._enter_decided([r for r in queued if not r.body.undecided], facts.posted, leaving_out)
        self._load_orders(order_label(order) for invoice in invoices for order in orders_named(invoice))

    def tolerance(self, vendor: str, code: Code, *per: Per) -> Record[Tolerance] | None:
        """The vendor's own, else the general one. Only a price's tolerances are told apart by `per`."""
        keys = product((self._label(vendor), self._label(None)), [code], per or ("total", "unit"))
        return next((self._tolerances[key] for key in keys if key in self._tolerances), None)

    def recurring(self, vendor: str) -> tuple[Record[Recurring] | None, list[EarlierInvoice]]:
        """The vendor's standing approval, and its earlier invoices that had no order."""
        return self._recurring.get(self._label(vendor)), self._account(vendor).without_order

    def alike(self, invoice: Invoice) -> list[EarlierInvoice]:
        return self._account(invoice.vendor).seen.get(Identity.of(invoice).core, [])

    def same_amount(self, invoice: Invoice) -> list[SameAmount[EarlierInvoice]]:
        """Before tax, and with it where one of the two states only its total."""
        account, own = self._account(invoice.vendor), Identity.of(invoice)
        with_tax = account.by_total.get((not invoice.includes_tax, own.is_credit, own.total))
        return [account.by_amount[own.is_credit, own.amount], *filter(None, [with_tax])]

    def numbered(self, invoice: Invoice, number: str) -> list[EarlierInvoice]:
        """The earlier invoices of this one's vendor that have that number."""
        named = invoice.model_copy(update={"number": number})
        same = (seen for seen in self.alike(named) if seen.identity.number == plain_number(number))
        return [seen for seen in same if not seen.identity.is_credit]

    def originals(self, correction: Invoice) -> list[EarlierInvoice]:
        """The versions of an invoice that this correction replaces, oldest first."""
        if not correction.corrects:
            return []
        numbers = self.corrections.earlier_numbers(correction)
        versions = (seen for number in numbers for seen in self.numbered(correction, number))
        replaced = [
            seen
            for seen in versions
            if self.corrections.replacing(seen.invoice) and not is_resend(seen.invoice, correction)
        ]
        return sorted(replaced, key=lambda seen: (seen.invoice.date, bool(seen.invoice.corrects)))

    def rivals(self, correction: Invoice) -> list[EarlierInvoice]:
        """Versions of the same invoice that stand, and that it does not replace, since they are dated after it."""
        numbers = self.corrections.earlier_numbers(correction) if correction.corrects else []
        versions = (seen for number in numbers for seen in self.numbered(correction, number) if not seen.rejected)
        return [seen for seen in versions if not self.corrections.replacing(seen.invoice)]

    def paid_short(self, credit: Invoice) -> list[Queued]:
        """Invoices approved for less, whose difference this credit may be: by its reference, order or amount."""
        order, number = self.order_of(credit), plain_number(credit.refers_to or "")
        return [
            item
            for item in self._paid_short
            if self.vendors.are_same(item.invoice.vendor, credit.vendor)
            and (
                plain_number(item.invoice.number) == number
                or (order and order_label(order) == order_label(item.booked_to or self.order_of(item.invoice) or ""))
                or item.not_approved == abs(credit.payable)
            )
        ]

    def is_ours(self, buyer: str | None) -> bool:
        """A table of our own names no buyer."""
        if buyer is None:
            return True
        return bare_name(buyer) in self._companies if self._companies else self._facts.approved_for(buyer)

    def cleared_in_month(self, invoice: Invoice) -> Decimal:
        """The exceptions that cleared by themselves for this vendor, in this invoice's month."""
        return self._account(invoice.vendor).cleared[invoice.date.year, invoice.date.month]

    def count_cleared(self, invoice: Invoice, amount: Decimal) -> None:
        self._account(invoice.vendor).cleared[invoice.date.year, invoice.date.month] += amount

    def order_of(self, invoice: Invoice) -> str | None:
        """The order that it names, or for a credit the order of the invoice that it names."""
        if named := reference(invoice.order) or min(orders_named(invoice), default=None):
            return named
        if invoice.kind == "credit_note" and invoice.refers_to:
            same = self.numbered(invoice, invoice.refers_to)
            return next((seen.booked_to or reference(seen.invoice.order) for seen in same), None)
        return None

    def positions(self, order: str) -> list[Position]:
        self._load_orders([order_label(order)])
        return self._orders[order_label(order)]

    def open_orders(self, vendor: str) -> list[list[Position]]:
        label = self._label(vendor)
        if label not in self._vendors_orders:
            lines = self._facts.order_lines(sorted(self.vendors.labels([vendor])))
            self._vendors_orders[label] = sorted({order_label(line.body.order) for line in lines})
            self._load_orders(self._vendors_orders[label])
        orders = (self._orders[order] for order in self._vendors_orders[label])
        return [order for order in orders if any(p.is_open for p in order)]

    def allocation(self, invoice: Invoice, booked_to: str | None = None) -> Allocation:
        allocation = Allocation()
        for order, lines in self._lines_by_order(invoice, booked_to).items():
            positions = [p for p in self.positions(order) if self.vendors.are_same(p.ordered.vendor, invoice.vendor)]
            if positions:
                shares, strays = allocate(invoice, lines, positions)
                allocation.shares += shares
                allocation.strays += strays
            else:
                allocation.unknown.append(order)
        return allocation

    def enter(self, seen: EarlierInvoice, shares: Iterable[Share], approved: bool) -> None:
        """A credit gives quantity back only once it is approved."""
        account = self._account(seen.invoice.vendor)
        account.seen[seen.identity.core].append(seen)
        account.by_amount[seen.identity.is_credit, seen.identity.amount].unindexed.append(seen)
        if seen.identity.total is not None:
            total = seen.invoice.includes_tax, seen.identity.is_credit, seen.identity.total
            account.by_total[total].unindexed.append(seen)
        has_order = seen.booked_to or seen.identity.order or orders_named(seen.invoice)
        if not (seen.rejected or seen.identity.is_credit or has_order):
            account.without_order.append(seen)
        _bill(share for share in shares if approved or share.amount >= 0)

    def _learn(self, approved: Sequence[Queued]) -> None:
        """A person who approved an invoice answered what it asked. Companies on file are the whole list."""
        names = [name for r in self._facts.companies for name in (r.body.company, *r.body.other_names)]
        self._companies = set(map(bare_name, names))
        packs = [*(pack for item in approved for pack in item.packs), *(r.body for r in self._facts.packs)]
        self._packs = {pack.key: pack.size for pack in packs if pack.size}

    def _enter_decided(
        self, decided: list[Record[Queued]], posted: Sequence[Record[Posted]], leaving_out: Collection[str]
    ) -> None:
        # An approved invoice that comes back as posted is one invoice.
        ours = Twins((record.body.invoice for record in decided if record.body.accepted), self._label)
        cores = {Identity.of(record.body.invoice).core for record in decided}
        booked = [EarlierInvoice(r.body.invoice, record=r, posted=True) for r in posted if r.body.is_booked]
        theirs = Twins((seen.invoice for seen in booked if seen.identity.core in cores), self._label)
        entries = [seen for seen in booked if seen.identity.core not in cores or seen.invoice not in ours]
        for record in (record for record in decided if not _is_a_copy(record.body)):
            item = record.body
            rejected, twin = not item.accepted, item.invoice in theirs
            seen = EarlierInvoice(item.invoice, record, rejected=rejected, booked_to=item.booked_to, posted=twin)
            if record.key not in leaving_out:
                entries.append(seen)
                if item.auto_approved:
                    self.count_cleared(item.invoice, money_in(item.exceptions))
            elif item.accepted:
                self._await_orders(replace(seen, rejected=True))
        for seen in sorted(entries, key=lambda seen: (seen.identity.is_credit, seen.invoice.date)):
            now = replace(seen, rejected=True) if self.corrections.replacing(seen.invoice) else seen
            self.enter(now, [], approved=True)
            if not now.rejected or (seen.paid and not seen.rejected):
                self._await_orders(now)

    def _await_orders(self, seen: EarlierInvoice) -> None:
        usual = seen.booked_to or self.order_of(seen.invoice)
        orders = [seen.booked_to or reference(line.order) or usual for line in seen.invoice.lines] or [usual]
        for label in {order_label(order) for order in orders if order}:
            self._awaiting_order[label].append(seen)

    def _load_orders(self, labels: Iterable[str]) -> None:
        new = [label for label in dict.fromkeys(labels) if label not in self._orders]
        if not new:
            return
        self._orders |= {label: [] for label in new}
        for line in self._facts.order_lines(new):
            self._orders[order_label(line.body.order)].append(Position(line, self._packs))
        for label in new:
            self._orders[label].sort(key=lambda position: (len(position.ordered.line), position.ordered.line))
        for receipt in sorted(self._facts.receipts(new), key=lambda record: record.key):
            if position := position_for(receipt.body, self._orders[order_label(receipt.body.order)]):
                position.receipts.append(receipt)
            elif receipt.body.accepted < 0:  # a return that names no line may be of any
                for position in self._orders[order_label(receipt.body.order)]:
                    position.receipts.append(receipt)
        self._bill_earlier(new)

    def _bill_earlier(self, labels: Iterable[str]) -> None:
        """One that is corrected or left out bills nothing, and may still be in its order's own count."""
        for label in labels:
            posted: dict[Position, Decimal] = defaultdict(Decimal)
            ours: dict[Position, list[Unposted]] = defaultdict(list)
            for seen in self._awaiting_order.pop(label, []):
                shares, item = self._settled(seen, label), seen.record.body if seen.record else None
                _bill([] if seen.rejected else shares)
                for share in (share for share in shares if share.position.ordered.billed):
                    if isinstance(item, Queued) and not seen.posted:
                        ours[share.position].append(Unposted.of(share, item))
                    else:
                        posted[share.position] += share.quantity
            for position in self._orders[label]:
                if counted := position.ordered.billed:
                    position.unseen = not_on_record(counted, posted[position], ours[position])
                    position.presumed = presumed_ours(counted, posted[position], position.unseen, ours[position])
                    _bill([Share(position, position.unseen, position.unseen * position.ordered.price)])

    def _settled(self, seen: EarlierInvoice, label: str) -> list[Share]:
        positions = [p for p in self._orders[label] if self.vendors.are_same(p.ordered.vendor, seen.invoice.vendor)]
        by_order = self._lines_by_order(seen.invoice, seen.booked_to)
        lines = next(lines for order, lines in by_order.items() if order_label(order) == label)
        return allocate_settled(seen.invoice, lines, positions)

    def _lines_by_order(self, invoice: Invoice, booked_to: str | None) -> dict[str, list[Line]]:
        usual = booked_to or self.order_of(invoice)
        charges = sum((charge.amount for charge in invoice.charges), Decimal(0))
        grouped: dict[str, tuple[str, list[Line]]] = {}
        for line in invoice.lines or [Line(amount=invoice.net - charges)]:
            if order := booked_to or reference(line.order) or usual:
                grouped.setdefault(order_label(order), (order, []))[1].append(line)
        return dict(grouped.values())

    def _account(self, vendor: str) -> _Account:
        return self._accounts[self._label(vendor)]


def _is_a_copy(item: Queued) -> bool:
    """What was filed, or was turned away for being a copy, says nothing against the invoice itself."""
    for_a_copy = not item.accepted and not item.exceptions.keys().isdisjoint(("duplicate", "suspected_duplicate"))
    return item.status == "filed" or (for_a_copy and item.batch is None)


def _bill(shares: Iterable[Share]) -> None:
    for share in shares:
        share.position.billed += share.quantity
        share.position.billed_amount += share.amount
