"""A user's file: its bytes, its text, and the limits on both."""

import gzip
import io
import json
import re
import tomllib
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any

from core.errors import BadInput
from core.intake.encodings import Decoded, corrupt, decode_document, decode_pieces, refuse_binary

_JSON_ESCAPE = re.compile(r"(?i)\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f][0-9a-f]{2})|\\)")
_KEY_PARTS = 200
MAX_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_PARTS = 20_000
_PIECE = 2**18

OLE = b"\xd0\xcf\x11\xe0"  # the container of old Office files, and of new ones with a password
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*")
_INVISIBLE = re.compile(
    "\x1b\\[[\\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff\ufffe\ud800-\udfff]"
)


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    encoding: str | None = None  # where a person chose one

    def __post_init__(self) -> None:
        if len(self.data) > MAX_BYTES:
            raise _too_large(self.name)

    @classmethod
    def of(cls, path: Path | str, encoding: str | None = None) -> "Upload":
        path = Path(path)
        try:
            with path.open("rb") as file:
                return cls(tidy(path.name), file.read(MAX_BYTES + 1), encoding)
        except IsADirectoryError:
            raise BadInput(f"{path} is a folder. Name a file.") from None
        except OSError as error:
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from None

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def refuse_unreadable(self) -> None:
        """The faults that any kind of file can have."""
        if not self.data.strip():
            raise BadInput(f"{self.name} is empty.")
        if self.data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in self.data:
            raise BadInput(f"{self.name} is encrypted with a password. Save a copy without one.")
        if self.data.startswith(_PICTURES):
            raise BadInput(f"{self.name} is an image. Give the text itself, or the file that the image shows.")

    def parts(self) -> list[str]:
        """The names inside a ZIP-based file, once it is known to be safe to unpack."""
        try:
            with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
                parts = archive.infolist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise self.corrupt() from None
        if any(part.flag_bits & 1 for part in parts):
            raise BadInput(f"{self.name} is encrypted with a password. Save a copy without one.")
        if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise BadInput(
                f"{self.name} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB or {MAX_PARTS:,} parts."
            )
        return [part.filename for part in parts]

    def corrupt(self) -> BadInput:
        return corrupt(self.name)

    def decoded(self) -> Decoded:
        """The text as it was written, and the encoding in which it was read."""
        return decode_document(self.name, self.data, self.encoding)

    def text(self) -> str:
        return tidy_file(self.name, self.decoded().text)


def stream_text(name: str, stream: IO[bytes], encoding: str | None = None) -> Iterator[str]:
    """A log of any length, perhaps gzipped, as tidy text in pieces."""
    try:
        head = stream.read(_PIECE)
        source: IO[bytes] | gzip.GzipFile = stream
        if head.startswith(b"\x1f\x8b") and stream.seekable():
            stream.seek(0)
            head = (source := gzip.GzipFile(fileobj=stream)).read(_PIECE)
        Upload(name, head).refuse_unreadable()
        yield from tidy_pieces(name, decode_pieces(name, _pieces(name, head, source), encoding))
    except (OSError, EOFError, zlib.error):
        raise corrupt(name) from None


def _pieces(name: str, piece: bytes, stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    size = 0
    while piece:
        piece += stream.readline(_PIECE)
        if (size := size + len(piece)) > MAX_UNPACKED_BYTES:
            raise BadInput(
                f"{name} is over the limit of {MAX_UNPACKED_BYTES >> 20} MB. Cut it to the hours that matter."
            )
        yield piece
        piece = stream.read(_PIECE)


def tidy_pieces(name: str, pieces: Iterable[str]) -> Iterator[str]:
    """What `tidy` makes of all the pieces together. Each is cut at a line's end, where it has one."""
    pieces = iter(pieces)
    refuse_binary(name, head := next(pieces, ""))
    rest = ""
    for piece in chain([head], pieces):
        piece = rest + piece
        end = piece.rfind("\n") + 1 or piece.rstrip("\r").rfind("\r") + 1 or len(piece)
        yield tidy(piece[:end])
        rest = piece[end:]
    yield tidy(rest)


def tidy_file(name: str, text: str) -> str:
    text = tidy(text)
    if not text or text.isspace():
        raise BadInput(f"{name} is empty.")
    return text


def tidy(text: str) -> str:
    """One kind of line end and of space, composed accents, and no invisible characters."""
    if not text.isprintable():
        text = text.replace("\r\n", "\n") if "\r\r" not in text else re.sub("\r+\n", "\n", text)
        if not text.replace("\n", "").replace("\t", "").isprintable():
            text = _INVISIBLE.sub("", re.sub("[\r\x0b\x85\u2028\u2029]", "\n", text))
            text = re.sub("[\u00a0\u202f\u2009]", " ", text)
    return unicodedata.normalize("NFC", text)


def read_json(text: str) -> Any:
    """JSON can spell half of a character, which nothing can store or print. Such a half becomes U+FFFD."""
    whole = _JSON_ESCAPE.sub(lambda escape: "\\ufffd" if escape["half"] else escape[0], text)
    return json.loads(whole, strict=False)  # `tidy` makes a line end of U+2028, which JSON allows in a string


def read_toml(text: str) -> dict[str, Any]:
    """Raises ValueError. The parser's time grows with the square of a key's parts, so those are limited."""
    if any(line.partition("=")[0].count(".") > _KEY_PARTS for line in text.split("\n")):
        raise ValueError(f"a key has over {_KEY_PARTS} parts")
    return tomllib.loads(text)


def _too_large(name: str) -> BadInput:
    return BadInput(f"{name} is over the limit of {MAX_BYTES >> 20} MB.")
