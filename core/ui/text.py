"""Users' text, shown as text.

`st.markdown`, `st.error` and widget labels fetch Markdown images and read `$...$` as maths, escaped or
not. So anything that may hold a user's words goes through here, as escaped HTML.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from html import escape
from itertools import chain, repeat
from typing import Literal

import streamlit as st

from core.errors import PrecedentError

_SHORT_CELL = 16  # characters: a date with its time stays on one line
_WORDY_CELL = 60  # characters: with more, a phone shows each row as a block


@dataclass(frozen=True)
class Marked:
    """A cell that differs from what it should be."""

    text: str


@dataclass(frozen=True)
class Link:
    text: str
    address: str


@dataclass(frozen=True)
class Badge:
    kind: str
    words: str


Cell = str | Link | Marked | Badge


def prose(text: str) -> str:
    """As HTML. A browser would end a line between the sign and the currency of -£120, which then reads as a gain."""
    return re.sub(r"(?<!\w)[-+][$€£₹]\d", r'<span class="p-unbroken">\g<0></span>', escape(text))


def with_code(html: str) -> str:
    """Escaped text, with what stands between backticks set as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html)


def notice(kind: Literal["info", "success", "warning", "error"], text: str) -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="p-box p-{kind}" role="{role}">{escape(text)}</div>')


def faint(text: str) -> None:
    st.html(f'<div class="p-faint">{escape(text)}</div>')


def badge(kind: str, words: str) -> str:
    return f'<span class="p-badge p-{kind}">{escape(words)}</span>'


def link(text: str, address: str) -> str:
    return f'<a class="p-link" href="{escape(address)}">{prose(text)}</a>'


def tiles(figures: Iterable[tuple[str, str]]) -> None:
    boxes = [f'<div><span class="p-faint">{escape(name)}</span><b>{escape(value)}</b></div>' for name, value in figures]
    if boxes:
        st.html(f'<div class="p-tiles">{"".join(boxes)}</div>')


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]], empty: str = "", *, stacked: bool = False) -> None:
    """With no rows there is no table, and `empty` says so. On a phone, a stacked one shows each row as a block."""
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    lines = list(rows)
    body = "".join(f"<tr>{''.join(map(_named_cell, chain(header, repeat('')), line))}</tr>" for line in lines)
    wordy = stacked or any(isinstance(value, str) and len(value) > _WORDY_CELL for line in lines for value in line)
    wordy = wordy or any(isinstance(line[0], Link) for line in lines)  # a list of things, which a phone stacks too
    if body:
        st.html(f'<div class="p-table{" p-wordy" if wordy else ""}"><table><tr>{head}</tr>{body}</table></div>')
    elif empty:
        faint(empty)


def words_of(code: str) -> str:
    """`dig_deeper` is "Dig deeper"."""
    return code.replace("_", " ").capitalize()


def moment(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


@contextmanager
def errors_shown() -> Iterator[None]:
    """Shows a failed call's message in place, and goes on after the block."""
    try:
        yield
    except (PrecedentError, OSError) as error:
        notice("error", error.on_a_page if isinstance(error, PrecedentError) else str(error))


def _named_cell(name: str, value: Cell) -> str:
    return f'<td data-name="{escape(name)}">{_cell(value) if value else ""}</td>'


def _cell(value: Cell) -> str:
    match value:
        case Marked():
            return badge("flag", f"{value.text} ≠")
        case Badge():
            return badge(value.kind, value.words)
        case Link():
            return link(value.text, value.address)
    return f'<span class="p-short">{escape(value)}</span>' if len(value) <= _SHORT_CELL else escape(value)
