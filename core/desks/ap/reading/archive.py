"""The files in a ZIP."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from core.errors import Ambiguous, BadInput
from core.intake.files import MAX_BYTES, MAX_PARTS, MAX_UNPACKED_BYTES, Upload, tidy

MAX_DEPTH = 3  # a year of months of days
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}


@dataclass(frozen=True)
class Unread:
    """A file that could not be read, in the place that its invoices would have had."""

    file: str
    error: str
    question: Ambiguous | None = None  # where an answer would mend it
    command_line: str = ""  # the error with its flags, where it has any


def unpack(upload: Upload) -> list[Upload | Unread]:
    """A plain ZIP's files, in its order. Any other upload, a workbook included, stands for itself."""
    files = list(_Unpacking(upload.name).files(upload, depth=1))
    if not files:
        raise BadInput(f"{upload.name} is empty: it holds no files.")
    return files


class _OverTheLimit(BadInput):
    """It ends the whole unpacking, where a damaged file ends only itself."""


@dataclass
class _Unpacking:
    """One allowance of bytes and files, shared by a ZIP and every ZIP inside it."""

    name: str
    size: int = 0
    count: int = 0

    def files(self, upload: Upload, depth: int) -> Iterator[Upload | Unread]:
        if not upload.data.startswith((b"PK\x03\x04", b"PK\x05\x06")) or _OFFICE_PARTS & set(upload.parts()):
            yield upload
            return
        if depth > MAX_DEPTH:
            raise _OverTheLimit(f"{upload.name} is over the limit of {MAX_DEPTH} ZIPs, one inside another.")
        with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
            parts = [part for part in archive.infolist() if _is_wanted(_path(part))]
            self._spend(parts)
            for part in parts:
                name = "/".join([upload.name, *_path(part)])
                try:
                    yield from self.files(_extracted(name, archive, part), depth + 1)
                except _OverTheLimit:
                    raise
                except BadInput as error:
                    yield Unread(name, error.on_a_page, None, str(error))

    def _spend(self, parts: list[zipfile.ZipInfo]) -> None:
        self.count += len(parts)
        self.size += sum(part.file_size for part in parts)
        if self.count > MAX_PARTS or self.size > MAX_UNPACKED_BYTES:
            raise _OverTheLimit(
                f"{self.name} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB or {MAX_PARTS:,} files."
            )


def _path(part: zipfile.ZipInfo) -> list[str]:
    return [step for step in tidy(part.filename).replace("\\", "/").lstrip("/").split("/") if step not in (".", "..")]


def _is_wanted(path: list[str]) -> bool:
    is_file = bool(path and path[-1])
    return is_file and not any(step.startswith(".") or step in ("__MACOSX", "Thumbs.db") for step in path)


def _extracted(name: str, archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Upload:
    try:
        with archive.open(part) as file:
            data = file.read(min(part.file_size, MAX_BYTES) + 1)
    except Exception:  # each method of compression has its own errors
        raise Upload(name, b"").corrupt() from None
    return Upload(name, data)
