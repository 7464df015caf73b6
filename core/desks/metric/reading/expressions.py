"""Arithmetic on columns, as SQL. It is parsed and built again from an allowed few parts, and never passed through."""

import math
import re
from dataclasses import dataclass
from typing import Any

from core.desks.metric.reading.columns import Columns, column, find_column
from core.desks.metric.reading.conditions import conditions
from core.desks.metric.reading.sql import quote
from core.errors import BadInput

ROWS, DISTINCT, WHERE = "rows", "distinct ", " where "  # with which a ratio counts, or takes a part
MAX_EXPRESSION = 500


@dataclass(frozen=True)
class Arithmetic:
    sql: str
    text: str  # with the columns' own names
    columns: tuple[str, ...]


def arithmetic(text: str, columns: Columns) -> Arithmetic:
    if text.strip() not in columns and (counted := _counted(text.strip(), columns)):
        return counted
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


def _counted(text: str, columns: Columns) -> Arithmetic | None:
    """`rows`, `distinct order_id` and `revenue where region=South`, each as a figure a row that adds up to it."""
    what, _, condition = text.partition(WHERE)
    if condition and not what.startswith(DISTINCT):
        whole, tests = (
            arithmetic(what, columns),
            " AND ".join(one.sql(columns) for one in conditions(condition, columns)),
        )
        return Arithmetic(f"(CASE WHEN {tests} THEN {whole.sql} ELSE 0 END)", text, whole.columns)
    if name := counted_column(text, columns):
        share = f"CAST(1 AS DOUBLE) / COUNT(*) OVER (PARTITION BY {quote(name)})"
        return Arithmetic(f"(CASE WHEN {quote(name)} IS NULL THEN 0 ELSE {share} END)", DISTINCT + name, ())
    return Arithmetic("CAST(1 AS DOUBLE)", ROWS, ()) if text == ROWS and not find_column(text, columns) else None


def counted_column(text: str, columns: Columns) -> str | None:
    """The order_id of `distinct order_id`."""
    is_a_count = text.startswith(DISTINCT) and text not in columns
    return find_column(text.removeprefix(DISTINCT), columns) if is_a_count else None


def quotient(text: str, columns: Columns) -> tuple[str, str] | None:
    """The two columns, where the text is one divided by the other."""
    above, _, below = (find_column(part, columns) for part in text.partition("/"))
    return (above, below) if above and below and text not in columns else None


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
