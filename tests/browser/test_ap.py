from pathlib import Path

from playwright.sync_api import expect

from core import api
from tests.support.invoices import text_pdf
from tests.support.pages import (
    choose,
    fill,
    press,
    sees,
    sees_verdict,
    settle,
    tab,
    unfold,
    upload,
)


def test_a_clerks_day(dashboard):
    me = api.connect("demo")
    api.load_demo(me, ["ap"])
    page = dashboard("ap?workspace=demo")
    press(page, "A month of invoices")
    sees(page, "Checked 9. Cleared by themselves: 4.")
    settle(page)
    press(page, "A month of invoices")
    sees(page, "Checked before, and not entered again: 9.")
    unguarded_export = page.locator("[aria-label='Download as CSV']")
    expect(unguarded_export).to_be_attached()
    expect(unguarded_export).to_be_hidden()

    choose(page, "Open an invoice", "Ferrostock")
    sees_verdict(page, "Ferrostock Metals F2685", "Recommend reject")
    sees(page, "40.00 ≠")
    settle(page)
    expect(page.get_by_role("cell", name="The new supply contract includes delivery")).to_be_visible()
    fill(page, "Note", "Freight is in the contract price")
    settle(page)
    page.get_by_label("Note", exact=True).press("Enter")  # which must decide nothing
    fill(page, "Approve only", "most")
    press(page, "Approve")
    sees(page, "Approve only: 'most' is not a clear amount")
    expect(page.get_by_label("Note", exact=True)).to_have_value("Freight is in the contract price")
    fill(page, "Approve only", "")
    press(page, "Reject")
    sees(page, "F2685, €2,075.36: rejected.")

    upload(page, text_pdf(number="A-100"))
    press(page, "Check")
    sees(page, "Check 1 draft")
    settle(page)
    expect(page.get_by_role("img", name="Page 1, with the quotation marked")).to_be_visible()
    press(page, "Confirm all")
    sees(page, "is confirmed, and was checked.")
    assert len(api.records(me, "layouts")) == 1

    settle(page)
    press(page, "Check")
    press(page, "Key it in again")
    sees(page, "Check 1 draft")

    tab(page, "Payments")
    page.get_by_text("Also what is due later").click()
    sees(page, "In all €4,786.22")
    settle(page)
    press(page, "Close this batch")
    with page.expect_download() as download:
        press(page, "Download the batch")
    assert len(Path(download.value.path()).read_text("utf-8").splitlines()) == 5

    choose(page, "File", "SEPA")
    sees(page, "needs your own bank details")

    tab(page, "Decided")
    unfold(page, "Undo a decision")
    choose(page, "Invoice", "Coldharbour")
    fill(page, "Why", "The tax is wrong")
    press(page, "Undo")
    sees(page, "went out in batch 2, and was then rejected")
    tab(page, "Touchless rate")
    sees(page, "not undone: 33 of 51")

    api.import_file(
        me, "vendors", api.Upload("v.csv", b"vendor,iban,terms_days\nLakeside Lubricants,LT601010012345678901,30")
    )
    tab(page, "Vendors")
    press(page, "Confirm the new account")
    sees(page, "No imported change of account")
    assert "L2690" not in [item.invoice.number for item in api.ap.queue(me)]
    choose(page, "A vendor's bills with no order", "Northlight")
    fill(page, "At most, with tax", "400")
    press(page, "Give a standing approval")
    sees(page, "Northlight Cleaning may bill up to")
    page.reload()
    tab(page, "Vendors")
    choose(page, "A vendor's bills with no order", "Northlight")
    expect(page.get_by_label("At most, with tax")).to_have_value("400.00")
