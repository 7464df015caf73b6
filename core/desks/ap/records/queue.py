"""An invoice's place in the queue, from its arrival to its payment."""

from datetime import date
from decimal import Decimal
from typing import ClassVar, Literal, Self

from core.desks.ap.case import Bill, Invoice, signed
from core.desks.ap.records.books import Pack, invoice_account, vendor_label
from core.desks.ap.records.exceptions import Code
from core.evidence.records import Body, Number, Standing, bare_name

PRODUCT = "Precedent"  # who decided an auto-approval
Verdict = Literal["auto_approve", "recommend_approve", "hold", "escalate", "recommend_reject"]
# filed: it is no bill, and is kept unpaid. settled: it is accepted, and is paid otherwise than by our transfer.
Status = Literal["open", "escalated", "approved", "rejected", "replaced", "filed", "settled"]
SettledBy = Literal["direct_debit", "card", "cash", "paid", "original"]  # the last: the invoice that it corrects


def buyer_label(name: str) -> str:
    """Of the invoices to that buyer which a person approved."""
    return f"buyer:{bare_name(name)}"


class Queued(Body):
    """An invoice that was checked here. Its revisions are the audit trail, each naming the report of that moment."""

    kind: ClassVar[str] = "queue"
    standing: ClassVar[Standing] = Standing.BOOK
    retractable: ClassVar[bool] = False  # or it could be paid a second time

    id: str
    sequence: int
    file: str
    invoice: Invoice
    arrived_on: date
    table: str | None = None  # the digest of the table that lists it
    verdict: Verdict
    exceptions: dict[Code, Number | None]  # each with its size
    reasoning: str  # a digest of the report's claims, so that judging afresh writes only what changed
    report: str
    booked_to: str | None = None  # the order that it matched, where it names a wrong one
    status: Status = "open"
    automatic: bool = False
    decided_by: str | None = None
    decided_on: date | None = None
    note: str | None = None
    batch: int | None = None
    paid_to: str | None = None
    due: date | None = None
    recovery: Literal["open", "done"] | None = None
    settled_by: SettledBy | None = None
    paid_before: Number = Decimal(0)  # on the invoice that it corrects
    charges: tuple[str, ...] = ()  # the wordings of its extra charges
    packs: tuple[Pack, ...] = ()  # the sizes that were not known, as its prices suggest them
    # By order line: what only the order's own count showed as billed, when this first billed that line.
    billed_unseen: dict[str, Number] = {}
    cautions: tuple[str, ...] = ()  # the codes of what else spoke against paying it, when it was last judged
    reopened: bool = False  # a decision was taken back, so only a person decides it now
    approved_amount: Number | None = None  # where that is less than the payable
    discount_taken: Number = Decimal(0)
    expense_account: str | None = None
    approver: str | None = None  # who answers for the cost

    @property
    def undecided(self) -> bool:
        return self.status in ("open", "escalated")

    @property
    def auto_approved(self) -> bool:
        """And not undone since."""
        return self.automatic and self.accepted

    @property
    def accepted(self) -> bool:
        """It counts as billed, whoever pays it."""
        return self.status in ("approved", "settled")

    def approved(self) -> Self:
        """As an approval leaves it. A correction to less than was paid raises a recovery of the difference."""
        overpaid = self.settled_by == "original" and self.payable < 0
        status = "settled" if self.settled_by else "approved"
        return self.model_copy(update={"status": status, "recovery": "open" if overpaid else self.recovery})

    @property
    def bill(self) -> Bill:
        return Bill(id=self.id, file=self.file, invoice=self.invoice, table=self.table)

    @property
    def payable(self) -> Decimal:
        return signed(self.invoice, self.invoice.payable) - self.paid_before

    @property
    def to_pay(self) -> Decimal:
        return (self.payable if self.approved_amount is None else self.approved_amount) - self.discount_taken

    @property
    def not_approved(self) -> Decimal:
        return Decimal(0) if self.approved_amount is None else self.payable - self.approved_amount

    @property
    def remittance(self) -> str:
        return self.invoice.payment_reference or self.invoice.number

    def natural_key(self) -> str:
        return self.id

    def account(self) -> str:
        by = f" by {self.decided_by} on {self.decided_on}" if self.decided_by else ""
        state = "Waiting in the queue" if self.status == "open" else f"{self.status.capitalize()}{by}"
        return f"{invoice_account(self.invoice)} {state}."

    def labels(self) -> set[str]:
        labels = {vendor_label(self.invoice.vendor), "undecided" if self.undecided else self.status}
        if self.status == "approved" and self.batch is None:
            labels.add("unexported")
        if self.accepted and not self.automatic and self.invoice.buyer:
            labels.add(buyer_label(self.invoice.buyer))
        return labels | ({f"batch:{self.batch}"} if self.batch else set())

    def happened_at(self) -> date:
        return self.invoice.date
