import pytest
from playwright.sync_api import expect

from core import api
from core.engine.memory_index import memory_status
from core.engine.registry import DESKS
from tests.support.files import table
from tests.support.pages import (
    fill,
    go,
    pick,
    press,
    sees,
    settle,
    tab,
)

PAGES = [*(desk.title for desk in DESKS), "Learned beliefs", "Memory", "Proof", "Import", "Settings", "Home"]
MARKUP = "![x](http://a.invalid/a.png) <img src=http://a.invalid/b> $a$ **b**"


def is_sound(page):
    settle(page)
    main = page.get_by_test_id("stMain")
    expect(main.locator(".p-error, .katex, img[src*='a.invalid']")).to_have_count(0)
    assert main.evaluate("element => element.scrollWidth <= element.clientWidth")


def walk(page):
    for name in PAGES:
        go(page, name)
        is_sound(page)
        for other in page.get_by_role("tab").locator("visible=true").all_inner_texts()[1:]:
            if other != "Hindsight's own" or memory_status(api.connect()).phase == "ready":
                tab(page, other)
                is_sound(page)


@pytest.mark.slow
def test_a_new_user_meets_no_fault_on_any_page_empty_or_with_the_demo_and_takes_the_tour(memory, dashboard):
    page = dashboard()
    walk(page)
    press(page, "Load the demo")
    press(page, "Take the tour")
    sees(page, "deals like it", timeout=240_000)
    for desk in DESKS:
        pick(page, desk.title)
        sees(page, desk.tour)
        sees(page, "Only with memory on")
    page.get_by_test_id("stMain").evaluate("element => element.scrollTo(0, 300)")
    press(page, "Next: Asked once")
    sees(page, "1 question")
    assert page.get_by_test_id("stMain").evaluate("element => element.scrollTop") == 0
    burn = page.get_by_test_id("stMain").locator("input[type=text]").last
    as_read = burn.input_value()
    burn.fill("lots")
    press(page, "Save my answers")
    sees(page, "is not such a figure")
    settle(page)
    sees(page, "Next: One story, three desks")
    burn.fill(as_read)
    press(page, "Confirm all")
    sees(page, "No question")
    press(page, "Next: One story, three desks")
    press(page, "Run the service, and let it crash")
    sees(page, "3. Metric why cites the outage")
    assert not page.get_by_text("Run the service, and let it crash").count()
    page.set_viewport_size({"width": 800, "height": 1000})
    walk(page)
    press(page, "Reset the demo")
    sees(page, "It cannot be undone.")
    assert api.reports(api.connect("demo"), "pitch")
    press(page, "Delete it and load it afresh")
    sees(page, "now holds invented data")
    assert not [record for record in api.records(api.connect("demo"), "fixes") if record.body.origin == "supervisor"]


@pytest.mark.slow
def test_markup_in_every_desks_history_stays_text_on_every_page(memory, dashboard):
    me = api.connect()
    rows = {
        "investments": "company,description,founders,outcome,invested_on,lesson\nM,M,1,written_off,2026-01-01,M",
        "vendors": "vendor\nM",
        "resolutions": "vendor,exception,amount,decision,decided_on,note\nM,tax,1,approved,2026-01-01,M",
        "fixes": "title,before,after,lesson\nM,days = span.seconds,days = span.total_seconds(),M",
        "events": "kind,starts,text\nother,2026-01-01,M",
        "posts": "published_at,platform,topic,text,reach,note\n2026-01-01 09:00,instagram,M,M,5,M",
    }
    for kind, text in rows.items():
        api.import_file(me, kind, table(text.replace("M", MARKUP)))
    told = f"# {MARKUP}\nDate: 2026-01-01\nService: {MARKUP}\n## Symptoms\n{MARKUP}\n## Root cause\n{MARKUP}"
    api.import_file(me, "postmortems", table(told, "a.md"))
    for desk in DESKS:
        api.import_file(me, "rules", table(MARKUP), api.ReadOptions(desk=desk.name))
    api.grant(me, f"{MARKUP.split()[0]}@example.com", "viewer")
    api.index(me)
    page = dashboard()
    fill(page, "Your name", MARKUP)
    walk(page)
    go(page, "Memory")
    tab(page, "Records")
    sees(page, MARKUP)
    tab(page, "Ask memory")
    fill(page, "Your question", MARKUP)
    press(page, "Ask")
    sees(page, "The nearest records")
    is_sound(page)
