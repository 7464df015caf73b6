import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from core import api, settings
from core.memory.embedded.postgres import free_port
from tests.browser.conftest import wait_for
from tests.support.pages import (
    press,
    sees,
    sees_verdict,
)
from tests.support.payables import Company
from tests.support.pitches import BROKEN, load_fund

# The provider's last release for Python 3.11 predates Authlib 1.10, so it is bridged to that interface.
PROVIDER = """
import runpy
from authlib.oauth2 import OAuth2Request
OAuth2Request.__getattr__ = lambda request, name: getattr(object.__getattribute__(request, "payload"), name)
from oidc_provider_mock._app import OpenIDCode
OpenIDCode.get_client_claims = lambda grant, client: {"iss": grant.get_jwt_config(None)["iss"]}
OpenIDCode.resolve_client_private_key = lambda grant, client: grant.get_jwt_config(None)["key"]
runpy.run_module("oidc_provider_mock", run_name="__main__")
"""


@pytest.fixture
def provider(dashboard, monkeypatch):
    port = free_port()
    start = ["-c", PROVIDER] if sys.version_info < (3, 12) else ["-m", "oidc_provider_mock"]
    command = [sys.executable, *start, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            given = {
                "OIDC_ISSUER": f"http://127.0.0.1:{port}",
                "OIDC_CLIENT_ID": "precedent",
                "OIDC_CLIENT_SECRET": "s",
            }
            for name, value in (given | {"URL": dashboard.address, "COOKIE_SECRET": "c" * 32}).items():
                monkeypatch.setenv(f"PRECEDENT_{name}", value)
            dashboard.also_on_loopback(given["OIDC_ISSUER"])
            wait_for(server, port)
            yield given["OIDC_ISSUER"]
        finally:
            server.kill()


def sign_in(page, provider, email):
    subject = email.partition("@")[0]
    assert page.request.put(f"{provider}/users/{subject}", data={"email": email, "email_verified": True}).ok
    # The provider's own page asks for a style sheet from elsewhere.
    page.route(lambda url: "127.0.0.1" not in url, lambda route: route.abort())
    press(page, "Sign in")
    page.locator("input[name=sub]").fill(subject)
    page.get_by_role("button", name="Authorize").click()


def test_roles_hold_for_pages_deep_links_and_downloads(provider, dashboard, home):
    company = Company("firm")
    load_fund(company.me)
    report = api.answer(company.me, api.pitch.read(BROKEN))
    api.grant(company.me, "partner@example.com", "viewer", ["pitch"])
    api.grant(company.me, "clerk@example.com", "analyst", ["ap"])
    link = f"pitch?workspace=firm&report={report.id}"

    partner = dashboard(link)
    sees(partner, "Sign in to see")
    expect(partner.get_by_text(report.title)).to_have_count(0)
    sign_in(partner, provider, "partner@example.com")
    sees(partner, "Signed in as partner@example.com (viewer).")
    sees_verdict(partner, report.title, "Decline")
    assert partner.url == f"{dashboard.address}/{link}"
    expect(partner.get_by_role("button", name=re.compile("^(Audit|Compare|Record)$"))).to_have_count(0)
    clerk = dashboard.visit()
    sign_in(clerk, provider, "clerk@example.com")
    sees(clerk, "Signed in as clerk@example.com (analyst).")

    for _ in range(5):  # Streamlit soon drops the file, and a refusal counts only while the partner can still fetch it
        with partner.expect_download() as download:
            press(partner, "Markdown")
        url = download.value.url
        others = [clerk.request.get(url).status, partner.request.get(url, headers={"Cookie": "a=b"}).status]
        if (own := partner.request.get(url)).ok:
            break
    assert others == [403, 403] and report.title in own.text()

    refusals = {
        link: "holds no role in firm that opens this page",
        f"ap?workspace=firm&report={report.id}": "That takes the role viewer at the pitch desk",
        "memory?workspace=firm&kind=investments&key=inv-01": "That takes the role viewer at the pitch desk",
    }
    for address, refusal in refusals.items():
        clerk.goto(address)
        sees(clerk, refusal)
        expect(clerk.get_by_text(report.title).or_(clerk.get_by_text("PlateParade"))).to_have_count(0)

    api.grant(company.me, "clerk@example.com", None)
    sees(clerk, "clerk@example.com holds no role in this workspace.")
    expect(clerk.get_by_text("Acme")).to_have_count(0)

    settings.save(home, {"PRECEDENT_SIGN_IN_HOURS": "0.0001"})
    sees(partner, "Your sign-in has expired.")
    expect(partner.get_by_text(report.title)).to_have_count(0)
