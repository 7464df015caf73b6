import json
import urllib.error
import urllib.request

from playwright.sync_api import expect

from core import api
from core.desks.incident.service.inbox import MAX_BODY
from tests.desks.incident.service.test_inbox import pagerduty
from tests.support.pages import (
    choose,
    fill,
    press,
    sees,
    sees_verdict,
    settle,
    tab,
)


def post(address, body, token=""):
    request = urllib.request.Request(address, body, {"Authorization": f"Bearer {token}"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.status
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code


def test_a_page_from_the_webhook_to_the_runbook(dashboard):
    me = api.connect("demo")
    api.load_demo(me, ["incident"])
    api.incident.dismiss(me, api.incident.inbox(me)[0].key)
    page = dashboard("incident?workspace=demo")
    press(page, "A leak")
    sees(page, "The evidence points to a leak in RetryHelper.withRetry")

    address = page.url.partition("/incident")[0] + "/hooks/incident/demo"
    alert = pagerduty("triggered")
    alert["event"]["data"] |= {"title": "Pool exhausted", "service": {"summary": "gateway-api"}}
    body = json.dumps(alert).encode()
    assert post(address, body) == 404
    tab(page, "Webhook")
    press(page, "Make a new token")
    sees(page, "Copy the token now")
    settle(page)
    expect(page.locator("code").locator("visible=true")).to_have_count(2)
    token = page.locator("code").locator("visible=true").last.inner_text().strip()
    assert [post(address, body, given) for given in ("wrong", token, token)] == [401, 200, 200]
    assert post(address, b"x" * (MAX_BODY + 1), token) == 413

    tab(page, "Inbox")
    settle(page)
    expect(page.get_by_role("button", name="Triage this")).to_have_count(1)
    press(page, "Triage this")
    sees(page, "This alert came with no logs")
    fill(page, "Or paste its logs", "10:00:00 WARN pgbouncer: no more connections allowed (max_client_conn)")
    press(page, "Triage again with these logs")
    sees_verdict(page, "Pool exhausted", "Seen before")
    settle(page)
    page.get_by_role("radiogroup", name="Step 1").get_by_text("Worked").click()
    page.get_by_text("That was the cause").click()
    press(page, "Record")
    sees(page, "Recorded as incident-")
    settle(page)
    expect(page.get_by_label("That was the cause")).to_be_checked()
    assert api.incident.inbox(me) == []

    tab(page, "Runbooks")
    sees(page, "worked 3 of 3 times")

    text = b"# Bus outage\nService: bus\n```\nbroker: quorum lost its partition leader\n```\n"
    text += b"## Timeline\n- 10:10 Rebuilt it."
    api.import_file(me, "postmortems", api.Upload("bus.md", text))
    page = dashboard("incident?workspace=demo")
    fill(page, "Or paste the alert and its logs", "bus is down\nbroker: quorum lost its partition leader")
    press(page, "Triage")
    sees(page, "What the postmortem says")
    settle(page)
    page.get_by_text("Check it here").click()
    page.locator("label", has=page.get_by_label("Sentence 1")).click()
    choose(page, "Result 1", "worked")
    settle(page)
    sees(page, "To check, line 7")
    press(page, "Save as checked")
    sees(page, "Rebuilt it")
    sees(page, ": worked (bus")

    api.import_file(me, "postmortems", api.Upload("mail.md", b"# Late mail\n\nIt said that the spool is not drained."))
    page = dashboard("incident?workspace=demo")
    fill(page, "Or paste the alert and its logs", "Something is odd\nmailer: spool is not drained")
    press(page, "Triage")
    sees_verdict(page, "Something is odd", "Trigger unconfirmed")
    press(page, "Make it that incident's signature")
    sees_verdict(page, "Something is odd", "Seen before")
    press(page, "Take that signature back")
    sees_verdict(page, "Something is odd", "Trigger unconfirmed")
    assert not api.incident.postmortem(me, "mail").body.checked
