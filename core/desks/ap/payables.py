"""The books as they stand for a run of invoices: what is ordered, received, billed and already seen."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from core.desks.ap.books import (
    OrderLine,
    Posted,
    Receipt,
    Recurring,
    Tolerance,
    Vendor,
    order_label,
    orders_named,
    vendor_label,
)
from core.desks.ap.exceptions import Code
from core.desks.ap.numbers import Identity, is_same
from core.desks.ap.pairing import Position, Share, allocate, allocate_settled, position_for
from core.desks.ap.records import Queued
from core.evidence.records import Record, bare_name, slug
from core.intake.invoices.model import Invoice, Line
from core.intake.invoices.tables import reference
from core.ledger.books import Books


@dataclass(frozen=True)
class Seen:
    """An earlier invoice: posted, in the queue, or earlier in this run."""

    invoice: Invoice
    identity: Identity
    record: Record[Any] | None = None
    file: str = ""
    rejected: bool = False
    booked_to: str | None = None

    @property
    def awaits_recovery(self) -> bool:
        return self.record is not None and getattr(self.record.body, "recovery", None) == "open"

    @classmethod
    def of(cls, invoice: Invoice, **rest: Any) -> "Seen":
        return cls(invoice, Identity.of(invoice), **rest)


@dataclass
class Allocation:
    shares: list[Share] = field(default_factory=list)
    strays: list[Line] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # references that are no order of this vendor


@dataclass
class _Account:
    """One vendor's side of the books."""

    seen: dict[str, list[Seen]] = field(default_factory=lambda: defaultdict(list))
    without_order: list[Seen] = field(default_factory=list)
    cleared: dict[tuple[int, int], Decimal] = field(default_factory=lambda: defaultdict(Decimal))


class Payables:
    def __init__(self, books: Books, invoices: Sequence[Invoice], leaving_out: Collection[str] = ()) -> None:
        """Loads what these invoices can touch. Undecided ones are added one by one, as they are judged."""
        self._books = books
        self._orders: dict[str, list[Position]] = {}
        self._awaiting_order: dict[str, list[Seen]] = defaultdict(list)
        self._whole_vendors: dict[str, list[str]] = {}
        self._accounts: dict[str, _Account] = defaultdict(_Account)
        self.vendors = books.all(Vendor)
        self._by_label: dict[str, list[Record[Vendor]]] = defaultdict(list)
        for vendor in self.vendors:
            self._by_label[vendor_label(vendor.body.vendor)].append(vendor)
        self._tolerances = {
            (vendor_label(t.body.vendor), t.body.exception, t.body.per): t for t in books.all(Tolerance)
        }
        self._recurring = {vendor_label(r.body.vendor): r for r in books.all(Recurring)}

        vendors = {vendor_label(invoice.vendor) for invoice in invoices}
        self._load_orders(order_label(order) for invoice in invoices for order in orders_named(invoice))
        queued = sorted(books.labelled(Queued, vendors), key=lambda record: record.body.sequence)
        self.queued = {record.key: record for record in queued}
        self._enter_decided([r for r in queued if not r.body.undecided], books.labelled(Posted, vendors), leaving_out)

    def vendor(self, name: str) -> Record[Vendor] | None:
        """By name; the legal form may be left off where that leaves only one."""
        alike = self._by_label.get(vendor_label(name), [])
        # A bare "Delta" beside "Delta GmbH" could be either, or a way around a bank confirmation.
        exact = [v for v in alike if v.key == slug(name) and bare_name(name) != v.key.replace("-", "")]
        return next(iter(exact or (alike if len(alike) == 1 else [])), None)

    def tolerance(self, vendor: str, code: Code, per: Literal["unit", "total"] = "total") -> Record[Tolerance] | None:
        own = self._tolerances.get((vendor_label(vendor), code, per))
        return own or self._tolerances.get((vendor_label(None), code, per))

    def recurring(self, vendor: str) -> tuple[Record[Recurring] | None, list[Seen]]:
        """The vendor's standing approval, and its earlier invoices that had no order."""
        return self._recurring.get(vendor_label(vendor)), self._account(vendor).without_order

    def alike(self, invoice: Invoice) -> list[Seen]:
        return self._account(invoice.vendor).seen.get(Identity.of(invoice).core, [])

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
            credited = invoice.model_copy(update={"number": invoice.refers_to, "kind": "invoice"})
            same = [seen for seen in self.alike(credited) if seen.identity.number == Identity.of(credited).number]
            return next((seen.booked_to or reference(seen.invoice.order) for seen in same), None)
        return None

    def positions(self, order: str) -> list[Position]:
        self._load_orders([order_label(order)])
        return self._orders[order_label(order)]

    def open_orders(self, vendor: str) -> list[list[Position]]:
        label = vendor_label(vendor)
        if label not in self._whole_vendors:
            lines = self._books.labelled(OrderLine, [label])
            self._whole_vendors[label] = sorted({order_label(line.body.order) for line in lines})
            self._load_orders(self._whole_vendors[label])
        orders = (self._orders[order] for order in self._whole_vendors[label])
        return [order for order in orders if any(p.billed < p.ordered.quantity for p in order)]

    def allocation(self, invoice: Invoice, booked_to: str | None = None) -> Allocation:
        allocation = Allocation()
        for order, lines in self._lines_by_order(invoice, booked_to).items():
            positions = [p for p in self.positions(order) if self.same_vendor(p.ordered.vendor, invoice.vendor)]
            if positions:
                shares, strays = allocate(invoice, lines, positions)
                allocation.shares += shares
                allocation.strays += strays
            else:
                allocation.unknown.append(order)
        return allocation

    def enter(self, seen: Seen, shares: Iterable[Share], approved: bool) -> None:
        """A credit gives quantity back only once it is approved."""
        account = self._account(seen.invoice.vendor)
        account.seen[seen.identity.core].append(seen)
        if not seen.rejected and not seen.identity.is_credit and not (seen.booked_to or orders_named(seen.invoice)):
            account.without_order.append(seen)
        _bill(share for share in shares if approved or share.amount >= 0)

    def _enter_decided(
        self, decided: list[Record[Queued]], posted: list[Record[Posted]], leaving_out: Collection[str]
    ) -> None:
        # An approved invoice that comes back as posted is one invoice.
        ours = Twins(record.body.invoice for record in decided if record.body.status == "approved")
        entries = [Seen.of(r.body.invoice, record=r) for r in posted if r.body.invoice not in ours]
        for record in decided:
            item = record.body
            if record.key not in leaving_out:
                entries.append(
                    Seen.of(item.invoice, record=record, rejected=item.status != "approved", booked_to=item.booked_to)
                )
                if item.automatic and item.status == "approved":
                    sizes = [size for code, size in item.exceptions.items() if size and code != "terms"]
                    self.count_cleared(item.invoice, sum(sizes, Decimal(0)))
        for seen in sorted(entries, key=lambda seen: (seen.identity.is_credit, seen.invoice.date)):
            self.enter(seen, [], approved=True)
            for order in [] if seen.rejected else self._lines_by_order(seen.invoice, seen.booked_to):
                self._awaiting_order[order_label(order)].append(seen)
        self._bill_earlier(list(self._orders))

    def _load_orders(self, labels: Iterable[str]) -> None:
        new = [label for label in dict.fromkeys(labels) if label not in self._orders]
        if not new:
            return
        self._orders |= {label: [] for label in new}
        for line in self._books.labelled(OrderLine, new):
            self._orders[order_label(line.body.order)].append(Position(line))
        for label in new:
            self._orders[label].sort(key=lambda position: (len(position.ordered.line), position.ordered.line))
        for receipt in sorted(self._books.labelled(Receipt, new), key=lambda record: record.key):
            if position := position_for(receipt.body, self._orders[order_label(receipt.body.order)]):
                position.receipts.append(receipt)
            elif receipt.body.quantity < 0:  # a return that names no line may be of any
                for position in self._orders[order_label(receipt.body.order)]:
                    position.receipts.append(receipt)
        self._bill_earlier(new)

    def _bill_earlier(self, labels: Iterable[str]) -> None:
        for label in labels:
            for seen in self._awaiting_order.pop(label, []):
                positions = [p for p in self._orders[label] if self.same_vendor(p.ordered.vendor, seen.invoice.vendor)]
                for order, lines in self._lines_by_order(seen.invoice, seen.booked_to).items():
                    if order_label(order) == label:
                        _bill(allocate_settled(seen.invoice, lines, positions))

    def _lines_by_order(self, invoice: Invoice, booked_to: str | None) -> dict[str, list[Line]]:
        usual = booked_to or self.order_of(invoice)
        charges = sum((charge.amount for charge in invoice.charges), Decimal(0))
        grouped: dict[str, tuple[str, list[Line]]] = {}
        for line in invoice.lines or [Line(amount=invoice.net - charges)]:
            if order := booked_to or reference(line.order) or usual:
                grouped.setdefault(order_label(order), (order, []))[1].append(line)
        return dict(grouped.values())

    def same_vendor(self, one: str, other: str) -> bool:
        return one == other or (vendor_label(one) == vendor_label(other) and self.vendor(one) is self.vendor(other))

    def _account(self, vendor: str) -> _Account:
        return self._accounts[vendor_label(vendor)]


class Twins:
    """Knows each of these invoices again when the accounting system gives it back."""

    def __init__(self, invoices: Iterable[Invoice]) -> None:
        self._known: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        for invoice in invoices:
            identity = Identity.of(invoice)
            self._known[vendor_label(invoice.vendor), identity.core].append(identity)

    def __contains__(self, invoice: Invoice) -> bool:
        identity = Identity.of(invoice)
        return any(
            is_same(identity, other) for other in self._known.get((vendor_label(invoice.vendor), identity.core), ())
        )


def _bill(shares: Iterable[Share]) -> None:
    for share in shares:
        share.position.billed += share.quantity
        share.position.billed_amount += share.amount
