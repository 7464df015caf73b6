"""The user's answers to what a file leaves open."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict

from core.evidence.figures import DecimalMark
from core.intake.dates import DateOrder
from core.intake.files import Upload


class ReadOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = None
    encoding: str | None = None
    map: dict[str, str] = {}  # our column, and their heading
    values: dict[str, dict[str, str]] = {}  # by column, ours or theirs: their word, and ours
    ignore: list[str] = []  # their headings that do not matter
    hidden_rows: Literal["read", "skip"] | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    currency: str | None = None
    desk: str | None = None
    platform: str | None = None
    time_zone: str | None = None

    # For this one file.
    mended: dict[int, dict[str, str]] = {}  # by row: our column, and the text that takes its cell's place
    skip_bad_rows: bool = False
    same_day: Literal["further", "same"] | None = None  # a receipt with no id, which may be one that is on record

    def encoded(self, upload: Upload) -> Upload:
        """The file, to be read in the encoding that was chosen, if one was."""
        return replace(upload, encoding=self.encoding or upload.encoding)
