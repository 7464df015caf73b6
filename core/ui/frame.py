"""What surrounds every page: the sidebar, the door for those who may not enter, and the last word on a failure."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from core.engine import records
from core.engine.callers import DEFAULT_WORKSPACE, Caller
from core.engine.demo import is_demo
from core.engine.records import create_workspace
from core.engine.sign_ins import SignIn
from core.errors import BadInput, PrecedentError
from core.intake.files import tidy
from core.ui import browser, layout, shell, visitors
from core.ui.status import status_line
from core.ui.text import errors_shown, faint, link, notice

_LONGEST_NAME = 80


def enter() -> Caller:
    """Settles the workspace: the one that the address names, else this browser's last, else the usual one."""
    st.html(Path(__file__).with_name("style.css"))
    if "workspace" not in st.session_state:
        names = records.workspaces(shell.caller())
        usual = names[0] if names and DEFAULT_WORKSPACE not in names else DEFAULT_WORKSPACE
        usual = last if (last := browser.remembered("workspace")) in names else usual
        st.session_state["workspace"] = usual
        st.session_state["name"] = _as_a_name(browser.remembered("name"))
        with errors_shown():
            wanted = shell.caller(st.query_params.get("workspace", usual)).workspace
            st.session_state["workspace"] = next((n for n in names if n.casefold() == wanted.casefold()), wanted)
    return shell.caller()


@contextmanager
def around_page() -> Iterator[None]:
    with st.sidebar, errors_shown():
        _workspace_picker()
        status_line()
        _who_is_here()
    with st.container(key="remembered"):
        browser.remember("workspace", st.session_state["workspace"])
        if "renamed" in st.session_state:  # or an older tab would put its own name back
            browser.remember("name", st.session_state["name"])
    shell.show_told()
    with errors_shown():
        yield


def door() -> None:
    """All that is shown to someone who has not signed in, or who holds no role in this workspace."""
    me = shell.caller()
    settings = me.services.settings
    layout.title("Precedent", "Sets each case beside what really happened to your team before.")
    sign_in = visitors.sign_in(settings)
    if settings.oidc_issuer and not sign_in:
        if st.user.is_logged_in:
            notice("info", "Your sign-in has expired.")
        st.markdown("Sign in to see your team's workspaces.")
        st.button("Sign in", type="primary", on_click=st.login)
        return
    if not visitors.person(me.services):
        _unknown(sign_in)
    else:
        notice("warning", f"{me.actor} holds no role in this workspace. Ask one of its managers for one.")
        for name in records.workspaces(me):
            st.html(link(f"Open {name}", f"./?{urlencode({'workspace': name})}"))
    if settings.oidc_issuer:
        st.button("Sign out", on_click=st.logout)


def _unknown(sign_in: SignIn | None) -> None:
    if not sign_in:
        notice("error", "The proxy in front of Precedent did not say who you are. Ask an administrator.")
        return
    taken = f"The roles of {sign_in.address} belong to another account."
    why = taken if sign_in.address else "Your sign-in gave no verified email address."
    notice("error", f"{why} Send this line to an administrator, who can tie your roles to your account in Settings.")
    st.code(sign_in.account, None, wrap_lines=True)


def closed(title: str) -> None:
    """In place of a page that a link leads to, and that this person's roles do not open."""
    me = shell.caller()
    layout.title(title)
    notice("warning", f"{me.actor} holds no role in {me.workspace} that opens this page. Ask a manager for one.")


def failed(error: Exception) -> bool:
    """An error's own words may hold a case's text, so the log gets only its type and its place."""
    if isinstance(error, PrecedentError):
        notice("error", error.on_a_page)
        return True
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("precedent").error("Traceback of %s:\n%s", type(error).__name__, place)
    notice("error", "Precedent failed here, and nothing that was stored is lost. Its log names the place.")
    return True


def _workspace_picker() -> None:
    me = shell.caller()
    names, current = records.workspaces(me), st.session_state["workspace"]
    if st.query_params.get("workspace") != current:
        st.query_params["workspace"] = current
    st.session_state["picked"] = current
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
        st.selectbox(
            "Workspace",
            list(dict.fromkeys([*(names or [DEFAULT_WORKSPACE]), current])),
            key="picked",
            on_change=lambda: shell.switch_workspace(st.session_state["picked"]),
            help="A fund, a company or a brand. Each has its own history.",
        )
        if me.roles is None:
            _new_workspace()
    if is_demo(me):
        faint("This workspace holds invented data.")


def _new_workspace() -> None:
    with st.popover("New"), st.form("new_workspace", border=False), errors_shown():
        name = st.text_input("The new workspace's name", key=shell.slot("new_workspace"))
        if st.form_submit_button("Create", type="primary"):
            if not name.strip():
                raise BadInput("Give it a name.")
            shell.switch_workspace(create_workspace(shell.caller(name)))
            st.rerun()


def _who_is_here() -> None:
    me = shell.caller()
    if me.signed_in:
        roles = "administrator" if me.roles is None else ", ".join(sorted(set(me.roles.values())))
        faint(f"Signed in as {me.actor} ({roles}).")
        if me.services.settings.oidc_issuer:
            st.button("Sign out", on_click=st.logout, type="tertiary", icon=":material/logout:")
        return

    def rename() -> None:
        st.session_state.update(name=_as_a_name(st.session_state["typed_name"]), renamed=True)

    st.session_state["typed_name"] = me.actor
    about = "Kept with each change and each report that is made in this browser."
    st.text_input("Your name", key="typed_name", on_change=rename, help=about)


def _as_a_name(text: str) -> str:
    return " ".join(tidy(text).split())[:_LONGEST_NAME]
