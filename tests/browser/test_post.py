from pathlib import Path

from playwright.sync_api import expect

from core import api
from tests.support.pages import (
    fill,
    press,
    sees,
    settle,
    switch_memory,
    tab,
)


def test_an_owners_morning(dashboard):
    me = api.connect("demo")
    api.load_demo(me, ["post"])
    page = dashboard("post?workspace=demo")
    press(page, "Plan a post")
    sees(page, "Format: reel.")
    sees(page, "Angle: speak to your note")
    sees(page, "Trend of reach")

    fill(page, "Make it yours", "New coffee ☕ Come on Monday! #FinchAndKettle")
    press(page, "Check this caption")
    sees(page, "it points to Monday, when you are closed")

    fill(page, "Your message", "Stop using emojis")
    press(page, "Send")
    press(page, "Keep as a rule")
    sees(page, "Kept as a rule: Stop using emojis")
    assert api.post.rules(me)[-1].read_as == "Read as: no emojis."

    switch_memory(page)
    sees(page, "Memory is off: this conversation")
    settle(page)
    expect(page.get_by_text("Format: reel.")).to_have_count(0)

    tab(page, "Calendar")
    with page.expect_download() as download:
        press(page, "Calendar (ICS)")
    assert "DTSTART;TZID=Europe/London:" in Path(download.value.path()).read_text("utf-8")
