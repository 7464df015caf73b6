"""Payment runs: listing one, closing it as a batch, and voiding that. And the audit trail."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from core.desks.ap.case import signed
from core.desks.ap.records.books import Posted
from core.desks.ap.records.payments import FORMATS, Batch, BatchLine, Format, Payer, Payment, in_cents
from core.desks.ap.records.queue import PRODUCT, Queued
from core.desks.ap.rules import approvals, bank_files
from core.desks.ap.rules.batches import UNTIL_THE_NEXT_RUN, NextBatch, Terms, batch_of
from core.desks.ap.rules.recheck import objections, posted_already
from core.desks.ap.rules.vendors import Vendors
from core.desks.ap.service.coding import coded_as_before
from core.desks.ap.service.queue import refresh, run_of
from core.desks.ap.service.run import vendors_in
from core.engine.answers import lane
from core.engine.callers import Caller, label_counts
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.export import csv_text
from core.evidence.records import Draft
from core.ledger.books import Books
from core.ledger.changes import changing
from core.ledger.records import Records, Revision

_TRAIL_COLUMNS = (
    "when", "who", "what", "id", "invoice", "vendor", "payable", "status", "verdict", "exceptions", "report", "batch",
)  # fmt: skip
_FRIDAY = 4


class Rows(NamedTuple):
    """A table, by column name and as the text of a CSV file."""

    rows: list[dict[str, Any]]
    csv: str


def next_batch(
    caller: Caller,
    *,
    format: Format = "csv",
    due_by: date | None = None,
    pay_on: date | None = None,
    discounts: bool = True,
) -> NextBatch:
    """What `export` would pay, and the approved invoices that it would keep back. Each is checked again."""
    caller.require("viewer", "ap")
    if caller.existing_workspace():
        refresh(caller)
    return _next_batch(caller, _terms(format, due_by, pay_on, discounts))


def export(
    caller: Caller,
    *,
    format: Format = "csv",
    due_by: date | None = None,
    pay_on: date | None = None,
    discounts: bool = True,
    seen: str | None = None,
    write: Callable[[Batch], None] | None = None,
) -> int | None:
    """Close the next batch, and return its number, or None with nothing to pay.

    Nothing is closed if the list's mark is not the one `seen`, or if `write` fails.
    """
    caller.require("analyst", "ap")
    terms = _terms(format, due_by, pay_on, discounts)
    if not (workspace := caller.existing_workspace()):
        return None
    refresh(caller)
    with changing(workspace, caller.actor) as changes:
        run = _next_batch(caller, terms)
        if seen is not None and seen != run.mark:
            raise BadInput("The list has changed since it was shown, so no batch was closed. Look at it again.")
        if not run.ready:
            return None
        closed = Batch(
            number=run.number,
            format=format,
            lines=lines_of(run.ready, run.payments),
            payments=run.payments,
            bank_file=_bank_file(caller, run),
            closed_on=today(),
        )
        drafts = [_draft(closed), *(Draft(item.id, item, item.file) for item in run.ready)]
        changes.save(drafts, f"exported in batch {run.number} on {today()}")
        if write:
            write(closed)
    return run.number


def handed_over(caller: Caller, number: int) -> None:
    """Say that a batch's file was saved or sent. Until then, each export names the batch."""
    caller.require("analyst", "ap")
    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.save([_draft(batch(caller, number).model_copy(update={"handed_over": True}))], "handed over")


def unfetched(caller: Caller) -> list[int]:
    """The closed batches whose file may never have reached anyone."""
    caller.require("viewer", "ap")
    return sorted(map(int, label_counts(caller, Batch, "unfetched:")))


def void(caller: Caller, number: int, note: str = "") -> list[Queued]:
    """Take back a batch that never reached the bank. Its invoices are unpaid again, and its number is not reused."""
    caller.require("manager", "ap")
    workspace = caller.required_workspace()
    with changing(workspace, caller.actor) as changes:
        voided, books = batch(caller, number).model_copy(update={"void": True}), Books(workspace)
        items = _in_order(books, f"batch:{number}")
        vendors = vendors_in(books)
        others = [record.body for record in books.labelled(Queued, vendors.labels(i.invoice.vendor for i in items))]
        freed = approvals.never_paid(items, others, vendors)
        drafts = [_draft(voided), *(Draft(item.id, item, item.file) for item in freed)]
        changes.save(drafts, f"voided batch {number}: {note}".rstrip(": "))
    return freed


def batches(caller: Caller) -> dict[int, int]:
    """The number of each batch that is not void, and how many invoices it holds."""
    caller.require("viewer", "ap")
    return dict(sorted((int(number), count) for number, count in label_counts(caller, Queued, "batch:").items()))


def batch(caller: Caller, number: int) -> Batch:
    """A closed batch. It reads the same however often it is fetched."""
    caller.require("viewer", "ap")
    books = Books(caller.existing_workspace())
    for record in books.labelled(Batch, [f"number:{number}"]):
        if record.body.void:
            raise BadInput(f"Batch {number} was voided by {record.author}. Its file must not go to the bank.")
        return record.body
    if items := _in_order(books, f"batch:{number}"):  # 0.1.0 kept a batch only as a number on its invoices
        return Batch(number=number, lines=lines_of(items, []), handed_over=True)
    raise BadInput(f"There is no batch {number}.")


def batch_file(caller: Caller, number: int) -> Rows:
    """A closed batch's invoices, whichever format it has."""
    return table_of(batch(caller, number).lines)


def file_text(closed: Batch) -> str:
    """In the format in which it was closed."""
    return closed.bank_file or table_of(closed.lines).csv


def table_of(lines: Sequence[BatchLine]) -> Rows:
    return _rows(list(BatchLine.model_fields), [list(line.model_dump().values()) for line in lines])


def lines_of(items: Sequence[Queued], payments: Sequence[Payment]) -> list[BatchLine]:
    transfers = {id: payment for payment in payments for id in payment.ids}
    return [_line(item, transfers.get(item.id)) for item in items]


def audit_trail(caller: Caller) -> Rows:
    """Every check, decision and export, with the report that holds the evidence of that moment."""
    caller.require("viewer", "ap")
    workspace = caller.existing_workspace()
    revisions = Records(workspace).revisions(Queued.kind) if workspace else []
    return _rows(_TRAIL_COLUMNS, [_trail_row(revision) for revision in revisions])


def unpaid(books: Books, vendors: Vendors) -> tuple[list[Queued], dict[str, str]]:
    """The approved invoices that are in no batch, and by id those that the accounting system has too."""
    approved = _in_order(books, "unexported")
    posted = books.labelled(Posted, vendors.labels(item.invoice.vendor for item in approved))
    return approved, posted_already(approved, [record.body for record in posted], vendors)


def _terms(format: Format, due_by: date | None, pay_on: date | None, discounts: bool) -> Terms:
    if format not in FORMATS:
        raise BadInput(f"A batch is written as csv, sepa or nacha, and not {format}.")
    day = today()
    if pay_on and pay_on < day:
        raise BadInput(f"The day of payment, {pay_on}, is past.")
    if format == "nacha":  # today's date would ask for same-day ACH, which costs more
        day += timedelta(7 - day.weekday() if day.weekday() >= _FRIDAY else 1)
    day = pay_on or day
    if format != "csv":  # a bank pays all of its file on one day, while a table gives each row its due date
        due_by = due_by or day + UNTIL_THE_NEXT_RUN
    return Terms(format, day, due_by, discounts)


def _next_batch(caller: Caller, terms: Terms) -> NextBatch:
    books = Books(caller.existing_workspace())
    vendors, history = vendors_in(books), lane(caller, memory=True, save=False)[0]
    assert history
    approved, posted = unpaid(books, vendors)
    ours = [item for item in approved if item.id not in posted]
    judge = run_of(caller, [item.bill for item in ours]).judge_with(history, again=True)
    last = max([*batches(caller), *map(int, label_counts(caller, Batch, "number:"))], default=0)
    approved = coded_as_before(approved, history, vendors)
    return batch_of(last + 1, approved, posted | objections(ours, judge), vendors, terms)


def _bank_file(caller: Caller, run: NextBatch) -> str | None:
    if (format := run.terms.format) == "csv":
        return None
    payer = Records(caller.required_workspace()).get(Payer, format)
    if payer is None or payer.retracted:
        raise BadInput(f"A {FORMATS[format]} file needs your own bank details. A manager enters them under Payments.")
    if format == "sepa":
        return bank_files.sepa(payer.body, run.payments, run.terms.pay_on)
    return bank_files.nacha(payer.body, run.payments, run.terms.pay_on, run.number, datetime.now().astimezone())


def _draft(closed: Batch) -> Draft:
    return Draft(closed.natural_key(), closed, "a payment run")


def _in_order(books: Books, label: str) -> list[Queued]:
    return sorted((record.body for record in books.labelled(Queued, [label])), key=lambda item: item.sequence)


def _line(item: Queued, payment: Payment | None) -> BatchLine:
    invoice = item.invoice
    return BatchLine(
        batch=item.batch or 0,
        invoice=invoice.number,
        vendor=invoice.vendor,
        date=invoice.date,
        order=item.booked_to or invoice.order,
        amount=in_cents(signed(invoice, invoice.net)),
        tax=None if invoice.tax is None else in_cents(signed(invoice, invoice.tax)),
        payable=in_cents(item.to_pay),
        currency=invoice.currency,
        iban=item.paid_to,
        due=item.due,
        approved_by=PRODUCT if item.automatic else item.decided_by,  # after an undo, `decided_by` is who undid it
        withheld=in_cents(item.payable - item.to_pay),
        transfer_id=payment.id if payment else None,
        transferred=payment.amount if payment and payment.ids[0] == item.id else None,
        remittance=item.remittance,
        expense_account=item.expense_account,
        approver=item.approver,
    )


def _trail_row(revision: Revision) -> list[Any]:
    item = Queued.model_validate(revision.body)
    automatic = revision.why == "checked" and item.auto_approved
    who, what = (item.decided_by, "auto-approved") if automatic else (revision.author, revision.why)
    invoice = [item.id, item.invoice.number, item.invoice.vendor, in_cents(item.payable)]
    state = [item.status, item.verdict, " ".join(item.exceptions), item.report, item.batch]
    return [revision.recorded_at.isoformat(timespec="seconds"), who, what, *invoice, *state]


def _rows(columns: Sequence[str], rows: list[list[Any]]) -> Rows:
    return Rows([dict(zip(columns, row, strict=True)) for row in rows], csv_text([columns, *rows]))
