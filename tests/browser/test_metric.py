import re

from playwright.sync_api import expect

from core import api
from tests.support.metric_shops import Shape, shop
from tests.support.pages import (
    choose,
    fill,
    pick,
    press,
    sees,
    sees_verdict,
    settle,
    unfold,
    upload,
)


def test_an_analyst_asks_drills_down_confirms_and_asks_again(dashboard):
    page = dashboard("metric")
    upload(page, api.Upload("till.csv", shop(["sold_out"], Shape(weeks=5)).to_csv(index=False).encode()))
    sees(page, "Suggested from the table")
    fill(page, "The question", "Why did sales drop 50% in Yrok in W16?")
    sees(page, "“Yrok” was not understood")
    press(page, "It does not matter")
    sees(page, "“Yrok” is left out")
    unfold(page, "Words that were explained")
    fill(page, "Its meaning", "channel=web")
    press(page, "Change it")
    settle(page)
    expect(page.get_by_label("Only where")).to_have_value("channel=web")
    press(page, "Forget it")
    choose(page, "It means", "store=York")
    press(page, "Remember that")
    settle(page)
    expect(page.get_by_label("Only where")).to_have_value("store=York")
    press(page, "Investigate")
    sees_verdict(page, "sales, store=York, 2025-W16", "Stockout")
    sees(page, "not 50%")
    settle(page)
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)

    choose(page, "Split by", "channel")
    settle(page)
    expect(page.get_by_role("cell", name="channel=web")).to_be_visible()
    press(page, "Record")
    sees(page, re.compile("Recorded as .* sales fell in 2025-W16"))

    press(page, "Investigate")
    sees(page, "Skipped, and so not ruled out")
    press(page, "Run the rest")
    sees(page, "Pricing: Price 0")

    fill(page, "Name", "takings")
    press(page, "Save the metric")
    press(page, "Scan now")
    settle(page)
    expect(page.get_by_role("cell", name="takings", exact=True)).to_be_visible()
    sees(page, "Scanned the saved")


def test_a_newer_file_stays_with_the_metric_that_it_was_given_to(dashboard):
    def till(name, day):
        return api.Upload(name, f"date,sales\n2025-03-03,10\n2025-03-10,{day}\n".encode())

    page = dashboard("metric")
    upload(page, till("till.csv", 20))
    for name in ("east", "west"):
        fill(page, "Name", name)
        press(page, "Save the metric")
        settle(page)
        expect(page.get_by_role("cell", name=name, exact=True)).to_be_visible()
        if name == "east":
            pick(page, "A file")
            upload(page, till("other.csv", 30))
            fill(page, "Name", "East")
            sees(page, "east is saved already")
    pick(page, "A saved metric")
    choose(page, "Metric", "east")
    press(page, "A newer file")
    settle(page)
    page.get_by_test_id("stPopoverBody").locator("visible=true").locator("input[type=file]").first.set_input_files(
        {"name": "newer.csv", "mimeType": "text/plain", "buffer": till("newer.csv", 77).data}
    )
    sees(page, "Reading newer.csv in place of till.csv")
    page.keyboard.press("Escape")
    sees(page, re.compile("^Save the metric$"))

    choose(page, "Metric", "west")
    fill(page, "The question", "Why did it rise in W11?")
    press(page, "Investigate")
    sees(page, re.compile("west rose .* to 30 "))
    choose(page, "Metric", "east")
    expect(page.get_by_text(re.compile("west rose"))).to_have_count(0)


def test_a_figure_among_several_currencies_is_asked_about_once(dashboard):
    lines = [f"2025-0{month}-01,{code},{month * 10}" for month in (1, 2) for code in ("USD", "JPY")]
    page = dashboard("metric")
    upload(page, api.Upload("t.csv", "\n".join(["date,paid_in,policies", *lines]).encode()))
    sees(page, "holds 2 currencies")
    press(page, "Not money")
    sees(page, "Columns that were explained")
    fill(page, "The question", "policies in February 2025")
    press(page, "Investigate")
    sees(page, "from 20 in 2025-01 to 40")
