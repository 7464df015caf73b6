from pathlib import Path

from playwright.sync_api import expect

from core import api
from tests.support.pages import (
    fill,
    pick,
    press,
    sees,
    settle,
    switch_memory,
    tab,
    unfold,
)
from tests.support.posts import brand, history, table

QUESTION = "Type a question, or use the controls"


def test_the_network_follows_a_first_import(dashboard):
    me = api.connect("brand")
    page = dashboard("post?workspace=brand")
    sees(page, "Nothing yet on Instagram")
    api.import_file(me, "posts", table(history(3, platform="x")))
    tab(page, "Results")
    tab(page, "Plan")
    settle(page)
    expect(page.get_by_role("combobox", name="Network").locator("visible=true").first).to_have_value("X")


def test_an_owners_morning(dashboard):
    me = api.connect("demo")
    api.load_demo(me, ["post"])
    page = dashboard("post?workspace=demo")
    press(page, "A new coffee")
    sees(page, "Format: reel.")
    sees(page, "Angle: speak to your note")
    sees(page, "Trend of reach")

    fill(page, "Make it yours", "New coffee ☕ Come on Monday! #FinchAndKettle")
    press(page, "Check this caption")
    sees(page, "it points to Monday, when you are closed")

    fill(page, QUESTION, "Top 2 reels by likes")
    press(page, "Ask")
    sees(page, "Highest likes of 13 unpaid posts: 1,351")
    settle(page)
    expect(page.get_by_label("How many")).to_have_value("2")
    press(page, "Rank them")
    sees(page, "Top 2 posts (reel) by likes")

    fill(page, QUESTION, "Worst 4 photos among locals")
    press(page, "Ask")
    sees(page, "Not understood")
    settle(page)
    expect(page.get_by_label("How many")).to_have_value("4")

    fill(page, QUESTION, too_long := "Plan a post " * 400)
    press(page, "Ask")
    sees(page, "A message may have")
    expect(page.get_by_label(QUESTION)).to_have_value(too_long)

    pick(page, "Report")
    settle(page)
    page.get_by_text("All networks").click()
    press(page, "Add it up")
    sees(page, "Report for the client (HTML)")
    tab(page, "Reports")  # which offers the same month's report, while the first tab is kept
    sees(page, "Weekly readout")
    tab(page, "Plan")

    fill(page, QUESTION, "Stop using emojis")
    press(page, "Ask")
    press(page, "Keep as a rule")
    sees(page, "Kept as a rule: Stop using emojis")
    assert api.post.rules(me)[-1].read_as == "Read as: no emojis."

    switch_memory(page)
    sees(page, "Memory is off: the desk")
    settle(page)
    expect(page.get_by_text("Format: reel.")).to_have_count(0)

    tab(page, "Profile and rules")
    fill(page, "A new rule", "No swearing")
    press(page, "Add the rule")
    sees(page, "This means: no swear words.")
    fill(page, "Try a draft against it", "Damn good")
    sees(page, "It breaks the rule")
    press(page, "Confirm")
    sees(page, "Confirmed: No swearing")

    tab(page, "Calendar")
    fill(page, "Caption", "Damn good rye")
    press(page, "Save the entry")
    sees(page, "it has 1 swear word")
    unfold(page, "Propose a week")
    press(page, "Add as ideas")
    sees(page, "Added 6 ideas")
    with page.expect_download() as download:
        press(page, "Calendar (ICS)")
    assert "DTSTART;TZID=Europe/London:" in Path(download.value.path()).read_text("utf-8")


def test_a_post_that_looks_promoted_is_asked_about_once(dashboard):
    brand(history(8, lambda row: 9 if row["place"] == 3 else 1, paid="", likes=50))
    page = dashboard("post?workspace=brand")
    tab(page, "Results")
    press(page, "It was promoted")
    sees(page, "Paid Instagram")
