"""The invoices that wait, the one that is open, and a reviewer's decision."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from core.desks.ap.case import Bill
from core.desks.ap.records.coding import Coding
from core.desks.ap.records.exceptions import TITLES
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.approvals import overruled_by_approving
from core.desks.ap.rules.batches import totals
from core.desks.ap.service import decisions
from core.desks.ap.service.coding import suggested_coding
from core.desks.ap.service.queue import opened, queue
from core.desks.ap.view.intake import intake
from core.desks.ap.view.invoice import show_invoice
from core.desks.ap.view.past_bills import vendors_bills
from core.engine import configuration
from core.engine.answers import widen
from core.errors import PrecedentError
from core.evidence import clock
from core.evidence.figures import show_money
from core.evidence.report import Report
from core.evidence.wording import counted
from core.intake.amounts import read_typed
from core.ui import answers, desk, layout, shell
from core.ui.text import faint, notice, tiles, words_of

_DECISIONS = {"Approve": "approved", "Reject": "rejected", "Escalate": "escalated"}
_OLD_DAYS = 30  # the usual terms of payment


def name_of(item: Queued) -> str:
    amount = show_money(item.invoice.payable, item.invoice.currency)
    if item.approved_amount is not None and item.accepted:
        amount = f"{show_money(item.approved_amount, item.invoice.currency)} of {amount}"
    return f"{item.invoice.vendor} {item.invoice.number}, {amount}"


def waiting() -> None:
    me = shell.caller()
    if "report" in st.query_params:
        _linked_report()
        return
    if configuration.thresholds(me, "ap").model_dump()["shadow"]:
        notice("info", "Shadow mode is on: nothing clears by itself. Switch it off under Settings, Thresholds.")
    with st.container():
        if desk.may_ask("ap"):
            intake()
    layout.section("Waiting for a person")
    if items := queue(me):
        items = _filtered(items)
        _list(items)
        _open_one(items)
    else:
        faint("No invoice waits.")


def _linked_report() -> None:
    """A link's report would be out of sight below the queue, so it stands in the queue's place."""
    layout.back("The queue", _leave)
    if not (answered := answers.current(Bill)):
        return
    bill, report = answered
    if waiting := [item for item in queue(shell.caller()) if (item.id, item.report) == (bill.id, report.id)]:
        _to_decide(waiting[0], bill, report)
    else:
        show_invoice(report, bill)


def _leave() -> None:
    answers.forget("ap")
    st.session_state.pop(shell.slot("opened"), None)


def _filtered(items: list[Queued]) -> list[Queued]:
    facets: dict[str, Callable[[Queued], list[str]]] = {
        "Recommendation": lambda item: [_recommendation(item)],
        "Vendor": lambda item: [item.invoice.vendor],
        "Exception": _exceptions,
    }
    kept = items
    for cell, (label, values) in zip(st.columns(3), facets.items(), strict=True):
        options = sorted({value for item in items for value in values(item)})
        if wanted := set(cell.multiselect(label, options, placeholder="All", key=f"filter:{label}")):
            kept = [item for item in kept if wanted.intersection(values(item))]
    return kept


def _list(items: Sequence[Queued]) -> None:
    old = [item for item in items if _age(item) > _OLD_DAYS]
    tiles(
        [
            ("Waiting", f"{len(items):,}"),
            ("At risk", totals(items)),
            (
                f"Over {_OLD_DAYS} days old",
                f"{len(old):,}, for {totals(old)}" if old else "None",
            ),
        ]
    )
    rows = [
        {
            "Vendor": item.invoice.vendor,
            "Invoice": item.invoice.number,
            "Age, days": _age(item),
            "Payable": show_money(item.payable, item.invoice.currency),
            "Recommendation": _recommendation(item),
            "Exceptions": ", ".join(_exceptions(item)),
        }
        for item in items
    ]
    if not desk.may_ask("ap"):
        st.dataframe(rows, hide_index=True)
        return
    # The key changes with the rows, so that a selection never slides onto another invoice.
    key = f"queue:{hash(tuple(item.report for item in items))}"
    ticked = st.dataframe(rows, hide_index=True, key=key, on_select="rerun", selection_mode="multi-row")
    with st.container():
        if chosen := [items[place] for place in ticked["selection"]["rows"]]:
            _decision_form("ticked", chosen, f"Decide the {len(chosen)} ticked: {totals(chosen)}")


def _open_one(items: Sequence[Queued]) -> None:
    names = {item.id: name_of(item) for item in items}
    id = st.selectbox(
        "Open an invoice", names, None, lambda id: names.get(id, ""), "open_invoice", placeholder="Choose an invoice"
    )
    item = next((item for item in items if item.id == id), None)
    wanted = (item.report, desk.memory_is_on("ap")) if item else None
    if wanted != st.session_state.get(shell.slot("opened")):
        st.session_state[shell.slot("opened")] = wanted
        answers.forget("ap")
        if item:
            _start(item)
    if item and (answered := answers.current(Bill)):
        _to_decide(item, *answered)


def _start(item: Queued) -> None:
    me = shell.caller()
    if not desk.memory_is_on("ap"):
        answers.ask(item.bill, save=False)
        return
    bill, report = opened(me, item.id, context=False)

    def with_context(_: Report) -> Report:
        bill, fuller = opened(me, item.id)
        return widen(me, bill, fuller) if me.may("analyst", "ap") else fuller

    answers.start(bill, lambda: report, with_context, "Notes and like cases from memory follow.")


def _to_decide(item: Queued, bill: Bill, report: Report) -> None:
    """The decision stands under the verdict, so that a day's queue is worked without scrolling past each report."""

    def decision() -> None:
        if desk.may_ask("ap"):
            _decision_form("open", [item], "Your decision becomes precedent for this vendor.")

    show_invoice(report, bill, decision)
    if "no_order" in item.exceptions and "unknown_vendor" not in item.exceptions:
        layout.section("This vendor's bills with no order")
        vendors_bills(item.invoice.vendor, item.invoice)


def _decision_form(name: str, items: Sequence[Queued], caption: str) -> None:
    seen = {item.id: item.report for item in items}
    key = f"decide:{name}:{hash(tuple(seen))}"

    def decide(decision: Any) -> None:
        note = st.session_state[f"{key}:note"]
        more = {field: st.session_state.get(f"{key}:{field}", "") for field in ("expense_account", "approver")}
        more["amount"] = st.session_state.get(f"{key}:amount", "").strip() or None
        try:
            if more["amount"]:
                read_typed("Approve only", more["amount"])  # so that a refusal names the field as the form does
            done = decisions.decide(shell.caller(), list(seen), decision, note, seen=seen, **more)
        except PrecedentError as error:
            shell.tell(error.on_a_page, "error")
        else:
            shell.tell(f"{name_of(done[0]) if len(done) == 1 else counted(len(done), 'invoice')}: {decision}.")

    with st.form(key, enter_to_submit=False):  # or Enter in the note would approve
        if len(items) == 1:
            _fields_of_one(key, items[0])
        else:
            st.text_input("Note", key=f"{key}:note")
        with layout.row():
            for label, decision in _DECISIONS.items():
                st.form_submit_button(label, on_click=decide, args=(decision,), key=f"{key}:{label}")
            faint(caption)


def _fields_of_one(key: str, item: Queued) -> None:
    slot = shell.slot(f"coding:{item.id}")
    if slot not in st.session_state:  # a search by meaning is too slow for every redraw
        st.session_state[slot] = suggested_coding(shell.caller(), item.id) if desk.memory_is_on("ap") else None
    like: Coding | None = st.session_state[slot]
    note, *cells = st.columns([2, 1, 1, 1])
    note.text_input("Note", key=f"{key}:note")
    cells[0].text_input(
        "Approve only", key=f"{key}:amount", placeholder="All of it", help="A smaller amount, with tax."
    )
    cells[1].text_input("Expense account", (like and like.expense_account) or "", key=f"{key}:expense_account")
    cells[2].text_input("Approver", (like and like.approver) or "", key=f"{key}:approver")
    if like:
        faint(f"Suggested from a like line. {like.account()}")
    if what := overruled_by_approving(item):
        faint(f"It {what}, so an approval needs a note.")


def _age(item: Queued) -> int:
    return (clock.today() - item.invoice.date).days


def _recommendation(item: Queued) -> str:
    return "Escalated by a reviewer" if item.status == "escalated" else words_of(item.verdict)


def _exceptions(item: Queued) -> list[str]:
    return [TITLES[code] for code in item.exceptions]
