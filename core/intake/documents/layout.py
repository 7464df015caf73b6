"""Reading order from positions on a page: a number stays beside its label, and a table's row stays a row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.intake.documents.blocks import BULLET, Block, is_number, runs_on

_MAX_PIECES = 600  # pairing is quadratic; a page with more is a data dump, and is read in its own order
_LABEL_WORDS = 9
_PERIOD = re.compile(
    r"(?:FY|CY|Q[1-4]|H[12]|Y|Year|[A-Z][a-z]{2,8})[ '’-]*\d{1,4}\w?(?: ?\(?\w+\)?)?|(?:19|20)\d\d.{0,12}"
)


@dataclass(frozen=True, eq=False)
class Piece:
    """A line of text in its box. `top` grows down the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    heading: bool = False

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def overlap(self, other: "Piece") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def level_with(self, other: "Piece") -> bool:
        similar = max(self.height, other.height) < 1.4 * min(self.height, other.height)
        return similar and abs(self.top + self.bottom - other.top - other.bottom) < self.height * 0.8


def arrange(pieces: list[Piece], where: str, page: int) -> Iterator[Block]:
    """Headings first, then the rest in the order given, with each row and each stack kept together."""
    for piece in pieces:
        if piece.heading:
            yield Block(text=piece.text, where=where, page=page, role="heading")
    pieces = [piece for piece in pieces if not piece.heading and BULLET.sub("", piece.text).strip()]
    rows, stacks = {}, {}
    if len(pieces) <= _MAX_PIECES:
        numbers = {piece for piece in pieces if is_number(piece.text)}
        rows = _rows(pieces, numbers)
        stacks = _stacks([piece for piece in pieces if piece not in rows], numbers)
    done: set[Piece] = set()
    for piece in pieces:
        if piece not in done:
            group = rows.get(piece) or stacks.get(piece) or [piece]
            done.update(group)
            texts = [BULLET.sub("", member.text) for member in group]
            if piece in rows:
                yield Block.row(texts, where, page)
            else:
                yield from (Block(text=text, where=where, page=page) for text in texts)


def paragraphs(lines: list[Piece]) -> list[Piece]:
    """Joins the lines that a page broke only because they were full."""
    joined: list[Piece] = []
    last = None
    for line in lines:
        if last and _continues(last, line):
            start = joined[-1]
            text = start.text + ("" if re.search(r"\w-$", start.text) else " ") + line.text
            left, right = min(start.left, line.left), max(start.right, line.right)
            joined[-1] = Piece(text, left, start.top, right, line.bottom, start.heading)
        else:
            joined.append(line)
        last = line
    return joined


def _continues(line: Piece, following: Piece) -> bool:
    same_size = abs(line.height - following.height) < 0.15 * line.height
    beneath = -0.5 < (following.top - line.bottom) / line.height < 0.8 and line.overlap(following) > 0
    wrapped_label = following.text[0].islower() and not is_number(line.text)
    return same_size and beneath and (wrapped_label or runs_on(line.text, following.text))


def _rows(pieces: list[Piece], numbers: set[Piece]) -> dict[Piece, list[Piece]]:
    """A short label with only numbers level with it, or a line of periods."""
    rows: dict[Piece, list[Piece]] = {}
    for piece in pieces:
        line = sorted((p for p in pieces if p not in rows and piece.level_with(p)), key=lambda p: p.left)
        if piece in rows or len(line) < 2:
            continue
        label, *cells = line
        periods = len(cells) >= 1 and all(_PERIOD.fullmatch(cell.text) for cell in cells)
        if _is_label(label, numbers) and len(cells) > 1:
            cells = [cell for cell in cells if cell.text not in "-–—"]
        labelled = _is_label(label, numbers) and cells and all(cell in numbers for cell in cells)
        if labelled or (periods and (len(cells) > 1 or _PERIOD.fullmatch(label.text))):
            rows |= dict.fromkeys(line, line)
    return rows


def _stacks(pieces: list[Piece], numbers: set[Piece]) -> dict[Piece, list[Piece]]:
    """Each number with the labels straight above and below it, top down."""
    below = {piece: _nearest(piece, pieces, 1) for piece in pieces}
    links = {
        upper: lower
        for upper, lower in below.items()
        if lower and (upper in numbers) != (lower in numbers) and _nearest(lower, pieces, -1) is upper
        if _is_label(lower if upper in numbers else upper, numbers)
    }
    stacks: dict[Piece, list[Piece]] = {}
    for start in set(links) - set(links.values()):
        stack = [start]
        while stack[-1] in links:
            stack.append(links[stack[-1]])
        stacks |= dict.fromkeys(stack, stack)
    return stacks


def _nearest(piece: Piece, pieces: list[Piece], direction: int) -> Piece | None:
    def gap(other: Piece) -> float:
        return other.top - piece.bottom if direction > 0 else piece.top - other.bottom

    near = [
        other
        for other in pieces
        if (other.top + other.bottom - piece.top - piece.bottom) * direction > min(piece.height, other.height)
        and piece.overlap(other) > 0.3 * min(piece.right - piece.left, other.right - other.left)
        and gap(other) < 2.5 * max(piece.height, other.height)
    ]
    return min(near, key=lambda other: (round(gap(other) / piece.height, 1), -piece.overlap(other)), default=None)


def _is_label(piece: Piece, numbers: set[Piece]) -> bool:
    return piece not in numbers and len(piece.text.split()) <= _LABEL_WORDS
