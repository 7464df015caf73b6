"""What every document is read into."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from core.errors import BadInput
from core.evidence.figures import find_figures
from core.evidence.readings import Box
from core.intake.files import Upload

MAX_PAGES = 500
MAX_CHARACTERS = 500_000
MAX_NESTING = 20
UNREADABLE = "\ufffd"  # stands for a character that the file does not name rightly
_LONGEST_NUMBER = 40  # characters, with its unit and its period
_SHORT_LINE = 25  # characters; a line this short was broken on purpose
_FULL_LINE = 50  # and one longer than this was broken by the margin

Role = Literal["heading", "text", "row", "notes", "footer", "picture", "hidden"]
Progress = Callable[[str], object]  # is told what is being done, in words for a person

BULLET = re.compile(r"^\s*(?:[•▸●▪■◦‣→►▶✓✔➢➤\uf000-\uf8ff]\s*|[-–*·]\s+)")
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
    box: Box | None = None
    cell_boxes: list[Box] = []  # one for each cell, or none
    ocr: bool = False  # read from a picture, by us or by whoever scanned it
    loose: bool = False  # a label and a number that their positions pair, but not beyond doubt

    @classmethod
    def row(cls, cells: Sequence[str], where: str, page: int = 0) -> "Block":
        return cls(text=" | ".join(cells), where=where, page=page, role="row", cells=list(cells))


class Document(BaseModel):
    name: str
    blocks: list[Block]
    unread: list[str] = []  # the pages whose pictures were not read, or gave no text
    why_unread: str = ""  # where a limit or a missing package is the cause
    hidden: list[str] = []  # the slides that their author hid, which are not read
    turns: dict[int, int] = {}  # by page, the degrees anticlockwise that make it upright, where it is not
    digest: str = ""  # of the file
    original: bytes | None = Field(default=None, exclude=True, repr=False)


def refuse_too_long(upload: Upload, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise BadInput(f"{upload.name} is over the limit of {MAX_CHARACTERS:,} characters of text.")


def is_photo(data: bytes) -> bool:
    webp = data.startswith(b"RIFF") and data[8:12] == b"WEBP"
    return webp or data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"II*\x00", b"MM\x00*"))


def is_number(text: str) -> bool:
    """Whether the text is a figure and nothing else, such as `$54K/mo` or `18 months`."""
    figures = [figure for figure in find_figures(text) if not figure.spelled] if len(text) < _LONGEST_NUMBER else []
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
    return (following[0].islower() and len(line) > _SHORT_LINE) or (
        len(line) > _FULL_LINE and bool(re.search(r" [a-z]+$", line))
    )
