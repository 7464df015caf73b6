"""The first read: an invoice against the books, with no history."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from core.desks.ap.case import Bill
from core.desks.ap.records.books import OrderLine, Pack, Recurring, Vendor, invoice_account
from core.desks.ap.records.exceptions import CENT, ON_A_LINE, Code, Difference, currencies_differ
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.allocation import Position, Share
from core.desks.ap.rules.header_checks import HeaderChecks
from core.desks.ap.rules.line_checks import LineChecks
from core.desks.ap.rules.patterns import pattern_of, total_of
from core.desks.ap.rules.payables import Allocation, EarlierInvoice, Payables
from core.desks.ap.rules.units import order_units, pack_by_price, pack_key
from core.evidence.findings import Source, recorded
from core.evidence.records import Record, slug


@dataclass
class Match:
    bill: Bill
    heading: Source
    vendor: Record[Vendor] | None
    differences: list[Difference]
    cleared_in_month: Decimal
    allocation: Allocation = field(default_factory=Allocation)
    booked_to: str | None = None
    recurring: Record[Recurring] | None = None
    fits_pattern: bool = False  # of the vendor's bills with no order
    replaces: list[EarlierInvoice] = field(default_factory=list)  # rejected, and now sent again corrected
    originals: list[EarlierInvoice] = field(default_factory=list)  # that it corrects
    replaced_by: str | None = None  # the number of a correction
    refers_to_a_bill: bool = False
    buyer_is_ours: bool = True
    other_payee: bool = False
    paid_short: list[Queued] = field(default_factory=list)  # of a credit: what it may have been deducted from already

    @property
    def paid_before(self) -> Decimal:
        """On the last version that was paid."""
        return next((seen.settled_at for seen in reversed(self.originals) if seen.paid), Decimal(0))

    @property
    def currency(self) -> str | None:
        """The invoice's, else its order's."""
        ordered = (share.position.ordered.currency for share in self.allocation.shares)
        return self.bill.invoice.currency or next(filter(None, ordered), None)

    @property
    def fully_matches_an_order(self) -> bool:
        named = bool(self.allocation.shares) and not self.has("unknown_order")
        return named and not any(map(self.has, ON_A_LINE - {"not_received"}))

    @cached_property
    def unknown_packs(self) -> list[Pack]:
        found = {}
        for share in self.allocation.shares:
            ordered = share.position.ordered
            for line in (one for one in share.lines if order_units(one, ordered, share.position.packs) is None):
                what, key = ordered.item or ordered.description or f"Line {ordered.line}", pack_key(line, ordered)
                text = f"{what} is billed in {line.unit}, and was ordered in {ordered.unit or 'single units'}."
                found[key] = Pack(key=key, text=text, size=pack_by_price(line, ordered))
        return list(found.values())

    @property
    def total(self) -> Decimal:
        return total_of(self.bill.invoice)

    @property
    def sizes(self) -> dict[Code, Decimal | None]:
        return {difference.code: difference.size for difference in self.differences}

    @property
    def not_open(self) -> list[Record[OrderLine]]:
        """The order lines that it bills and may not. A credit may still follow an order that is closed."""
        billed = (share.position.record for share in self.allocation.shares if share.amount > 0)
        return [line for line in billed if line.body.status != "open"]

    def has(self, code: Code) -> bool:
        return any(difference.code == code for difference in self.differences)


def match(bill: Bill, payables: Payables) -> Match:
    invoice = bill.invoice
    header = HeaderChecks(bill, payables)
    found = Match(
        bill,
        header.heading,
        payables.vendors.named(invoice.vendor),
        [*header.duplicates(), *header.vendor()],
        payables.cleared_in_month(invoice),
        replaces=header.replaced(),
        originals=header.originals,
        replaced_by=correction.number if (correction := payables.corrections.replacing(invoice)) else None,
        buyer_is_ours=payables.is_ours(invoice.buyer),
        other_payee=bool(invoice.payee) and not _is_the_vendor(invoice.payee or "", bill, payables),
    )
    if invoice.refers_to and invoice.kind == "invoice":
        found.refers_to_a_bill = any(not seen.rejected for seen in payables.numbered(invoice, invoice.refers_to))
    if found.replaced_by or invoice.is_copy or invoice.kind in ("receipt", "statement", "pro_forma"):
        found.differences, found.replaces, found.buyer_is_ours = [], [], True
        return found
    if found.has("duplicate"):  # its twin has billed the order, so every line would only say so again
        found.buyer_is_ours, found.originals = True, []
        return found
    if not found.has("suspected_duplicate") and (rivals := payables.rivals(invoice)):
        rival = rivals[0].invoice
        text = f"Another version of it stands, and would be paid too: {rival.number} of {rival.date}."
        found.differences.append(Difference("suspected_duplicate", abs(invoice.payable), text, [found.heading]))
    if invoice.kind == "credit_note":
        found.paid_short = payables.paid_short(invoice)
    if payables.order_of(invoice) is None:
        _without_order(found, payables)
    else:
        found.allocation = payables.allocation(invoice)
        if found.allocation.unknown:
            _wrong_order(found, payables)
        if found.allocation.shares or not found.allocation.unknown:
            found.differences += LineChecks(bill, found.allocation, payables).differences()
    if not found.has("currency"):
        found.differences += header.tax(found.allocation.shares)
    found.differences += header.arithmetic()
    if not found.has("suspected_duplicate"):
        found.differences[:0] = header.repeats(found.allocation.shares)
    return found


def _is_the_vendor(name: str, bill: Bill, payables: Payables) -> bool:
    names = filter(None, [bill.invoice.vendor, bill.invoice.trading_name])
    return any(payables.vendors.label(name) == payables.vendors.label(own) for own in names)


def _without_order(found: Match, payables: Payables) -> None:
    invoice = found.bill.invoice
    record, earlier = payables.recurring(invoice.vendor)
    text = "It names no order."
    sources = [found.heading]
    if record and invoice.kind == "invoice":
        approval = record.body
        sources.append(recorded(record))
        if approval.until and invoice.date > approval.until:
            text += " The recurring approval has ended."
        elif not approval.covers(found.total) or currencies_differ(approval.currency, invoice.currency):
            text += " It is not within the recurring approval's amount."
        elif any(approval.period_of(seen.invoice.date) == approval.period_of(invoice.date) for seen in earlier):
            text += f" The recurring approval is used up for this {approval.period.replace('_', ' ')}."
        else:
            found.recurring = record
            return
    vouched = [seen for seen in earlier if seen.vouched_for]
    if invoice.kind == "invoice" and (pattern := pattern_of([seen.invoice for seen in vouched], invoice.currency)):
        misfit = pattern.misfit(invoice, [seen.invoice.date for seen in earlier])
        text += f" The vendor's pattern is {pattern}, {f'but {misfit}' if misfit else 'and this one fits it'}."
        sources += [recorded(seen.record, invoice_account(seen.invoice)) for seen in vouched[-3:] if seen.record]
        found.fits_pattern = not misfit
    found.differences.append(Difference("no_order", abs(invoice.net), text, sources))


def _wrong_order(found: Match, payables: Payables) -> None:
    """It may be booked to another order only if it fully matches exactly one that is open."""
    invoice = found.bill.invoice
    named = found.allocation.unknown[0]
    anothers = payables.positions(named)
    whose = f"with {anothers[0].ordered.vendor}" if anothers else "not in the books"
    text = f"Order {named} is {whose}."
    sources = [found.heading, *(recorded(position.record) for position in anothers[:1])]
    if not found.allocation.shares and found.vendor and invoice.kind == "invoice":
        tried = (_full_match(found.bill, order, payables) for order in payables.open_orders(invoice.vendor))
        fitting = [allocation for allocation in tried if allocation]
        if len(fitting) == 1:
            [found.allocation] = fitting
            position = found.allocation.shares[0].position
            found.booked_to = position.ordered.order
            sources.append(recorded(position.record))
        text += f" It fully matches {found.booked_to or f'{len(fitting)} of the open orders'}."
    found.differences.append(Difference("unknown_order", None, text, sources))


def _full_match(bill: Bill, order: list[Position], payables: Payables) -> Allocation | None:
    prices = {position.ordered.price for position in order}
    if any(line.unit_price is not None and line.unit_price not in prices for line in bill.invoice.lines):
        return None
    allocation = payables.allocation(bill.invoice, booked_to=order[0].ordered.order)
    if allocation.strays or not allocation.shares or not all(map(_is_exact, allocation.shares)):
        return None
    on_lines = [d for d in LineChecks(bill, allocation, payables).differences() if d.code != "extra_charge"]
    return None if on_lines else allocation


def _is_exact(share: Share) -> bool:
    """With no order number to go by, a line's number proves nothing: its item and its price must agree."""
    ordered = share.position.ordered
    same_item = all(slug(line.item) == slug(ordered.item) for line in share.lines if line.item and ordered.item)
    counted = all(line.quantity for line in share.lines) or share.position.billed + share.quantity == ordered.quantity
    return same_item and counted and abs(share.amount - share.quantity * ordered.price) <= CENT
