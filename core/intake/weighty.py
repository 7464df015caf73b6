"""Whether a column that is not read could change money or a decision. The words are in weighty.toml."""

import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

from core.intake.amounts import Amount, read_amount
from core.intake.dates import read_date

Topic = Literal["status", "type", "discount", "tax", "total", "block"]
EVERY_TOPIC: tuple[Topic, ...] = get_args(Topic)

_ZERO = re.compile(r"[\W0]*|n/?a|null|none")
_TICK = re.compile(r"1|\D")
_CENTS = re.compile(r"\d[.,]\d\d?(?!\d)|%")
_LARGE = 5000  # a bare number below this may be a year, a count or a share
_LOOKED_AT = 20  # different cells of a column
_STATES, _STATE_LENGTH = 12, 40  # the most different cells that a status has, and the most characters in one
_COMPOUND = 6  # a word this long also counts at the end of a longer one, as German writes them


class _Words(BaseModel):
    called: str
    headings: str
    unless: str = ""
    cells: set[str] = set()
    idle: set[str] = set()
    asks: list[str]
    passes: list[str]


class _Vocabulary(BaseModel):
    harmless: str
    understood: str
    topics: dict[Topic, _Words]


@cache
def vocabulary() -> _Vocabulary:
    return _Vocabulary.model_validate(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))


def looks_like(type: str, cells: Sequence[str]) -> bool:
    """Whether most of a column's cells are amounts of money, or are dates."""
    stated = [text for text in cells[:_LOOKED_AT] if not _ZERO.fullmatch(text.casefold())]
    return sum(map(_is_money if type == "money" else _is_date, stated)) > len(stated) / 2


def holds_amounts(heading: str, cells: Sequence[str]) -> bool:
    """Whatever the language of its heading: all are numbers, and one has cents, a currency or a per cent sign."""
    stated = [text for text in cells[:_LOOKED_AT] if not _ZERO.fullmatch(text.casefold())]
    amounts = [_amount(text.removesuffix("%").strip()) for text in stated]
    cleared = {*vocabulary().harmless.split(), *vocabulary().topics["total"].unless.split()}
    if not all(amounts) or _words(heading) & cleared:
        return False
    return any(amount and amount.sign for amount in amounts) or any(map(_CENTS.search, stated))


def is_understood(heading: str) -> bool:
    words, known = _words(heading), vocabulary()
    ours = " ".join([known.understood, *(f"{topic.headings} {topic.unless}" for topic in known.topics.values())])
    return bool(words & set(known.harmless.split()) or (words and words <= set(ours.split())))


def holds_states(heading: str, cells: Sequence[str]) -> bool:
    """Whatever the language: a few short wordings, codes or ticks, under a heading that is not understood."""
    if is_understood(heading):
        return False
    stated = {text for text in map(str.casefold, cells) if len(text) == 1 or not _ZERO.fullmatch(text)} - {"0", "-"}
    return 0 < len(stated) <= _STATES and (all(map(_TICK.fullmatch, stated)) or any(map(_is_wording, stated)))


def _is_wording(text: str) -> bool:
    return len(text) <= _STATE_LENGTH and "@" not in text and sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))


def _amount(text: str) -> Amount | None:
    for mark in ("point", "comma"):
        with suppress(ValueError):
            return read_amount(text, mark)
    return None


def _is_money(text: str) -> bool:
    amount = _amount(text)
    return amount is not None and (bool(amount.sign) or abs(amount.value) >= _LARGE)


def _is_date(text: str) -> bool:
    for order in ("dmy", "mdy"):
        with suppress(ValueError):
            return read_date(text, order)[1] and not _is_money(text)
    return False


def suggested(heading: str, cells: Collection[str], topics: Sequence[Topic]) -> str | None:
    """What the column may be, such as "a discount"."""
    words = _words(heading)
    stated = {text for text in map(str.casefold, cells) if not _ZERO.fullmatch(text)}
    harmless = words & set(vocabulary().harmless.split())
    for topic in (vocabulary().topics[name] for name in topics):
        named = any(
            word == ours or (len(ours) >= _COMPOUND and word.endswith(ours))
            for ours in topic.headings.split()
            for word in words
        )
        cleared = harmless or words & set(topic.unless.split())
        if (named and not cleared and stated - topic.idle) or stated & topic.cells:
            return topic.called
    return None


def _words(heading: str) -> set[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading)
    return set(re.findall(r"[^\W\d_]+", f"{heading} {parted}".casefold()))
