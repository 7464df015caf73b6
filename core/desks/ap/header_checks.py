"""An invoice as a whole: who sent it, whether it came before, where it is to be paid, its tax and its sums."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from core.desks.ap.books import account_number, invoice_account, orders_named
from core.desks.ap.case import Bill
from core.desks.ap.exceptions import CENT, Code, Difference
from core.desks.ap.numbers import Identity, likeness
from core.desks.ap.pairing import ZERO, signed
from core.desks.ap.payables import Allocation, Payables, Seen
from core.evidence.figures import plain, show_money, show_number
from core.evidence.findings import Source, quoted, recorded, working
from core.intake.invoices.model import Invoice

HIGHEST_TAX_RATE = 30  # per cent; above any country's standard rate, for orders that name none


@dataclass(frozen=True)
class HeaderChecks:
    bill: Bill
    payables: Payables

    @property
    def invoice(self) -> Invoice:
        return self.bill.invoice

    @property
    def heading(self) -> Source:
        return quoted(invoice_account(self.invoice), self.bill.file)

    def duplicates(self) -> Iterator[Difference]:
        """A rejected invoice that comes again unchanged is a duplicate. One that was corrected is not."""
        identity = Identity.of(self.invoice)
        earlier = [
            s for s in self.payables.alike(self.invoice) if not s.rejected or _unchanged(s.invoice, self.invoice)
        ]
        for seen in self.replaced():
            if seen.awaits_recovery:
                text = f"It would replace {seen.invoice.number}, which was paid and has not been recovered."
                yield Difference("suspected_duplicate", abs(self.invoice.payable), text, [self.heading, _source(seen)])
                return
        code: Code
        for code in ("duplicate", "suspected_duplicate"):
            if twins := [seen for seen in earlier if likeness(identity, seen.identity) == code]:
                twin = twins[0].invoice
                lead = "The same vendor and number came before" if code == "duplicate" else "A like number came before"
                text = f"{lead}: {twin.number} of {twin.date}, for {show_money(twin.payable, twin.currency)}."
                yield Difference(code, abs(self.invoice.payable), text, [self.heading, *map(_source, twins[:3])])
                return

    def replaced(self) -> list[Seen]:
        identity = Identity.of(self.invoice)
        rejected = [
            s for s in self.payables.alike(self.invoice) if s.rejected and not _unchanged(s.invoice, self.invoice)
        ]
        return [seen for seen in rejected if likeness(identity, seen.identity) == "duplicate"]

    def vendor(self) -> Iterator[Difference]:
        invoice = self.invoice
        if not (record := self.payables.vendor(invoice.vendor)):
            names = difflib.get_close_matches(invoice.vendor, [v.body.vendor for v in self.payables.vendors], 1, 0.75)
            hint = f" The nearest name is {names[0]}." if names else ""
            yield Difference(
                "unknown_vendor", None, f"{invoice.vendor} is not among the vendors.{hint}", [self.heading]
            )
            return
        vendor = record.body
        accounts = [account_number(iban) for iban in invoice.ibans]
        if others := [account for account in accounts if account != vendor.iban]:
            text = (
                f"It asks for payment to {', '.join(others)}; the vendor's account is {vendor.iban or 'not on file'}."
            )
            yield Difference(
                "bank_changed", None, text, [quoted(", ".join(invoice.ibans), self.bill.file), recorded(record)]
            )
        if invoice.terms_days is not None and vendor.terms_days is not None and invoice.kind == "invoice":
            days = Decimal(abs(invoice.terms_days - vendor.terms_days))
            if not self._tolerated("terms", days, Decimal(vendor.terms_days), ZERO):
                text = f"It prints terms of {invoice.terms_days} days; the vendor's are {vendor.terms_days}."
                yield Difference(
                    "terms", days, text, [quoted(f"{invoice.terms_days} days", self.bill.file), recorded(record)]
                )

    def tax(self, allocation: Allocation) -> Iterator[Difference]:
        """At the order's rates where it has them, else at the invoice's own. Each line may round by a cent."""
        invoice, shares = self.invoice, allocation.shares
        if invoice.tax is None:
            return
        stated, rates = signed(invoice, invoice.tax), [share.position.ordered.tax_rate for share in shares]
        if shares and None not in rates:
            parts = [(share.amount, share.position.ordered.tax_rate or ZERO) for share in shares]
            # The order does not say how freight or a discount is taxed: at no rate or at its highest will do.
            open_part = (
                (signed(invoice, invoice.net) - sum(amount for amount, _ in parts)) * max(r for _, r in parts) / 100
            )
            sources = [recorded(share.position.record) for share in shares[:3]]
        elif invoice.tax_bands and all(band.rate <= HIGHEST_TAX_RATE for band in invoice.tax_bands):
            parts, open_part, sources = [(signed(invoice, b.taxable), b.rate) for b in invoice.tax_bands], ZERO, []
        elif abs(stated) * 100 > abs(invoice.net) * HIGHEST_TAX_RATE or stated * signed(invoice, invoice.net) < 0:
            text = f"Tax of {self._money(stated)} cannot be due on {self._money(invoice.net)}."
            yield Difference("tax", abs(stated), text, [quoted(f"Tax {plain(invoice.tax)}", self.bill.file)])
            return
        else:
            return
        on_lines = sum((amount * rate / 100 for amount, rate in parts), ZERO)
        expected = min(on_lines + open_part, on_lines, key=lambda tax: abs(stated - tax))
        gap = abs(stated - expected)
        if not self._tolerated("tax", gap, expected, CENT * max(len(invoice.lines), len(parts))):
            steps = " + ".join(f"{show_number(amount, 2)} × {plain(rate)}%" for amount, rate in parts)
            steps += f"{' + tax on the rest' * (expected != on_lines)} = {show_number(expected, 2)}"
            text = f"Tax is {self._money(stated)}, where {self._money(expected)} is due."
            evidence = [quoted(f"Tax {plain(invoice.tax)}", self.bill.file), *sources, working(steps)]
            yield Difference("tax", Decimal(show_number(gap, 2).replace(",", "")), text, evidence)

    def arithmetic(self) -> Iterator[Difference]:
        invoice = self.invoice
        gross = invoice.net + (invoice.tax or 0) if invoice.gross is None else invoice.gross
        sums = [
            ("net and tax", invoice.net + (invoice.tax or 0), "the total", gross),
            (
                "the total less prepayments",
                gross - invoice.prepaid + invoice.rounding,
                "the amount payable",
                invoice.payable,
            ),
        ]
        if invoice.lines:
            added = sum([line.amount for line in invoice.lines] + [charge.amount for charge in invoice.charges], ZERO)
            sums.insert(0, ("its lines and charges", added, "the net amount", invoice.net))
        wrong = [(parts, added, name, stated) for parts, added, name, stated in sums if abs(added - stated) > CENT]
        size = sum((abs(added - stated) for _, added, _, stated in wrong), ZERO)
        if abs(invoice.rounding) >= 1:
            wrong.append(("rounding can explain", ZERO, "its rounding", invoice.rounding))
            size += abs(invoice.rounding)
        if invoice.prepaid * gross < 0 or abs(invoice.prepaid) > abs(gross):
            wrong.append(("the total", gross, "the prepayment", invoice.prepaid))
            size += abs(invoice.prepaid)
        if not self._tolerated("arithmetic", size, invoice.net, ZERO):
            text = " ".join(
                f"{parts.capitalize()}: {self._money(a)}; but {name} is {self._money(s)}."
                for parts, a, name, s in wrong
            )
            yield Difference("arithmetic", size, text, [self.heading, working(text)])

    def _tolerated(self, code: Code, gap: Decimal, base: Decimal, rounding: Decimal) -> bool:
        tolerance = self.payables.tolerance(self.invoice.vendor, code)
        return gap <= rounding or (tolerance is not None and tolerance.body.allows(gap, base))

    def _money(self, amount: Decimal) -> str:
        return show_money(amount, self.invoice.currency)


def _unchanged(one: Invoice, other: Invoice) -> bool:
    """Whether nothing that matters was corrected. Another file format, or a detail left out, is no correction."""
    details = [(getattr(one, name), getattr(other, name)) for name in ("currency", "ibans", "terms_days")]
    same_details = all(a == b for a, b in details if a and b)
    return same_details and (one.payable, orders_named(one)) == (other.payable, orders_named(other))


def _source(seen: Seen) -> Source:
    """Quoted without its status, which changes while this report does not."""
    account = invoice_account(seen.invoice)
    return recorded(seen.record, account) if seen.record else quoted(account, seen.file)
