"""An invoice as a whole: who sent it, whether it came before, where it is to be paid, its tax and its sums."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from core.desks.ap.case import Bill, Invoice, signed, to_cents
from core.desks.ap.records.books import Vendor, account_number, invoice_account, orders_named
from core.desks.ap.records.exceptions import CENT, ZERO, Code, Difference
from core.desks.ap.records.terms import MonthTerms
from core.desks.ap.rules.allocation import Share
from core.desks.ap.rules.identity import Identity, likeness
from core.desks.ap.rules.payables import EarlierInvoice, Payables
from core.desks.ap.rules.repeats import is_a_further_delivery
from core.evidence.figures import plain, show_money, show_number
from core.evidence.findings import Source, quoted, recorded, working
from core.evidence.records import Record

HIGHEST_TAX_RATE = 30  # per cent; above any country's standard rate, for orders that name none
_NEAR_NAME = 0.75  # of difflib's likeness: a slip of the hand, and not another firm of the same trade
_CAME_BEFORE: dict[Code, str] = {
    "duplicate": "The same vendor and number came before",
    "suspected_duplicate": "A like number came before",
}


@dataclass(frozen=True)
class HeaderChecks:
    bill: Bill
    payables: Payables

    @property
    def invoice(self) -> Invoice:
        return self.bill.invoice

    @cached_property
    def _identity(self) -> Identity:
        return Identity.of(self.invoice)

    @cached_property
    def _alike(self) -> list[EarlierInvoice]:
        return [seen for seen in self.payables.alike(self.invoice) if self._is_another(seen)]

    @cached_property
    def originals(self) -> list[EarlierInvoice]:
        return self.payables.originals(self.invoice)

    def _is_another(self, seen: EarlierInvoice) -> bool:
        return all(seen is not original for original in self.originals)

    @cached_property
    def heading(self) -> Source:
        return quoted(invoice_account(self.invoice), self.bill.file)

    def duplicates(self) -> Iterator[Difference]:
        """A rejected invoice that comes again unchanged is a duplicate. One that was corrected is not."""
        earlier = [s for s in self._alike if not s.rejected or _unchanged(s.invoice, self.invoice)]
        for seen in self.replaced():
            if seen.awaits_recovery:
                text = f"It would replace {seen.invoice.number}, which was paid and has not been recovered."
                yield Difference("suspected_duplicate", abs(self.invoice.payable), text, [self.heading, _source(seen)])
                return
        for code, lead in _CAME_BEFORE.items():
            if twins := [seen for seen in earlier if likeness(self._identity, seen.identity) == code]:
                yield self._came_before(code, lead, twins)
                return

    def repeats(self, shares: Sequence[Share]) -> Iterator[Difference]:
        """The same amount, with a like number or with the same order and lines."""
        invoice, amounts = self.invoice, self.payables.same_amount(self.invoice)
        lead = "A like number came before, with the same amount"
        twins = [seen for earlier in amounts for seen in earlier.like_numbered(invoice) if not seen.rejected]
        if not twins:
            lead = "The same order and lines were billed before"
            twins = [seen for earlier in amounts for seen in earlier.on_the_same_order(invoice) if not seen.rejected]
            together = all(seen.is_listed_with(self.bill) for seen in twins)
            if not twins or is_a_further_delivery(invoice, [seen.invoice for seen in twins], shares, together):
                return
        yield self._came_before("suspected_duplicate", lead, twins)

    def _came_before(self, code: Code, lead: str, twins: Sequence[EarlierInvoice]) -> Difference:
        twin = twins[0].invoice
        text = f"{lead}: {twin.number} of {twin.date}, for {show_money(twin.payable, twin.currency)}."
        return Difference(code, abs(self.invoice.payable), text, [self.heading, *map(_source, twins[:3])])

    def replaced(self) -> list[EarlierInvoice]:
        rejected = [s for s in self._alike if s.rejected and not _unchanged(s.invoice, self.invoice)]
        return [seen for seen in rejected if likeness(self._identity, seen.identity) == "duplicate"]

    def vendor(self) -> Iterator[Difference]:
        if record := self.payables.vendors.named(self.invoice.vendor):
            yield from self._account(record)
            yield from self._terms(record)
            return
        text = f"{self.invoice.vendor} is not among the vendors."
        for name in difflib.get_close_matches(self.invoice.vendor, self.payables.vendors.names, 1, _NEAR_NAME):
            text += f" The nearest name is {name}."
        yield Difference("unknown_vendor", None, text, [self.heading])

    def tax(self, shares: Sequence[Share]) -> Iterator[Difference]:
        """At the order's rates where it has them, else at the invoice's own. Each line may round by a cent."""
        invoice = self.invoice
        stated, net = signed(invoice, invoice.tax or ZERO), signed(invoice, invoice.net)
        if invoice.includes_tax:
            yield from self._tax_within(shares)
            return
        by_order = [(s.amount, rate) for s in shares if (rate := s.position.ordered.tax_rate) is not None]
        if shares and len(by_order) == len(shares):
            # The order does not say how freight or a discount is taxed: at no rate or at its highest will do.
            rest = net - sum(amount for amount, _ in by_order)
            on_the_rest = rest * max(rate for _, rate in by_order) / 100
            orders = [recorded(share.position.record) for share in shares[:3]]
            yield from self._tax_at_rates(stated, by_order, on_the_rest, orders)
        elif invoice.tax_bands and all(band.rate <= HIGHEST_TAX_RATE for band in invoice.tax_bands):
            by_band = [(signed(invoice, band.taxable), band.rate) for band in invoice.tax_bands]
            yield from self._tax_at_rates(stated, by_band, ZERO, [])
        elif abs(stated) * 100 > abs(net) * HIGHEST_TAX_RATE or stated * net < 0:
            text = f"Tax of {self._money(stated)} cannot be due on {self._money(invoice.net)}."
            yield Difference("tax", abs(stated), text, [self._quoted_tax()])

    def arithmetic(self) -> Iterator[Difference]:
        slips = list(self._slips())
        size = sum((size for size, _ in slips), ZERO)
        if not self._tolerated("arithmetic", size, self.invoice.net, ZERO):
            text = " ".join(text for _, text in slips)
            yield Difference("arithmetic", size, text, [self.heading, working(text)])

    def _account(self, vendor: Record[Vendor]) -> Iterator[Difference]:
        on_file = vendor.body.iban
        if (others := list(map(account_number, self.invoice.ibans))) and not any(map(vendor.body.holds, others)):
            text = f"It asks for payment to {', '.join(others)}; the vendor's account is {on_file or 'not on file'}."
            printed = quoted(", ".join(self.invoice.ibans), self.bill.file)
            yield Difference("bank_changed", None, text, [printed, recorded(vendor)])

    def _terms(self, vendor: Record[Vendor]) -> Iterator[Difference]:
        printed, agreed = self.invoice.terms_days, vendor.body.days_to_pay(self.invoice.date)
        if printed is None or agreed is None or self.invoice.kind == "credit_note":
            return
        by_month = MonthTerms.of(vendor.body.month_terms) if vendor.body.month_terms else None
        if by_month and not self.invoice.due and printed and printed == by_month.wait + by_month.days:
            return  # of "30 days after end of month", a page gives only the count
        days = Decimal(abs(printed - agreed))
        if not self._tolerated("terms", days, Decimal(agreed), ZERO):
            text = f"It prints terms of {printed} days; the vendor's are {agreed}."
            yield Difference("terms", days, text, [quoted(f"{printed} days", self.bill.file), recorded(vendor)])

    def _tax_at_rates(
        self, stated: Decimal, parts: list[tuple[Decimal, Decimal]], on_the_rest: Decimal, sources: list[Source]
    ) -> Iterator[Difference]:
        """Each part is an amount and its rate."""
        on_parts = sum((amount * rate / 100 for amount, rate in parts), ZERO)
        expected = min(on_parts + on_the_rest, on_parts, key=lambda tax: abs(stated - tax))
        gap = abs(stated - expected)
        if self._tolerated("tax", gap, expected, CENT * max(len(self.invoice.lines), len(parts))):
            return
        terms = [f"{show_number(amount, 2)} × {plain(rate)}%" for amount, rate in parts]
        if expected != on_parts:
            terms.append("tax on the rest")
        steps = working(f"{' + '.join(terms)} = {show_number(expected, 2)}")
        said = "It states no tax" if self.invoice.tax is None else f"Tax is {self._money(stated)}"
        text = f"{said}, where {self._money(expected)} is due."
        yield Difference("tax", to_cents(gap), text, [self._quoted_tax(), *sources, steps])

    def _tax_within(self, shares: Sequence[Share]) -> Iterator[Difference]:
        """The order's tax was taken out of the total. Only a round remainder bears out that it was in there."""
        taken = abs(self.invoice.net) - abs(sum((share.amount for share in shares), ZERO))
        if any(share.position.ordered.tax_rate for share in shares) and not all(share.is_round for share in shares):
            text = f"It states only a total. Less the order's tax of {self._money(taken)}, that is no round quantity."
            orders = [recorded(share.position.record) for share in shares[:3]]
            yield Difference("tax", to_cents(abs(taken)), text, [self.heading, *orders])

    def _quoted_tax(self) -> Source:
        return quoted(f"Tax {plain(self.invoice.tax or ZERO)}", self.bill.file)

    def _slips(self) -> Iterator[tuple[Decimal, str]]:
        """Each sum that does not add up: by how much, and in words."""
        invoice = self.invoice
        taxed = invoice.net + (invoice.tax or 0)
        gross = taxed if invoice.gross is None else invoice.gross
        if invoice.lines:
            added = sum([line.amount for line in invoice.lines] + [charge.amount for charge in invoice.charges], ZERO)
            yield from self._slip("Its lines and charges", added, "the net amount", invoice.net)
        yield from self._slip("Net and tax", taxed, "the total", gross)
        due = gross - invoice.prepaid + invoice.rounding
        yield from self._slip("The total less prepayments", due, "the amount payable", invoice.payable)
        if abs(invoice.rounding) >= 1:
            yield abs(invoice.rounding), f"{self._money(invoice.rounding)} is too much to be rounding."
        if invoice.prepaid * gross < 0 or abs(invoice.prepaid) > abs(gross):
            text = f"A prepayment of {self._money(invoice.prepaid)} cannot be part of {self._money(gross)}."
            yield abs(invoice.prepaid), text

    def _slip(self, parts: str, added: Decimal, name: str, stated: Decimal) -> Iterator[tuple[Decimal, str]]:
        if abs(added - stated) > CENT:
            yield abs(added - stated), f"{parts}: {self._money(added)}; but {name} is {self._money(stated)}."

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


def _source(seen: EarlierInvoice) -> Source:
    """Quoted without its status, which changes while this report does not."""
    account = invoice_account(seen.invoice)
    return recorded(seen.record, account) if seen.record else quoted(account, seen.file)
