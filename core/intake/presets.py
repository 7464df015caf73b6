"""What is known of one system's export, read from a desk's TOML files.

A file names its `system` and has one `[[exports]]` table for each layout, with the fields of `Preset`:

    system = "Example Books"

    [[exports]]
    kind = "orders"
    identified_by = ["Order Reference", "Lines/Product"]
    columns = { order = "Order Reference", item = ["Lines/Product", "Lines/Item"], iban = [] }
    ignore = ["Buyer", "Address*"]
    carry = ["order", "vendor", "Status"]
    skip = [{ "Lines/Display Type" = ["Section", "Note"] }]
    values.status = { "RFQ" = "draft" }
    extract = { order = '#(\\S+)' }

Where a field names a column, that is one of ours or else one of their headings.
"""

import re
import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from core.evidence.figures import DecimalMark
from core.intake.columns import fold
from core.intake.dates import DateOrder


class Preset(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    system: str = ""
    kind: str = ""  # of the records that the export holds
    identified_by: list[str] = []  # headings that are all there
    # Our column, and its heading: the first that is there. With none there, no synonym stands in for it.
    columns: dict[str, str | list[str]] = {}
    ignore: list[str] = []  # headings that do not matter; * stands for any text
    ignore_beside: dict[str, list[str]] = {}  # a heading that does not matter where one of these others is there
    values: dict[str, dict[str, str]] = {}  # by column: their word, and ours
    extract: dict[str, re.Pattern[str]] = {}  # by column: where this is found in a cell, its first group is the value
    negate: list[str] = []  # our columns that the system writes with the other sign
    # What the system writes, for a file that does not prove it.
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    # A row whose first such column is blank continues the row above, and takes these cells from it.
    carry: list[str] = []
    # Our columns with several values, the later ones on rows of their own. They are joined by ";", and rates are added.
    several: list[str] = []
    # In a report, a row with only a first cell heads a group. This column of ours takes its text; "" for none.
    group: str | None = None
    # Rows that are no data: in each column named, the cell is one of these. "" is a blank, and "?*" any text.
    skip: list[dict[str, list[str]]] = []
    note: str = ""  # shown with the preview

    def places(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each of our columns that it speaks of, the place in the header, or none."""
        folded = list(map(fold, header))
        named = {ours: [theirs] if isinstance(theirs, str) else theirs for ours, theirs in self.columns.items()}
        return {
            ours: [folded.index(fold(name)) for name in names if fold(name) in folded][:1]
            for ours, names in named.items()
        }

    def ignores(self, heading: str, header: Sequence[str]) -> bool:
        others = [name for idle, names in self.ignore_beside.items() if is_among(heading, [idle]) for name in names]
        return is_among(heading, self.ignore) or bool(others and any(is_among(name, others) for name in header))


NO_PRESET = Preset()


@cache
def load_presets(folder: Path, kind: str) -> tuple[Preset, ...]:
    files = [tomllib.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.toml"))]
    presets = (Preset(system=file["system"], **export) for file in files for export in file["exports"])
    return tuple(preset for preset in presets if preset.kind == kind)


def identify(header: Sequence[str], presets: Sequence[Preset]) -> Preset:
    """Of those whose identifying headings are all there, the one that names most."""
    folded = set(map(fold, header))
    fitting = [p for p in presets if p.identified_by and folded.issuperset(map(fold, p.identified_by))]
    return max(fitting, key=lambda preset: len(preset.identified_by), default=NO_PRESET)


def is_among(text: str, patterns: Sequence[str]) -> bool:
    text = text.casefold()
    return any(text == pattern or fnmatchcase(text, pattern) for pattern in map(str.casefold, patterns))
