"""PDF, through PDFium's characters and their boxes."""

import ctypes
import math
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pypdfium2 as pdfium
from PIL.Image import Image

from core.errors import BadInput
from core.intake.documents.blocks import MAX_PAGES, UNREADABLE, Block, refuse_too_long
from core.intake.documents.layout import arrange
from core.intake.documents.ocr import MAX_SIDE
from core.intake.documents.photos import refuse_huge
from core.intake.documents.pieces import Page, Piece, paragraphs, with_heading
from core.intake.documents.scans import Scanner, covers, is_mainly_picture
from core.intake.files import Upload

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, even across documents
_LINE_END_HYPHENS = "\x02\ufffe"
_LETTER_GAP, _KERNING = 0.15, 0.1  # of a line's height: the most that letters of one word part, and overlap
_FEW_SHAPES = 3  # a background and a rule or two
_UNSCORED = 0.0  # a scanner's own text comes with no score


@dataclass(frozen=True)
class _Drawn:
    shapes: int
    covered: float  # the area of its pictures
    text_layer: bool  # its text is unseen, behind a picture: a scanner's OCR


def read_pdf(upload: Upload, scanner: Scanner) -> Iterator[Block]:
    with opened(upload) as document:
        read = [(_page(sheet, text), _drawn(sheet)) for sheet, text in _sheets(upload, document)]
    repeats = Counter((line.text, round(line.top)) for page, _ in read for line in page.pieces)
    footers = [place for place, count in repeats.items() if count > max(3, len(read) / 2)]
    for number, (page, drawn) in enumerate(read, 1):
        lines = [line for line in page.pieces if number == 1 or (line.text, round(line.top)) not in footers]
        if lines and max(lines, key=lambda line: line.bottom).text == str(number):  # the page's own number
            lines.remove(max(lines, key=lambda line: line.bottom))
        furniture = [line for line in page.pieces if line not in lines]
        if drawn.text_layer:
            lines = [replace(line, score=_UNSCORED) for line in lines]
        page.pieces = paragraphs(with_heading(lines, first=number == 1))
        outlined = not lines and drawn.shapes > _FEW_SHAPES  # letters that were saved as drawings
        if outlined or (is_mainly_picture(page, drawn.covered) and not (drawn.text_layer and lines)):
            page = scanner.read(page, number, len(read), partial(render, upload, number, page.turn))
            page.pieces = [
                p for p in page.pieces if all(p.text != line.text or not covers(line, p) for line in furniture)
            ]
        elif not (lines or furniture) and drawn.shapes:
            scanner.unread.append(f"slide {number}")
        scanner.turns[number] = page.turn
        yield from arrange(page.pieces, page, number)
    scanned = any(drawn.text_layer for _, drawn in read)
    for text, _ in footers:
        yield Block(text=text, where="the footer", page=len(read) + 1, role="footer", ocr=scanned)


def render(upload: Upload, number: int, turn: int = 0) -> Image | None:
    with opened(upload) as document:
        if not 1 <= number <= len(document):
            return None
        with closing(document[number - 1]) as sheet:
            for picture in sheet.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
                refuse_huge(upload, *picture.get_px_size())
            with closing(sheet.render(scale=MAX_SIDE / max(sheet.get_size()), rotation=-turn % 360)) as bitmap:
                image: Image = bitmap.to_pil().convert("RGB")
    return image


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
    """Each page's upright lines or words, measured from its top, and whether anything is drawn on it."""
    with opened(upload) as document:
        return [
            (
                _runs(_upright(sheet, text, _usual_turn(sheet, text)), by_word),
                pdfium.raw.FPDFPage_CountObjects(sheet) > 0,
            )
            for sheet, text in _sheets(upload, document)
        ]


def _sheets(upload: Upload, document: Any) -> Iterator[tuple[Any, Any]]:
    size = 0
    for sheet in document:
        with closing(sheet), closing(sheet.get_textpage()) as text:
            size += text.count_chars()
            refuse_too_long(upload, size)
            yield sheet, text


def _page(sheet: Any, text: Any) -> Page:
    usual = _usual_turn(sheet, text)
    turn = (usual + sheet.get_rotation()) % 360
    frame = _frame(sheet, usual)
    sheet.set_rotation(-usual % 360)  # PDFium orders characters as the page is shown
    with closing(sheet.get_textpage()) as ordered:
        lines = _runs(_upright(sheet, ordered, usual), by_word=False)
        for other in set(_turns(ordered)) & {0, 90, 180, 270} - {usual}:  # such as the name of a chart's axis
            theirs = _frame(sheet, other).within(_frame(sheet, other)).turned(usual - other)
            lines += [p.turned(usual - other).within(theirs) for p in _runs(_upright(sheet, ordered, other), False)]
    return Page(frame.right - frame.left, frame.height, lines, turn)


def _drawn(sheet: Any) -> _Drawn:
    shapes = list(sheet.get_objects())
    texts = [shape for shape in shapes if shape.type == pdfium.raw.FPDF_PAGEOBJ_TEXT]
    covered, outer = 0.0, None
    for shape in shapes:
        outer = shape if shape.level == 0 else outer  # only its bounds are in the page's own measures
        if shape.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE and outer is not None:
            left, bottom, right, top = outer.get_bounds()
            covered, outer = covered + (right - left) * (top - bottom), None
    unseen = pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE
    invisible = any(pdfium.raw.FPDFTextObj_GetTextRenderMode(text) == unseen for text in texts)
    beneath = bool(texts) and shapes[-1].type == pdfium.raw.FPDF_PAGEOBJ_IMAGE and len(shapes) == len(texts) + 1
    fills = covered > 0.9 * math.prod(sheet.get_size())
    return _Drawn(len(shapes), covered, (invisible and covered > 0) or (beneath and fills))


def _characters(text: Any) -> Iterator[Piece]:
    for index in range(text.count_chars()):
        character = chr(min(pdfium.raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        left, bottom, right, top = text.get_charbox(index, loose=True)
        character = _as_drawn(text, index, character) if character.isdecimal() else character
        yield Piece("-" if character in _LINE_END_HYPHENS else character, left, -top, right, -bottom)


def _as_drawn(text: Any, index: int, digit: str) -> str:
    """A font's table may call a dash 3, an apostrophe 9 or a footnote's mark 1. A real digit stands on its line."""
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.raw.FPDFText_GetCharOrigin(text, index, x, y)
    left, bottom, right, top = text.get_charbox(index)
    turn = _turn(text, index)
    ink = Piece("", left - x.value, y.value - top, right - x.value, y.value - bottom).turned(turn)
    if turn % 90 or not 0 < ink.height < -2 * ink.bottom:
        return digit
    return "–" if ink.right - ink.left > 2 * ink.height else UNREADABLE


def _turns(text: Any) -> list[int]:
    return [_turn(text, index) for index in range(text.count_chars())]


def _turn(text: Any, index: int) -> int:
    """The degrees anticlockwise that would make a character upright, to the nearest 45."""
    return round(float(pdfium.raw.FPDFText_GetCharAngle(text, index)) * 4 / math.pi) % 8 * 45


def _usual_turn(sheet: Any, text: Any) -> int:
    """The one that makes most of the page read across. With no text, the page stays as it is shown."""
    counts = Counter(turn for turn, each in zip(_turns(text), _characters(text), strict=True) if each.text.strip())
    return max((-int(sheet.get_rotation()) % 360, 0, 90, 180, 270), key=lambda turn: counts[turn])


def _frame(sheet: Any, turn: int) -> Piece:
    left, bottom, right, top = sheet.get_bbox()
    return Piece("", left, -top, right, -bottom).turned(turn)


def _upright(sheet: Any, text: Any, turn: int) -> Iterator[Piece]:
    """The characters of the turned page. What does not then read across, such as a watermark, is left out."""
    frame = _frame(sheet, turn)
    for own, character in zip(_turns(text), _characters(text), strict=True):
        yield character.turned(turn).within(frame) if own == turn else replace(character, text=" ")


def _runs(characters: Iterable[Piece], by_word: bool) -> list[Piece]:
    """Runs of characters, broken at each line's end and wherever a column's gap opens."""
    lines: list[Piece] = []
    space, written = "", False
    for new in characters:
        if new.text.isspace() or new.height <= 0:
            space, written = " ", written or new.height > 0
            continue
        place = _continued(lines, new, by_word)
        if place is None or (by_word and space):
            lines.append(new)
        else:
            line = lines.pop(place)
            box = min(line.top, new.top), max(line.right, new.right), max(line.bottom, new.bottom)
            # PDFium takes the spacing of capitals for spaces, and adds one wherever it comes back to a line.
            touches = 0 <= new.left - line.right + _KERNING * new.height < (_KERNING + _LETTER_GAP) * new.height
            false_space = touches and not written and (place != -1 or (line.text[-1].isupper() and new.text.isupper()))
            lines.append(Piece(line.text + ("" if false_space else space) + new.text, line.left, *box))
        space, written = "", False
    return lines


def _continued(lines: list[Piece], new: Piece, by_word: bool) -> int | None:
    """The last line, or one just before it that this touches: PDFium can shuffle the letters of two lines together."""
    if lines and _follows(lines[-1], new):
        return -1
    earlier = () if by_word else range(-2, -min(len(lines), 3) - 1, -1)
    return next(
        (n for n in earlier if _follows(lines[n], new) and abs(new.left - lines[n].right) < new.height / 3), None
    )


def _follows(line: Piece, new: Piece) -> bool:
    smaller = min(line.height, new.height)
    on_the_line = min(line.bottom, new.bottom) - max(line.top, new.top) > smaller / 2
    return on_the_line and -line.height < new.left - line.right < max(line.height, new.height)
