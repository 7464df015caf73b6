"""Where people land after signing in. tests/browser/test_sign_in.py follows one link through a provider."""

import asyncio
from http.cookies import SimpleCookie
from urllib.parse import quote

import pytest
from starlette.datastructures import Headers
from starlette.responses import RedirectResponse

from core.ui.deep_links import BackToTheLink

NOT_OUR_PAGES = [
    "//elsewhere.example",
    "/\\elsewhere.example",
    "/\t/elsewhere.example",
    "https://elsewhere.example/pitch",
    "/auth/logout",
    "/pitch?a=b\r\nSet-Cookie: c=d",
    "/pitch?report=" + "r" * 2000,
    "",
]


def reply_to(path, **headers):
    """The headers of Streamlit's redirect to Home, once they have passed through the middleware."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "path": path, "headers": Headers(headers).raw}
    asyncio.run(BackToTheLink(RedirectResponse("/", 302))(scope, None, send))
    return Headers(raw=sent[0]["headers"])


def landing_from(page):
    [cookie] = SimpleCookie(reply_to("/auth/login", referer=page)["set-cookie"]).values()
    return reply_to("/oauth2callback", cookie=f"{cookie.key}={cookie.value}")


def test_a_link_survives_the_sign_in_once():
    link = "/memory?workspace=Fund+II&kind=investments&key=caf%C3%A9%2F1"
    reply = landing_from(f"https://precedent.example{link}")
    assert reply["location"] == link and "Max-Age=0" in reply["set-cookie"]


@pytest.mark.parametrize("page", NOT_OUR_PAGES, ids=range(len(NOT_OUR_PAGES)))
def test_what_is_not_one_of_our_pages_leads_home(page):
    if page.startswith("/"):
        assert landing_from(f"https://precedent.example{page}")["location"] == "/"
    assert reply_to("/oauth2callback", cookie=f"precedent_page={quote(page, safe='')}")["location"] == "/"
