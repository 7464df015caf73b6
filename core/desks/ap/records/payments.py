"""Payment batches, and the company's own accounts that they are paid from."""

import datetime
import re
from decimal import Decimal
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from stdnum import bic, iban
from stdnum.us import rtn

from core.desks.ap.case import to_cents
from core.desks.ap.records.books import Account
from core.evidence.figures import plain
from core.evidence.records import Body, Standing
from core.evidence.wording import counted

BankFormat = Literal["sepa", "nacha"]
Format = Literal["csv", "sepa", "nacha"]
FORMATS: dict[Format, str] = {"csv": "CSV", "sepa": "SEPA", "nacha": "NACHA"}


def in_cents(amount: Decimal) -> Decimal:
    """With two decimals, or all that it has."""
    return Decimal(f"{amount + 0:.2f}" if amount == to_cents(amount) else plain(amount))


class Payer(Body):
    """Who pays, as the bank knows them. There is one for each kind of bank file."""

    kind: ClassVar[str] = "payers"
    standing: ClassVar[Standing] = Standing.BOOK

    format: BankFormat
    name: Annotated[str, Field(pattern=r"\w")]
    iban: Account | None = None
    bic: Account | None = None
    routing: Account | None = None
    company_id: Account | None = None  # the bank gives it, and knows the account by it
    bank: str | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        needs = {
            "sepa": {
                "a valid IBAN": iban.is_valid(self.iban or ""),
                "a valid BIC": bic.is_valid(self.bic or ""),
            },
            "nacha": {
                "a valid routing number": rtn.is_valid(self.routing or ""),
                "a company ID of ten characters": bool(re.fullmatch("[A-Z0-9]{10}", self.company_id or "")),
                "the bank's name": bool(self.bank),
            },
        }
        if missing := [what for what, given in needs[self.format].items() if not given]:
            raise ValueError(f"a {FORMATS[self.format]} file needs {' and '.join(missing)}")
        return self

    def natural_key(self) -> str:
        return self.format

    def account(self) -> str:
        if self.format == "sepa":
            return f"SEPA transfers are paid by {self.name} from {self.iban}, at {self.bic}."
        return f"ACH payments are paid by {self.name}, company ID {self.company_id}, at {self.bank} ({self.routing})."


class Payment(BaseModel):
    """One transfer: a vendor's invoices in one currency, less its credits."""

    model_config = ConfigDict(frozen=True)

    id: str
    vendor: str
    account: str | None  # none for a cheque
    amount: Decimal
    currency: str | None
    ids: list[str]  # of its invoices, in the queue
    invoices: list[str]
    references: list[str]  # what the vendor knows each invoice by


class BatchLine(BaseModel):
    """A row of the CSV file. `import invoices` reads this layout, so that a batch can come back as posted."""

    model_config = ConfigDict(frozen=True)

    batch: int
    invoice: str
    vendor: str
    date: datetime.date
    order: str | None
    amount: Decimal
    tax: Decimal | None
    payable: Decimal  # what is paid, after what is withheld
    currency: str | None
    iban: str | None
    due: datetime.date | None
    approved_by: str | None
    withheld: Decimal  # an early-payment discount, and what a reviewer did not approve
    transfer_id: str | None = None
    transferred: Decimal | None = None  # on a transfer's first row alone, so that the column adds up
    remittance: str
    expense_account: str | None
    approver: str | None


class Batch(Body):
    """What was sent to the bank, as it was sent."""

    kind: ClassVar[str] = "batches"
    standing: ClassVar[Standing] = Standing.BOOK
    verbatim: ClassVar[tuple[str, ...]] = ("lines", "payments", "bank_file")  # made of masked invoices
    retractable: ClassVar[bool] = False

    number: int
    format: Format = "csv"
    lines: list[BatchLine]
    payments: list[Payment] = []
    bank_file: str | None = None
    closed_on: datetime.date | None = None
    handed_over: bool = False  # its file was written, printed or downloaded
    void: bool = False

    @property
    def file_name(self) -> str:
        return f"batch-{self.number}.{ {'csv': 'csv', 'sepa': 'xml', 'nacha': 'ach'}[self.format] }"

    def natural_key(self) -> str:
        return str(self.number)

    def account(self) -> str:
        state = " It is void." if self.void else ""
        return f"Batch {self.number}, as {FORMATS[self.format]}: {counted(len(self.lines), 'invoice')}.{state}"

    def labels(self) -> set[str]:
        labels = {f"number:{self.number}"}
        return labels if self.handed_over or self.void else labels | {f"unfetched:{self.number}"}

    def happened_at(self) -> datetime.date | None:
        return self.closed_on
