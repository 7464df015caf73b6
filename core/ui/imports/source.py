"""Where in a file its table is, and how its text, dates and amounts are written."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from core.errors import Ambiguous, BadInput
from core.intake.encodings import ENCODINGS, encoding_name
from core.intake.files import OLE, Upload
from core.intake.importers import Layout
from core.intake.sheets import read_sheets
from core.ui import layout
from core.ui.text import notice

Settle = Callable[[str, Any], None]  # is given the name of an option, and the answer

WAYS = {
    "date_order": ("Dates", {"dmy": "Day first", "mdy": "Month first"}),
    "decimal": ("Decimal mark", {"point": "Decimal point", "comma": "Decimal comma"}),
    "hidden_rows": ("Hidden rows", {"skip": "Leave them out", "read": "Read them"}),
    "same_day": ("Receipts of one day", {"further": "Further deliveries", "same": "The same ones"}),
}


def select(
    label: str, choices: Mapping[str, str], now: str | None, key: str, change: Callable[[Any], None], **more: Any
) -> None:
    """A list that shows what holds now, wherever that was decided. Its options are never read as Markdown."""
    st.session_state[key] = now if now in choices else None
    more = {"index": 0 if now in choices and "placeholder" not in more else None, **more}
    st.selectbox(
        label,
        choices,
        format_func=choices.__getitem__,
        key=key,
        on_change=lambda: change(st.session_state[key]),
        **more,
    )


def layout_of(upload: Upload) -> Layout:
    """The sheets or the encoding of a file that no importer reads. Its own reader says what is wrong with it."""
    with suppress(BadInput):
        if upload.data.startswith((b"PK\x03\x04", OLE)):
            return Layout([sheet.name for sheet in read_sheets(upload) if sheet.rows])
        if upload.suffix not in (".gz", ".parquet"):
            return Layout(encoding=upload.decoded().encoding)
    return Layout()


def sheet_and_encoding(found: Layout, key: str, settle: Settle) -> None:
    if len(found.sheets) > 1:
        sheets = {name: name for name in found.sheets}
        unsaid = {} if found.sheet else {"placeholder": "The one with a table"}
        select("Sheet", sheets, found.sheet, f"{key}:sheet", partial(settle, "sheet"), width=260, **unsaid)
    if found.encoding:
        offered = {found.encoding: encoding_name(found.encoding), **ENCODINGS}
        why = "Choose another if letters look wrong."
        select(
            "Encoding", offered, found.encoding, f"{key}:encoding", partial(settle, "encoding"),
            width=320, help=why,
        )  # fmt: skip


def ask(text: str, option: str, choices: Mapping[str, str], key: str, settle: Settle) -> None:
    """Our own few words are buttons. A file's words, such as its sheets' names, are a list."""
    notice("warning", text)
    if option in WAYS:
        with layout.row():
            for choice, words in WAYS[option][1].items():
                st.button(words, key=f"{key}:{option}:{choice}", on_click=settle, args=(option, choice))
    else:
        shown = {value: f"{value} ({meaning})" for value, meaning in choices.items()}
        select("Which is meant?", shown, None, f"{key}:which:{option}", partial(settle, option))


def answer_to(question: Ambiguous, key: str, settle: Settle) -> None:
    ask(question.question, question.option, question.choices, key, settle)
