"""What any widget may need: who is here, the addresses of pages, a workspace's state, and a word after a change."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NoReturn
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.engine.callers import DEFAULT_WORKSPACE, Caller, connect, connect_as
from core.errors import PrecedentError
from core.intake.files import Upload
from core.settings import APP_FOLDER
from core.ui import visitors
from core.ui.text import notice


def caller(workspace: str | None = None) -> Caller:
    """A page never waits for memory: it answers with what there is, and says so."""
    name = workspace or st.session_state.get("workspace", DEFAULT_WORKSPACE)
    alone = connect(name, st.session_state.get("name"), wait=False)
    services = alone.services
    return connect_as(visitors.person(services), name, wait=False) if services.settings.knows_people else alone


def uploaded(file: UploadedFile) -> Upload:
    return Upload(file.name, file.getvalue())


def switch_workspace(name: str) -> None:
    st.session_state["workspace"] = name
    st.query_params.from_dict({"workspace": name})


def slot(*names: object) -> str:
    """A key of the session's state, for what must not follow a person into another workspace."""
    return "\n".join(map(str, (st.session_state["workspace"], *names)))


def clear_slots() -> None:
    for key in [key for key in st.session_state if str(key).startswith(slot(""))]:
        del st.session_state[key]


def page(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def address(page: str, **query: str) -> str:
    return f"{page}?{urlencode({'workspace': st.session_state['workspace'], **query})}"


def record_address(kind: str, key: str) -> str:
    return address("memory", kind=kind, key=key)


def report_address(desk: str, report: str) -> str:
    return address(desk, report=report)


def tell(message: str, kind: Literal["success", "error"] = "success") -> None:
    """Show this at the top of the window during the next run."""
    st.session_state["told"] = kind, message


def show_told() -> None:
    with st.container(key="told"):  # always there, so that what follows keeps its place and its state
        if told := st.session_state.pop("told", None):
            notice(*told)


def done(message: str) -> NoReturn:
    """After a change: draw the page again, and say what was done."""
    tell(message)
    st.rerun()


def attempt(action: Callable[[], object], done: str) -> None:
    """For a widget's callback, which runs once, with what the page showed when it was pressed."""
    try:
        action()
    except PrecedentError as error:
        tell(error.on_a_page, "error")
    else:
        tell(done)
