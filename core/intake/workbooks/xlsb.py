"""The marks of a binary workbook (MS-XLSB), in which every formula has a stored value."""

import posixpath
from collections.abc import Iterator
from struct import unpack_from
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from xlrd import error_text_from_code

from core.intake.workbooks.marks import Marks, is_percent

# The types of record that are read.
_ROW, _FORMAT, _STYLE, _SHEET, _MERGED, _CELL_STYLES = 0, 44, 47, 156, 176, 617
_ERRORS, _NUMBERS = (3, 11), (2, 5, 9)
_HIDDEN = 0x10
_BUILT_IN_PERCENT = (9, 10)


def read_marks(archive: ZipFile) -> dict[str, Marks]:
    links = fromstring(archive.read("xl/_rels/workbook.bin.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    percent = _percent_styles(archive.read("xl/styles.bin")) if "xl/styles.bin" in archive.namelist() else set()
    sheets = {}
    for kind, record in _records(archive.read("xl/workbook.bin")):
        if kind == _SHEET and not any(record[:4]):  # it is visible
            link, end = _text(record, 8)
            sheets[_text(record, end)[0]] = _sheet(archive.read(targets[link]), percent)
    return sheets


def _sheet(data: bytes, percent: set[int]) -> Marks:
    marks, row = Marks(), 0
    for kind, record in _records(data):
        if kind == _ROW:
            [row] = unpack_from("<I", record)
            if record[11] & _HIDDEN:
                marks.hidden.add(row)
        elif kind in _ERRORS:
            marks.errors[row, unpack_from("<I", record)[0]] = error_text_from_code.get(record[8], "#ERROR")
        elif kind in _NUMBERS and int.from_bytes(record[4:7], "little") in percent:
            marks.percent.append((row, unpack_from("<I", record)[0]))
        elif kind == _MERGED:
            top, bottom, left, right = unpack_from("<4I", record)
            marks.merged.append(((top, left), (bottom, right)))
    return marks


def _percent_styles(data: bytes) -> set[int]:
    formats, styles = dict.fromkeys(_BUILT_IN_PERCENT, True), list[int]()
    for kind, record in _records(data):
        if kind == _FORMAT:
            formats[unpack_from("<H", record)[0]] = is_percent(_text(record, 2)[0])
        elif kind == _CELL_STYLES:  # those before it are named styles
            styles.clear()
        elif kind == _STYLE:
            styles.append(unpack_from("<H", record, 2)[0])
    return {place for place, format in enumerate(styles) if formats.get(format)}


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _number(data, at, 2)
        size, at = _number(data, at, 4)
        yield kind, data[at : at + size]
        at += size


def _number(data: bytes, at: int, longest: int) -> tuple[int, int]:
    """Seven bits a byte, the lowest first, and the place after it. The eighth bit says that another follows."""
    value = 0
    for step in range(longest):
        value |= (data[at + step] & 0x7F) << 7 * step
        if data[at + step] < 0x80:
            break
    return value, at + step + 1


def _text(record: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * unpack_from("<I", record, at)[0]
    return record[at + 4 : end].decode("utf-16-le", "replace"), end
