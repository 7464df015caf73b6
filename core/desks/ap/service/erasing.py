"""Where the desk copies words to, and what an erase must leave."""

from core.desks.ap.records.coding import Coding
from core.desks.ap.records.history import Resolution
from core.desks.ap.records.payments import Batch
from core.desks.ap.records.queue import Queued
from core.engine.copies import Erasing

_CODING = ("expense_account", "approver")

ERASING = Erasing(
    # One decision is written to the queue, to a resolution for each exception, and to a coding.
    from_the_case={Queued.kind: ("note", *_CODING), Resolution.kind: ("note",), Coding.kind: _CODING},
    notes={Queued.kind: ("note",), Resolution.kind: ("note",)},
    must_stay={
        Queued.kind: "The queue keeps each invoice as it was sent, and who decided it, so that none is paid twice. "
        "Its notes can be erased.",
        Batch.kind: "A payment batch is kept as it went to the bank.",
    },
)
