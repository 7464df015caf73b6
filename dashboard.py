"""Navigation and the app object. Start it with `precedent serve`."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st


def main() -> None:
    from core import api
    from core.ui import shell

    st.set_page_config(page_title="Precedent", page_icon="⚖️", layout="wide")
    desks = [st.Page(shell.page(desk.name), title=desk.title, icon=desk.icon) for desk in api.DESKS]
    page = st.navigation(
        {
            "": [st.Page(shell.page("home"), title="Home", icon=":material/home:", default=True)],
            "Desks": desks,
            "Workspace": [
                st.Page(shell.page("import"), title="Import", icon=":material/upload_file:"),
                st.Page(shell.page("settings"), title="Settings", icon=":material/settings:"),
            ],
        }
    )
    with shell.frame():
        page.run()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    """core.api is imported beside the server's start, so that the browser loads its own part meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        indexer = pool.submit(lambda: import_module("core.api").index_in_background())
        yield
        indexer.result().stop()


# Given a function, Streamlit runs it for every address. Otherwise a deep link would run its page alone.
app = st.App(main, lifespan=lifespan)
