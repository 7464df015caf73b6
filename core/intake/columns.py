"""The columns that an import expects, and how a file's header is matched to them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from core.errors import BadInput
from core.evidence.figures import CURRENCY, SCALES

_UNIT = re.compile(
    rf"(?:\bin )?(?:(?<![a-z])|(?=[$€£₹¥]))(?:(?P<currency>{CURRENCY})(?![a-z]{{3}}) ?)?"
    rf"(?:(?:in )?(?P<scale>{'|'.join(word for word in SCALES if word not in 'lt')}|'?000s?)(?![a-z]))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Column:
    name: str
    # Prose keeps its line breaks. A tally is a large count, such as 12,400 or 1.2K.
    type: Literal["text", "prose", "count", "tally", "number", "percent", "money", "currency", "date", "choice"] = (
        "text"
    )
    required: bool = False
    synonyms: str = ""  # other headers, the likeliest first, separated by commas
    # Each value, with other words for it. A count may have some too: {"0": "due on receipt"}.
    choices: Mapping[str, str] = field(default_factory=dict)
    joins: bool = False  # several matching columns are read as one text
    help: str = ""
    loose: str = ""  # headers that may mean something else, so that a match is asked about
    sought: bool = False  # money or a date: where no heading names it, an unread column like it is asked about
    reads: Callable[[str], object] | None = None  # a count's words; its ValueError says why a person is asked
    is_code: bool = False  # its importer masks its secrets, in a way that leaves it code
    dated: str | None = None  # of a choice: the one that a date stands for, as the day on which that happened
    may_be_rounded: bool = False  # its importer copes with an identifier that a spreadsheet made 4.5E+12


@dataclass(frozen=True)
class Unit:
    """What a header such as `Invested (€ thousands)` says about the cells below it."""

    sign: str | None = None
    scale: Decimal = Decimal(1)


@lru_cache(maxsize=8192)
def fold(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold())


def unit_of(header: str) -> Unit:
    sign, scale = None, Decimal(1)
    for match in _UNIT.finditer(header.replace("_", " ")):
        sign = match["currency"] or sign
        if match["scale"]:
            scale = SCALES.get(match["scale"].lower(), Decimal(1000))
    return Unit(sign, scale)


def match_header(header: Sequence[str], columns: Sequence[Column]) -> dict[str, list[int]]:
    """For each column, the places in the header that hold it. Its name wins over a synonym, and that over a guess."""
    spellings = [{fold(name), _bare(name)} - {""} for name in header]
    mapping: dict[str, list[int]] = {}
    taken: set[int] = set()
    for rank in range(3):
        for column in columns:
            names = (column.name, column.synonyms, column.loose)[rank].split(",")
            for name in map(fold, names) if column.name not in mapping else ():
                found = [n for n, forms in enumerate(spellings) if name in forms and n not in taken]
                if found:
                    mapping.setdefault(column.name, []).extend([n for n in found if fold(header[n]) == name] or found)
                    taken.update(mapping[column.name])
                if found and not column.joins:
                    break
    return mapping


def is_guess(heading: str, column: Column) -> bool:
    sure = set(map(fold, [column.name, *column.synonyms.split(",")])) - {""}
    return fold(heading) not in sure and (
        _bare(heading) not in sure or fold(heading) in map(fold, column.loose.split(","))
    )


def apply_choices(
    mapping: Mapping[str, list[int]], chosen: Mapping[str, str], header: Sequence[str], file: str
) -> dict[str, list[int]]:
    """The user's `OURS=THEIRS` choices win. `a+b` joins two columns, `#3` is the third, and blank is none."""
    folded = [fold(name) for name in header]

    def places(theirs: str) -> list[int]:
        if theirs in header:
            return [header.index(theirs)]
        if re.fullmatch(r"#\d{1,4}", theirs) and 0 < int(theirs[1:]) <= len(header):
            return [int(theirs[1:]) - 1]
        if fold(theirs) in folded:
            return [folded.index(fold(theirs))]
        if "+" in theirs:
            return [place for part in theirs.split("+") for place in places(part.strip())]
        raise BadInput(f"{file} has no column {theirs}. Its columns are: {', '.join(filter(None, header))}.")

    picked = {ours: places(theirs) if theirs else [] for ours, theirs in chosen.items()}
    taken = {place for found in picked.values() for place in found}
    kept = {ours: [place for place in found if place not in taken] for ours, found in mapping.items()}
    return {ours: found for ours, found in (kept | picked).items() if found}


def _bare(header: str) -> str:
    """A header without its unit or its note in brackets."""
    return fold(_UNIT.sub("", re.sub(r"\(.{0,200}?\)|\[.{0,200}?\]", "", header).replace("_", " ")))
