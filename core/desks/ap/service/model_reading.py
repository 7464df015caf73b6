"""The model as a reader of a printed invoice. It only points at words, and code finds them and reads the value."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel

from core.desks.ap.case import Kind
from core.desks.ap.reading.printed.numbers import amount_of, decimal_mark
from core.desks.ap.records.printed import FIELDS, DraftInvoice, Payment, as_text
from core.errors import BadInput
from core.evidence.figures import DecimalMark
from core.evidence.findings import quoted
from core.evidence.phrases import contains
from core.evidence.readings import Reading, Spot, reading_id
from core.evidence.records import bare_name
from core.intake.amounts import read_currency
from core.intake.dates import date_order, read_date
from core.llm.reader import Reader

INSTRUCTIONS = """The sources are the pages of one business document, in any language. A | parts the cells of a row.
- kind: what it calls itself. A bill that was paid is still an invoice. other if it is none of these.
- payment: paid if it says that all of it is paid; direct_debit or card if the seller will collect it so; else transfer.
- items: each field that the document states, once. number is the document's own, never a customer's or an order's. \
date is the day of issue. vendor is the seller's name, and buyer that of whom it is addressed to. order is the buyer's \
purchase order. net is the total before tax, and tax the total of tax. payable is what is still to pay of this \
document, without any balance of earlier ones, or the total if all of it is paid. currency is its code or sign.
- quote: a few words that hold the value, copied exactly from one line.
- value: the value alone, copied exactly from the quote.
Work nothing out, and leave out what is not stated."""


class Item(BaseModel):
    field: Literal["number", "date", "vendor", "buyer", "order", "currency", "net", "tax", "payable"]
    quote: str
    value: str


class InvoiceReading(BaseModel):
    kind: Kind
    payment: Payment
    items: list[Item]


def by_model(draft: DraftInvoice, reader: Reader, scope: str) -> DraftInvoice:
    """What both read alike is sure, unless it is OCR's or in doubt. Where they differ, a person decides."""
    pages = [quoted(text, f"page {at}") for at, text in enumerate(draft.text, 1) if text]
    replies = reader.read(INSTRUCTIONS, InvoiceReading, pages).values
    said: dict[str, tuple[Any, str, int]] = {}
    for reply in replies:
        said = dict(_found(reply, draft.text)) | said
    readings, changes = {one.field: one for one in draft.readings}, dict[str, Any]()
    for name, (value, quote, page) in said.items():
        ours, own = readings.get(name), getattr(draft, name)
        if ours and _alike(name, own, value):
            in_doubt = draft.scan or name in ("payment", "currency") or (name == "payable" and draft.doubts)
            agreed = {"status": "sure", "by": "rules and model", "doubt": "", "decisive": False}
            readings[name] = ours if in_doubt else ours.model_copy(update=agreed)
        elif ours and (ours.status == "sure" or _would_pay_more(draft, name, value)):
            doubt = f"The model read {as_text(value)}."
            readings[name] = ours.model_copy(update={"status": "to_check", "doubt": doubt, "decisive": True})
        else:
            changes[name], text = value, as_text(value)
            readings[name] = Reading(
                id=reading_id(scope, name), field=name, label=FIELDS[name], value=text, shown=text, status="to_check",
                quote=quote, where=f"page {page}", spot=Spot(page=page), by="model", doubt="Only the model read this.",
            )  # fmt: skip
    # The next of its layout is read by the rules alone, so one that they read otherwise teaches nothing.
    layout = "" if changes.keys() - {"buyer", "vendor"} else draft.layout
    ordered = [readings[name] for name in FIELDS if name in readings]
    notes = [*draft.doubts, *reader.notes]
    return draft.model_copy(update=changes | {"readings": ordered, "layout": layout, "doubts": notes})


def _would_pay_more(draft: DraftInvoice, name: str, value: Any) -> bool:
    """Than what is owed by the rules: on a bill that is settled otherwise, or beyond its own sums."""
    if name == "payable" and draft.net is not None and draft.payable is not None:
        return bool(value > draft.payable == draft.net + (draft.tax or 0) - (draft.prepaid or 0))
    return name == "payment" and value == "transfer"


def _found(reply: InvoiceReading, pages: list[str]) -> Iterator[tuple[str, tuple[Any, str, int]]]:
    yield from (("kind", (reply.kind, "", 1)), ("payment", (reply.payment, "", 1)))
    mark = decimal_mark("\n".join(pages))
    for item in reply.items:
        page = next((at for at, text in enumerate(pages, 1) if contains(_plain(text), _plain(item.quote))), None)
        whole = contains(item.quote, item.value) or (item.field == "currency" and item.value in item.quote)
        if page and item.value.strip() and item.quote.strip(" .|") and whole:
            with suppress(ValueError, BadInput):
                if (value := _value(item, mark)) is not None:
                    yield item.field, (value, item.quote, page)


def _plain(text: str) -> str:
    return text.replace(" | ", " ")


def _value(item: Item, mark: DecimalMark) -> Any:
    text = " ".join(item.value.split())
    if item.field == "date":
        day, names_a_day = read_date(text, date_order([(text, "date")]))
        return day if names_a_day else None
    if item.field in ("net", "tax", "payable"):
        return amount_of(text, mark)
    return read_currency(text) if item.field == "currency" else text.lstrip("#")


def _alike(name: str, ours: Any, theirs: Any) -> bool:
    if name in ("vendor", "buyer") and ours:
        return bare_name(ours) == bare_name(theirs)
    return bool(ours == theirs)
