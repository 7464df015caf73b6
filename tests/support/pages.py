"""What a person does on a page."""

import time

from playwright.sync_api import TimeoutError, expect

# A page is settled when the server has run it since the browser last spoke. A run too short to be drawn as one is
# given `patience` milliseconds to show itself. A button in an expander that is still opening moves from under a click.
SETTLED = """async patience => {
    const state = () => document.querySelector("[data-testid=stApp]")?.dataset.testScriptState;
    const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
    if (!("askedAt" in window)) {
        window.askedAt = null;
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) { window.askedAt ??= Date.now(); return send.call(this, data); };
        new MutationObserver(() => { if (state() === "running") window.askedAt = null; })
            .observe(document, {subtree: true, attributeFilter: ["data-test-script-state"]});
    }
    await pause(30);
    if (window.askedAt && Date.now() - window.askedAt > patience) window.askedAt = null;
    const unfolding = document.getAnimations().some(one => one.effect.target?.tagName === "DETAILS");
    return state() === "notRunning" && !window.askedAt && !unfolding && !!document.querySelector("h1");
}"""


def settle(page, seconds=90):
    ends = time.monotonic() + seconds
    while not page.evaluate(SETTLED, 1500):
        assert time.monotonic() < ends, "the page is still running"


def sees(page, text, **options):
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible(**options)


def sees_verdict(page, case, verdict):
    boxes = page.locator(".p-verdict").filter(has=page.locator(".p-case").get_by_text(case, exact=True))
    expect(boxes.locator(".p-title").get_by_text(verdict, exact=True)).to_be_visible()


def press(page, name):
    settle(page)
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("button", name=f" icon {name}")
    ).first.click()


def unfold(page, label):
    settle(page)
    page.get_by_test_id("stExpander").locator("summary").get_by_text(label, exact=True).click()


def go(page, name):
    settle(page)
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    expect(page.locator("h1")).to_have_text("Precedent" if name == "Home" else name)
    settle(page)


def upload(page, file):
    settle(page)
    with page.expect_request_finished(lambda request: "/upload_file/" in request.url and request.method == "PUT"):
        page.locator("input[type=file]").first.set_input_files(
            {"name": file.name, "mimeType": "text/plain", "buffer": file.data}
        )
    expect(page.get_by_role("button", name=f"Remove {file.name}")).to_be_visible()


def fill(page, label, text):
    settle(page)
    field = page.get_by_label(label, exact=True).locator("visible=true").first
    field.fill(text)
    field.blur()


def choose(page, label, option):
    """A list closes when the page moves under it, so it is opened a second time if need be."""

    def attempt(**options):
        settle(page)
        page.get_by_role("combobox", name=label).locator("visible=true").first.click()
        page.get_by_role("option", name=option).click(**options)

    try:
        attempt(timeout=5_000)
    except TimeoutError:
        page.keyboard.press("Escape")
        attempt()


def tab(page, name):
    settle(page)
    page.get_by_role("tab", name=name, exact=True).click()


def pick(page, name):
    """One of a row of pills or segments."""
    settle(page)
    page.get_by_role("radio", name=name, exact=True).click()


def switch_memory(page):
    settle(page)
    page.get_by_test_id("stCheckbox").get_by_text("Memory", exact=True).click()
