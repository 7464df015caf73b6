"""PDF, through PDFium's characters and their boxes."""

import math
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from statistics import median
from typing import Any

import pypdfium2 as pdfium

from core.errors import BadInput
from core.intake.documents.blocks import MAX_PAGES, Block, is_number, refuse_too_long
from core.intake.documents.layout import Piece, arrange, paragraphs
from core.intake.files import Upload

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, even across documents
_LINE_END_HYPHENS = "\x02\ufffe"


def read_pdf(upload: Upload) -> Iterator[Block]:
    pages = read_pages(upload)
    repeats = Counter((line.text, round(line.top)) for lines, _ in pages for line in lines)
    footers = [place for place, count in repeats.items() if count > max(3, len(pages) / 2)]
    for number, (lines, has_picture) in enumerate(pages, 1):
        where = f"slide {number}"
        if not lines and has_picture:
            yield Block(text="", where=where, page=number, role="picture")
        lines = [line for line in lines if number == 1 or (line.text, round(line.top)) not in footers]
        if lines and max(lines, key=lambda line: line.bottom).text == str(number):  # the page's own number
            lines.remove(max(lines, key=lambda line: line.bottom))
        yield from arrange(paragraphs(_with_heading(lines, first=number == 1)), where, number)
    for text, _ in footers:
        yield Block(text=text, where="the footer", page=len(pages) + 1, role="footer")


@contextmanager
def opened(upload: Upload) -> Iterator[Any]:
    """PDFium's document, with PDFium held for this thread until it is closed."""
    with _ONE_AT_A_TIME:
        try:
            document = pdfium.PdfDocument(upload.data)
        except pdfium.PdfiumError as error:
            if "password" in str(error).lower() or "security" in str(error).lower():
                raise BadInput(f"{upload.name} is encrypted with a password. Save a copy without one.") from None
            raise
        with closing(document):
            if len(document) > MAX_PAGES:
                raise BadInput(f"{upload.name} is over the limit of {MAX_PAGES} pages.")
            yield document


def read_pages(upload: Upload, by_word: bool = False) -> list[tuple[list[Piece], bool]]:
    """Each page's lines, or its upright words measured from its top, and whether anything is drawn on it."""
    pages, size = [], 0
    with opened(upload) as document:
        for page in document:
            with closing(page), closing(page.get_textpage()) as text:
                size += text.count_chars()
                refuse_too_long(upload, size)
                characters = _upright(text, *page.get_bbox()) if by_word else _characters(text)
                pages.append((_runs(characters, by_word), pdfium.raw.FPDFPage_CountObjects(page) > 0))
    return pages


def _characters(text: Any) -> Iterator[Piece]:
    for index in range(text.count_chars()):
        character = chr(min(pdfium.raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        left, bottom, right, top = text.get_charbox(index, loose=True)
        yield Piece("-" if character in _LINE_END_HYPHENS else character, left, -top, right, -bottom)


def _upright(text: Any, left: float, bottom: float, right: float, top: float) -> Iterator[Piece]:
    """The page turned so that most of it reads across. What then does not, such as a watermark, is left out."""
    characters = list(_characters(text))
    eighths = [round(pdfium.raw.FPDFText_GetCharAngle(text, i) * 4 / math.pi) % 8 for i in range(len(characters))]
    counts = Counter(eighth for eighth, each in zip(eighths, characters, strict=True) if not each.text.isspace())
    usual = max((0, 2, 4, 6), key=lambda eighth: counts[eighth])

    def turned(box: Piece) -> Piece:
        for _ in range(usual // 2):
            box = Piece(box.text, box.top, -box.right, box.bottom, -box.left)
        return box

    page = turned(Piece("", left, -top, right, -bottom))
    for eighth, box in zip(eighths, map(turned, characters), strict=True):
        shown = box.text if eighth == usual else " "
        yield Piece(shown, box.left - page.left, box.top - page.top, box.right - page.left, box.bottom - page.top)


def _runs(characters: Iterable[Piece], by_word: bool) -> list[Piece]:
    """Runs of characters, broken at each line's end and wherever a column's gap opens."""
    lines: list[Piece] = []
    space = ""
    for new in characters:
        if new.text.isspace() or new.height <= 0:
            space = " "
            continue
        line = lines[-1] if lines else None
        if line and not (by_word and space) and _follows(line, new):
            box = min(line.top, new.top), max(line.right, new.right), max(line.bottom, new.bottom)
            lines[-1] = Piece(line.text + space + new.text, line.left, *box)
        else:
            lines.append(new)
        space = ""
    return lines


def _follows(line: Piece, new: Piece) -> bool:
    smaller = min(line.height, new.height)
    on_the_line = min(line.bottom, new.bottom) - max(line.top, new.top) > smaller / 2
    return on_the_line and -line.height < new.left - line.right < max(line.height, new.height)


def _with_heading(lines: list[Piece], first: bool) -> list[Piece]:
    """The top line where it is large, or the largest line of a cover."""
    worded = [line for line in lines if not is_number(line.text) and any(map(str.isalpha, line.text))]
    if not worded:
        return lines
    top = min(worded, key=lambda line: line.top)
    largest = max(worded, key=lambda line: line.height)
    heading = largest if first or largest.top < top.bottom + 2 * largest.height else top
    stands_out = len(worded) == 1 or heading.height > 1.1 * median(w.height for w in worded if w is not heading)
    if not stands_out or any(is_number(line.text) and line.bottom <= heading.bottom for line in lines):
        return lines
    return [replace(line, heading=True) if line is heading else line for line in lines]
