"""The AP queue's own calls, offered as `api.ap`."""

from core.desks.ap.case import Bill, Invoice
from core.desks.ap.reading.archive import Unread
from core.desks.ap.records.books import Recurring
from core.desks.ap.records.payments import Batch
from core.desks.ap.records.printed import DraftInvoice
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.batches import KeptBack, NextBatch
from core.desks.ap.service.checking import discard_draft, drafts, keep_drafts
from core.desks.ap.service.coding import suggested_coding
from core.desks.ap.service.decisions import decide, recovered, undo
from core.desks.ap.service.past_bills import past_bills
from core.desks.ap.service.payments import (
    Rows,
    audit_trail,
    batch,
    batch_file,
    batches,
    export,
    file_text,
    handed_over,
    next_batch,
    unfetched,
    void,
)
from core.desks.ap.service.queue import check, compare, opened, queue
from core.desks.ap.service.uploads import Unconfirmed, checked_before, confirm, read, remember
from core.desks.ap.service.vendor_controls import approve_recurring, confirm_bank, set_payer

__all__ = [
    "Batch", "Bill", "DraftInvoice", "Invoice", "KeptBack", "NextBatch", "Queued", "Recurring", "Rows", "Unconfirmed",
    "Unread", "approve_recurring", "audit_trail", "batch", "batch_file", "batches", "check", "checked_before",
    "compare", "confirm", "confirm_bank", "decide", "discard_draft", "drafts", "export", "file_text", "handed_over",
    "keep_drafts", "next_batch", "opened", "past_bills", "queue", "read", "recovered", "remember", "set_payer",
    "suggested_coding", "undo", "unfetched", "void",
]  # fmt: skip
