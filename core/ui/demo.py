"""The controls that load the demo, lead to its tour and reset it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.engine.demo import DEMO_WORKSPACE, is_demo, load_demo, reset_demo
from core.engine.imports import importable
from core.engine.registry import DESKS
from core.ui import layout, shell
from core.ui.background import in_background
from core.ui.text import errors_shown


@dataclass
class _Loading:
    """It goes on through a click or a reload, which would otherwise leave half a demo."""

    work: Future[object] | None = None
    share: float = 0
    words: str = "Loading"

    def reached(self, share: float, desk: str) -> None:
        self.share, self.words = share, f"Loading {desk}"

    @property
    def is_running(self) -> bool:
        return bool(self.work and not self.work.done())


_loading = _Loading()


def demo_buttons() -> None:
    demo = shell.caller(DEMO_WORKSPACE)
    if "loads the demo" in st.session_state or (_loading.is_running and demo.desks()):
        _follow()
    loaded = bool(demo.desks()) and is_demo(demo)
    may_load = len(demo.desks("manager")) == len(DESKS)
    me, load = shell.caller(), False
    with layout.row():
        if not loaded and may_load:
            load = st.button("Load the demo", icon=":material/science:")
        if loaded and demo.desks("analyst") and st.button("Take the tour", icon=":material/tour:"):
            shell.switch_workspace(DEMO_WORKSPACE)
            st.switch_page(shell.page("tour"))
        in_demo = me.workspace.casefold() == DEMO_WORKSPACE
        reset = loaded and may_load and in_demo and st.button("Reset the demo", icon=":material/restart_alt:")
        if importable(me):
            st.page_link(shell.page("import"), label="Import your own history", icon=":material/upload_file:")
    if load:
        _fill(load_demo)
    if reset:
        _ask_before_reset()


@st.dialog("Reset the demo?")
def _ask_before_reset() -> None:
    st.markdown(
        "This deletes every record and report in the workspace **demo**, with whatever anyone has added there, and "
        "loads the invented data afresh. It cannot be undone. No other workspace is touched."
    )
    with layout.row():
        agreed = st.button("Delete it and load it afresh", type="primary")
        if st.button("Keep it as it is"):
            st.rerun()
    if agreed:
        _fill(reset_demo)


def _fill(load: Callable[..., object]) -> None:
    if not _loading.is_running:
        _loading.work = in_background(partial(load, shell.caller(DEMO_WORKSPACE), progress=_loading.reached))
    st.session_state["loads the demo"] = True
    st.rerun()


def _follow() -> None:
    assert _loading.work
    bar = st.empty()
    while wait([_loading.work], timeout=0.25).not_done:
        bar.progress(_loading.share, _loading.words)
    bar.empty()
    st.session_state.pop("loads the demo", None)
    with errors_shown():
        _loading.work.result()
        shell.switch_workspace(DEMO_WORKSPACE)
        shell.clear_slots()
        shell.done("The workspace demo now holds invented data. Take the tour, or open a desk and try an example.")
