"""Reads "How many ...?" and "How much ...?". A question is understood only if each of its words has a place."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from core.evidence.counts import PERIODS, Count, Countable
from core.intake.past_periods import read_period

Role = Literal[
    "many", "much", "noun", "owner", "verb", "amount", "value", "by", "period", "mention", "join", "filler", "unread"
]
_ASKS = re.compile(
    r"(?i)\b(?:how (?:many|much|often)|in total|(?:the|total) number of)\b|\btotal\W*$"
    r"|\b(?:which|who)\b.*\bthe (?:most|fewest)\b(?! recent)"
    r"|^\W*(?:(?:please|what(?:['’]s)?|is|was|are|were|the|our|give|show|tell|me)\W+)*"
    r"(?:total|sum|count|number of|average|mean|median|percentage|share of)\b"
)
_OPENERS: dict[str, Role] = {
    **dict.fromkeys(("how many", "number of", "total number of", "count", "count of", "total count of"), "many"),
    **dict.fromkeys(("how much", "how much money", "total", "sum", "sum up", "add up"), "much"),
}
# None of these narrows, widens or turns round what is asked.
_FILLER = (
    "what|what's|is|are|was|were|the|a|an|our|we|we've|us|do|does|did|have|has|had|been|there|that|which|of|in|on|at|for"
    "|from|with|all|ever|so far|to date|in total|altogether|overall|on record|please|tell me|show me|give me"
)
_LONGEST_PHRASE = 10


class Meaning(NamedTuple):
    role: Role
    name: str = ""
    value: str = ""


@dataclass(frozen=True)
class Part:
    words: str
    meanings: frozenset[Meaning]
    period: tuple[date | None, date | None] = (None, None)

    def of(self, role: Role) -> Meaning | None:
        return next((meaning for meaning in self.meanings if meaning.role == role), None)


@dataclass(frozen=True)
class Understood:
    count: Count
    unread: Sequence[str] = ()  # the words that have no sure place
    doubt: str = ""

    @property
    def whole(self) -> bool:
        return bool(self.count.of) and not self.unread and not self.doubt


def asks_for_a_count(question: str) -> bool:
    return bool(_ASKS.search(question))


def understand(
    question: str, offers: Sequence[tuple[Countable, Mapping[str, Sequence[str]]]], today: date
) -> Understood:
    """Each countable comes with its facets' values."""
    words = _words(question)
    tried = [
        _Reading(countable, _parts(words, _vocabulary(countable, held, today), today)).result()
        for countable, held in offers
    ]
    named = sorted(
        (one for one in tried if one.count.of), key=lambda one: (len(" ".join(one.unread).split()), bool(one.doubt))
    )
    if len(whole := [one for one in named if one.whole]) > 1:
        return Understood(whole[0].count, doubt=f"It could be about {whole[0].count.of} or {whole[1].count.of}.")
    return named[0] if named else Understood(Count(), doubt="It does not name something that can be counted here.")


def _words(text: str) -> list[str]:
    """A sign such as > or $ is a word too, so that it cannot pass unnoticed."""
    text = text.casefold().replace("’", "'").replace("_", " ")
    return re.findall(r"\d{4}-\d\d(?:-\d\d)?(?!\w)|\w+(?:'\w+)?|(?<!\w)-(?=\w)|[^\w\s.,?:\"“”'()-]", text)


def _key(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(_singular, words))


@lru_cache(maxsize=65536)
def _singular(word: str) -> str:
    """The same for a singular, its plural and its possessive."""
    return re.sub(r"(?<=x)es$|(?<=\w\w[^s])s$", "", re.sub(r"ies$", "y", word.removesuffix("'s")))


def _vocabulary(
    countable: Countable, held: Mapping[str, Sequence[str]], today: date
) -> dict[tuple[str, ...], set[Meaning]]:
    known: dict[tuple[str, ...], set[Meaning]] = defaultdict(set)

    def add(meaning: Meaning, *phrases: str) -> None:
        for phrase in phrases:
            known[_key(_words(phrase))].add(meaning)

    add(Meaning("filler"), *_FILLER.split("|"))
    add(Meaning("join"), "and", "or")
    for phrase, role in _OPENERS.items():
        add(Meaning(role), phrase)
    add(Meaning("noun"), countable.name, countable.noun, *countable.called)
    add(Meaning("owner"), *countable.owners)
    add(Meaning("verb"), *countable.verbs)
    for amount in countable.amounts:
        add(Meaning("amount", amount.name), amount.name, *amount.called)
    groupings = {facet.name: [facet.name, *facet.called] for facet in countable.facets} | {by: [by] for by in PERIODS}
    for name, called in groupings.items():
        add(Meaning("by", name), *(f"{lead} {word}" for lead in ("by", "each", "per") for word in called))
    short: dict[tuple[str, ...], set[Meaning]] = defaultdict(set)
    for facet in countable.facets:
        labels = [_key(_words(word)) for word in groupings[facet.name]]
        for value in held[facet.name]:
            meaning, whole = Meaning("value", facet.name, value), _key(_words(value))
            names = [(known, whole), *((known, _key(_words(name))) for name in facet.values.get(value, ()))]
            names += [(short, whole[:end]) for end in range(1, len(whole))] if facet.is_name else []
            for found, key in names:
                for form in (key, *(key + label for label in labels), *(label + key for label in labels)):
                    found[form].add(meaning)
                if facet.is_name and key and not read_period(" ".join(("in", *key)), today):  # "by May" is no name
                    found["by", *key].add(meaning)
    return dict(short) | dict(known)


def _parts(words: Sequence[str], known: Mapping[tuple[str, ...], set[Meaning]], today: date) -> list[Part]:
    """The longest phrase that is known, at each place in turn."""
    parts, place = [], 0
    while place < len(words):
        for end in range(min(len(words), place + _LONGEST_PHRASE), place, -1):
            said, meanings = " ".join(words[place:end]), set(known.get(_key(words[place:end]), ()))
            if period := read_period(said, today):
                # "From April" may be the month, or the vendor April Foods.
                meanings |= {Meaning("period"), *known.get(_key(words[place + 1 : end]), ())}
            if end - place == 2 and words[place] in ("mention", "mentions", "mentioned", "mentioning"):
                meanings.add(Meaning("mention", value=words[place + 1]))
            if meanings:
                break
        parts.append(Part(said, frozenset(meanings or [Meaning("unread")]), period or (None, None)))
        place = end
    return parts


class _Reading:
    """The question, taken to be about one countable."""

    def __init__(self, countable: Countable, parts: Sequence[Part]) -> None:
        self.countable, self.doubt = countable, ""
        self.said = [(part, meaning) for part in parts if (meaning := self._meaning(part)).role != "filler"]
        if not self._places("many", "much") and (last := next((p for p in parts if p.words == "in total"), None)):
            self.said.append((last, Meaning("much")))
        self.unread = [part.words for part, meaning in self.said if meaning.role == "unread"]
        facets = {facet.name: facet for facet in self.countable.facets}
        self.nouns = [
            place
            for place, (_, meaning) in enumerate(self.said)
            if meaning.role == "noun" or (meaning.role == "value" and facets[meaning.name].is_noun)
        ]

    def result(self) -> Understood:
        total, where = self._total(), self._where()
        by, period, mention = self._one("by"), self._one("period"), self._one("mention")
        if not self.nouns and not (total and any(self._names_an_amount(part) for part, _ in self.said)):
            return Understood(Count())
        since, until = self.said[period][0].period if period is not None else (None, None)
        grouped = self.said[by][1].name if by is not None else next((f for f in where if len(where[f]) > 1), None)
        timed = period if period is not None else by if grouped in PERIODS else None
        dated, doubt = self._dated(timed, total) if timed is not None else (None, "")
        words = self.said[mention][1].value if mention is not None else ""
        count = Count(
            of=self.countable.name,
            total=total,
            where=where,
            since=since,
            until=until,
            dated=dated,
            by=grouped,
            words=words,
        )
        return Understood(count, self.unread, doubt or self.doubt)

    def _meaning(self, part: Part) -> Meaning:
        if noun := part.of("noun"):  # even where a format is called "post"
            return noun
        if len(part.meanings) == 2 and (verb := part.of("verb")) and part.of("amount"):
            return verb
        return next(iter(part.meanings)) if len(part.meanings) == 1 else Meaning("unread")

    def _places(self, *roles: Role) -> list[int]:
        return [place for place, (_, meaning) in enumerate(self.said) if meaning.role in roles]

    def _one(self, *roles: Role) -> int | None:
        first, *others = self._places(*roles) or [-1]
        self.unread += [self.said[place][0].words for place in others]
        return first if first >= 0 else None

    def _names_an_amount(self, part: Part) -> bool:
        """By a word of this countable's own, and not by one that fits any, such as "amount"."""
        amount = part.of("amount")
        return bool(amount and (part.of("verb") or (amount.name != "amount" and part.words == amount.name)))

    def _total(self) -> str | None:
        """What follows "how many" is what is counted. Any other amount there would be a condition."""
        opener = self._one("many", "much")
        amounts = {amount.name: amount for amount in self.countable.amounts}
        named = self._places("amount")
        if opener is None:
            self.doubt = "It asks for neither a count nor a total."
            return None
        if self.said[opener][1].role == "many":
            self.unread += [self.said[place][0].words for place in self._places("owner")]
            following = range(opener + 1, len(self.said))
            head = next(
                (p for p in following if p in self.nouns or self.said[p][1].role not in ("value", "join", "verb")), -1
            )
            summed = head in named and not amounts[self.said[head][1].name].is_money
            self.unread += [self.said[place][0].words for place in named if not (summed and place == head)]
            if head not in self.nouns and not summed:
                self.doubt = "It does not say what to count."
            return self.said[head][1].name if summed else None
        # "Total amount invested" names one amount twice, and "how much did we invest in deals that returned" two.
        names = [amount.name for part, _ in self.said if (amount := part.of("amount")) and not part.of("noun")]
        if len(set(names)) > 1:
            self.doubt = "It names more than one amount."
        usual = next((amount.name for amount in self.countable.amounts[:1] if amount.is_money), None)
        if not (names or usual) and self.said[opener][0].words != "total":
            self.doubt = "It does not say what to add up."
        return names[0] if names else usual

    def _where(self) -> dict[str, list[str]]:
        """An "and" or an "or" may only stand between the values of one facet, and two values need one of them."""
        where: dict[str, list[str]] = {}
        facet_at = {place: self.said[place][1].name for place in self._places("value")}
        joins = [place for place in self._places("join") if facet_at.get(place - 1, "") == facet_at.get(place + 1)]
        self.unread += [self.said[place][0].words for place in self._places("join") if place not in joins]
        for place, facet in facet_at.items():
            values = where.setdefault(facet, [])
            joined = any(join >= place - 1 and facet_at[join + 1] == facet for join in joins)
            if (value := self.said[place][1].value) not in values:
                self.unread += [self.said[place][0].words] if values and not joined else []
                values.append(value)
        several = {facet.name for facet in self.countable.facets if facet.several}
        self.unread += ["and" for join in joins if self.said[join][0].words == "and" and facet_at[join + 1] in several]
        return where

    def _dated(self, period: int, total: str | None) -> tuple[str | None, str]:
        """In "deals written off in 2021" the year is the write-off's, and in "deals from 2021" the deal's."""
        reached = {facet.name: facet.reached for facet in self.countable.facets}
        states = {
            place: reached[meaning.name][meaning.value]
            for place, (_, meaning) in enumerate(self.said)
            if meaning.role == "value" and meaning.value in reached[meaning.name]
        }
        before = self.said[period - 1][1].role if period else None
        is_ours = before == "verb" or (before == "noun" and self.said[period][0].words.startswith("from "))
        flows_later = any(amount.name == total and amount.comes_later for amount in self.countable.amounts)
        if is_ours or not (states or flows_later):
            return None, ""
        days = set(states.values())
        follows = all(min(self._places("noun"), default=-1) < place < period for place in states)
        if len(days) == 1 and None not in days and follows and not self._places("verb") and not flows_later:
            return days.pop(), ""
        return None, "It does not say which date the period is about, or that date is not kept."
