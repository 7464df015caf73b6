"""The kinds of column, and how names and texts are written in SQL."""

import re

from core.desks.metric.case.inquiry import Kind, MadeDate, Table
from core.evidence.dates import MONTHS

NUMERIC: tuple[Kind, ...] = ("integer", "number")
TEMPORAL: tuple[Kind, ...] = ("date", "timestamp", "instant")

_KINDS: dict[Kind, str] = {
    "integer": r"u?(?:tiny|small|big|huge)?int(?:eger|[248])?",
    "number": r"(?:double|float[48]?|real|money|decimal|numeric)(?:\(.*\))?",
    "text": r"(?:varchar|text|string|bpchar|char|name|uuid|enum)(?:\(.*\))?",
    "date": r"date",
    "instant": r"timestamptz|timestamp with time zone",
    "timestamp": r"timestamp(?:_\w+)?|datetime",
    "boolean": r"bool(?:ean)?",
}
# Widened directly, a real 0.1 is 0.10000000149, which no condition would match.
_CASTS = {"real": "CAST(CAST({} AS TEXT) AS DOUBLE)", "money": "CAST({} AS DECIMAL(38, 4))"}


def kind_of(sql_type: str) -> Kind:
    return next((kind for kind, names in _KINDS.items() if re.fullmatch(names, sql_type.lower())), "other")


def quote(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "") + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "") + "'"


def table_sql(table: Table) -> str:
    if not (table.casts or table.made_date):
        return named_sql(table)
    casts = {name: _CASTS[kind].format(quote(name)) for name, kind in table.casts.items()}
    if table.made_date:
        casts[table.made_date.name] = _made(table.made_date)
    columns = ", ".join(f"{casts.get(name, quote(name))} AS {quote(name)}" for name in table.columns)
    return f"(SELECT {columns} FROM {named_sql(table)}) AS typed"


def _made(made: MadeDate) -> str:
    year, part = (f"UPPER(CAST({quote(name)} AS TEXT))" for name in (made.year, made.part))
    if made.year == made.part:
        year, part = f"SUBSTRING({year}, 1, 4)", f"SUBSTRING({part}, 5, 4)"
    if made.unit == "month name":
        numbers = " ".join(f"WHEN '{name[:3].upper()}' THEN {n}" for n, name in enumerate(MONTHS, 1))
        month = f"CASE SUBSTRING({part}, 1, 3) {numbers} END"
    else:
        for sign in "MQ-/ ":
            part = f"REPLACE({part}, '{sign}', '')"
        month = f"CAST({part} AS INT)" + " * 3 - 2" * (made.unit == "quarter")
    return f"MAKE_DATE(CAST({year} AS INT), {month}, {f'CAST({quote(made.day)} AS INT)' if made.day else 1})"


def named_sql(table: Table) -> str:
    if table.connection and "/" in table.name:  # Spark reads Parquet files and folders where they lie
        return f"parquet.{quote(table.name)}"
    return ".".join(map(quote, table.name.split("."))) if table.connection else quote(table.name)
