"""Conditions such as `region=South`: read from text, written back as text, and built as SQL."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from typing import Any

from core.desks.metric.case.inquiry import WEEKDAYS, Kind
from core.desks.metric.reading.columns import Columns, column, find_column
from core.desks.metric.reading.sql import NUMERIC, TEMPORAL, literal, quote
from core.errors import BadInput

MAX_CONDITION = 5000
BLANK = "(blank)"
_BLANKS = ("", "null", BLANK)
_OPERATOR = re.compile(r"<=|>=|<>|!=|==|=|<|>|\s(?:is not|is|not in|in)(?=[\s(])", re.IGNORECASE)
_SAME_AS = {"==": "=", "is": "=", "in": "=", "<>": "!=", "is not": "!=", "not in": "!="}
_OPERATORS_IN_A_NAME, _LONGEST_NAME = 3, 300
_JOINT = r"\s(?:and|or)\s|[&,;]"
# Quotation marks count only around a whole value, so that O'Neil and 12" pizza need none.
_QUOTED = r"""(?<![^\s=<>|(,])(?:"(?:[^"]|"")*"|'(?:[^']|'')*')(?![^\s|),&;])"""
_TO_A_MONDAY = 70_003  # days from one long before any table to 1970; engines number weekdays differently
_TRUTHS = {"true": "TRUE", "yes": "TRUE", "1": "TRUE", "false": "FALSE", "no": "FALSE", "0": "FALSE"}


@dataclass(frozen=True)
class Condition:
    column: str
    operator: str
    values: tuple[str | None, ...]  # several mean any of them, and None means blank

    @property
    def text(self) -> str:
        """As `conditions` reads it."""
        return f"{self.column}{self.operator}{'|'.join(map(_written, self.values))}"

    @property
    def _weekdays(self) -> str:
        """Their numbers, if every value is the name of one."""
        names = [(value or "").title() for value in self.values]
        return ", ".join(str(WEEKDAYS.index(name)) for name in names) if set(names) <= set(WEEKDAYS) else ""

    def sql(self, columns: Columns, any_case: bool = False) -> str:
        name, kind = quote(self.column), columns[self.column]
        values = [value for value in self.values if value is not None]
        if kind in ("date", "timestamp") and self.operator in ("=", "!=") and self._weekdays:
            test = f"(CAST(FLOOR(EPOCH({name}) / 86400) AS BIGINT) + {_TO_A_MONDAY}) % 7 IN ({self._weekdays})"
            return f"({test})" if self.operator == "=" else none_of([test])
        if kind == "text":
            name = f"CAST({name} AS TEXT)"
        if any_case and kind == "text":
            name, values = f"LOWER({name})", [value.lower() for value in values]
        given = [_constant(value, self.column, kind) for value in values]
        if kind in ("timestamp", "instant") and all(":" not in value for value in values):
            name = f"CAST({name} AS DATE)"
        if self.operator not in ("=", "!="):
            return f"{name} {self.operator} {given[0]}"
        tests = [f"{name} IN ({', '.join(given)})"] if given else []
        if None in self.values:
            tests.append(f"{name} IS NULL OR {name} = ''" if kind == "text" else f"{name} IS NULL")
        return f"({' OR '.join(tests)})" if self.operator == "=" else none_of(tests)


def conditions(text: str, columns: Columns) -> list[Condition]:
    """`region=South`, `Quantity>0`, `region=South|North`, and several of those joined by `and`, `&` or a comma."""
    if len(text) > MAX_CONDITION:
        raise BadInput(f"A condition is limited to {MAX_CONDITION:,} characters.")
    found, start = [], 0
    for joint in _separators(text, _JOINT):
        # A joint may be part of a name or of a value, as in `P&L unit=Health & Beauty`.
        if _OPERATOR.search(text, start, joint.start()) and _operator_in(text[joint.end() :], columns):
            if joint[0].strip().lower() == "or":
                raise BadInput(f"{text!r}: for one value or another, write region=South|North.")
            found.append(_condition(text[start : joint.start()], columns))
            start = joint.end()
    return [*found, _condition(text[start:], columns)]


def condition_texts(given: str | Sequence[str], columns: Columns) -> tuple[str, ...]:
    """Each condition by itself, as a case stores it. A blank is none."""
    texts = [given] if isinstance(given, str) else given
    return tuple(found.text for text in texts if text.strip() for found in conditions(text, columns))


def with_conditions(first: Sequence[str], more: Sequence[str], columns: Columns) -> list[str]:
    """The first, and those of the others that are on another column."""
    taken = {found.column for text in first for found in conditions(text, columns)}
    added = [found.text for text in more for found in conditions(text, columns) if found.column not in taken]
    return list(dict.fromkeys([*first, *added]))


def equal_to(where: Mapping[str, str | None], columns: Columns) -> str:
    return " AND ".join(Condition(name, "=", (value,)).sql(columns) for name, value in where.items()) or "TRUE"


def none_of(tests: Sequence[str]) -> str:
    """A test that gives null, as on a blank, has not been met."""
    return f"NOT COALESCE({' OR '.join(tests)}, FALSE)" if tests else "TRUE"


def label(value: Any) -> str | None:
    """A dimension's value as text, the same from every engine."""
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal):
        return None if math.isnan(value) else f"{float(value):.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def segment_text(where: Mapping[str, str | None]) -> str:
    return " & ".join(Condition(name, "=", (value,)).text for name, value in where.items())


def _separators(text: str, pattern: str) -> list[re.Match[str]]:
    """Those outside quotation marks."""
    return [match for match in re.finditer(f"{_QUOTED}|({pattern})", text, re.IGNORECASE) if match[1]]


def _split(text: str, pattern: str) -> list[str]:
    edges = [0, *(edge for match in _separators(text, pattern) for edge in match.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _operator_in(text: str, columns: Columns) -> re.Match[str] | None:
    """The first that follows a column's name, which may itself hold one, as `sold in store` does."""
    for match in islice(_OPERATOR.finditer(text, 0, _LONGEST_NAME), _OPERATORS_IN_A_NAME + 1):
        written = text[: match.start()].strip(' "`')
        name = find_column(written, columns)
        if name and len(re.findall(_JOINT, written)) <= len(re.findall(_JOINT, name)):
            return match
    return None


def _condition(text: str, columns: Columns) -> Condition:
    match = _operator_in(text, columns) or _OPERATOR.search(text)
    if not match or not text[: match.start()].strip():
        raise BadInput(f"{text!r} is not a condition. Write one like region=South or Quantity>0.")
    name = column(text[: match.start()].strip(' "`'), columns)
    word, given = match[0].strip().lower(), text[match.end() :].strip()
    operator = _SAME_AS.get(word, word)
    parts = _split(given.strip("()"), ",") if word.endswith("in") else _split(given, r"\|")
    values = tuple(_value(part.strip()) for part in parts)
    if operator not in ("=", "!=") and (len(values) > 1 or values[0] is None):
        raise BadInput(f"{text!r} needs one value after {operator}.")
    return Condition(name, operator, values)


def _value(text: str) -> str | None:
    if re.fullmatch(_QUOTED, text):
        return text[1:-1].replace(text[0] * 2, text[0]) or None
    return None if text.lower() in _BLANKS else text


def _written(value: str | None) -> str:
    """In quotation marks only where it would otherwise be read as something else."""
    if value is None:
        return BLANK
    holds_a_condition = re.search(_JOINT, value, re.IGNORECASE) and _OPERATOR.search(value)
    odd = value != value.strip() or value.lower() in _BLANKS or re.search(r"""\||^[=<>]|(?<![^\s=<>(,])["']""", value)
    return quote(value) if holds_a_condition or odd else value


def _constant(value: str, name: str, kind: Kind) -> str:
    try:
        if kind in NUMERIC:
            if not math.isfinite(float(value)):
                raise ValueError
            return f"({int(value) if re.fullmatch(r'-?[0-9]+', value) else float(value)!r})"
        if kind in TEMPORAL and ":" not in value:
            return f"CAST('{date.fromisoformat(value)}' AS DATE)"
        if kind in TEMPORAL:
            return f"CAST('{datetime.fromisoformat(value).isoformat(' ')}' AS TIMESTAMP)"
        if kind == "boolean":
            return _TRUTHS[value.lower()]
    except (ValueError, KeyError):
        holds = "numbers" if kind in NUMERIC else "true or false" if kind == "boolean" else "dates, such as 2026-03-01"
        raise BadInput(f"The column {name} holds {holds}, and cannot be compared with {value!r}.") from None
    return literal(value)
