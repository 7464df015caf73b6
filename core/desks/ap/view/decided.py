"""The decided invoices: taking a decision back, and recovering what was paid on it."""

from functools import partial

import streamlit as st

from core.desks.ap.records.queue import Queued
from core.desks.ap.service import decisions, queue
from core.desks.ap.view.queue import name_of
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.figures import show_money
from core.ui import desk, layout, shell
from core.ui.text import Link, faint, notice, table

_LISTED = 200


def decided() -> None:
    me = shell.caller()
    items = [item for item in reversed(queue.queue(me, everything=True)) if not item.undecided]
    for item in items:
        if item.recovery == "open":
            _recovery(me, item)
    if items and desk.may_ask("ap"):
        _undo(me, {item.id: f"{name_of(item)}, {item.status}" for item in items})
    rows = [
        (
            Link(name_of(item), shell.report_address("ap", item.report)),
            _status(item),
            f"{item.decided_on}",
            item.decided_by or "",
            item.note or "",
            str(item.batch or ""),
        )
        for item in items[:_LISTED]
    ]
    header = ["Invoice", "Status", "When", "By", "Note", "Batch"]
    if rows:
        faint("Each invoice opens to the evidence of the moment when it was decided.")
    table(header, rows, "No invoice is decided yet.")
    if len(items) > _LISTED:
        faint(f"These are the latest {_LISTED}. The audit trail, under Payments, has them all.")


def _recovery(me: Caller, item: Queued) -> None:
    why = f"went out in batch {item.batch}, and was then {item.status}" if item.batch else "corrects what was paid"
    action = "Pay back" if item.batch and item.to_pay < 0 else "Recover"
    amount = show_money(abs(item.to_pay), item.invoice.currency)
    notice("warning", f"{action} {amount}: {item.invoice.vendor} {item.invoice.number} {why}.")
    if desk.may_ask("ap"):
        recovered = partial(
            shell.attempt,
            partial(decisions.recovered, me, item.id),
            f"{name_of(item)}: recovered.",
        )
        st.button("Mark as recovered", key=f"recover:{item.id}", on_click=recovered)


def _status(item: Queued) -> str:
    if item.approved_amount is not None and item.accepted:
        return f"Approved for {show_money(item.approved_amount, item.invoice.currency)}"
    how = item.settled_by if item.status == "settled" else None
    return f"Settled: {how.replace('_', ' ')}" if how else item.status.capitalize()


def _undo(me: Caller, names: dict[str, str]) -> None:
    with layout.folded_form("Undo a decision", f"undo:{hash(tuple(names.values()))}", ":material/undo:"):
        id = st.selectbox("Invoice", names, None, lambda id: names.get(id, ""))
        note = st.text_input("Why")
        faint("It waits in the queue again. An auto-approval counts as rejected, and what was paid is to be recovered.")
        if st.form_submit_button("Undo", type="primary"):
            if not id or not note.strip():
                raise BadInput("Choose the invoice, and say why.")
            item = decisions.undo(me, id, note)
            now = "waits in the queue again" if item.undecided else f"is now {item.status}"
            shell.done(f"{name_of(item)} {now}{', and is to be recovered' if item.recovery == 'open' else ''}.")
