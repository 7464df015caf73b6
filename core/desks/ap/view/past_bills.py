"""A vendor's past bills with no order, as a chart, and the standing approval that a manager can give."""

from decimal import Decimal

import altair as alt
import pandas as pd
import streamlit as st

from core.desks.ap.case import Invoice
from core.desks.ap.records.books import PERIOD_DAYS, Recurring
from core.desks.ap.rules.patterns import Pattern, total_of
from core.desks.ap.service.past_bills import past_bills
from core.desks.ap.service.vendor_controls import approve_recurring
from core.errors import BadInput
from core.intake.amounts import read_typed
from core.ui import charts, shell
from core.ui.text import errors_shown, faint

_CHARTED = 60


def vendors_bills(vendor: str, new: Invoice | None = None) -> None:
    me = shell.caller()
    bills, pattern, standing = past_bills(me, vendor)
    currency = new.currency if new else bills[-1].currency if bills else None
    pattern = pattern if pattern and pattern.currency == currency else None
    if bills := [bill for bill in bills if bill.currency == currency][-_CHARTED:]:
        _chart(bills, new, currency)
        faint(f"The pattern: {pattern}." if pattern else "They show no regular pattern.")
    else:
        faint("No earlier bill of this vendor was posted or approved without an order.")
    if standing:
        faint(standing.account())
    if me.may("manager", "ap") and (pattern or standing or not new):
        _standing_approval(vendor, standing, pattern, currency, "open" if new else "vendors")


def _chart(bills: list[Invoice], new: Invoice | None, currency: str | None) -> None:
    shown = [(bill, "Posted or approved") for bill in bills] + ([(new, "This one")] if new else [])
    frame = pd.DataFrame(
        [(bill.number, str(bill.date), float(total_of(bill)), which) for bill, which in shown],
        columns=["Invoice", "Date", "Total", "Bill"],
    )
    chart = alt.Chart(frame).mark_bar(size=max(4, min(18, 300 // len(shown))))
    chart = chart.encode(
        x=alt.X("utcyearmonthdate(Date):T", title=None, scale=alt.Scale(padding=20)),
        y=alt.Y("Total:Q", title=f"Total with tax{f', {currency}' if currency else ''}", stack=None),
        color=alt.Color("Bill:N", title=None, legend=alt.Legend(orient="bottom")),
        tooltip=[
            "Invoice:N",
            alt.Tooltip("utcyearmonthdate(Date):T", title="Date"),
            alt.Tooltip("Total:Q", format=",.2f"),
        ],
    )
    charts.draw(chart, 240)


def _standing_approval(
    vendor: str, saved: Recurring | None, pattern: Pattern | None, currency: str | None, place: str
) -> None:
    """It opens with the approval that stands, or else with what the pattern suggests."""

    def typed(amount: Decimal | None) -> str:
        return "" if amount is None else f"{amount:.2f}"

    periods = list(PERIOD_DAYS)
    lowest, highest = (saved.least, saved.amount) if saved else pattern.offer if pattern else (None, None)
    usual = periods.index(saved.period if saved else pattern.period if pattern else "month")
    with st.form(f"standing:{place}:{vendor}:{saved!r}", enter_to_submit=False), errors_shown():
        faint("Under a standing approval, one bill a period clears by itself while it is within the range.")
        cells = st.columns(5)
        least = cells[0].text_input("At least, with tax", typed(lowest))
        most = cells[1].text_input("At most, with tax", typed(highest))
        code = cells[2].text_input("Currency", (saved.currency if saved else currency) or "")
        period = cells[3].selectbox("Once a", periods, usual, lambda period: period.replace("_", " "))
        until = cells[4].date_input("Until", saved.until if saved else None)
        if st.form_submit_button("Change the standing approval" if saved else "Give a standing approval"):
            if not most.strip():
                raise BadInput("Give the most that one bill may be.")
            for label, text in (("At least", least), ("At most", most)):
                if text.strip():
                    read_typed(label, text)  # so that a refusal names the field as the form does
            given = approve_recurring(
                shell.caller(), vendor, most, least=least.strip() or None, period=period, currency=code, until=until
            )
            shell.done(given.account())
