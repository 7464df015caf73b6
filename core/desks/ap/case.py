"""An invoice to check, and what the workspace sets for its queue."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from core.engine.cases import Case, Thresholds, typed_amount
from core.evidence.digests import digest
from core.evidence.figures import plain
from core.evidence.readings import Reading
from core.intake.amounts import read_currency

Limit = Annotated[Decimal, Field(ge=0), BeforeValidator(typed_amount)]
Kind = Literal["invoice", "credit_note", "receipt", "statement", "pro_forma", "other"]
Means = Literal["transfer", "cheque", "direct_debit", "card", "cash", "unknown"]
KIND_WORDS: dict[Kind, str] = {
    "invoice": "invoice",
    "credit_note": "credit note",
    "receipt": "receipt",
    "statement": "statement",
    "pro_forma": "pro forma",
    "other": "other document",
}


def to_cents(amount: Decimal, rounding: str = ROUND_HALF_UP) -> Decimal:
    """Unlike `quantize`, it takes an amount of any size."""
    return amount.scaleb(2).to_integral_value(rounding).scaleb(-2)


class Stated(BaseModel):
    """As a file states it. Nothing is checked or corrected: that is the work of the rules."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Line(Stated):
    order: str | None = None  # where it differs from line to line
    line: str | None = None  # the order's line that it bills, never the invoice's own numbering
    item: str | None = None  # the buyer's code for it, else the seller's
    description: str | None = None
    quantity: Decimal | None = None
    unit: str | None = None  # in words, or a code of UN/ECE Recommendation 20
    unit_price: Decimal | None = None  # net, for one unit
    amount: Decimal  # net, as stated
    tax_rate: Decimal | None = None  # per cent


class Charge(Stated):
    """On the invoice as a whole, such as freight. An allowance is negative."""

    reason: str
    amount: Decimal


class TaxBand(Stated):
    taxable: Decimal
    rate: Decimal  # per cent
    tax: Decimal


class EarlyDiscount(Stated):
    """What may be taken off for paying by a day."""

    percent: Decimal
    until: datetime.date
    amount: Decimal


class Invoice(Stated):
    """Signs are as printed: a credit note of type 381 is positive, and a negative invoice is negative."""

    kind: Kind = "invoice"  # also credit_note where the gross total is negative
    number: str
    date: datetime.date
    vendor: str
    currency: str | None = None
    order: str | None = None
    net: Decimal  # lines and charges, before tax
    tax: Decimal | None = None
    gross: Decimal | None = None
    includes_tax: bool = False  # its table gives only a total with tax, which then stands in `net` and its line too
    prepaid: Decimal = Decimal(0)  # paid already, and so not in `payable`
    rounding: Decimal = Decimal(0)
    payable: Decimal
    lines: list[Line] = []
    charges: list[Charge] = Field(default_factory=list)
    tax_bands: list[TaxBand] = Field(default_factory=list)
    ibans: list[str] = []  # the accounts that it asks to be paid into
    terms_days: int | None = None
    due: datetime.date | None = None
    refers_to: str | None = None  # the invoice that it credits or corrects
    marked: Literal["paid", "part_paid", "void", "on_hold"] | None = None  # by its page, or the exporting system
    type_code: str | None = None  # of UNTDID 1001
    is_copy: bool = False  # it says so itself
    corrects: str | None = None  # the invoice that it replaces in full
    trading_name: str | None = None  # the vendor's, beside its legal name
    buyer: str | None = None  # empty where an e-invoice names none; a table of our own has no place for one
    payee: str | None = None  # where it names one beside the vendor
    means: Means | None = None
    means_code: str | None = None  # of UNTDID 4461
    payment_reference: str | None = None
    discount: EarlyDiscount | None = None
    remarks: tuple[str, ...] = ()  # notes that speak of its payment, and that its fields do not bear out
    repeated_rows: tuple[str, ...] = ()  # on each row of its table that was taken for a copy, and left out


def signed(invoice: Invoice, amount: Decimal) -> Decimal:
    """A credit may be printed as positive or as negative. Here it is always negative."""
    return -amount if invoice.kind == "credit_note" and invoice.net > 0 else amount


class Bill(Case):
    desk: ClassVar[str] = "ap"

    id: str
    file: str
    invoice: Invoice
    readings: tuple[Reading, ...] = Field(default=(), exclude=True)  # of a printed page; the report keeps them
    table: str | None = None  # the digest of the table that lists it

    @staticmethod
    def id_of(file_digest: str, row: str = "") -> str:
        return "q-" + digest(f"{file_digest} {row}", 14)

    @classmethod
    def of(cls, invoice: Invoice, file: str, file_digest: str, row: str = "") -> "Bill":
        """Its id comes from the file's bytes, so that the very same file is the very same invoice."""
        return cls(id=cls.id_of(file_digest, row), file=file, invoice=invoice)


def _currency(text: str | None) -> str | None:
    if not (text and text.strip()):
        return None
    if code := read_currency(text.strip()):
        return code
    raise ValueError(f"{text} is not a currency. Use a code such as USD")


@lru_cache(maxsize=64)
def _by_currency(text: str) -> dict[str, Decimal]:
    found = {}
    for pair in filter(str.strip, re.split(r";|,(?=\s*[A-Za-z])", text)):
        code, _, number = pair.partition("=")
        if not (currency := _currency(code)) or not (value := typed_amount(number)) or value <= 0:
            raise ValueError(f"{pair.strip()} is not a currency and a number above zero, as in USD=0.92")
        found[currency] = value
    return found


def _in_order(text: str) -> str:
    return "; ".join(f"{code}={plain(value)}" for code, value in _by_currency(text).items())


ByCurrency = Annotated[str, AfterValidator(_in_order)]


class ApThresholds(Thresholds):
    ceiling: Limit = Field(
        default=Decimal(10_000), title="Invoice ceiling", description="From this total on, a person approves."
    )
    currency: Annotated[str | None, BeforeValidator(_currency)] = Field(
        default=None, title="Currency of the limits", description="If blank, that of most of your orders."
    )
    rates: ByCurrency = Field(
        default="", title="Rates", description="What one unit is worth in the limits' currency: USD=0.92; KWD=3"
    )
    ceilings: ByCurrency = Field(
        default="", title="Ceilings in other currencies", description="Such as JPY=1500000. The caps scale with it."
    )
    cap_per_invoice: Limit = Field(
        default=Decimal(100), title="Cap per invoice", description="The most in exceptions that clears by itself."
    )
    cap_per_vendor_month: Limit = Field(default=Decimal(500), title="Cap per vendor and month")
    approvals_needed: int = Field(default=3, ge=3, le=100, title="Approvals that make a precedent")
    precedent_months: int = Field(default=18, ge=1, le=120, title="Months until a precedent ages out")
    shadow: bool = Field(default=False, title="Shadow mode", description="Only recommend: nothing clears by itself.")

    def rate_of(self, currency: str | None) -> Decimal | None:
        """What one unit of it counts for against the limits, where that is known."""
        if not (currency and self.currency) or currency == self.currency:
            return Decimal(1)
        ceiling = _by_currency(self.ceilings).get(currency)
        return self.ceiling / ceiling if ceiling else _by_currency(self.rates).get(currency)
