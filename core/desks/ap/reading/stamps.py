"""What is on a PDF's page beside its upright text, each named so that a later page can be told to bear the same."""

import ctypes
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from core.evidence.digests import digest
from core.intake.documents.layout import Piece

Point = tuple[float, float]
_BOX = 5  # points of an outline, at most, where it ends as it began
_STILL = 0.01  # points: a step that is smaller is rounding


def stamps_on(sheet: Any, words: list[Piece]) -> list[str]:
    """Slanted words, pictures, drawings and annotations."""
    shapes = list(sheet.get_objects())
    text, upright = sheet.get_textpage().get_text_range(), "".join(word.text for word in words)
    every = dict.fromkeys(re.findall(r"[^\W\d_]+", text))
    slanted = [word for word in every if word not in upright or (word[2:] and text.count(word) > upright.count(word))]
    pictures = [digest(bytes(shape.get_data()), 6) for shape in shapes if shape.type == raw.FPDF_PAGEOBJ_IMAGE]
    figures = {figure for shape in shapes if shape.type == raw.FPDF_PAGEOBJ_PATH for figure in _figures(shape)}
    return [
        *filter(None, [" ".join(slanted)]),
        *(f"a picture ({picture})" for picture in pictures),
        *([f"a drawing ({digest(repr(sorted(figures)), 6)})"] if figures else []),
        *(f"an annotation ({digest(note, 6)})" for note in _annotations(sheet)),
    ]


def _figures(shape: Any) -> Iterator[tuple[tuple[int, int], ...]]:
    """Each outline by the way that its steps go, which holds where a longer table moves or stretches it.

    Upright rules and boxes are left out, since they come and go with the lines.
    """
    for points in _outlines(shape):
        steps = tuple((_way(x - a), _way(y - b)) for (a, b), (x, y) in pairwise(points))
        if len(points) > _BOX or any(across and up for across, up in steps):
            yield steps


def _way(step: float) -> int:
    return (step > _STILL) - (step < -_STILL)


def _outlines(shape: Any) -> list[list[Point]]:
    outlines: list[list[Point]] = []
    matrix, x, y = shape.get_matrix(), ctypes.c_float(), ctypes.c_float()
    for place in range(raw.FPDFPath_CountSegments(shape)):
        segment = raw.FPDFPath_GetPathSegment(shape, place)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _annotations(sheet: Any) -> Iterator[bytes]:
    """Each by its kind, its words and how it is drawn. A link shows nothing."""
    for place in range(raw.FPDFPage_GetAnnotCount(sheet)):
        note = raw.FPDFPage_GetAnnot(sheet, place)
        if (kind := raw.FPDFAnnot_GetSubtype(note)) != raw.FPDF_ANNOT_LINK:
            words = _text(raw.FPDFAnnot_GetStringValue, note, b"Contents")
            yield b"%d" % kind + words + _text(raw.FPDFAnnot_GetAP, note, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)
        raw.FPDFPage_CloseAnnot(note)


def _text(get: Any, *of: Any) -> bytes:
    buffer = ctypes.create_string_buffer(get(*of, None, 0))
    get(*of, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw
