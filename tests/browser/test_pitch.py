import io
import threading
from pathlib import Path

import docx
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from core import api
from core.engine.demo import SEEDS
from tests.support.files import pdf, table
from tests.support.pages import (
    choose,
    fill,
    go,
    press,
    sees,
    sees_verdict,
    settle,
    switch_memory,
    tab,
    unfold,
    upload,
)
from tests.support.pitches import BROKEN, MATCH, NO_MATCH
from tests.support.servers import completion


def test_from_a_fresh_home_to_finding_a_recorded_outcome(embedded, dashboard):
    page = dashboard()
    sees(page, "Memory starting")
    settle(page)
    page.get_by_role("link", name="Import your own history").click()
    upload(page, api.Upload.of(SEEDS / "pitch" / "investments.csv"))
    sees(page, "Importing would give: 25 added.")
    press(page, "Import")
    sees(page, "Every record in this workspace is recallable.", timeout=180_000)

    go(page, "Pitch audit")
    upload(page, MATCH)
    press(page, "Audit")
    sees_verdict(page, "Pantrypost", "Dig deeper")
    comparable = page.locator("details", has_text="PlateParade (")
    expect(comparable.get_by_text("investments.csv, row 3")).to_be_hidden()
    comparable.locator("summary").click()
    expect(comparable.get_by_text("investments.csv, row 3")).to_be_visible()
    with page.expect_download() as download:
        press(page, "HTML")
    assert "Investment committee memo: Pantrypost" in Path(download.value.path()).read_text("utf-8")

    page.get_by_text("It was written off").click()
    fill(page, "Amount invested", "310K")
    fill(page, "Lesson, or why you passed", "Children would not eat it")
    press(page, "Record")
    sees(page, "Recorded as pantrypost")

    page.reload()
    sees_verdict(page, "Pantrypost", "Dig deeper")
    expect(page.get_by_label("Amount invested")).to_have_value("310000")
    fill(page, "Or paste the pitch", MATCH.text().replace("Pantrypost", "Dinnerdash"))
    press(page, "Audit")
    sees(page, "That is a loss of $310,000. Lesson: Children would not eat it")
    assert [line.title for line in api.reports(api.connect())] == ["Dinnerdash", "Pantrypost"]


def test_an_analysts_day_at_a_fund(fund, model, dashboard, monkeypatch):
    monkeypatch.setenv("PRECEDENT_LLM_URL", "")
    api.index(fund)
    page = dashboard("pitch?workspace=fund")
    compare_and_memory_off_save_nothing(page, fund)
    figures_flags_and_deals_are_corrected(page)
    settings_switch_on_a_model_whose_part_follows_the_computed_report(page, model)


def test_a_first_day_with_memory_down(dashboard):
    page = dashboard("pitch")
    the_first_read_appears_and_text_stays_text(page)
    a_reading_waits_over_a_reload_and_is_confirmed(page)
    import_asks_maps_and_names_faults(page)
    workspaces_are_made_and_switched(page)


def test_a_scanned_deck_becomes_a_checked_memo_in_ten_clicks(dashboard):
    picture, scan = Image.new("RGB", (800, 360), "white"), io.BytesIO()
    lines = ["Kilnworks", "Kilnworks sells firing schedules to pottery studios.", "We are raising $2M.", "MRR: $40K"]
    for place, line in enumerate(lines):
        ImageDraw.Draw(picture).text((40, 30 + 80 * place), line, "black", font_size=30)
    picture.save(scan, "PDF")
    page = dashboard("pitch")
    page.evaluate("window.clicks = 0; addEventListener('pointerdown', () => window.clicks++, true)")

    upload(page, api.Upload("scan.pdf", scan.getvalue()))
    press(page, "Audit")
    sees(page, "It was read from a picture.", timeout=90_000)
    press(page, "Confirm all")
    sees(page, "The verdict is now")
    with page.expect_download() as download:
        press(page, "Word")

    memo = docx.Document(io.BytesIO(Path(download.value.path()).read_bytes()))
    text = "\n".join(paragraph.text for paragraph in memo.paragraphs)
    assert "memo: Kilnworks" in text and "Raise: $2,000,000" in text and "not yet checked" not in text
    assert [cell.text for cell in memo.tables[0].rows[1].cells][:2] == ["MRR", "$40,000"]
    choosing_the_file = 2
    assert 0 < page.evaluate("window.clicks") <= 10 - choosing_the_file


def compare_and_memory_off_save_nothing(page, fund):
    fill(page, "Or paste the pitch", MATCH.text())
    press(page, "Compare")
    sees(page, "the fund's own history does")
    sees(page, "It waits for a search of the fund's history")
    switch_memory(page)
    press(page, "Audit")
    sees(page, "This answer was not saved")
    assert api.reports(fund) == []
    switch_memory(page)


def figures_flags_and_deals_are_corrected(page):
    fill(page, "Or paste the pitch", BROKEN.text())
    press(page, "Audit")
    sees(page, "The deck claims ARR of $900,000")
    unfold(page, "All that was read")
    fill(page, "ARR", "plenty")
    press(page, "Save the changes")
    sees(page, "'plenty' is not such a figure")
    fill(page, "ARR", "480K")
    press(page, "Save the changes")
    sees(page, "ARR of $480,000 agrees")
    press(page, "Confirm")
    sees(page, "Short runway: Zipcrate (written off); Shiftloom")

    tab(page, "Portfolio")
    choose(page, "Update a deal", "Carbontally")
    fill(page, "If this record is wrong, say why", "another fund's")
    press(page, "Retract")
    sees(page, "Carbontally no longer counts")
    tab(page, "Earlier reports")
    settle(page)
    page.get_by_role("link", name="Quillstack").last.click()
    sees(page, "ARR of $480,000 agrees")


def the_first_read_appears_and_text_stays_text(page):
    sees(page, "Memory unavailable")
    upload(page, pdf([]))
    press(page, "Audit")
    sees(page, "holds only images")
    hostile = "![x](http://a.invalid/x.png) <img src=http://a.invalid/y.png> $a$ and $b$"
    upload(
        page, pdf([(20, 300, 9, f"Our co-founders {hostile}"), (20, 200, 9, "MRR: $40K"), (20, 100, 9, "ARR: $900K")])
    )
    press(page, "Audit")
    sees(page, "The deck claims ARR of $900,000")
    sees(page, "Memory is unavailable, so past cases were not searched")
    sees(page, hostile)
    settle(page)
    expect(page.get_by_text("No comparable")).to_have_count(0)


def a_reading_waits_over_a_reload_and_is_confirmed(page):
    lines = ["Kilnworks", "Our co-founders are raising $2M.", "MRR: $40K", "Analysts put ARR at $900K."]
    upload(page, pdf([(20, 300 - 60 * n, 12, line) for n, line in enumerate(lines)]))
    press(page, "Audit")
    sees(page, "If this is right: The deck claims ARR of $900,000")
    page.goto(page.url.partition("?")[0])
    page.get_by_role("link", name="Kilnworks").click()
    sees(page, "could change the verdict")
    press(page, "Save my answers")
    sees(page, "Nothing is answered yet.")
    press(page, "Confirm all")
    sees(page, "1 flag: ARR that does not add up.")
    page.reload()
    sees(page, "1 flag: ARR that does not add up.")
    assert api.readings(api.connect(), api.reports(api.connect())[0].id) == []


def import_asks_maps_and_names_faults(page):
    go(page, "Import")
    upload(page, table("Who,description,invested_on\nAcme,Anvils,03/04/2021\nBolt,,\n"))
    sees(page, "has no column for company")
    choose(page, "Company (required)", "Who")
    press(page, "Month first")
    sees(page, "deals.csv, row 3, column description")
    settle(page)
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    page.get_by_text("Leave these rows out").click()
    press(page, "Import")
    sees(page, "Records that wait for memory: 1")
    assert [record.key for record in api.records(api.connect(), "investments")] == ["acme-2021-03-04"]


def settings_switch_on_a_model_whose_part_follows_the_computed_report(page, model):
    computed_report_was_seen = threading.Event()

    def reading(request):
        remark = {"topic": "team", "text": "The founders know ships.", "sources": [request.id_of("Maren")]}
        computed_report_was_seen.wait(60)
        return completion({"remarks": [remark], "figures": []})

    model.script = [completion({"ready": "yes"}), completion({"items": []}), reading]
    go(page, "Settings")
    unfold(page, "Another server, and limits")
    fill(page, "Address of an OpenAI-compatible server", model.url)
    fill(page, "Key for that server", "local-key")
    press(page, "Save and test")
    sees(page, "Model: large answers.")
    tab(page, "Thresholds")
    fill(page, "Least runway after the raise, months", "60")
    press(page, "Save")
    sees(page, "The thresholds are saved for the workspace fund.")

    go(page, "Pitch audit")
    upload(page, NO_MATCH)
    press(page, "Audit")
    sees(page, "This is the computed report.")
    sees(page, "under the fund's 60")
    tab(page, "Earlier reports")
    computed_report_was_seen.set()
    tab(page, "Audit")
    settle(page)
    expect(page.locator("summary", has_text="The founders know ships.")).to_contain_text("generated")
    settle(page)
    assert [request.headers["authorization"] for request in model.requests] == ["Bearer local-key"] * 3


def workspaces_are_made_and_switched(page):
    go(page, "Home")
    press(page, "Load the demo")
    sees(page, "This workspace holds invented data.")
    press(page, "New")
    fill(page, "The new workspace's name", "Fund II")
    press(page, "Create")
    page.wait_for_url("**workspace=Fund*")
    page.keyboard.press("Escape")
    go(page, "Pitch audit")
    sees(page, "This desk has no history yet")
    choose(page, "Workspace", "demo")
    press(page, "Broken arithmetic")
    sees_verdict(page, "Quillstack", "Decline")
