"""The day's files as invoices to check, drafts to confirm, and files that could not be read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, get_args

from core.desks.ap.case import Bill, Invoice, Kind, Line
from core.desks.ap.reading.archive import Unread, unpack
from core.desks.ap.reading.files import is_invoice_file, read_invoice
from core.desks.ap.reading.formats import format_of
from core.desks.ap.reading.importers import NEW_INVOICES
from core.desks.ap.records.books import Layout, Posted
from core.desks.ap.records.drafts import StoredDraft
from core.desks.ap.records.printed import FIELDS, REQUIRED, DraftInvoice, Payment, as_text
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.approvals import reads_otherwise
from core.desks.ap.service.model_reading import by_model
from core.desks.ap.service.run import vendors_in
from core.engine import mappings
from core.engine.callers import Caller
from core.engine.case_files import delete_files
from core.engine.imports import Unanswered
from core.errors import Ambiguous, BadInput
from core.evidence.digests import digest
from core.evidence.readings import Reading, as_confirmed
from core.evidence.records import Body, Draft
from core.evidence.wording import field_words, listed, some
from core.intake.amounts import read_currency, read_typed
from core.intake.dates import date_order, read_date
from core.intake.files import Upload
from core.intake.importers import Batch
from core.intake.options import ReadOptions
from core.intake.validation import validated
from core.ledger.books import Books
from core.ledger.changes import changing
from core.ledger.records import Records, record_id
from core.llm.model import Spent
from core.llm.reader import Reader

_DRAFTED = (*FIELDS, "lines", "is_copy")
_AMOUNTS = ("net", "tax", "payable", "prepaid")
_YEARS = range(1900, 2201)  # as for the dates of a table
_FAULTS_NAMED = 20


@dataclass(frozen=True)
class Unconfirmed:
    """A PDF or a scan that a person must confirm, or key in, beside its page."""

    upload: Upload
    draft: DraftInvoice

    new_text: tuple[str, ...] = ()  # on its pages, against those of its layout that were confirmed

    @property
    def cause(self) -> str:
        if self.draft.scan:
            return "it is a scan"
        if self.new_text:
            return f"its page says something new ({some(self.new_text, 4, '; ')})"
        return "its layout is not known yet" if self.draft.reconciles else "its totals could not be reconciled"

    @property
    def why(self) -> str:
        doubts = "".join(f" {doubt}" for doubt in self.draft.doubts)
        return f"{self.upload.name} was read as a draft, and needs confirming: {self.cause}.{doubts}"


def read(caller: Caller, upload: Upload, options: ReadOptions | None = None) -> list[Bill | Unconfirmed | Unread]:
    """Stores nothing. One bad file in a ZIP takes its place in the list, and the rest go on."""
    caller.require("analyst", "ap")
    options = options or ReadOptions()
    try:
        files = unpack(upload)
    except BadInput as error:
        return [Unread(upload.name, error.on_a_page, None, str(error))]
    found: list[Bill | Unconfirmed | Unread] = []
    for file in files:
        if isinstance(file, Unread):
            found.append(file)
            continue
        try:
            found += (
                [_read_invoice(caller, file, options)] if is_invoice_file(file) else _read_table(caller, file, options)
            )
        except BadInput as error:
            question = error if isinstance(error, Ambiguous) else None
            found.append(Unread(file.name, error.on_a_page, question, str(error)))
    return found


def checked_before(caller: Caller, bills: Sequence[Bill]) -> dict[str, date]:
    """By id, the day on which each arrived that is in the queue as it reads now. Checking it again adds nothing."""
    caller.require("analyst", "ap")
    if not (workspace := caller.existing_workspace()):
        return {}
    given = {record_id(workspace, Queued.kind, bill.id): bill.invoice for bill in bills}
    found = Records(workspace).resolve(Queued, list(given)).items()
    return {r.key: r.body.arrived_on for id, r in found if not reads_otherwise(r.body.invoice, given[id])}


def preview_table(caller: Caller, upload: Upload, options: ReadOptions) -> Batch:
    """A table of new invoices as it would be read, with its faults and what it leaves open."""
    caller.require("analyst", "ap")
    return NEW_INVOICES.read(upload, mappings.recalled(caller, Posted.kind, upload, options))


def remember(caller: Caller, upload: Upload, options: ReadOptions) -> None:
    """Keep the answers with which a file's tables were queued, for the next table with those headings."""
    caller.require("analyst", "ap")
    for file in unpack(upload):
        if isinstance(file, Upload) and not is_invoice_file(file):
            with suppress(BadInput):  # nothing of it was queued
                mappings.remember(caller, Posted.kind, file, options, _settled(caller, file, options))


def draft_of(caller: Caller, upload: Upload, options: ReadOptions | None = None) -> Unconfirmed:
    """A printed document to confirm, also one that went straight through or was confirmed before."""
    caller.require("analyst", "ap")
    first, *more = unpack(upload)
    if more:
        raise BadInput(f"{upload.name} holds several invoices. Confirm one file at a time, or use the AP page.")
    if isinstance(first, Unread):
        raise BadInput(first.error)
    options = options or ReadOptions()
    found = is_invoice_file(first) and (_stored(caller, first, options) or read_invoice(first, options.date_order))
    if not isinstance(found, DraftInvoice):
        raise BadInput(f"{upload.name} needs no confirming.", "Use: precedent ap check")
    return Unconfirmed(first, found)


def confirm(caller: Caller, unconfirmed: Unconfirmed, values: Mapping[str, Any], *, remember: bool = True) -> Bill:
    """The invoice as a person confirms it. Where they changed nothing but the vendor, its layout becomes known."""
    caller.require("analyst", "ap")
    upload = unconfirmed.upload
    stored = StoredDraft(digest=digest(upload.data), file=upload.name, draft=unconfirmed.draft)
    return confirm_draft(caller, stored, values, remember=remember)


def confirm_draft(caller: Caller, stored: StoredDraft, values: Mapping[str, Any], *, remember: bool = True) -> Bill:
    caller.require("analyst", "ap")
    draft, books = stored.draft, Books(caller.existing_workspace())
    invoice = as_invoice(draft, values)
    bill = _bill(invoice, stored.file, stored.digest)
    if (before := _queued(caller, bill.id)) and not before.undecided and before.invoice != invoice:
        if before.accepted:
            raise BadInput(f"{stored.file} was entered as {before.invoice.number}, and approved. Undo that first.")
        bill = Bill.of(invoice, stored.file, stored.digest, invoice.model_dump_json())  # it was mis-keyed
    changed: list[Body] = [
        r.body.model_copy(update={"waits": False}) for r in books.labelled(StoredDraft, [stored.digest])
    ]
    read_rightly = draft.reconciles and invoice == as_invoice(draft, {"vendor": invoice.vendor})
    if read_rightly and draft.layout and not draft.scan:
        known = _layout_of(books, draft)
        text = {*(known.fixed_text if known else ()), *map(_phrase, draft.fixed_text)}
        changed.append(
            Layout(layout=draft.layout, read_as=draft.vendor, vendor=invoice.vendor, fixed_text=tuple(sorted(text)))
        )
    if remember and changed:
        with changing(caller.open_workspace(), caller.actor) as changes:
            for body in changed:
                changes.save([Draft(body.natural_key(), body, stored.file)], "confirmed a draft")
        delete_files(caller, stored.printed)
    texts = {name: as_text(typed(name, value)) for name, value in values.items() if name in FIELDS}
    as_typed = {name: {"value": text, "shown": text, "by": "person"} for name, text in texts.items()}
    readings = (as_confirmed(one.model_copy(update=as_typed.get(one.field))) for one in draft.readings)
    return bill.model_copy(update={"readings": tuple(Reading(**dict(one)) for one in readings if one.value)})


def typed_currency(text: str | None) -> str | None:
    if not (text and text.strip()):
        return None
    if code := read_currency(text):
        return code
    raise BadInput(f"The currency {text.strip()} is not known. Use a code such as USD.")


def _settled(caller: Caller, upload: Upload, options: ReadOptions) -> Batch:
    batch = preview_table(caller, upload, options)
    if batch.questions:
        raise Unanswered(batch)
    if batch.faults and not (options.skip_bad_rows and batch.drafts):
        raise BadInput(some(batch.faults, _FAULTS_NAMED, "\n"))
    return batch


def _read_table(caller: Caller, upload: Upload, options: ReadOptions) -> Iterator[Bill | Unread]:
    batch, file_digest = _settled(caller, upload, options), digest(upload.data)
    for row in batch.drafts:
        assert isinstance(row.body, Posted)
        yield Bill.of(row.body.to_check(), row.source, file_digest, row.key).model_copy(update={"table": file_digest})
    yield from (Unread(upload.name, fault) for fault in batch.faults)


def _read_invoice(caller: Caller, upload: Upload, options: ReadOptions) -> Bill | Unconfirmed:
    file_digest, is_printed = digest(upload.data), format_of(upload) != "xml"
    if is_printed and (stored := _stored(caller, upload, options)):
        return Unconfirmed(upload, stored)
    found = read_invoice(upload, options.date_order, options.encoding)
    if isinstance(found, Invoice):
        return _bill(_under_its_known_name(caller, found), upload.name, file_digest)
    if entered := _queued(caller, Bill.id_of(file_digest)):
        return entered.bill
    books = Books(caller.existing_workspace())
    known = None if found.scan else _layout_of(books, found)
    confirmed = set(known.fixed_text) if known else set()
    new = tuple(text for text in found.fixed_text if confirmed and _phrase(text) not in confirmed)
    if known and confirmed and not new and found.reconciles and not found.doubts:
        bill = _bill(as_invoice(found, {"vendor": known.vendor}), upload.name, file_digest)
        sure = {"status": "sure", "doubt": "", "decisive": False}
        named = {"value": known.vendor, "shown": known.vendor}
        readings = [one.model_copy(update=sure | (named if one.field == "vendor" else {})) for one in found.readings]
        return bill.model_copy(update={"readings": tuple(readings)})
    if model := caller.services.model:
        found = by_model(found, Reader(model, Spent(), {}), file_digest)
    return Unconfirmed(upload, _with_a_known_vendor(found, books), new)


def _with_a_known_vendor(draft: DraftInvoice, books: Books) -> DraftInvoice:
    """A name is borne out by the books, where the page also gives that vendor's account."""
    vendor = vendors_in(books).named(draft.vendor or "")
    if not (vendor and any(map(vendor.body.holds, draft.ibans))):
        return draft
    sure = {"status": "sure", "doubt": "", "decisive": False}
    readings = [one.model_copy(update=sure) if one.field == "vendor" else one for one in draft.readings]
    return draft.model_copy(update={"readings": readings})


def _stored(caller: Caller, upload: Upload, options: ReadOptions) -> DraftInvoice | None:
    """One that waits is not read again, unless the order of day and month is given now."""
    found = Books(caller.existing_workspace()).labelled(StoredDraft, [digest(upload.data)])
    return next((r.body.draft for r in found if r.body.waits and (r.body.draft.date or not options.date_order)), None)


def _queued(caller: Caller, id: str) -> Queued | None:
    workspace = caller.existing_workspace()
    record = Records(workspace).get(Queued, id) if workspace else None
    return record.body if record else None


def _layout_of(books: Books, draft: DraftInvoice) -> Layout | None:
    layouts = (record.body for record in books.all(Layout))
    return next((one for one in layouts if (one.layout, one.read_as) == (draft.layout, draft.vendor)), None)


def _phrase(text: str) -> str:
    return digest(text, 10)


def _under_its_known_name(caller: Caller, invoice: Invoice) -> Invoice:
    """The books may know a vendor by its trading name alone."""
    if not invoice.trading_name:
        return invoice
    vendors = vendors_in(Books(caller.existing_workspace()))
    if vendors.named(invoice.vendor) or not vendors.named(invoice.trading_name):
        return invoice
    return invoice.model_copy(update={"vendor": invoice.trading_name, "trading_name": invoice.vendor})


def _bill(invoice: Invoice, file: str, file_digest: str) -> Bill:
    if invoice.date.year not in _YEARS:
        raise BadInput(f"{file} is dated {invoice.date}, which cannot be right.")
    return Bill.of(invoice, file, file_digest)


def as_invoice(draft: DraftInvoice, values: Mapping[str, Any]) -> Invoice:
    """With what a person typed laid over it."""
    if unknown := values.keys() - set(_DRAFTED):
        raise BadInput(f"An invoice has no field {min(unknown)}. It has: {', '.join(_DRAFTED)}.")
    fields = {name: getattr(draft, name) for name in _DRAFTED} | {n: typed(n, value) for n, value in values.items()}
    if fields["kind"] not in ("invoice", "credit_note"):
        fields["number"] = fields["number"] or "none"  # a till's receipt may have no number
    if missing := [FIELDS[name].lower() for name in REQUIRED if fields[name] is None]:
        raise BadInput(f"The invoice still needs its {listed(missing)}.")
    payment, fields["prepaid"] = fields.pop("payment"), fields["prepaid"] or 0
    fields |= {"marked": "paid"} if payment == "paid" else {} if payment in ("transfer", None) else {"means": payment}
    if fields["net"] is None:
        fields["net"] = fields["payable"] + fields["prepaid"] - (fields["tax"] or 0)
    if isinstance(fields["lines"], list):
        fields["lines"] = [_typed_line(place, line) for place, line in enumerate(fields["lines"], 1)]
    invoice = validated(Invoice, fields, FIELDS)
    kind = "credit_note" if invoice.net < 0 and invoice.kind == "invoice" else invoice.kind
    return invoice.model_copy(update={"kind": kind, "lines": invoice.lines or [Line(amount=invoice.net)]})


def typed(name: str, value: Any) -> Any:
    """A field's value, where a person typed it as text."""
    if not isinstance(value, str):
        return value
    if name == "ibans":
        return [iban.replace(" ", "") for iban in value.split(",") if iban.strip()]
    if not (text := value.strip()):
        return None
    if name in _AMOUNTS:
        return read_typed(FIELDS[name], text).value
    if choices := {"kind": get_args(Kind), "payment": get_args(Payment)}.get(name):
        if (word := text.lower().replace(" ", "_")) not in choices:
            raise BadInput(f"{FIELDS[name]} is one of: {', '.join(choices).replace('_', ' ')}.")
        return word
    if name == "date":
        return _typed_date(text)
    if name == "terms_days" and not re.fullmatch(r"-?[0-9]{1,9}", text):
        raise BadInput("Give the terms as a number of days, such as 30.")
    return typed_currency(text) if name == "currency" else text


def _typed_line(place: int, line: Any) -> Line:
    return validated(Line, line, {name: f"The {field_words(name)} of line {place}" for name in Line.model_fields})


def _typed_date(text: str) -> date:
    with suppress(ValueError, BadInput):
        day, names_a_day = read_date(text, date_order([(text, "date")]))
        if names_a_day:
            return day
    raise BadInput(f"The date {text!r} is not clear. Write it year first, as in 2026-03-14.")
