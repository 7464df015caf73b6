"""Bytes as text. Every reader of text decodes here, so a file reads the same on every desk and at every size."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from core.errors import Ambiguous, BadInput

ENCODINGS = {  # those that a page offers, with their names
    "utf-8": "Unicode (UTF-8)",
    "utf-16-le": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (EUC-KR)",
}
# Latin-1 reads any bytes, so the library never goes on to a statistical detector that happens to be installed.
_ANY_BYTES = "iso8859-1"
_USUAL = ["utf-8", "cp1252", _ANY_BYTES]
_WITHOUT_MARK = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
_OPEN_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]{0,2}\Z")  # of UTF-8, which the next piece may finish
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]|\0+")
_SAMPLE = 2**16
# What other code pages look like as Windows-1252: another alphabet's words, and signs in the place of letters.
_ALPHABET = re.compile(r"[^\x00-\x7f]{4,}")
_SIGN_IN_A_WORD = re.compile(r"(?<=[^\W\d])[³¹¾¿](?=[^\W\d]{2})")


class Decoded(NamedTuple):
    text: str  # as written, without its byte-order mark
    encoding: str  # Python's name for it
    marked: bool


def encoding_name(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding.upper())


def known_encoding(chosen: str) -> str:
    """Python's name for an encoding that a person named."""
    try:
        "a".encode(chosen)  # refuses the codecs that are not for text, such as base64
        name = codecs.lookup(chosen).name
    except (LookupError, ValueError):
        raise BadInput(f"There is no encoding {chosen!r}. The usual ones are: {', '.join(ENCODINGS)}.") from None
    return _WITHOUT_MARK.get(name, name)


def decode(name: str, data: bytes, chosen: str | None = None, declared: str | None = None) -> Decoded:
    """By the byte-order mark, else as chosen, else as UTF-8, else as the file declares, else as Windows-1252."""
    from bs4 import UnicodeDammit

    body, definite = _definite(name, data, chosen)
    marked = len(body) < len(data)
    if not body:
        return Decoded("", definite or "utf-8", marked)
    read = UnicodeDammit(
        data,
        known_definite_encodings=[definite] if definite else [],
        user_encodings=["utf-8", declared, *_USUAL] if declared else _USUAL,
    )
    encoding = codecs.lookup(str(read.original_encoding)).name
    if definite and encoding != definite:
        raise _not_in(name, definite, marked)
    return Decoded(read.unicode_markup or "", encoding, marked)


def decode_document(name: str, data: bytes, chosen: str | None = None) -> Decoded:
    """As `decode`, refusing what is no text, and asking where it is in none of the usual encodings."""
    read = decode(name, data, chosen)
    refuse_binary(name, read.text)
    if not chosen:
        _ask_if_unusual(name, read)
    return read


def encoding_of(name: str, pieces: Iterable[bytes], chosen: str | None = None) -> str:
    """The encoding that `decode_document` would find in all the pieces together."""
    pieces = iter(pieces)
    head = next(pieces, b"")
    if definite := _definite(name, head, chosen)[1]:
        return definite
    refuse_binary(name, decode(name, head).text)
    found = set()
    for piece in _whole_characters(chain([head], pieces)):
        read = decode(name, b" " + piece)
        _ask_if_unusual(name, read)
        found.add(read.encoding)
    return max(found, key=_USUAL.index)


def decode_pieces(name: str, pieces: Iterable[bytes], chosen: str | None = None) -> Iterator[str]:
    """With no mark and no choice, each line is decoded by itself: a log holds what many programs wrote."""
    pieces = iter(pieces)
    head = next(pieces, b"")
    body, definite = _definite(name, head, chosen)
    if not definite:
        for piece in _whole_characters(chain([head], pieces)):
            lines = piece.splitlines(keepends=True)
            yield "".join(line.decode() if line.isascii() else decode(name, b" " + line).text[1:] for line in lines)
        return
    decoder = codecs.getincrementaldecoder(definite)("strict" if chosen else "replace")
    try:
        yield from map(decoder.decode, chain([body], pieces))
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise _not_in(name, definite, len(body) < len(head)) from None


def refuse_binary(name: str, text: str) -> None:
    sample = text[:_SAMPLE].strip("\0")
    controls = _CONTROL.findall(sample)
    if controls.count("\0") > len(sample) / 4:
        choices = {"utf-16-le": ENCODINGS["utf-16-le"], "utf-16-be": "Unicode (UTF-16, big-endian)"}
        raise Ambiguous(f"{name} may be UTF-16 with no byte-order mark, unless it is corrupt.", "encoding", choices)
    if len(controls) > (len(sample) - sample.count("\0")) / 100:
        raise corrupt(name)


def corrupt(name: str) -> BadInput:
    return BadInput(f"{name} is corrupt, or is not what its name says. Export it again.")


def _definite(name: str, head: bytes, chosen: str | None) -> tuple[bytes, str | None]:
    """The bytes after any byte-order mark, and the encoding that the mark or a person states."""
    from bs4.dammit import EncodingDetector

    stated = known_encoding(chosen) if chosen else None
    body, mark = EncodingDetector.strip_byte_order_mark(head)
    if mark:
        return body, codecs.lookup(mark).name
    if stated and b"\0" in "\n".encode(stated) and b"\0" not in head:  # almost any bytes pass for UTF-16
        raise _not_in(name, stated, marked=False)
    return body, stated


def _whole_characters(pieces: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        piece = rest + piece
        rest = found[0] if (found := _OPEN_CHARACTER.search(piece[-3:])) else b""
        yield piece.removesuffix(rest)
    yield rest


def _not_in(name: str, encoding: str, marked: bool) -> BadInput:
    if marked:
        return corrupt(name)
    return BadInput(f"{name} is not text in {encoding_name(encoding)}. Choose another encoding, or save it as UTF-8.")


def _ask_if_unusual(name: str, read: Decoded) -> None:
    others = {encoding: title for encoding, title in ENCODINGS.items() if encoding not in (*_USUAL, "utf-16-le")}
    mend = "Save it as UTF-8, or choose its encoding."
    if read.encoding == _ANY_BYTES:
        raise Ambiguous(f"{name} is in neither UTF-8 nor Windows-1252. {mend}", "encoding", others)
    if read.encoding == "cp1252" and _looks_misread(read.text):
        question = f"{name} is not in UTF-8, and its words look wrong as Windows-1252. {mend}"
        raise Ambiguous(question, "encoding", others | {"cp1252": ENCODINGS["cp1252"]})


def _looks_misread(text: str) -> bool:
    letters = (set(filter(str.isalpha, run[0])) for run in _ALPHABET.finditer(text))
    return any(len(different) > 2 for different in letters) or bool(_SIGN_IN_A_WORD.search(text))
