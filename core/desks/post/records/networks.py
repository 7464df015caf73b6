"""The networks and their limits, as networks.toml has them."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from core.desks.post.records.measures import Measure
from core.errors import BadInput, PrecedentError

Counted = Literal["characters", "graphemes", "bytes", "utf16", "x", "mastodon", "threads"]

FILE = Path(__file__).with_name("networks.toml")
_UNITS = {"characters": "characters", "graphemes": "characters", "bytes": "bytes", "x": "weighted characters"}
_UNITS |= {"utf16": "UTF-16 units", "mastodon": "characters", "threads": "weighted characters"}


class Network(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    title: str
    aliases: tuple[str, ...] = ()
    length: int
    counted: Counted = "characters"
    hashtags: int | None = None
    measures: tuple[Measure, ...] = ("reach", "views", "impressions")
    as_of: str

    @property
    def unit(self) -> str:
        return _UNITS[self.counted]


@cache
def networks() -> dict[str, Network]:
    """Each network with its limits, by name."""
    try:
        return {name: Network(name=name, **fields) for name, fields in tomllib.loads(FILE.read_text("utf-8")).items()}
    except (tomllib.TOMLDecodeError, ValidationError, TypeError) as error:
        raise PrecedentError(f"{FILE} cannot be read: {error}") from None


@lru_cache(maxsize=256)
def network_name(text: str) -> str:
    """The usual name of a network. One that is not listed keeps its own."""
    name = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(".,;:")
    return next((known.name for known in networks().values() if name in known.aliases), name)


def network(text: str) -> Network:
    if found := networks().get(network_name(text)):
        return found
    raise BadInput(f"There is no network {text}. The networks are: {', '.join(networks())}. Add others in {FILE.name}.")


def title_of(name: str | None) -> str:
    return networks()[name].title if name in networks() else name.title() if name else "an unnamed network"


def titles() -> dict[str, str]:
    return {name: known.title for name, known in networks().items()}


def names_pattern() -> str:
    return "|".join(re.escape(word) for known in networks().values() for word in (*known.aliases, known.name))


def named_in(text: str) -> list[str]:
    """The networks that a sentence names. X and Threads are ordinary words too, and count as a place or a name."""
    found = [
        network_name(match[2])
        for match in re.finditer(rf"(?i)(\b(?:on|for|to|an?|or|and) )?\b({names_pattern()}|tweets?)\b", text)
        if match[1] or (match[2] == "X" and match.start()) or match[2].casefold() not in ("x", "threads")
    ]
    return list(dict.fromkeys("x" if name.startswith("tweet") else name for name in found))
