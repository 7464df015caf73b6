"""Plain fields for any record, made from its model. One that is not edited gives back its value as JSON holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import pandas as pd
import streamlit as st
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from core.evidence.figures import plain
from core.evidence.records import Body
from core.evidence.wording import capital, field_words
from core.intake.amounts import read_currency, read_typed_in
from core.ui import layout
from core.ui.text import faint, words_of

_LONG = 90  # characters; what is longer is edited in a box of several lines
_YES_OR_NO = {True: "Yes", False: "No"}
_EXAMPLES = {datetime: "2026-03-31T14:30:00+01:00", time: "14:30", int: "12", float: "0.5", Decimal: "1234.50"}
_FIRST_DAY, _LAST_DAY = date(1900, 1, 1), date(2200, 1, 1)


@dataclass(frozen=True)
class _Shape:
    """A field's type, less its wrappers."""

    type: Any
    parts: tuple[Any, ...]
    optional: bool = False
    untyped: bool = False  # the model allows anything, so the value's own type stands in

    @classmethod
    def of(cls, annotation: Any, value: Any = None) -> "_Shape":
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return cls.of(parts[0], value)
        if origin in (Union, UnionType):
            inner = cls.of(next(part for part in parts if part is not NoneType), value)
            return cls(inner.type, inner.parts, NoneType in parts)
        if annotation is Any:
            return cls(str if value is None else type(value), (Any, Any), value is None, untyped=True)
        return cls(list if origin in (tuple, set, frozenset) else origin or annotation, parts)

    @property
    def is_model(self) -> bool:
        return isinstance(self.type, type) and issubclass(self.type, BaseModel)

    @property
    def is_plain(self) -> bool:
        return not self.is_model and self.type not in (list, dict)

    @property
    def choices(self) -> dict[Any, str]:
        if self.type is Literal:
            return {part: words_of(str(part)) for part in self.parts}
        return dict(_YES_OR_NO) if self.type is bool else {}


class _Figure(str):
    """As a person typed it. It is read once the form is sent, when its currency is known too."""


def figures_read(value: Any, name: str = "", currency: str | None = None) -> Any:
    """What `model_fields` gave, with `650,000` and `$650K` as plain numbers."""
    if isinstance(value, dict):
        currency = read_currency(value["currency"]) if isinstance(value.get("currency"), str) else currency
        return {field: figures_read(part, field, currency) for field, part in value.items()}
    if isinstance(value, list):
        return [figures_read(part, name, currency) for part in value]
    return plain(read_typed_in(currency, field_words(name), value)) if isinstance(value, _Figure) else value


def model_fields(model: type[BaseModel], stored: Mapping[str, Any], key: str) -> dict[str, Any]:
    """The plain ones come first, in two columns. One that is left blank is None."""
    hidden = model.worked_out if issubclass(model, Body) else ()
    fields = {name: field for name, field in _stored_as(model).items() if name not in hidden}
    shapes = {name: _Shape.of(field.annotation, stored.get(name)) for name, field in fields.items()}
    short = [name for name, shape in shapes.items() if shape.is_plain and not _is_long(stored.get(name))]
    values = {}

    def draw(name: str) -> None:
        values[name] = _field(capital(field_words(name)), shapes[name], stored.get(name), f"{key}/{name}")

    for cell, name in layout.grid(short, 2):
        with cell:
            draw(name)
    for name in sorted(shapes.keys() - short, key=lambda name: (not shapes[name].is_plain, list(shapes).index(name))):
        draw(name)
    return values


def _field(label: str, shape: _Shape, value: Any, key: str) -> Any:
    if shape.is_plain:
        return _plain(label, shape, value, key)
    if shape.type is list and _are_lines(shape, value or []):
        return _lines(label, shape, value, key)
    if shape.type is dict and value is None:
        return None
    with st.expander(label if shape.is_model else f"{label} ({len(value or ()):,})"):
        if shape.type is dict:
            return _named(shape, value, key)
        if shape.type is list:
            return _entries(shape, value or [], key)
        if value is None:
            return _new(shape, key)
        edited = _nested(shape.type, value, key)
        return None if shape.optional and st.checkbox("Remove this", key=f"{key}:remove") else edited


def _plain(label: str, shape: _Shape, value: Any, key: str) -> Any:
    if shape.type is bool and not shape.optional:
        return st.checkbox(label, bool(value), key=key)
    if choices := shape.choices:
        options = [*([None] if shape.optional or value is None else []), *choices]
        return st.selectbox(label, options, options.index(value), lambda one: choices.get(one, "Not stated"), key=key)
    if shape.type is date:
        day = date.fromisoformat(value) if value else None
        least, most = min(_FIRST_DAY, day or _FIRST_DAY), max(_LAST_DAY, day or _LAST_DAY)
        if shape.optional:  # a picker that opens with a date cannot be emptied
            st.session_state.setdefault(key, day)
        picked = st.date_input(label, None if shape.optional else day, least, most, key=key)
        return picked and picked.isoformat()
    if shape.untyped and shape.type in (int, float):
        return st.number_input(label, value=value, key=key)
    text, example = _text(value), _EXAMPLES.get(shape.type)
    box = st.text_area if _is_long(value) else st.text_input
    typed = box(label, text, key=key, placeholder=example and f"Such as {example}") or ""
    return value if typed == text.replace("\r\n", "\n") or typed == text else _read(shape, typed)


def _lines(label: str, shape: _Shape, values: Sequence[Any] | None, key: str) -> Any:
    each = _Shape.of(shape.parts[0], next(iter(values or ()), None))
    if choices := each.choices:
        return st.multiselect(label, list(choices), values or [], choices.__getitem__, key=key)
    text = "\n".join(map(_text, values or ()))
    typed = st.text_area(f"{label}, one on each line", text, key=key, height="content")
    return values if typed == text else [_read(each, line) for line in typed.splitlines() if line.strip()]


def _entries(shape: _Shape, values: Sequence[Any], key: str) -> Any:
    each = _Shape.of(shape.parts[0])
    if each.is_model:
        columns = {name: _Shape.of(field.annotation) for name, field in _stored_as(each.type).items()}
        if all(column.is_plain for column in columns.values()):
            rows = _table(columns, values, key)
            return values if rows is None else [_filled(each.type, row) for row in rows]
    kept = []
    for place, value in enumerate(values):
        with st.container(border=True):
            one = _Shape.of(shape.parts[0], value)
            at = f"{key}/{place}"
            edited = _nested(one.type, value, at) if one.is_model else _field(f"Entry {place + 1}", one, value, at)
            kept += [] if st.checkbox("Remove this", key=f"{at}:remove") else [edited]
    if each.is_model:
        with st.expander("Add one"):
            kept += filter(None, [_new(each, f"{key}/new")])
    return kept


def _named(shape: _Shape, values: Mapping[str, Any], key: str) -> Any:
    """Its names are users' text, so they are never a widget's label."""
    each = _Shape.of(shape.parts[1])
    if each.is_plain and not each.untyped:
        given = [{"name": name, "value": value} for name, value in values.items()]
        if (rows := _table({"name": _Shape.of(str), "value": each}, given, key)) is None:
            return values
        return {row["name"] or "": row["value"] or "" for row in rows}
    edited = {}
    for place, (name, value) in enumerate(values.items()):
        faint(words_of(name))
        edited[name] = _field("Value", _Shape.of(shape.parts[1], value), value, f"{key}/{place}")
    return edited


def _table(columns: Mapping[str, _Shape], rows: Sequence[Mapping[str, Any]], key: str) -> list[dict[str, Any]] | None:
    """None while it is as it was. Its cells are text, so that no amount passes through a float."""
    given = [[shape.choices.get(row[name]) or _text(row[name]) for name, shape in columns.items()] for row in rows]
    config = {
        name: st.column_config.SelectboxColumn(capital(field_words(name)), options=list(shape.choices.values()))
        if shape.choices
        else st.column_config.TextColumn(capital(field_words(name)))
        for name, shape in columns.items()
    }
    frame = pd.DataFrame(given, columns=list(columns), dtype="string")
    typed = st.data_editor(frame, column_config=config, num_rows="dynamic", hide_index=True, key=key)
    cells = [row for row in typed.astype("string").fillna("").to_numpy().tolist() if any(row)]
    if cells == [row for row in given if any(row)]:
        return None
    stored = {pair for row in given for pair in zip(columns, row, strict=True)}
    return [
        {name: _read(columns[name], cell, (name, cell) in stored) for name, cell in zip(columns, row, strict=True)}
        for row in cells
    ]


def _nested(model: type[BaseModel], stored: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    edited = model_fields(model, stored, key)
    return stored if edited == stored else _filled(model, edited)


def _new(shape: _Shape, key: str) -> dict[str, Any] | None:
    """None until something is typed into it."""
    usual = {
        name: field.default
        for name, field in _stored_as(shape.type).items()
        if isinstance(field.default, str | int | bool)
    }
    edited = model_fields(shape.type, usual, key)
    return _filled(shape.type, edited) if any(v and v != usual.get(name) for name, v in edited.items()) else None


def _filled(model: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """A blank takes the field's default, or where there is none, and the field allows it, stays blank."""
    filled = {name: value for name, value in values.items() if value is not None}
    for name, field in _stored_as(model).items():
        shape = _Shape.of(field.annotation)
        if name not in filled and (shape.optional or (field.is_required() and shape.type is str)):
            filled[name] = None if shape.optional else ""
    return filled


def _read(shape: _Shape, text: str, as_stored: bool = False) -> Any:
    """The model reads the text itself, but for a figure."""
    if not text.strip():
        return None
    if choices := shape.choices:
        return next(value for value, words in choices.items() if words == text)
    if shape.type in (Decimal, int) and not as_stored and any(map(str.isdigit, text)):
        return _Figure(text.strip())
    return text if shape.type is str else text.strip()


def _stored_as(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _are_lines(shape: _Shape, values: Sequence[Any]) -> bool:
    are_plain = all(_Shape.of(shape.parts[0], value).is_plain for value in values or [None])
    return are_plain and not any(len(_text(value).splitlines()) > 1 for value in values)


def _is_long(value: Any) -> bool:
    return isinstance(value, str) and (len(value) > _LONG or "\n" in value)


def _text(value: Any) -> str:
    return "" if value is None else str(value)
