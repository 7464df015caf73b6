"""What every desk's page has, in the same place: its heading, its tabs, its buttons and its closing question."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.engine import demo
from core.engine.demo import DEMO_WORKSPACE
from core.engine.records import record_counts
from core.engine.registry import listing
from core.evidence.report import Report
from core.evidence.work import EARLIER_REPORTS
from core.ui import layout, shell
from core.ui.imports.history import import_history
from core.ui.report import earlier_reports
from core.ui.status import indexing_progress
from core.ui.text import errors_shown, faint

PASTE_HEIGHT = 110  # pixels; style.css makes the box for files beside it as high
COMPARE_HELP = "Both answers side by side, with memory and without. Saves nothing."

Button = Callable[..., bool]


@dataclass(frozen=True)
class Pressed:
    """What a person asked of a desk."""

    desk: str
    compare: bool
    example: str | None  # its label

    @property
    def save(self) -> bool:
        """An example is saved only in the demo, so that nothing invented gets into a real history."""
        invented = self.example and shell.caller().workspace != DEMO_WORKSPACE
        return memory_is_on(self.desk) and not self.compare and not invented


def page(name: str, needs: str, tabs: Mapping[str, layout.View]) -> None:
    """`needs` names the history to import. The first tab is where a case is brought."""
    desk = listing(name)
    layout.title(desk.title, desk.purpose)
    if not may_ask(name):
        faint("You are a viewer at this desk: you can read its reports and records, and not bring it a case.")
    else:
        with st.container():  # always there, so that the tabs keep their place and their state
            _first_import(name, needs)
    layout.tabs(f"{name}_tab", {**tabs, EARLIER_REPORTS: partial(earlier_reports, name)}, keep_first=True)


def may_ask(name: str) -> bool:
    return shell.caller().may("analyst", name)


def files_and_text(key: str) -> tuple[DeltaGenerator, DeltaGenerator]:
    """The places for a case's files, and for the same case pasted."""
    files, text = st.container(key=f"files_and_text_{key}").columns(2)
    return files, text


def buttons(name: str, label: str, examples: Iterable[str]) -> Pressed | None:
    with layout.row():
        answer = st.button(label, type="primary")
        compare = st.button("Compare", help=COMPARE_HELP)
        memory_switch(name)
    example = example_buttons(examples)
    return Pressed(name, compare, example) if answer or compare or example else None


def memory_switch(name: str) -> None:
    off = "Off, the desk reads no history and saves nothing."
    st.toggle("Memory", value=True, key=f"memory:{name}", persist_state="session", help=off)


def memory_is_on(name: str) -> bool:
    return bool(st.session_state.get(f"memory:{name}", True))


def example_buttons(labels: Iterable[str], button: Button = st.button) -> str | None:
    with st.container(horizontal=True, vertical_alignment="center", key="examples"):
        st.caption("Or try an example:", width="content")
        pressed = [label for label in labels if button(label, type="tertiary", icon=":material/play_arrow:")]
    return pressed[0] if pressed else None


def example_files(name: str) -> dict[str, Path]:
    """By label: `2-no-match.md` is "No match"."""
    return {path.stem.partition("-")[2].replace("-", " ").capitalize(): path for path in demo.examples(name)}


def what_happened(report: Report) -> bool:
    """Opens a report's last part, and says whether the desk's form is to follow."""
    if not may_ask(report.desk):
        return False
    layout.section("What happened?")
    if not report.saved:
        faint("This answer was not saved, so nothing can be recorded against it.")
    return report.saved


def _first_import(name: str, needs: str) -> None:
    """It stays while it is open, since a desk may need several kinds of file."""
    key = shell.slot("first import", name)
    empty = not any(kind in listing(name).imports for kind in record_counts(shell.caller()))
    if not (empty or st.session_state.get(key)):
        return
    with st.container(border=True, gap="xsmall"):
        st.markdown(
            f"This desk has no history yet. Import {needs} to get precedents."
            if empty
            else "This desk has a history now. Import more, or bring it a case below."
        )
        with (fold := st.expander("Import it here", icon=":material/upload_file:", key=key, on_change="rerun")):
            if fold.open:
                with errors_shown():
                    import_history(name)
                indexing_progress(say_when_done=False)
