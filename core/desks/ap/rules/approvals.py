"""The approval controls: what a reviewer may decide, what needs a note, and what needs a second person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from core.desks.ap.case import Invoice, to_cents
from core.desks.ap.records.books import Vendor, account_number, order_label, reference
from core.desks.ap.records.history import Decided, Resolution
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.identity import plain_number
from core.desks.ap.rules.vendors import Vendors
from core.errors import BadInput, Forbidden
from core.evidence.figures import show_money
from core.evidence.records import slug

DECISIONS: tuple[Decided, ...] = ("approved", "rejected", "escalated")
# An invoice that is turned away for one of these says nothing about its freight or its tax.
_DECISIVE = ("duplicate", "suspected_duplicate", "bank_changed", "unknown_vendor")
_CHECKED_BY_HAND = {
    "bank_changed": "names another bank account",
    "duplicate": "is a duplicate",
    "suspected_duplicate": "may be a duplicate",
    "payee": "asks that someone else be paid",
    "document_type": "is not known to be a bill",
}
_ESSENTIAL = ("kind", "number", "date", "vendor", "currency", "order", "net", "tax", "payable", "ibans", "marked")
_CODING = ("expense_account", "approver")


@dataclass(frozen=True)
class Signature:
    reviewer: str
    day: date
    note: str

    def on(self, item: Queued) -> Queued:
        signed = {"decided_by": self.reviewer, "decided_on": self.day, "note": self.note.strip() or None}
        return item.model_copy(update=signed)


def decided(item: Queued, decision: Decided, signature: Signature, *, report_read: str, alone: bool) -> Queued:
    """`alone` says that the reviewer decides no other invoice in the same stroke."""
    name = f"Invoice {item.invoice.number} from {item.invoice.vendor}"
    if not item.undecided:
        raise BadInput(f"{name} was already {item.status} by {item.decided_by}.")
    if report_read != item.report:
        raise BadInput(f"{name} was judged afresh since you opened it. Read it again.")
    if "bank_changed" in item.exceptions and not alone:
        raise BadInput(f"{name} names another bank account, and must be decided on its own.")
    if decision == "approved" and (what := overruled_by_approving(item)):
        if not alone:
            raise BadInput(f"{name} {what}, and must be approved on its own.")
        if not signature.note.strip():
            raise BadInput(f"{name} {what}. Say in a note why it is paid, and how that was checked.")
    signed = signature.on(item)
    return signed.approved() if decision == "approved" else signed.model_copy(update={"status": decision})


def overruled_by_approving(item: Queued) -> str | None:
    """What says that it is not ours to pay at all. Such an invoice is approved only alone, and with a note."""
    found = (what for code, what in _CHECKED_BY_HAND.items() if code in (*item.exceptions, *item.cautions))
    return next(found, "is recommended for rejection" if item.verdict == "recommend_reject" else None)


def in_part(item: Queued, amount: Decimal, of_its_vendor: Sequence[Queued]) -> Queued:
    """An approved invoice, of which only this much is to be paid."""
    if item.status != "approved" or not 0 < amount <= item.payable or amount != to_cents(amount):
        most = show_money(item.payable, item.invoice.currency)
        raise BadInput(f"A smaller amount is in whole cents, above 0 and at most {most}, for a bill that we pay.")
    if amount < item.payable and not item.note:
        raise BadInput("Say in a note why less is paid.")
    for credit in of_its_vendor:
        if credit.accepted and credit.batch and credit.payable == amount - item.payable and _credits(credit, item):
            raise BadInput(
                f"Credit {credit.invoice.number} deducted that difference already, in batch {credit.batch}. "
                "Approve the whole invoice."
            )
    return item.model_copy(update={"approved_amount": amount if amount < item.payable else None})


def _credits(credit: Queued, item: Queued) -> bool:
    """It names that invoice, or names none and followed it on its order."""
    if number := credit.invoice.refers_to:
        return plain_number(number) == plain_number(item.invoice.number)
    ours, theirs = (reference(one.booked_to or one.invoice.order) for one in (item, credit))
    return bool(ours and theirs and order_label(ours) == order_label(theirs)) and credit.sequence > item.sequence


def undone(item: Queued, signature: Signature, reopen: bool = False) -> Queued:
    """Takes back the last decision. What was paid is never paid again: it is recovered, or approved after all."""
    if item.status == "open":
        raise BadInput(f"Invoice {item.invoice.number} is not decided, so there is nothing to undo.")
    if item.recovery == "done":
        return item.model_copy(update={"recovery": "open"})
    if item.batch and reopen:
        raise BadInput(f"Invoice {item.invoice.number} went out in batch {item.batch}, so it cannot wait again.")
    if item.batch and not item.accepted:
        return signature.on(item).model_copy(update={"status": "approved", "automatic": False, "recovery": None})
    if item.batch or (item.auto_approved and not reopen):
        return signature.on(item).model_copy(update={"status": "rejected", "recovery": "open" if item.batch else None})
    return reopened(item, for_a_person=item.reopened or item.status != "escalated")


def reopened(item: Queued, for_a_person: bool) -> Queued:
    cleared = dict.fromkeys(("decided_by", "decided_on", "note", "recovery", "approved_amount", *_CODING))
    return item.model_copy(update=cleared | {"status": "open", "automatic": False, "reopened": for_a_person})


def reads_otherwise(stored: Invoice, now: Invoice) -> bool:
    """In what decides a payment. That a newer reader finds more detail does not reopen an invoice."""

    def essence(invoice: Invoice) -> list[object]:
        counted = [(line.quantity, line.amount) for line in invoice.lines]
        return [*(getattr(invoice, name) for name in _ESSENTIAL), invoice.includes_tax, counted]

    return essence(stored) != essence(now)


def never_paid(batch: Sequence[Queued], others: Sequence[Queued], vendors: Vendors) -> list[Queued]:
    """A void batch's invoices, and those among `others` that correct one of them and counted on its payment."""
    unpaid = {"batch": None, "paid_to": None, "due": None, "discount_taken": Decimal(0), "recovery": None}
    numbers = {(vendors.label(item.invoice.vendor), slug(item.invoice.number)) for item in batch}
    ids = {item.id for item in batch}
    corrections = [
        item
        for item in others
        if item.paid_before and item.accepted and item.id not in ids
        if (vendors.label(item.invoice.vendor), slug(item.invoice.corrects or "")) in numbers
    ]
    for item in [*batch, *corrections]:
        if item.recovery == "done":
            raise BadInput(f"Money was recovered on invoice {item.invoice.number}, so this batch did reach the bank.")
    for item in corrections:
        if item.batch:
            raise BadInput(f"Batch {item.batch} paid only the rest of an invoice in this one. Void that batch first.")
    return [item.model_copy(update=unpaid) for item in batch] + [reopened(item, True) for item in corrections]


def recovery_closed(item: Queued) -> Queued:
    if item.recovery != "open":
        raise BadInput(f"Invoice {item.invoice.number} has no open recovery task.")
    return item.model_copy(update={"recovery": "done"})


def resolutions_of(item: Queued, decision: Decided, day: date) -> Iterator[Resolution]:
    """A person's decision on an invoice is a resolution of each exception that it speaks to."""
    decisive = [code for code in item.exceptions if code in _DECISIVE and decision != "approved"]
    for code in decisive or item.exceptions:
        yield Resolution(
            invoice=item.invoice.number,
            vendor=item.invoice.vendor,
            exception=code,
            amount=item.exceptions[code],
            currency=item.invoice.currency,
            decision=decision,
            decided_on=day,
            reviewer=item.decided_by,
            note=item.note,
            charge="; ".join(item.charges) or None if code == "extra_charge" else None,
        )


@dataclass(frozen=True)
class BankEntry:
    """One revision of a vendor: who made it, and the accounts that then waited."""

    author: str
    waiting: str | None
    further: Sequence[str] = ()

    def brought(self, account: str, before: "BankEntry") -> bool:
        return before.waiting != self.waiting == account or account in set(self.further) - set(before.further)


def bank_settled(
    vendor: Vendor, iban: str, entries: Sequence[BankEntry], *, accept: bool, manager: str | None
) -> Vendor:
    """No one who ever put the account forward may accept it. `manager` is none where people are not told apart."""
    account = account_number(iban)
    if account not in vendor.waiting_accounts:
        waiting = ", ".join(vendor.waiting_accounts) or "none"
        raise BadInput(f"{vendor.vendor} has no change to {iban} waiting. Waiting: {waiting}.")
    steps = pairwise([BankEntry("", None), *entries])
    if accept and manager in {after.author for before, after in steps if after.brought(account, before)}:
        raise Forbidden("A bank change needs a second person: you entered this one, so another manager confirms it.")
    settled: dict[str, object] = {"pending_others": tuple(one for one in vendor.pending_others if one != account)}
    if not accept:
        settled["other_ibans"] = tuple(one for one in vendor.other_ibans if one != account)
    if account == vendor.pending_iban:
        settled |= {"iban": account if accept else vendor.iban, "pending_iban": None}
    return vendor.model_copy(update=settled)
