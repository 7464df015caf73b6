from playwright.sync_api import expect

from core import api
from tests.support.pages import choose, fill, press, sees, sees_verdict, settle, tab, unfold, upload
from tests.support.pitches import NO_MATCH


def test_the_nearest_are_judged_and_the_portfolio_is_kept(fund, dashboard):
    api.index(fund)
    page = dashboard("pitch?workspace=fund")
    one_click_makes_a_precedent_and_another_takes_it_back(page)
    assert len(api.reports(fund)) == 1
    a_company_and_its_transactions_are_entered(page)
    a_flag_that_a_lesson_suggests_is_confirmed(page, fund)
    kiln = api.pitch.company(fund, "Kilnworks")
    assert [tuple(vars(position).values()) for position in kiln.positions] == [("GBP", 150_000, 30_000, 400_000)]


def a_flag_that_a_lesson_suggests_is_confirmed(page, fund):
    def flags():
        return sum(len(record.body.flags) for record in api.records(fund, "investments"))

    before = flags()
    press(page, "It did")
    sees(page, "had the flag")
    assert flags() == before + 1


def one_click_makes_a_precedent_and_another_takes_it_back(page):
    upload(page, NO_MATCH)
    press(page, "Audit")
    sees(page, "Nearest, not confirmed: Haulwise")
    press(page, "Comparable")
    sees(page, "a loss of $1,110,000")
    sees_verdict(page, "Hullsong", "Dig deeper")
    unfold(page, "Change what counts as comparable")
    press(page, "Take back")
    sees(page, "Is Haulwise comparable?")
    settle(page)
    expect(page.get_by_text("a loss of $1,110,000")).to_have_count(0)


def a_company_and_its_transactions_are_entered(page):
    tab(page, "Portfolio")
    sees(page, "23 companies, with 23 cheques.")
    unfold(page, "Add a company")
    fill(page, "Name", "Kiln")
    fill(page, "What it sells, and to whom", "Firing schedules for pottery studios")
    fill(page, "Amount", "£100K")
    press(page, "Add the company")
    sees(page, "In GBP")

    choose(page, "Update a deal", "Kiln")
    unfold(page, "Add a follow-on or a partial exit")
    fill(page, "Amount", "50K")
    press(page, "Add the transaction")
    sees(page, "Invested £150,000 in 2 cheques")
    settle(page)
    page.get_by_role("radiogroup", name="Kind").get_by_text("A partial exit").locator("visible=true").first.click()
    fill(page, "Amount", "plenty")
    press(page, "Add the transaction")
    sees(page, "is not a clear amount")
    fill(page, "Amount", "30K")
    press(page, "Add the transaction")
    sees(page, "Still active, returning £30,000")
    unfold(page, "Add a follow-on or a partial exit")

    unfold(page, "Edit a transaction, or its fair value")
    settle(page)
    expect(page.get_by_role("button", name="Add the transaction")).to_be_hidden()
    fill(page, "Fair value", "400K")
    press(page, "Save the transaction")
    sees(page, "Its fair value is £400,000")
    unfold(page, "Edit the company")
    fill(page, "Name", "Kilnworks")
    press(page, "Save the company")
    sees(page, "Kilnworks is saved.")
    sees(page, "Kilnworks: Firing schedules")
