"""A table's columns, found by their names however those are spelled."""

from collections.abc import Mapping

from core.desks.metric.case.inquiry import Kind
from core.errors import BadInput
from core.intake.columns import Column as Wanted
from core.intake.columns import fold, match_header

Columns = Mapping[str, Kind]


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
