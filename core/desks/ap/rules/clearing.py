"""The rule. An invoice clears only if all eight conditions are known for sure; whatever is unknown waits for a person.

Each condition yields the reasons for which it is not met. An exception that no precedent clears counts against the
condition that lists its code.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.desks.ap.case import KIND_WORDS, ApThresholds, Invoice, Means
from core.desks.ap.records.exceptions import Code
from core.desks.ap.records.queue import SettledBy, Status, Verdict
from core.desks.ap.rules.billed import COUNT_IN_DOUBT, rests_on_the_count
from core.desks.ap.rules.matching import Match
from core.evidence.figures import plain, show_money

# Of UNTDID 1001: commercial, partial, corrected, tax, metered, insurer's, forwarder's and freight invoices; credits.
PAYABLE_TYPES = ("380", "326", "384", "388", "82", "575", "623", "780", "381", "81", "83")
_OTHER_TYPES = {"389": "self-billed", "261": "self-billed", "393": "factored", "396": "factored", "386": "a prepayment"}
_NOT_OPEN: dict[str, tuple[Verdict, str]] = {
    "draft": ("hold", "is not confirmed yet"),
    "on_hold": ("hold", "is on hold"),
    "closed": ("escalate", "is closed"),
    "cancelled": ("escalate", "was cancelled"),
}
_MARKED: dict[str, tuple[Verdict, str]] = {
    "part_paid": ("escalate", "partly paid, and does not say how much"),
    "void": ("recommend_reject", "void"),
    "on_hold": ("hold", "on hold"),
}
_SETTLED: dict[str, str] = {
    "direct_debit": "is collected by direct debit",
    "card": "is charged to a card",
    "cash": "is paid in cash",
    "paid": "is paid already",
}
_DAYS_AHEAD, _DAYS_OLD, _DAYS_FROM_DELIVERY = 31, 365, 92


@dataclass(frozen=True)
class Reason:
    verdict: Verdict
    text: str
    code: str
    closes: Status | None = None  # the status that it gives without a person, since no money leaves


@dataclass(frozen=True)
class Circumstances:
    match: Match
    limits: ApThresholds
    today: date

    @property
    def invoice(self) -> Invoice:
        return self.match.bill.invoice

    def money(self, amount: Decimal) -> str:
        return show_money(amount, self.invoice.currency)


def is_a_bill(at: Circumstances) -> Iterator[Reason]:
    invoice, match = at.invoice, at.match
    if invoice.kind in ("receipt", "statement", "pro_forma") or invoice.is_copy:
        what = "copy" if invoice.is_copy else KIND_WORDS[invoice.kind]
        yield Reason("recommend_reject", f"It is a {what}, which is filed and not paid.", "not_a_bill", "filed")
    elif invoice.type_code and invoice.type_code not in PAYABLE_TYPES:
        what = _OTHER_TYPES.get(invoice.type_code, "not among the payable ones")
        yield Reason("escalate", f"Its type, {invoice.type_code}, is {what}.", "document_type")
    elif invoice.kind == "other":
        yield Reason("escalate", "It is not known to be a bill.", "document_type")
    if match.replaced_by:
        yield Reason("recommend_reject", f"The correction {match.replaced_by} replaces it.", "replaced", "replaced")
    elif invoice.corrects:
        yield from _as_a_correction(at)
    elif invoice.type_code == "384" and invoice.kind == "invoice":
        yield Reason("escalate", "It is a correction, and does not say of which invoice.", "correction")
    elif match.refers_to_a_bill:
        yield Reason("escalate", f"It refers to invoice {invoice.refers_to}, and may replace it.", "correction")


def _as_a_correction(at: Circumstances) -> Iterator[Reason]:
    match, corrects = at.match, f"It corrects {at.invoice.corrects}"
    rest = at.invoice.payable - match.paid_before
    if not match.originals:
        yield Reason("escalate", f"{corrects}, and no earlier invoice has that number.", "correction")
    elif match.paid_before and settled_by(match) == "original":
        then = f"{at.money(-rest)} is to be recovered" if rest else "nothing more is owed"
        yield Reason("hold", f"{corrects}, on which {at.money(match.paid_before)} was paid: {then}.", "paid", "settled")
    elif match.paid_before:
        text = f"{corrects}, which was paid or posted at {at.money(match.paid_before)}. {at.money(rest)} is left."
        yield Reason("escalate", text, "correction")


def is_ours(at: Circumstances) -> Iterator[Reason]:
    if not (at.match.buyer_is_ours or at.match.fully_matches_an_order):
        other = f"It is addressed to {at.invoice.buyer}, which is not among your companies."
        yield Reason("escalate", other if at.invoice.buyer else "It does not name its buyer.", "other_buyer")


def is_owed_by_transfer_to_the_vendor(at: Circumstances) -> Iterator[Reason]:
    invoice, agreed, settled = at.invoice, _vendors_method(at.match), settled_by(at.match)
    if invoice.marked in _MARKED:
        verdict, words = _MARKED[invoice.marked]
        yield Reason(verdict, f"Its file marks it as {words}.", "marked")
    if invoice.means == "unknown":
        code = f" (code {invoice.means_code})" if invoice.means_code else ""
        yield Reason("escalate", f"It is not clear whether it is to be paid by transfer{code}.", "payment_means")
    elif invoice.means and agreed and (invoice.means in _SETTLED) != (agreed in _SETTLED):
        ours, theirs = (means.replace("_", " ") for means in (agreed, invoice.means))
        yield Reason("escalate", f"It names payment by {theirs}, and the vendor is paid by {ours}.", "payment_means")
    if settled in _SETTLED:
        yield Reason("hold", f"It {_SETTLED[settled]}, so it goes in no payment run.", "settled", "settled")
    if at.match.other_payee:
        text = f"It asks that {invoice.payee} be paid. An approval pays only the vendor's account on file."
        yield Reason("escalate", text, "payee")
    for item in at.match.paid_short:
        withheld = show_money(item.not_approved, item.invoice.currency)
        less = f"Invoice {item.invoice.number} was approved for {withheld} less"
        if item.not_approved == abs(invoice.payable):
            yield Reason("recommend_reject", f"{less}, so this credit would deduct that a second time.", "withheld")
        else:
            yield Reason("escalate", f"{less}. If this credit is for that, it would be deducted twice.", "withheld")


def settled_by(match: Match) -> SettledBy | None:
    """What pays it, where that is not a transfer of ours."""
    invoice = match.bill.invoice
    means = invoice.means or _vendors_method(match)
    if invoice.marked == "paid" or (invoice.prepaid and not invoice.payable):
        return "paid"
    if means in ("direct_debit", "card", "cash"):
        return means
    return "original" if match.paid_before and invoice.payable <= match.paid_before else None


def _vendors_method(match: Match) -> Means | None:
    return match.vendor.body.payment_method if match.vendor else None


def books_are_live(at: Circumstances) -> Iterator[Reason]:
    match = at.match
    if match.vendor and (stopped := match.vendor.body.stopped):
        yield Reason("hold", f"The vendor is {stopped}.", "vendor_on_hold")
    for order, status in {line.body.order: line.body.status for line in match.not_open}.items():
        verdict, words = _NOT_OPEN[status]
        yield Reason(verdict, f"Order {order} {words}.", "order_not_open")
    for position in (share.position for share in match.allocation.shares if rests_on_the_count(share)):
        text = (
            f"Line {position.ordered.line} of {position.ordered.order} counts {plain(position.presumed)} as billed "
            "that may be what was approved here. If another bill made that count, this invoice bills too much. "
            "Import the posted bills, or approve it to say that none did."
        )
        yield Reason("escalate", text, COUNT_IN_DOUBT)
    for pack in match.unknown_packs:
        guess = f" The prices suggest {pack.size} to one, which an approval confirms." if pack.size else ""
        yield Reason("escalate", f"{pack.text} The pack size is not known.{guess}", "unit")


def is_new(at: Circumstances) -> Iterator[Reason]:
    if at.invoice.repeated_rows:
        text = f"{' '.join(at.invoice.repeated_rows)} If both rows are billed, send it again with its total."
        yield Reason("escalate", text, "repeated_row")


def is_plausible(at: Circumstances) -> Iterator[Reason]:
    invoice, limits = at.invoice, at.limits
    age = (at.today - invoice.date).days
    delivered = (one.body.received_on for share in at.match.allocation.shares for one in share.position.receipts)
    near_a_delivery = (abs((day - invoice.date).days) <= _DAYS_FROM_DELIVERY for day in delivered if day)
    if not -_DAYS_AHEAD <= age <= _DAYS_OLD and not any(near_a_delivery):
        when = "over a year ago" if age > 0 else "over a month ahead"
        yield Reason("escalate", f"It is dated {invoice.date}, {when}.", "date")
    if (rate := limits.rate_of(at.match.currency)) is None:
        text = f"The limits are in {limits.currency}, and {at.match.currency} has no rate or ceiling in Settings."
        yield Reason("recommend_approve", text, "limit_currency")
    elif at.match.total * rate >= limits.ceiling:
        ceiling = show_money(limits.ceiling, limits.currency or invoice.currency)
        yield Reason("recommend_approve", f"Its total is not below the ceiling of {ceiling}.", "ceiling")


def page_says_nothing_new(at: Circumstances) -> Iterator[Reason]:
    """A printed page gets here only once it is confirmed, or is the twin of one that was. XML may carry notes."""
    for remark in at.invoice.remarks:
        yield Reason("escalate", f"A note on it says more than its fields do: {remark}", "remark")


@dataclass(frozen=True)
class Condition:
    sentence: str
    unmet: Callable[[Circumstances], Iterator[Reason]] = lambda _at: iter(())
    exceptions: tuple[Code, ...] = ()


CONDITIONS = {
    "bill": Condition("It is a bill.", is_a_bill),
    "ours": Condition("It is ours.", is_ours),
    "owed": Condition(
        "It is still owed, by transfer, to the vendor.", is_owed_by_transfer_to_the_vendor, ("bank_changed",)
    ),
    "books": Condition("Its books are live.", books_are_live, ("unknown_vendor", "quantity", "not_received")),
    "new": Condition("It is new.", is_new, ("duplicate", "suspected_duplicate")),
    "plausible": Condition("It is plausible.", is_plausible, ("tax", "arithmetic", "currency")),
    "page": Condition("Its page says nothing new.", page_says_nothing_new),
    "precedent": Condition(
        "Each difference has precedent for the same thing.",
        exceptions=("price", "extra_charge", "terms", "no_order", "unknown_order"),
    ),
}
