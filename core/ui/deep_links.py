"""After a sign-in Streamlit sends people to Home. This sends them to the page that they had asked for."""

import re
from urllib.parse import quote, unquote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOGIN, _CALLBACK = "/auth/login", "/oauth2callback"
_COOKIE = "precedent_page"
_SECONDS_TO_SIGN_IN = 900
# One word and its query can name neither another site nor a route that does something, such as /auth/logout.
_OUR_PAGE = re.compile(r"/[a-z]*(?:\?[\w%&=+.~*-]{0,1000})?", re.ASCII)


class BackToTheLink:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] not in (_LOGIN, _CALLBACK):
            await self._app(scope, receive, send)
            return

        async def amended(message: Message) -> None:
            if message["type"] == "http.response.start":
                amend = _remember if scope["path"] == _LOGIN else _go_back
                amend(Request(scope), MutableHeaders(scope=message))
            await send(message)

        await self._app(scope, receive, amended)


def _remember(request: Request, reply: MutableHeaders) -> None:
    """The browser names the page on which Sign in was pressed."""
    page = re.sub(r"^https?://[^/]*", "", request.headers.get("referer", ""))
    _set_cookie(reply, page if _OUR_PAGE.fullmatch(page) else "", _SECONDS_TO_SIGN_IN)


def _go_back(request: Request, reply: MutableHeaders) -> None:
    page = unquote(request.cookies.get(_COOKIE, ""))
    if reply.get("location") == "/" and _OUR_PAGE.fullmatch(page):
        reply["location"] = page
    _set_cookie(reply, "", 0)


def _set_cookie(reply: MutableHeaders, page: str, seconds: int) -> None:
    attributes = f"Max-Age={seconds}; Path={_CALLBACK}; HttpOnly; SameSite=Lax"
    reply.append("set-cookie", f"{_COOKIE}={quote(page, safe='')}; {attributes}")
