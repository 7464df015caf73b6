"""Totals, footnotes and repeated headers, which stand among a table's rows and are not data."""

from typing import TYPE_CHECKING

from core.desks.metric.reading.sql import literal
from core.desks.metric.reading.tables.cells import Cells
from core.evidence.wording import some

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TOTAL = literal(r"(?i)^(?:grand |sub[- ]?)?(?:totals?|sum|summe|gesamt\w*|average)\b|\b(?:sub)?total:?$")
_AMOUNT = literal(r"[^\pL\d]*\d[\d.,' ]*[^\pL\d]*")
_SAMPLE = 5000  # rows
_USUALLY_FILLED, _MOSTLY_FIGURES = 0.75, 0.6
_LABEL_COLUMNS = 3  # from the left, where a total's label stands
_FOOTER = 5  # rows
_TOLD = 10


def drop_non_data_rows(database: "DuckDBPyConnection", cells: Cells) -> list[str]:
    """Deletes them from the table `cells`, and returns a note on what went."""
    names = [f"c{n}" for n in range(len(cells.header))]
    database.execute(f"DELETE FROM cells WHERE {_filled(names)} = 0")
    shares = ", ".join(f"count({c}) / count(*), avg(regexp_matches({c}, '\\d')::INT)" for c in names)
    [measured] = database.execute(f"SELECT {shares} FROM (FROM cells LIMIT {_SAMPLE})").fetchall()
    usual = [name for name, share in zip(names, measured[::2], strict=True) if (share or 0) >= _USUALLY_FILLED]
    figures = [name for name, share in zip(names, measured[1::2], strict=True) if (share or 0) >= _MOSTLY_FIGURES]
    [(last,)] = database.execute("SELECT coalesce(max(line), 0) FROM cells").fetchall()
    tests = [
        _repeated_header(names, cells.header),
        _total_with_holes(names, usual, figures),
        _full_total(figures, last),
    ]
    if len(usual) > 1:
        tests.append(_footnote(names, last))
    if "c0" in figures:  # a sentence under a column of figures, which its commas have spread over a few cells
        is_a_sentence = "regexp_matches(c0, '(?:\\pL{2}\\S* +(?:\\S+ +)*){3}\\pL{2}')"
        no_figure = " AND ".join(f"NOT coalesce(regexp_full_match({name}, {_AMOUNT}), false)" for name in names)
        tests.append(f"line > {last - _FOOTER} AND {is_a_sentence} AND {no_figure}")
    gone = database.execute(f"DELETE FROM cells WHERE ({') OR ('.join(tests)}) RETURNING line").fetchall()
    gone += database.execute(f"DELETE FROM cells WHERE {_unlabelled_total(names, last)} RETURNING line").fetchall()
    lines = [str(line) for (line,) in sorted(gone)]
    return [f"Left out as totals, footnotes or repeated headers: row {some(lines, _TOLD)}."] if lines else []


def _filled(names: list[str]) -> str:
    return " + ".join(f"({name} IS NOT NULL)::INT" for name in names)


def _repeated_header(names: list[str], header: list[str]) -> str:
    """By the last two columns, since the first may carry a byte-order mark."""
    return " AND ".join(f"lower({c}) = lower({literal(h)})" for c, h in zip(names[-2:], header[-2:], strict=True))


def _total_with_holes(names: list[str], usual: list[str], figures: list[str]) -> str:
    """A company may be called Total, but then its row is as full as any other."""
    holed = " OR ".join(f"{name} IS NULL" for name in usual) or "false"
    labelled = " OR ".join(f"regexp_matches({name}, {_TOTAL})" for name in names[:_LABEL_COLUMNS])
    bare = f"c0 IS NULL OR regexp_matches(c0, {_TOTAL}) OR {_filled(names)} <= {len(figures) + 1}"
    return f"({holed}) AND ({labelled}) AND ({bare})"


def _full_total(figures: list[str], last: int) -> str:
    """Its label stands in a column of dates or figures, or in the last row alone, and is no name of several words."""
    placed = (
        "true"
        if "c0" in figures
        else f"line = {last} AND c0 NOT IN (SELECT c0 FROM cells WHERE line < {last} AND c0 IS NOT NULL)"
    )
    return f"regexp_matches(c0, {_TOTAL}) AND {placed} AND NOT regexp_matches(c0, '\\pL{{3}}.* \\pL{{3}}.* ')"


def _footnote(names: list[str], last: int) -> str:
    """One cell alone: a comment or a rule anywhere, or words near the end."""
    cell = f"coalesce({', '.join(names)})"
    worded = f"regexp_matches({cell}, '\\pL') AND line > {last - _FOOTER}"
    return f"{_filled(names)} = 1 AND (regexp_matches({cell}, '^[#*]|^[-=_ ]+$') OR {worded})"


def _unlabelled_total(names: list[str], last: int) -> str:
    """A last row of figures alone, which lacks what every other row has."""
    only_figures = " AND ".join(f"coalesce(regexp_full_match({name}, {_AMOUNT}), true)" for name in names)
    the_only_hole = "(SELECT count(*) - count(c0) = 1 AND count(*) > 2 FROM cells)"
    return f"line = {last} AND c0 IS NULL AND {only_figures} AND {the_only_hole}"
