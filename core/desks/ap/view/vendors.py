"""What only a manager settles: a vendor's new bank account, and invoices that recur with no order."""

from functools import partial

import streamlit as st

from core.desks.ap.records.books import Vendor
from core.desks.ap.service.vendor_controls import confirm_bank
from core.desks.ap.view.past_bills import vendors_bills
from core.engine.callers import Caller
from core.engine.records import records, retract
from core.ui import layout, shell
from core.ui.text import faint, notice

_SETTLEMENTS = (
    ("Confirm the new account", True, "The new account is confirmed."),
    ("Refuse it", False, "The new account is refused."),
)


def vendors() -> None:
    me = shell.caller()
    known: list[Vendor] = [record.body for record in records(me, "vendors")]
    layout.section("Bank changes")
    changed = [(vendor, iban) for vendor in known for iban in vendor.waiting_accounts]
    if not changed:
        faint("No imported change of account waits for confirmation.")
    for vendor, iban in changed:
        _bank_change(me, vendor, iban)
    layout.section("Standing approvals")
    _recurring(me)
    names = sorted(vendor.vendor for vendor in known)
    if chosen := st.selectbox("A vendor's bills with no order", names, None, placeholder="Choose a vendor"):
        vendors_bills(chosen)


def _bank_change(me: Caller, vendor: Vendor, iban: str) -> None:
    if iban == vendor.pending_iban:
        change = f"from {vendor.iban or 'no account'} to {iban}. Its payments are kept back"
    else:
        change = f"a further account, {iban}, which is not paid into. An invoice that names only that one is escalated"
    notice("warning", f"{vendor.vendor}: {change} until a manager settles this.")
    if me.may("manager", "ap"):
        with layout.row():
            for label, accept, done in _SETTLEMENTS:
                settle = partial(confirm_bank, me, vendor.vendor, iban, accept=accept)
                st.button(
                    label, key=f"bank:{vendor.vendor}:{iban}:{accept}", on_click=shell.attempt, args=(settle, done)
                )


def _recurring(me: Caller) -> None:
    if not (approved := records(me, "recurring")):
        faint("None is approved. A manager can approve a vendor's rent or subscription, once per period.")
    for record in approved:
        with layout.card():
            st.text(record.body.account(), width="stretch")
            if me.may("manager", "ap"):
                end = partial(retract, me, "recurring", record.key, "ended on the AP page")
                st.button("End it", key=f"end:{record.key}", on_click=shell.attempt, args=(end, "It is ended."))
