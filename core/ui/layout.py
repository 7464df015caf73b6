"""The parts that pages are laid out with, so that each looks the same wherever it is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.engine.registry import listing
from core.ui.text import errors_shown

View = Callable[[], None]
T = TypeVar("T")


def title(text: str, purpose: str = "") -> None:
    st.title(text, anchor=False)
    if purpose:
        st.caption(purpose)


def section(text: str) -> None:
    st.subheader(text, anchor=False)


def row(align: Literal["center", "bottom"] = "center") -> DeltaGenerator:
    """Widgets side by side, which wrap in a narrow window. Those with a label above them align at the bottom."""
    return st.container(horizontal=True, vertical_alignment=align)


def card() -> DeltaGenerator:
    """One entry of a list: its words, and its buttons at the right."""
    return st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False)


def grid(items: Sequence[T], across: int) -> Iterator[tuple[DeltaGenerator, T]]:
    """A cell for each item, row by row, so that they keep their order where a narrow window stacks them."""
    for start in range(0, len(items), across):
        yield from zip(st.columns(across), items[start : start + across], strict=False)


def tabs(key: str, views: Mapping[str, View], *, keep_first: bool = False) -> None:
    """Only the open tab is drawn. A first tab that is kept does not lose its chosen files while another is open."""
    if st.query_params.get("tab") in views:  # a link names it once, and a person may then leave it
        st.session_state[key] = st.query_params.pop("tab")
    places = st.tabs(list(views), key=key, on_change="rerun")
    for place, view in zip(places, views.values(), strict=True):
        if place.open or (keep_first and place is places[0]):
            with place, errors_shown():
                view()


@contextmanager
def folded_form(label: str, key: str, icon: str) -> Iterator[None]:
    """A form that is seldom needed. A refusal is shown inside it."""
    with st.expander(label, icon=icon), st.form(key, border=False), errors_shown():
        yield


def back(label: str, leave: View) -> None:
    st.button(label, icon=":material/arrow_back:", type="tertiary", on_click=leave)


def desk_title(name: str) -> str:
    return listing(name).title


def one_desk(desks: Sequence[str], default: str | None = None) -> str:
    return st.pills("Desk", desks, default=default or desks[0], required=True, format_func=desk_title) or desks[0]


def desk_filter(desks: Sequence[str]) -> str | None:
    return st.selectbox("Desk", desks, None, desk_title, placeholder="All")
