"""A payment run: which approved invoices are paid, in which transfers, and why each of the others is kept back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from core.desks.ap.records.books import Vendor
from core.desks.ap.records.payments import Format, Payment, in_cents
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.bank_files import unfit
from core.desks.ap.rules.vendors import Vendors
from core.evidence.digests import digest
from core.evidence.figures import show_money

_LONGEST_TERMS = 3650  # days; longer ones are a slip, and give no due date
UNTIL_THE_NEXT_RUN = timedelta(7)  # most companies pay weekly, so what falls due later can wait


@dataclass(frozen=True)
class Terms:
    """What the clerk chooses for one run."""

    format: Format
    pay_on: date
    due_by: date | None
    discounts: bool


class KeptBack(NamedTuple):
    item: Queued
    why: str


@dataclass(frozen=True)
class NextBatch:
    number: int
    terms: Terms
    ready: list[Queued]  # as closing the batch would leave them
    payments: list[Payment]
    kept_back: list[KeptBack]

    @property
    def early(self) -> list[Queued]:
        """What it pays that could wait for the next run."""
        return [item for item in self.ready if _can_wait(item, self.terms.pay_on + UNTIL_THE_NEXT_RUN)]

    @property
    def mark(self) -> str:
        """It changes with anything that would be paid otherwise."""
        paid = [(item.id, f"{item.to_pay:f}") for item in self.ready]
        return digest(f"{self.terms.format} {self.terms.pay_on} {paid} {self.payments}", 10)


def batch_of(
    number: int, approved: Sequence[Queued], objections: Mapping[str, str], vendors: Vendors, terms: Terms
) -> NextBatch:
    """Each approved invoice is either ready or kept back. `objections` are what checking them again found, by id."""
    batch = NextBatch(number, terms, [], [], [])
    owed: dict[tuple[Vendor, str | None], list[Queued]] = defaultdict(list)
    for item in approved:
        if (record := vendors.named(item.invoice.vendor)) is None:
            batch.kept_back.append(KeptBack(item, "the vendor is not in the books"))
            continue
        paid = _paid(item, record.body, number, terms)
        if why := next(_hindrances(paid, record.body, objections.get(item.id), terms), None):
            batch.kept_back.append(KeptBack(item, why))
        else:
            owed[record.body, item.invoice.currency].append(paid)
    for vendor, _ in [key for key in owed if key[1] is None]:  # with no currency, it is in the vendor's only one
        if len(stated := [key for key in owed if key[0] == vendor and key[1]]) == 1:
            owed[stated[0]] += owed.pop((vendor, None))

    unpaid = {item.id: item for item in approved}
    sums = {key: sum((item.to_pay for item in items), Decimal(0)) for key, items in owed.items()}
    stops = {key: _stop(key[0], amount, key[1], terms.format) for key, amount in sums.items()}
    has_a_file = terms.format == "csv" or any(amount and not stops[key] for key, amount in sums.items())
    for key, items in owed.items():
        if why := stops[key] or (None if has_a_file else "nothing is left to transfer, so it goes with the next batch"):
            batch.kept_back.extend(KeptBack(unpaid[item.id], why) for item in items)
            continue
        batch.ready.extend(items)
        if sums[key]:
            batch.payments.append(_payment(f"B{number}-{len(batch.payments) + 1}", key[0], sums[key], items))
    batch.ready.sort(key=lambda item: item.sequence)
    batch.kept_back.sort(key=lambda kept: kept.item.sequence)
    return batch


def totals(items: Sequence[Queued]) -> str:
    """What these invoices come to, as in `€4,631.48 + $20`. A credit counts against it."""
    sums: dict[str | None, Decimal] = defaultdict(Decimal)
    for item in items:
        sums[item.invoice.currency] += item.to_pay
    return " + ".join(show_money(amount, currency) for currency, amount in sums.items()) or "0"


def discount_words(item: Queued) -> str:
    """Its early-payment discount, and whether this run takes it."""
    if not (offer := item.invoice.discount):
        return ""
    taken = "taken" if item.discount_taken else "not taken"
    return f"{show_money(offer.amount, item.invoice.currency)} off until {offer.until}, {taken}"


def _paid(item: Queued, vendor: Vendor, batch: int, terms: Terms) -> Queued:
    """To the vendor's account, never to the invoice's. Its printed terms count only where the vendor has none."""
    invoice, offer = item.invoice, item.invoice.discount
    agreed = vendor.days_to_pay(invoice.date)
    days = invoice.terms_days if agreed is None else agreed
    due = invoice.date + timedelta(days) if days is not None and 0 <= days <= _LONGEST_TERMS else invoice.due
    paid: dict[str, object] = {"batch": batch, "paid_to": vendor.iban, "due": due}
    in_full = item.to_pay == invoice.payable  # the offer is for paying all of it
    if terms.discounts and offer and in_full and terms.pay_on <= offer.until and 0 < offer.amount < item.to_pay:
        paid["discount_taken"] = offer.amount
    return item.model_copy(update=paid)


def _hindrances(item: Queued, vendor: Vendor, objection: str | None, terms: Terms) -> Iterator[str]:
    if item.invoice.marked == "paid":
        yield "its file marks it as paid"
    if vendor.stopped:
        yield f"the vendor is {vendor.stopped}"
    if (method := vendor.payment_method) in ("direct_debit", "card", "cash"):
        yield f"the vendor is paid by {method.replace('_', ' ')}"
    if vendor.pending_iban:
        yield "the vendor's new bank account awaits confirmation"
    if objection:
        yield objection
    if not vendor.iban and vendor.payment_method != "cheque":
        yield "the vendor has no bank account on file"
    if terms.due_by and _can_wait(item, terms.due_by):
        offer = item.invoice.discount if item.discount_taken else None
        days = [str(item.due or ""), f"{offer.until} for its discount" if offer else ""]
        yield f"it is not due until {', or '.join(filter(None, days))}"


def _can_wait(item: Queued, beyond: date) -> bool:
    offer = item.invoice.discount if item.discount_taken else None
    days = [day for day in (item.due, offer and offer.until) if day]
    return item.to_pay > 0 and bool(days) and min(days) > beyond


def _stop(vendor: Vendor, amount: Decimal, currency: str | None, format: Format) -> str | None:
    """What keeps back all of one vendor's invoices in one currency."""
    if amount < 0:
        return f"the vendor's credit exceeds what is due by {show_money(-amount, currency)}, and is carried forward"
    if not amount or format == "csv":
        return None
    return unfit(format, None if vendor.payment_method == "cheque" else vendor.iban, amount, currency)


def _payment(id: str, vendor: Vendor, amount: Decimal, items: Sequence[Queued]) -> Payment:
    return Payment(
        id=id,
        vendor=vendor.vendor,
        account=vendor.iban,
        amount=in_cents(amount),
        currency=items[0].invoice.currency,
        ids=[item.id for item in items],
        invoices=[item.invoice.number for item in items],
        references=[item.remittance for item in items],
    )
