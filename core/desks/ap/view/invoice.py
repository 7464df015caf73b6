"""One invoice's report, with the order and the receipts beside its lines, and the precedents as a timeline."""

from decimal import Decimal
from functools import partial

import streamlit as st

from core.desks.ap.case import Bill
from core.desks.ap.details import ApDetails, LineOffOrder, LineOnOrder
from core.desks.ap.records.exceptions import Code
from core.desks.ap.rules.clearing import CONDITIONS
from core.desks.ap.rules.report import PRECEDENTS, WHY
from core.desks.ap.rules.vendor_note import note_to_vendor
from core.evidence.figures import show_number
from core.evidence.report import Report
from core.evidence.scrubbing import ERASED
from core.ui import layout
from core.ui.report import show_report
from core.ui.text import Cell, Marked, faint, table

_COLUMNS = ("Order line", "Item", "Invoiced", "At", "Amount", "Ordered", "At", "Billed before", "Received")


def show_invoice(report: Report, bill: Bill | None = None, under_verdict: layout.View = lambda: None) -> None:
    details = ApDetails.of(report)
    after = {WHY: partial(_side_by_side, details), PRECEDENTS: partial(_timeline, details)}
    show_report(report, after, case=bill, under_verdict=under_verdict)
    if note := details.drafted_note or note_to_vendor(report):
        label = "A note to the vendor (generated)" if details.drafted_note else "A note to the vendor"
        with st.expander(label, icon=":material/content_copy:"):
            st.code(note, language=None, wrap_lines=True)


def _side_by_side(details: ApDetails) -> None:
    if details.unmet:
        unmet = (f"“{one.sentence.rstrip('.')}”" for name, one in CONDITIONS.items() if name in details.unmet)
        faint(f"It does not meet these conditions for clearing by itself: {'; '.join(unmet)}.")
    table(_COLUMNS, [_row(line) for line in details.lines])


def _row(line: LineOnOrder | LineOffOrder) -> list[Cell]:
    def marked(text: str, *under: Code) -> Cell:
        return Marked(text) if any(code in line.differs for code in under) else text

    invoiced = marked(_figure(line.quantity), "quantity", "not_received")
    amount = marked(_figure(line.amount, money=True), "extra_charge")
    if isinstance(line, LineOffOrder):
        return ["Not on an order", line.item or "", invoiced, "", amount, "", "", "", ""]
    return [
        f"{line.order} / {line.line}",
        line.item or "",
        invoiced,
        marked(_figure(line.price, money=True), "price", "currency"),
        amount,
        marked(_figure(line.ordered), "quantity"),
        marked(_figure(line.order_price, money=True), "price", "currency"),
        _figure(line.billed_before),
        marked(_figure(line.received), "not_received"),
    ]


def _figure(text: str | None, money: bool = False) -> str:
    if not text or ERASED in text:
        return text or ""
    value = Decimal(text)
    return f"{value:,.2f}" if money and value == round(value, 2) else show_number(value, 4)


def _timeline(details: ApDetails) -> None:
    table(["When", "What", "On record"], [(e.date, e.what.capitalize(), e.text) for e in details.timeline])
