"""The next payment run, the closed batches, our own bank details and the audit trail."""

from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from core.desks.ap.records.payments import FORMATS, BankFormat, Payer
from core.desks.ap.rules.batches import UNTIL_THE_NEXT_RUN, NextBatch, discount_words, totals
from core.desks.ap.service import payments as service
from core.desks.ap.service.decisions import undo
from core.desks.ap.service.vendor_controls import set_payer
from core.desks.ap.view.queue import name_of
from core.engine.callers import Caller
from core.engine.records import record_counts, records
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.figures import show_money
from core.evidence.wording import counted
from core.ui import desk, layout, shell
from core.ui.downloads import download
from core.ui.text import faint, notice, table

_DETAILS: dict[BankFormat, dict[str, str]] = {
    "sepa": {"iban": "IBAN", "bic": "BIC"},
    "nacha": {"bank": "Bank", "routing": "Routing number", "company_id": "Company ID"},
}
_TABLED = 50  # rows; a longer list scrolls


def payments() -> None:
    me = shell.caller()
    for number in service.unfetched(me):
        notice("warning", f"Batch {number} is closed, and its file may not have been received. Download it below.")
    _next_run(me)
    _closed(me)
    if record_counts(me).get("queue"):
        download("Download the audit trail", lambda: service.audit_trail(me).csv, "audit-trail.csv", "text/csv")


def _next_run(me: Caller) -> None:
    layout.section("The next payment run")
    cells = st.columns(4, vertical_alignment="bottom")
    format = cells[0].selectbox("File", FORMATS, format_func=FORMATS.__getitem__)
    pay_on = cells[1].date_input("Pay on", None, min_value=today(), help="Left empty, as soon as possible.")
    discounts, everything = cells[3].checkbox("Take discounts", True), cells[3].checkbox("Also what is due later")
    due_by = cells[2].date_input("What is due by", (pay_on or today()) + UNTIL_THE_NEXT_RUN, disabled=everything)
    terms: dict[str, Any] = {"format": format, "pay_on": pay_on, "discounts": discounts}
    terms["due_by"] = date.max if everything else due_by
    can_be_written = terms["format"] == "csv" or _payer(me, terms["format"])
    run = service.next_batch(me, **terms)
    if run.ready:
        _list(run)
        faint(f"In all {totals(run.ready)}, on {run.terms.pay_on}.")
    else:
        faint("Every approved invoice is kept back." if run.kept_back else "No approved invoice waits for a batch.")
    if run.ready and desk.may_ask("ap"):
        close = partial(service.export, me, **terms, seen=run.mark)
        label = "Close this batch"
        done = f"Batch {run.number} is closed."
        st.button(label, type="primary", disabled=not can_be_written, on_click=shell.attempt, args=(close, done))
    if run.kept_back:
        _kept_back(me, run)


def _list(run: NextBatch) -> None:
    transfers = [
        (p.vendor, p.account or "By cheque", show_money(p.amount, p.currency), ", ".join(p.references))
        for p in run.payments
    ]
    faint("The transfers")
    _rows(["Pay to", "Account", "Amount", "Remittance"], transfers)
    invoices = [
        (
            item.invoice.vendor,
            item.invoice.number,
            str(item.due or ""),
            show_money(item.payable, item.invoice.currency),
            discount_words(item),
            show_money(item.to_pay, item.invoice.currency),
        )
        for item in run.ready
    ]
    faint("The invoices and credits in them")
    _rows(["Vendor", "Invoice", "Due", "Payable", "Early payment", "Paid or netted"], invoices)


def _kept_back(me: Caller, run: NextBatch) -> None:
    layout.section("Kept back")
    _rows(["Invoice", "Because"], [(name_of(item), f"{why[:1].upper()}{why[1:]}.") for item, why in run.kept_back])
    if not desk.may_ask("ap"):
        return
    kept = {item.id: (name_of(item), why) for item, why in run.kept_back}
    with layout.folded_form("Send one back to the queue", f"reopen:{len(kept)}", ":material/undo:"):
        id = st.selectbox("Kept invoice", kept, None, lambda id: kept.get(id, ("",))[0])
        if st.form_submit_button("Send it back", type="primary"):
            if not id:
                raise BadInput("Choose the invoice.")
            undo(me, id, kept[id][1], reopen=True)
            shell.done(f"{kept[id][0]}: it waits in the queue again.")


def _payer(me: Caller, format: BankFormat) -> Payer | None:
    payer: Payer | None = next((record.body for record in records(me, "payers") if record.key == format), None)
    if payer:
        faint(payer.account())
    else:
        notice("info", f"A {FORMATS[format]} file needs your own bank details, which a manager enters here.")
    if me.may("manager", "ap"):
        with layout.folded_form("Your bank details", f"payer:{format}:{hash(payer)}", ":material/account_balance:"):
            name = st.text_input("Your company, as the bank knows it", payer.name if payer else "")
            given = {
                field: st.text_input(label, getattr(payer, field, None) or "")
                for field, label in _DETAILS[format].items()
            }
            if st.form_submit_button("Save the details", type="primary"):
                if not any(map(str.isalnum, name)):
                    raise BadInput("Give your company's name.")
                set_payer(me, format, name, **given)
                shell.done("Your bank details are saved.")
    return payer


def _closed(me: Caller) -> None:
    if not (sizes := service.batches(me)):
        return
    layout.section("Closed batches")
    with layout.row("bottom"):
        number = st.selectbox(
            "Batch", sorted(sizes, reverse=True), format_func=lambda n: f"{n} ({counted(sizes[n], 'invoice')})"
        )
        closed = service.batch(me, number)

        def fetch() -> str:
            text = service.file_text(service.batch(me, number))  # afresh, since it may have been voided
            if me.may("analyst", "ap"):
                service.handed_over(me, number)
            return text

        download("Download the batch", fetch, closed.file_name)
        if closed.bank_file:
            name = f"batch-{number}-invoices.csv"
            download("Download its invoices", lambda: service.batch_file(me, number).csv, name, "text/csv")
    if me.may("manager", "ap"):
        with layout.folded_form(f"Void batch {number}", f"void:{number}", ":material/block:"):
            faint("Only if it never reached the bank: its invoices will be paid in a later batch.")
            note = st.text_input("Why it is void")
            if st.form_submit_button("Void it", type="primary"):
                if not note.strip():
                    raise BadInput("Say why, for the audit trail.")
                service.void(me, number, note)
                shell.done(f"Batch {number} is void. Delete its file.")


def _rows(header: list[str], rows: list[Any]) -> None:
    if len(rows) > _TABLED:
        st.dataframe([dict(zip(header, row, strict=True)) for row in rows], hide_index=True)
    else:
        table(header, rows)
