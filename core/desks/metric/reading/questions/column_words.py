"""A column that a question names by only some of its words, or by other forms of them."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import snowballstemmer

from core.desks.metric.reading.questions.plain_words import IDLE, is_everyday

_SAME = {"avg": "average", "mean": "average", "qty": "quantity", "pax": "passengers", "rev": "revenue"}
_SAME |= {"canceled": "cancelled", "jobs": "employment", "payrolls": "employment", "num": "number", "nb": "number"}
# Left out of a name, these leave it the same thing; and those another.
_NEUTRAL = (
    "count cnt number no sum amount estimated est daily weekly monthly average median usd eur gbp mins min sec ms km"
)
_DERIVED = "% pct percent percentage rate ratio share per change delta growth diff index yoy mom yy mm rank"
_AN_ABBREVIATION = 4  # letters


@cache
def stem(word: str) -> str:
    word = word.casefold()
    found = str(snowballstemmer.stemmer("english").stemWord(_SAME.get(word, word)))
    return re.sub(r"(?<=\w\ws)e$", "", found) if word.endswith("uses") else found  # it leaves the e of "buses"


def stems(text: str) -> list[str]:
    return [stem(word) for word in name_words(text)]


def name_words(name: str) -> list[str]:
    words = re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return [word for word in words if word not in IDLE or word == "change"]


def is_singular(name: str) -> bool:
    return not any(word.endswith("s") for word in name_words(name))


def find_column_in(text: str, names: Sequence[str], topic: str, least: int) -> tuple[int, int, str] | None:
    """The place of the longest run of words, `least` or more, that are all in one name and leave no doubt which."""
    said = [match for match in re.finditer(r"[^\W_]+|[%,?;:]", text) if _counts(match[0])]
    parts = {name: name_words(name) for name in names}
    shortest = _AN_ABBREVIATION - (len(names) == 1)
    for length in range(len(said), least - 1, -1):
        for run in (said[at : at + length] for at in range(len(said) - length + 1)):
            words = [match[0] for match in run]
            fitting = names
            if "and" in words[1:-1]:  # it joins two metrics, unless the name has it too
                fitting = [name for name in names if re.search(r"(?i)&|(?<![a-z])and(?![a-z])", name)]
                words.pop(words.index("and", 1))
            holding = [name for name in fitting if all(_among(word, parts[name], shortest) for word in words)]
            if holding and (name := _the_one(words, holding, parts, topic, shortest)):
                return run[0].start(), run[-1].end(), name
    return None


def _counts(word: str) -> bool:
    """A run passes over "of" and "at", and ends at a conjunction."""
    joints = ("and", "or", "vs", "versus", "than", "against", "as", "by")
    return not is_everyday(word) or word.casefold() in (*joints, "new", "other")


def _among(word: str, parts: Sequence[str], shortest: int) -> bool:
    short = word.casefold().removesuffix("s")
    return any(stem(word) == stem(part) or (len(short) >= shortest and part.startswith(short)) for part in parts)


def _the_one(
    words: list[str], holding: list[str], parts: Mapping[str, list[str]], topic: str, shortest: int
) -> str | None:
    idle = {*stems(_NEUTRAL), *stems(topic)}
    if all(stem(word) in stems(f"{_NEUTRAL} {_DERIVED}") for word in words):
        return None

    def unsaid(name: str) -> list[str]:
        own = parts[name]
        if "per" in own and stem(own[0]) == stem("average") and "per" not in words:
            own = own[: own.index("per")]  # an average is per something, said or not
        left = [part for part in own if not any(_among(word, [part], shortest) for word in words)]
        is_its_rate = left == ["rate"] and not words[-1].endswith("s")  # "conversion", but not "conversions"
        return [] if is_its_rate and len(holding) == 1 else [part for part in left if stem(part) not in idle]

    plain = [name for name in holding if not set(unsaid(name)) & set(_DERIVED.split())]
    whole = [name for name in plain if not unsaid(name)]
    if len(plain) != 1:
        return whole[0] if len(whole) == 1 and len(words) > 1 else None
    [name] = plain
    if whole or len(words) > 1:
        return name
    # One word must be what tells the column apart: "north" of north_sales, and not "orders" of late_orders.
    own = [part for part in parts[name] if stem(part) not in idle]
    if not (own and _among(words[0], own[:1], shortest)):
        return name if len(parts) == 1 and _among(words[0], own[-1:], shortest) else None
    is_shared = all(any(part in parts[other] for other in parts if other != name) for part in unsaid(name))
    is_of_each = words[0].endswith("s") and not own[0].endswith("s")  # "trips" is not trip_distance
    return name if own[0].endswith("ed") or (is_shared and not is_of_each) else None
