"""Downloads. Streamlit serves a file to anyone who has its address; where people sign in, we do not."""

import base64
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from core import settings
from core.evidence.digests import digest
from core.ui.visitors import fingerprint, sign_in

if TYPE_CHECKING:
    from core.engine.callers import Caller
    from core.engine.sign_ins import SignIn

_REMEMBERED = 5000

# By the file's digest and the browser's fingerprint: whom it was offered to, with their roles and their sign-in then.
_offered: OrderedDict[tuple[str, str], tuple["Caller", "SignIn | None"]] = OrderedDict()
_offering = threading.Lock()


def download(
    label: str, data: str | bytes | Callable[[], str | bytes], name: str, media_type: str | None = None, **options: Any
) -> None:
    """In place of `st.download_button`, whose files `OnlyToWhomOffered` refuses."""
    from core.ui import shell

    me = shell.caller()
    browser = fingerprint(me.services.settings, st.context.cookies, st.context.headers) if me.signed_in else ""
    signed_in = sign_in(me.services.settings)

    def offer() -> bytes:
        given = data() if callable(data) else data
        content = given.encode() if isinstance(given, str) else given
        if browser:
            with _offering:
                _offered[digest(content), browser] = me, signed_in
                while len(_offered) > _REMEMBERED:
                    _offered.popitem(last=False)
        return content

    st.download_button(
        label, offer, name, media_type, **{"on_click": "ignore", "icon": ":material/download:", **options}
    )


def picture(png: bytes) -> None:
    """Inside the page, so that it has no address of its own."""
    st.image(f"data:image/png;base64,{base64.b64encode(png).decode()}")


class OnlyToWhomOffered:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_file = scope["type"] == "http" and scope["path"].startswith("/media/")
        if is_file and not await run_in_threadpool(_allowed, Request(scope)):
            await PlainTextResponse("This file was not offered to you.", 403)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _allowed(request: Request) -> bool:
    from core.engine.callers import connect_as
    from core.engine.sign_ins import known_as

    given = settings.load()
    if not given.knows_people:
        return True
    file = st.runtime.get_instance().media_file_mgr.read_file(request.url.path.rpartition("/")[2].partition(".")[0])
    with _offering:
        offer = file and _offered.get((digest(file.content), fingerprint(given, request.cookies, request.headers)))
    if not offer:
        return False
    then, signed_in = offer
    if signed_in and (time.time() >= signed_in.ends or known_as(then.services, signed_in) != then.actor):
        return False
    return connect_as(then.actor, then.workspace, wait=False).roles == then.roles
