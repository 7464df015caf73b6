"""The books: own companies, vendors, tolerances, orders, receipts, posted invoices and recurring approvals."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from core.desks.ap.case import KIND_WORDS, Invoice
from core.desks.ap.records.exceptions import Code
from core.desks.ap.records.terms import MonthTerms
from core.errors import BadInput
from core.evidence.figures import plain, show_money
from core.evidence.records import Body, Money, Number, Standing, bare_name, slug

ALL_VENDORS = "*"
_NO_NUMBER = re.compile(r"n\W?a\W?|none|null|nil|tbd|unknown|no (?:po|order|number)|[\W_]*", re.IGNORECASE)
Per = Literal["unit", "total"]
Period = Literal["week", "fortnight", "month", "quarter", "half_year", "year"]
PERIOD_DAYS: dict[Period, int] = {"week": 7, "fortnight": 14, "month": 30, "quarter": 91, "half_year": 182, "year": 365}


@lru_cache(maxsize=65536)
def reference(text: str | None) -> str | None:
    """A number as written, or None for the ways in which people write that there is none."""
    return None if text is None or _NO_NUMBER.fullmatch(text.strip()) else text.strip()


def account_number(text: str) -> str:
    return re.sub(r"[\s-]", "", text).upper()


@lru_cache(maxsize=65536)
def vendor_label(name: str | None) -> str:
    return f"vendor:{bare_name(name) if name else ALL_VENDORS}"


@lru_cache(maxsize=65536)
def order_label(order: str) -> str:
    """`po 1` is `PO-1`, but `PO-1-11` is not `PO-11-1`."""
    return "order:" + re.sub(r"(?<!\d)-|-(?!\d)", "", slug(order))


@lru_cache(maxsize=65536)
def line_number(text: str) -> str:
    """An ERP's `00010` is the vendor's `10`, and a data frame's `10.0`."""
    if re.fullmatch(r"\d{1,12}(?:\.0+)?|\d(?:\.\d{1,9})?[eE]\+0\d", text):
        return plain(Decimal(text))
    return text.casefold()


def discounted(price: Decimal, percent: Decimal | None) -> Decimal:
    return price * (100 - percent) / 100 if percent else price


def orders_named(invoice: Invoice) -> set[str]:
    return {order for order in map(reference, [invoice.order, *(line.order for line in invoice.lines)]) if order}


def invoice_account(invoice: Invoice) -> str:
    kind = KIND_WORDS[invoice.kind].capitalize()
    order = f", order {invoice.order}" if invoice.order else ""
    payable = show_money(invoice.payable, invoice.currency)
    return f"{kind} {invoice.number} of {invoice.date} from {invoice.vendor}{order}: {payable}."


class _Book(Body):
    standing: ClassVar[Standing] = Standing.BOOK


Account = Annotated[str, AfterValidator(account_number)]


def _month_terms(text: str) -> str:
    try:
        return str(MonthTerms.of(text))
    except ValueError:
        raise ValueError('this must be like "10 days after end of month" or "day 20 of next month"') from None


class Company(_Book):
    """One of the workspace's own: an invoice may be addressed to it."""

    kind: ClassVar[str] = "companies"

    company: str
    other_names: tuple[str, ...] = ()

    def natural_key(self) -> str:
        return slug(self.company)

    def account(self) -> str:
        names = f" ({', '.join(self.other_names)})" if self.other_names else ""
        return f"{self.company}{names} is one of our companies."


class Vendor(_Book):
    kind: ClassVar[str] = "vendors"

    vendor: str
    iban: Account | None = None
    terms_days: int | None = Field(default=None, ge=0)
    on_hold: bool = False
    pending_iban: Account | None = None  # from an import, until a manager confirms it
    status: Literal["active", "inactive", "blocked"] = "active"
    payment_method: Literal["transfer", "cheque", "direct_debit", "card", "cash"] | None = None
    code: str | None = None  # in the accounting system
    other_names: tuple[str, ...] = ()
    month_terms: Annotated[str, AfterValidator(_month_terms)] | None = None  # where it has no count of days
    other_ibans: tuple[Account, ...] = ()  # an invoice may name them, and they are not paid into
    pending_others: tuple[Account, ...] = ()  # those among them that a manager has yet to confirm

    @property
    def waiting_accounts(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.pending_iban, *self.pending_others])))

    def days_to_pay(self, dated: date) -> int | None:
        """By its terms, for an invoice of that day."""
        if self.terms_days is not None or not self.month_terms:
            return self.terms_days
        return (MonthTerms.of(self.month_terms).due(dated) - dated).days

    @property
    def stopped(self) -> str | None:
        """What it is, where that stops its invoices: on hold, inactive or blocked."""
        return "on hold" if self.on_hold else None if self.status == "active" else self.status

    def holds(self, account: str) -> bool:
        """An invoice may print a US account without its routing number."""
        others = set(self.other_ibans) - set(self.waiting_accounts)
        return self.iban is not None and account in (self.iban, self.iban.partition("/")[2], *others)

    @property
    def aliases(self) -> list[str]:
        """Exports name a vendor by its code, or by its code and its name together."""
        return [*self.other_names, *([self.code, f"{self.code} {self.vendor}"] if self.code else [])]

    def imported_over(self, stored: Self) -> Self:
        if bare_name(self.vendor) != bare_name(stored.vendor):
            raise BadInput("A vendor cannot be renamed, since its account would go with it. Import the new name.")
        if not (stored.iban or stored.pending_iban):
            return self
        # An account that waits is settled only by confirming or refusing it.
        new = self.pending_iban if self.iban == stored.iban else self.iban
        unconfirmed = tuple(account for account in self.other_ibans if not stored.holds(account))
        waiting = {"pending_iban": new or stored.pending_iban, "pending_others": unconfirmed}
        return self.model_copy(update={"iban": stored.iban, **waiting})

    def without(self, undone: Self, standing: Sequence[Self]) -> Self:
        """An account that rests on an undone import alone is not on file. A manager may still confirm it."""
        if self.iban is None or self.iban != undone.iban or any(other.iban == self.iban for other in standing):
            return self
        waiting = {"pending_iban": self.pending_iban or self.iban, "pending_others": self.other_ibans}
        return self.model_copy(update={"iban": None, **waiting})

    def natural_key(self) -> str:
        return slug(self.vendor)

    def account(self) -> str:
        agreed = self.month_terms if self.terms_days is None else f"{self.terms_days} days"
        terms = f", terms {agreed}" if agreed else ""
        others = "".join(f", also {account}" for account in self.other_ibans if self.holds(account))
        pending = f" A change to {self.pending_iban} awaits confirmation." if self.pending_iban else ""
        pending += "".join(f" The further account {account} awaits confirmation." for account in self.pending_others)
        held = f", {self.stopped}" if self.stopped else ""
        method = f", paid by {self.payment_method.replace('_', ' ')}" if self.payment_method else ""
        names = ", ".join(filter(None, [self.code, *self.other_names]))
        name = f"{self.vendor} ({names})" if names else self.vendor
        return f"{name}: account {self.iban or 'not on file'}{others}{terms}{method}{held}.{pending}"


class Tolerance(_Book):
    kind: ClassVar[str] = "tolerances"

    vendor: str | None = None
    exception: Code
    per: Per = "total"
    percent: Money | None = None
    amount: Money | None = None

    @model_validator(mode="after")
    def _means_something(self) -> Self:
        if self.percent is None and self.amount is None:
            raise ValueError("give a percent, an amount or both")
        if self.exception not in ("price", "quantity", "extra_charge", "tax", "terms", "arithmetic"):
            raise ValueError(f"{self.exception} can have no tolerance")
        return self

    def allows(self, excess: Decimal, base: Decimal) -> bool:
        """Exceeding either limit fails."""
        within_percent = self.percent is None or excess * 100 <= self.percent * abs(base)
        return within_percent and (self.amount is None or excess <= self.amount)

    def natural_key(self) -> str:
        return f"{slug(self.vendor or 'all')}/{self.exception}/{self.per}"

    def account(self) -> str:
        limits = [f"{plain(n)}{unit}" for n, unit in ((self.percent, "%"), (self.amount, "")) if n is not None]
        return (
            f"Tolerance on {self.exception} for {self.vendor or 'all vendors'}: {' and '.join(limits)}, per {self.per}."
        )


class OrderLine(_Book):
    kind: ClassVar[str] = "orders"

    order: str
    line: str
    vendor: str
    item: str | None = None
    description: str | None = None
    quantity: Annotated[Number, Field(gt=0)]
    unit_price: Money  # before the discount
    currency: str | None = None
    tax_rate: Annotated[Money, Field(le=100)] | None = None
    match: Literal["three_way", "two_way"] = "three_way"
    status: Literal["open", "draft", "on_hold", "closed", "cancelled"] = "open"
    discount_percent: Annotated[Money, Field(le=100)] | None = None
    unit: str | None = None
    received: Number | None = None  # as the accounting system counted it, like `billed`
    billed: Number | None = None

    @property
    def price(self) -> Decimal:
        """What was agreed for one unit."""
        return discounted(self.unit_price, self.discount_percent)

    def natural_key(self) -> str:
        return f"{self.order}/{line_number(self.line)}"

    def account(self) -> str:
        what = self.item or self.description or "units"
        tax = "" if self.tax_rate is None else f", tax {plain(self.tax_rate)}%"
        price = f"{plain(self.unit_price)} {self.currency or ''}".strip()
        two_way = ", needs no receipt" if self.match == "two_way" else ""
        quantity = f"{plain(self.quantity)} {self.unit or ''}".strip()
        discount = f" less {plain(self.discount_percent)}%" if self.discount_percent else ""
        counts = {"received": self.received, "billed": self.billed}
        so_far = "".join(f", {plain(count)} {word}" for word, count in counts.items() if count is not None)
        status = "" if self.status == "open" else f" Its status is {self.status.replace('_', ' ')}."
        return (
            f"Order {self.order} line {self.line} with {self.vendor}: {quantity} × {what} at "
            f"{price}{discount}{tax}{two_way}{so_far}.{status}"
        )

    def labels(self) -> set[str]:
        return {order_label(self.order), vendor_label(self.vendor)}


class Receipt(_Book):
    kind: ClassVar[str] = "receipts"

    order: str
    line: str | None = None
    item: str | None = None
    received_on: date | None = None
    quantity: Number  # delivered; negative for a return
    rejected: Money = Decimal(0)
    delivery: int = 1  # among that line's deliveries of the day
    status: Literal["done", "pending", "cancelled"] = "done"

    @property
    def accepted(self) -> Decimal:
        return self.quantity - self.rejected if self.status == "done" else Decimal(0)

    @model_validator(mode="after")
    def _rejects_only_what_came(self) -> Self:
        if self.rejected > max(self.quantity, Decimal(0)):
            raise ValueError("more was rejected than was delivered")
        return self

    def natural_key(self) -> str:
        return (
            f"{self.order}/{line_number(self.line or self.item or '')}/{self.received_on or 'undated'}/{self.delivery}"
        )

    def account(self) -> str:
        when = f" on {self.received_on}" if self.received_on else ""
        rejected = f", {plain(self.rejected)} rejected" if self.rejected else ""
        line = f" line {self.line}" if self.line else ""
        status = "" if self.status == "done" else f" It is {self.status}, and does not count."
        return f"Order {self.order}{line}: {plain(self.quantity)} delivered{when}{rejected}.{status}"

    def labels(self) -> set[str]:
        return {order_label(self.order)}

    def happened_at(self) -> date | None:
        return self.received_on


class Posted(_Book):
    """An invoice that the accounting system has already booked."""

    kind: ClassVar[str] = "invoices"

    invoice: Invoice
    status: Literal["posted", "paid", "part_paid", "on_hold", "draft", "void"] = "posted"
    paid: Money | None = None

    @property
    def is_booked(self) -> bool:
        """A draft or a void bill uses up no order, and makes no duplicate."""
        return self.status not in ("draft", "void")

    def to_check(self) -> Invoice:
        """As an invoice for the queue, which must not pay again what was paid."""
        invoice = self.invoice
        paid = invoice.payable if self.status == "paid" else (self.paid or Decimal(0)).copy_sign(invoice.payable)
        stops_it = self.status not in ("posted", "draft") and not (self.status == "part_paid" and paid)
        marked = self.status if stops_it else None
        return invoice.model_copy(
            update={"marked": marked, "prepaid": paid or Decimal(0), "payable": invoice.payable - paid}
        )

    def natural_key(self) -> str:
        invoice = self.invoice
        unnumbered = "" if reference(invoice.number) else f"/{invoice.order or plain(invoice.net)}"
        return f"{slug(invoice.vendor)}/{invoice.number}/{invoice.date}{unnumbered}"

    def account(self) -> str:
        part = (
            f", with {show_money(self.paid, self.invoice.currency)} paid" if self.paid and self.status != "paid" else ""
        )
        return f"{invoice_account(self.invoice)} {self.status.replace('_', ' ').capitalize()}{part}."

    def labels(self) -> set[str]:
        return {vendor_label(self.invoice.vendor)}

    def happened_at(self) -> date:
        return self.invoice.date


class Recurring(_Book):
    """A manager's approval that stands in for an order: rent, say, once a month."""

    kind: ClassVar[str] = "recurring"

    vendor: str
    amount: Money  # the most, with tax
    currency: str | None = None
    period: Period = "month"
    until: date | None = None
    least: Money | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.least is not None and self.least > self.amount:
            raise ValueError("the least that a bill may be is above the most")
        return self

    def covers(self, total: Decimal) -> bool:
        return (self.least or 0) <= total <= self.amount

    def period_of(self, day: date) -> int:
        """Periods are the calendar's, and a week begins on Monday."""
        days = PERIOD_DAYS[self.period]
        if self.period in ("week", "fortnight"):
            return (day.toordinal() - 1) // days
        return (day.year * 12 + day.month - 1) // (days // PERIOD_DAYS["month"])

    def natural_key(self) -> str:
        return slug(self.vendor)

    def account(self) -> str:
        until = f", until {self.until}" if self.until else ""
        least = "" if self.least is None else f"from {show_money(self.least, self.currency)} "
        return (
            f"{self.vendor} may bill {least}up to {show_money(self.amount, self.currency)} once a "
            f"{self.period.replace('_', ' ')} with no order{until}."
        )


class Pack(_Book):
    """A person said how the unit that a vendor bills stands to the one that was ordered."""

    kind: ClassVar[str] = "packs"

    key: str
    text: str
    size: Annotated[Number, Field(ge=1)] | None = None  # of the smaller unit in the larger

    def natural_key(self) -> str:
        return self.key

    def account(self) -> str:
        return f"{self.text} The larger holds {plain(self.size) if self.size else 'some'} of the smaller."


class Layout(_Book):
    """A person confirmed that a PDF of this layout was read rightly."""

    kind: ClassVar[str] = "layouts"

    layout: str
    read_as: str | None  # the vendor's name as the reader found it
    vendor: str
    fixed_text: tuple[str, ...] = ()  # a digest of each phrase, stamp and picture on the pages that were confirmed

    def natural_key(self) -> str:
        return f"{self.layout}/{slug(self.read_as or '')}"

    def account(self) -> str:
        return f"PDFs of the layout {self.layout} are from {self.vendor}, and were read rightly."
