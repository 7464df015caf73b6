"""What a user types, as SQL. It is parsed and built again from an allowed few parts, and never passed through."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from core.errors import BadInput
from core.intake.columns import Column as Wanted
from core.intake.columns import fold, match_header
from core.intake.frames import NUMERIC, TEMPORAL, Kind, literal, quote

Columns = Mapping[str, Kind]
MAX_EXPRESSION = 500
MAX_CONDITION = 5000
BLANK = "(blank)"
_OPERATOR = r"<=|>=|<>|!=|==|=|<|>|\s(?:is not|is|not in|in)(?=[\s(])"


def find_column(name: str, columns: Columns) -> str | None:
    name = name.strip()
    if name in columns:
        return name
    header = list(columns)
    places = match_header(header, [Wanted(name)]).get(name, []) if fold(name) else []
    return header[places[0]] if len(places) == 1 else None


def column(name: str, columns: Columns) -> str:
    if found := find_column(name, columns):
        return found
    raise BadInput(f"The table has no column {name.strip()}. Its columns are: {', '.join(columns)}.")


@dataclass(frozen=True)
class Arithmetic:
    sql: str
    text: str  # with the columns' own names
    columns: tuple[str, ...]


def arithmetic(text: str, columns: Columns) -> Arithmetic:
    if text.strip() in columns or (not re.search(r"[-+*/(]", text) and find_column(text, columns)):
        name = column(text, columns)
        return Arithmetic(number(name, columns), name, (name,))
    from sqlglot import errors, parse

    refusal = BadInput(f"{text[:80]!r} is not arithmetic on columns. Use columns, numbers, + - * / and brackets.")
    if len(text) > MAX_EXPRESSION:
        raise BadInput(f"An expression is limited to {MAX_EXPRESSION} characters.")
    quoted = _with_quoted_names(text, columns)
    try:
        trees = parse(quoted, read="duckdb")
    except (errors.SqlglotError, RecursionError):
        raise refusal from None
    if len(trees) != 1 or re.search(r"--|/\*|;", re.sub(r'"[^"]*"', "", quoted)):
        raise refusal
    used: list[str] = []
    sql = _built(trees[0], columns, used, refusal)
    return Arithmetic(sql, text.strip(), tuple(dict.fromkeys(used)))


def number(name: str, columns: Columns) -> str:
    """As a double, so that no engine overflows or divides whole numbers. NaN is a missing value."""
    if columns[name] == "boolean":
        return f"CAST(CAST({quote(name)} AS INT) AS DOUBLE)"
    cast = f"CAST({quote(name)} AS DOUBLE)"
    return cast if columns[name] == "integer" else f"NULLIF({cast}, CAST('NaN' AS DOUBLE))"


def _with_quoted_names(text: str, columns: Columns) -> str:
    names = "|".join(re.escape(name) for name in sorted(columns, key=len, reverse=True) if not name.isdigit())
    pattern = rf'"[^"]*"|`([^`]*)`|\[([^\]]*)\]|(?<![\w.])({names or "(?!)"})(?![\w(])'
    return re.sub(pattern, lambda m: quote(m[m.lastindex]) if m.lastindex else m[0], text, flags=re.IGNORECASE)


def _built(node: Any, columns: Columns, used: list[str], refusal: BadInput) -> str:
    from sqlglot import exp

    def part(child: Any) -> str:
        return _built(child, columns, used, refusal)

    signs: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*"}
    if type(node) in signs:
        return f"({part(node.left)} {signs[type(node)]} {part(node.right)})"
    if type(node) is exp.Div:
        return f"({part(node.left)} / NULLIF({part(node.right)}, 0))"
    if type(node) in (exp.Paren, exp.Neg):
        return f"(-{part(node.this)})" if type(node) is exp.Neg else part(node.this)
    if type(node) is exp.Literal and node.is_number and math.isfinite(float(node.name)):
        return f"CAST({float(node.name)!r} AS DOUBLE)"
    if type(node) is exp.Column and not node.table and type(node.this) is exp.Identifier:
        used.append(column(node.name, columns))
        return number(used[-1], columns)
    raise refusal


@dataclass(frozen=True)
class Condition:
    column: str
    operator: str
    values: tuple[str | None, ...]  # several mean any of them, and None means blank

    @property
    def text(self) -> str:
        return f"{self.column}{self.operator}{'|'.join(BLANK if v is None else v for v in self.values)}"

    def sql(self, columns: Columns, any_case: bool = False) -> str:
        name, kind = quote(self.column), columns[self.column]
        values = [value for value in self.values if value is not None]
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
            tests.append(f"{name} IS NULL" + (f" OR {name} = ''" if kind == "text" else ""))
        either = f"({' OR '.join(tests)})"
        return either if self.operator == "=" else none_of([either])


def conditions(text: str, columns: Columns) -> list[Condition]:
    """`region=South`, `Quantity>0`, `region=South|North`, and several of those joined by `and`, `&` or a comma."""
    pieces = [""]
    for joint, piece in _split(text):
        match = re.match(rf"(.+?)({_OPERATOR})", piece, re.IGNORECASE)
        if pieces[-1] and match and (joint.strip().lower() != "or") and find_column(match[1].strip(' "'), columns):
            pieces.append(piece)
        elif pieces[-1] and match and joint.strip().lower() == "or":
            raise BadInput(f"{text!r}: for one value or another, write region=South|North.")
        else:
            pieces[-1] += joint + piece
    return [_condition(piece, columns) for piece in pieces]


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
        return None if value != value else f"{float(value):.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def segment_text(where: Mapping[str, str | None]) -> str:
    return " & ".join(Condition(name, "=", (value,)).text for name, value in where.items())


def _split(text: str) -> list[tuple[str, str]]:
    if len(text) > MAX_CONDITION:
        raise BadInput(f"A condition is limited to {MAX_CONDITION:,} characters.")
    text = re.sub(r"\s{4,}", " ", text)  # the patterns here try every way to share out a run of spaces
    parts = re.split(r"(\s+(?:and|or)\s+|\s*[&,;]\s*)", text, flags=re.IGNORECASE)
    return list(zip(["", *parts[1::2]], parts[::2], strict=True))


def _condition(text: str, columns: Columns) -> Condition:
    match = re.fullmatch(rf"\s*(.+?)\s*({_OPERATOR})\s*(.*?)\s*", text, re.IGNORECASE | re.DOTALL)
    if not match:
        raise BadInput(f"{text!r} is not a condition. Write one like region=South or Quantity>0.")
    name, word, given = column(match[1].strip('"`'), columns), match[2].strip().lower(), match[3]
    operator = {"==": "=", "is": "=", "in": "=", "<>": "!=", "is not": "!=", "not in": "!="}.get(word, word)
    if word.endswith("in"):
        parts = given.strip("()").split(",")
    else:
        parts = [given] if re.fullmatch(r"'[^']*'|\"[^\"]*\"", given) else given.split("|")
    values = tuple(None if part.strip().lower() in ("", "null", BLANK) else _unquoted(part.strip()) for part in parts)
    if operator not in ("=", "!=") and (len(values) > 1 or values[0] is None):
        raise BadInput(f"{text!r} needs one value after {operator}.")
    return Condition(name, operator, values)


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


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
            return ("FALSE", "TRUE")[("false", "true", "0", "1", "no", "yes").index(value.lower()) % 2]
    except ValueError:
        holds = "numbers" if kind in NUMERIC else "true or false" if kind == "boolean" else "dates, such as 2026-03-01"
        raise BadInput(f"The column {name} holds {holds}, and cannot be compared with {value!r}.") from None
    return literal(value)
