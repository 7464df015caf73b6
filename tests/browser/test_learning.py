from playwright.sync_api import expect

from core import api
from core.evidence import clock
from tests.support.files import table
from tests.support.pages import (
    fill,
    go,
    pick,
    press,
    sees,
    settle,
    tab,
    unfold,
    upload,
)
from tests.support.payables import HEADERS, Company, invoice

HOSTILE = "![x](http://a.invalid/a.png) <img src=//a.invalid/b> $a$"


def check(page, number):
    go(page, "AP queue")
    upload(
        page, table(f"{HEADERS['invoices']}\n{invoice(number, freight='40.00', date=clock.today())}", f"{number}.csv")
    )
    press(page, "Check")


def review(page, action, why=None):
    pick(page, action)
    if why:
        fill(page, "Why is it retired?", why)
    press(page, "See what would change")


def test_a_manager_retires_a_belief_and_restores_it_then_inspects_and_replays(dashboard):
    company = Company()
    company.approvals(day=clock.today())
    page = dashboard("beliefs?workspace=books")
    sees(page, "Extra charge from Acme is approved up to 40: 3 of 3.")
    press(page, "Review")
    review(page, "Retire", HOSTILE)
    press(page, "Retire it")
    sees(page, f"Dana retired it. {HOSTILE}".replace("Dana", api.connect().actor))
    check(page, "A1")
    sees(page, "Checked 1. Cleared by themselves: 0.")

    go(page, "Learned beliefs")
    tab(page, "All beliefs")
    press(page, "Review")
    review(page, "Restore")
    sees(page, "Open invoices that would clear at once: 1.")
    press(page, "Restore it")
    sees(page, "The belief is restored.")
    check(page, "B2")
    sees(page, "Checked 1. Cleared by themselves: 1.")

    go(page, "Home")
    sees(page, "100% of 2 invoices")
    page.get_by_role("link", name="Approved and not exported: 2").click()
    expect(page.get_by_role("tab", name="Payments")).to_have_attribute("aria-selected", "true")

    go(page, "Proof")
    pick(page, "AP queue")
    press(page, "Replay")
    sees(page, "Cases replayed: 5")
    page.reload()
    sees(page, "Cases replayed: 5")
    expect(page.locator(".role-legend-label").first).to_be_visible()

    go(page, "Memory")
    fill(page, "Search", "approved extra charge reviewer")
    sees(page, "3 records.")
    settle(page)
    page.get_by_role("link", name="Open", exact=True).first.click()
    unfold(page, "Retract")
    fill(page, "Why is it retracted?", "Entered twice")
    press(page, "Retract it")
    settle(page)
    expect(page.get_by_text("cites a withdrawn record")).to_have_count(2)
