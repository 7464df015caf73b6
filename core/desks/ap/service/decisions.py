"""What reviewers decide, and take back."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import partial

from core.desks.ap.records.books import Vendor
from core.desks.ap.records.history import Decided
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules import approvals
from core.desks.ap.rules.corrections import Corrections
from core.desks.ap.rules.vendors import Vendors
from core.desks.ap.service.queue import deciding, find
from core.desks.ap.service.run import vendors_in
from core.desks.ap.service.teaching import teach
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.records import Draft
from core.intake.amounts import Amount, read_typed, sign_fits
from core.ledger.books import Books
from core.ledger.changes import Changes
from core.ledger.records import Records


def decide(
    caller: Caller,
    ids: Sequence[str],
    decision: Decided,
    note: str = "",
    *,
    seen: Mapping[str, str] | None = None,
    amount: str | Decimal | None = None,
    expense_account: str = "",
    approver: str = "",
) -> list[Queued]:
    """All or none. `seen` gives the report that the reviewer read: if it has changed since, nothing is decided.

    An approval may be of a smaller `amount`, with tax, and may say where the cost is booked and who answers for it.
    """
    caller.require("analyst", "ap")
    if decision not in approvals.DECISIONS:
        raise BadInput(f"A decision is approved, rejected or escalated, and not {decision}.")
    part = read_typed("amount", amount) if isinstance(amount, str) else None if amount is None else Amount(amount)
    if part and (decision != "approved" or len(ids) > 1):
        raise BadInput("A smaller amount goes only with the approval of one invoice.")
    coding = {"expense_account": expense_account.strip() or None, "approver": approver.strip() or None}

    def decided(item: Queued) -> Queued:
        read = (seen or {}).get(item.id, item.report)
        item = approvals.decided(item, decision, _signature(caller, note), report_read=read, alone=len(ids) == 1)
        if part and part.sign and item.invoice.currency and not sign_fits(part.sign, item.invoice.currency):
            raise BadInput(f"The amount is in {part.sign}, and the invoice in {item.invoice.currency}.")
        item = approvals.in_part(item, part.value, _of_its_vendor(caller, item)) if part else item
        return item.model_copy(update=coding) if item.accepted else item

    what = f"{decision} {part.value:f} of it" if part else decision
    return _change(caller, ids, decided, f"{what}: {note}".rstrip(": "))


def undo(caller: Caller, id: str, note: str = "", *, reopen: bool = False) -> Queued:
    """Take back the last decision on an invoice. With `reopen`, an auto-approval waits instead of being rejected."""
    caller.require("analyst", "ap")
    undone = partial(approvals.undone, signature=_signature(caller, note), reopen=reopen)
    item = find(caller, id).body
    what = "an auto-approval" if item.auto_approved else "a recovery" if item.recovery == "done" else "a decision"
    return _change(caller, [item.id], undone, f"undid {what}: {note}".rstrip(": "))[0]


def recovered(caller: Caller, id: str, note: str = "") -> Queued:
    """Close a recovery task."""
    caller.require("analyst", "ap")
    return _change(caller, [id], approvals.recovery_closed, f"recovered: {note}".rstrip(": "))[0]


def _of_its_vendor(caller: Caller, item: Queued) -> list[Queued]:
    books = Books(caller.required_workspace())
    return [record.body for record in books.labelled(Queued, vendors_in(books).labels([item.invoice.vendor]))]


def _signature(caller: Caller, note: str) -> approvals.Signature:
    return approvals.Signature(caller.actor, today(), note)


def _change(caller: Caller, ids: Sequence[str], edit: Callable[[Queued], Queued], why: str) -> list[Queued]:
    """Each invoice is read and changed while no one else can write, so two reviewers cannot both decide it."""
    named = {record.key: record.body for record in (find(caller, id) for id in ids)}
    items = []
    with deciding(caller, named.values()) as changes:
        for key in named:
            before = find(caller, key).body
            item = edit(before)
            changes.save([Draft(key, item, item.file)], why)
            if item.status != before.status:
                teach(changes, before, item)
            items.append(item)
        if rejected := [i for i in items if i.invoice.corrects and i.status == "rejected" and i.recovery != "open"]:
            _bring_back_originals(changes, rejected)
    return items


def _bring_back_originals(changes: Changes, corrections: Sequence[Queued]) -> None:
    """They wait for a person, unless they were rejected themselves, or another correction of them stands."""
    records, label = Records(changes.workspace), Vendors(Books(changes.workspace).all(Vendor)).label
    ids = {item.id for item in corrections}
    others = sorted((r.body for r in records.find(Queued) if r.key not in ids), key=lambda item: item.sequence)
    standing = Corrections((item.invoice for item in others if item.status != "rejected"), label)
    rejected = Corrections((item.invoice for item in corrections), label)
    for old in others:
        if old.status == "replaced" and rejected.replacing(old.invoice) and not standing.replacing(old.invoice):
            statuses = (revision.body["status"] for revision in records.revisions(Queued.kind, old.id))
            if [status for status in statuses if status != "replaced"][-1:] != ["rejected"]:
                again = approvals.reopened(old, for_a_person=True)
                changes.save([Draft(old.id, again, old.file)], "its correction was rejected")
                teach(changes, old, again)
