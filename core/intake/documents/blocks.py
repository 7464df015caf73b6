"""What every document is read into."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from core.evidence.figures import find_figures

MAX_PAGES = 500
MAX_CHARACTERS = 500_000
MAX_NESTING = 20

Role = Literal["heading", "text", "row", "notes", "footer", "picture"]

BULLET = re.compile(r"^\s*(?:[•●▪■◦‣→►▶✓✔➢➤\uf000-\uf8ff]\s*|[-–*·]\s+)")
_DECORATION = re.compile(
    r"[~≈<>+*()]|/\s?[a-z]+\.?|\b(?:months?|mos?|years?|yrs?|per|a|mom|yoy|qoq|pa|approx)\b\.?|[-–:/]", re.I
)
_OPEN_ENDED = re.compile(
    r"(?:,|\b(?:a|an|the|of|to|at|for|from|in|with|and|or|is|are|was|by|our|we|about|over|raising|have|has))$"
)


class Block(BaseModel):
    """A paragraph, a heading or a table's row."""

    text: str
    where: str
    page: int = 0
    role: Role = "text"
    cells: list[str] = []

    @classmethod
    def row(cls, cells: Sequence[str], where: str, page: int = 0) -> "Block":
        return cls(text=" | ".join(cells), where=where, page=page, role="row", cells=list(cells))


class Document(BaseModel):
    name: str
    blocks: list[Block]
    unread: list[str] = []  # the pages that are only pictures


def is_number(text: str) -> bool:
    """Whether the text is a figure and nothing else, such as `$54K/mo` or `18 months`."""
    figures = [figure for figure in find_figures(text) if not figure.spelled] if len(text) < 40 else []
    if not figures:
        return False
    rest = text[: figures[0].start] + " " + text[figures[-1].end :]
    between = text[figures[0].end : figures[-1].start]
    return len(figures) <= 2 and not _DECORATION.sub("", f"{rest} {between}").strip()


def runs_on(line: str, following: str) -> bool:
    """Whether a line break is only where the line was full."""
    if BULLET.match(following) or is_number(line) or not following:
        return False
    if _OPEN_ENDED.search(line):
        return True
    if is_number(following) or re.match(r"[^:]{1,30}: ", following) or line.endswith((".", "!", "?", ":")):
        return False
    return (following[0].islower() and len(line) > 25) or (len(line) > 50 and bool(re.search(r" [a-z]+$", line)))
