"""The words on the pages of a PDF or a picture. A page with no text of its own is read by OCR."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Any

import pypdfium2 as pdfium
from PIL.Image import Image

from core.desks.ap.reading.stamps import stamps_on
from core.intake.documents.layout import Piece
from core.intake.documents.ocr import NoOcr, read_picture
from core.intake.documents.pdf import opened, read_pages, render
from core.intake.documents.photos import photo
from core.intake.files import Upload

MOST_SCANNED = 40  # pages of one document
_WIDTH = 595  # points: a scan is measured as if it were A4
_INK = 0.12  # of a line's height: the margin that OCR's boxes have, above and below


@dataclass
class Page:
    words: list[Piece]
    width: float = _WIDTH
    height: float = 842
    scan: bool = False
    turn: int = 0
    stamps: list[str] = field(default_factory=list)  # what is on it beside upright text


def pdf_pages(upload: Upload) -> list[Page]:
    read = read_pages(upload, by_word=True)
    with opened(upload) as document:
        pages = [_page(sheet, words) for sheet, (words, _) in zip(document, read, strict=True)]
    blank = [at for at, (words, drawn) in enumerate(read) if drawn and not words]
    for at in blank[:MOST_SCANNED]:
        pages[at] = _scanned(render(upload, at + 1))
    return pages


def photo_pages(upload: Upload) -> list[Page]:
    pictures = takewhile(lambda picture: picture is not None, (photo(upload, number) for number in count(1)))
    return [_scanned(picture if at < MOST_SCANNED else None) for at, picture in enumerate(pictures)]


def _page(sheet: Any, words: list[Piece]) -> Page:
    shapes, raw = list(sheet.get_objects()), pdfium.raw
    modes = (raw.FPDFTextObj_GetTextRenderMode(shape) for shape in shapes if shape.type == raw.FPDF_PAGEOBJ_TEXT)
    width, height = sheet.get_size()
    return Page(words, width, height, scan=raw.FPDF_TEXTRENDERMODE_INVISIBLE in modes, stamps=stamps_on(sheet, words))


def _scanned(picture: Image | None) -> Page:
    try:
        lines, turn = read_picture(picture) if picture else ([], 0)
    except NoOcr:  # it can still be keyed in
        lines, turn = [], 0
    if picture is None or not lines:
        return Page([], scan=True)
    width, height = picture.size[::-1] if turn % 180 else picture.size
    scale = _WIDTH / width
    words = [word for line in lines for word in _words(line.within(Piece("", 0, 0, 0, 0), scale))]
    return Page(words, _WIDTH, height * scale, scan=True, turn=turn)


def _words(line: Piece) -> Iterator[Piece]:
    """OCR gives whole lines, so each word is placed by its share of the letters."""
    letter, margin = (line.right - line.left) / len(line.text), _INK * line.height
    for word in re.finditer(r"\S+", line.text):
        left, right = (line.left + letter * place for place in (word.start() - 0.3, word.end() + 0.3))
        yield Piece(word[0], left, line.top + margin, right, line.bottom - margin, score=line.score)
