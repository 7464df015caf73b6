"""The words by which a copy of an erased record is known."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from core.evidence.scrubbing import ERASED, NAMES, NOT_WORDS, strings

_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # in these scripts each character is taken for a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_OPENING = range(4, 9)  # words. Fewer meet by chance, and a shortened sentence may have no more
_PLACES = ("where", "home")  # the product's own note of where something is, unless it is a condition
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[\n。]")


def folded(text: str) -> str:
    """Its words alone, in lower case."""
    return " ".join(_WORD.findall(text.casefold()))


def _is_prose(words: list[str]) -> bool:
    """A line that opens with little but a date and a time is like many others."""
    return sum(not word.isdigit() for word in words[: _OPENING[-1]]) >= _OPENING[0] - 1


@dataclass(frozen=True)
class Vocabulary:
    """What the product can say by itself, which therefore tells of no one."""

    text: str  # folded

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.text.split())

    def has(self, phrase: str) -> bool:
        return self.words.issuperset(words := phrase.split()) and (len(words) == 1 or f" {phrase} " in self.text)

    def lacks(self, word: str) -> bool:
        """Digests, codes and figures are no words."""
        is_word = len(word) > 3 and re.search(r"[^\W\d]{3}", word) and not re.fullmatch(r"[0-9a-f]+", word)
        return bool(is_word) and word not in self.words


@dataclass(frozen=True)
class Telltales:
    """All but the keys are folded."""

    keys: frozenset[str] = frozenset()
    values: frozenset[str] = frozenset()  # whole fields
    openings: frozenset[str] = frozenset()  # of sentences
    names: frozenset[str] = frozenset()  # of people and companies, and whatever else is capitalised
    words: frozenset[str] = frozenset()  # any that the product does not have itself

    @classmethod
    def of(cls, keys: Collection[str], bodies: Iterable[Any], ours: Vocabulary, cells: Iterable[str] = ()) -> Self:
        """`bodies` are JSON. `cells` are of a table that goes too, and count only by their words."""
        fields = {(name, text) for name, text in strings(list(bodies)) if name not in _PLACES or "=" in text}
        texts = {text for _, text in fields}
        written = {word for text in (*texts, *keys, *cells) for word in _WORD.findall(text)}
        words = {word.casefold() for word in written if ours.lacks(word.casefold())}
        prose = {text for text in texts if not NOT_WORDS.fullmatch(text) or text in words}
        sentences = (folded(part).split() for text in prose for part in _SENTENCE_END.split(text))
        openings = {" ".join(one[: _OPENING[-1]]) for one in sentences if len(one) >= _OPENING[0] and _is_prose(one)}
        named = {folded(text) for name, text in fields if name in NAMES}
        return cls(
            frozenset(keys),
            frozenset(value for value in map(folded, prose) if value and not ours.has(value)),
            frozenset(opening for opening in openings if not ours.has(opening)),
            frozenset(name for name in named if re.search(r"[^\W\d]{3}|[^ -~]", name))
            | (words & {word.casefold() for word in written if word[0].isupper()}),
            frozenset(words),
        )

    @cached_property
    def by_longest_word(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for phrase in self.values | self.openings | self.names | self.words:
            index[max(phrase.split(), key=len)].append(phrase)
        return index

    def found_in(self, value: Any) -> set[str]:
        """Those that any text of this JSON holds."""
        words = _WORD.findall("\n".join([text for _, text in strings(value)]).casefold().replace(ERASED, ""))
        if not (hits := self.by_longest_word.keys() & words):
            return set()
        text = f" {' '.join(words)} "
        return {phrase for word in hits for phrase in self.by_longest_word[word] if f" {phrase} " in text}

    def less(self, others: Collection[str]) -> Self:
        parts = {name: getattr(self, name).difference(others) for name in ("values", "openings", "names", "words")}
        return replace(self, **parts)

    def out_of(self, value: Any) -> Any:
        """JSON without them. A text that is a field, or holds a sentence, goes whole; a name or a word goes alone."""
        if isinstance(value, dict):
            return {self._without_words(name): self.out_of(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.out_of(item) for item in value]
        if not isinstance(value, str):
            return value
        found = self.found_in(value)
        wholes = {folded(value), folded(value.partition(": ")[0])} if found else set()  # it may head a quotation
        if value in self.keys or found & self.openings or wholes & self.values:
            return ERASED
        if found and not NOT_WORDS.fullmatch(value):
            for name in sorted(found & self.names, key=len, reverse=True):
                edge = "" if re.search(f"[{_UNSPACED}]", name) else r"[^\W_]"
                spelled = r"[\W_]*".join(map(re.escape, name.split()))
                value = re.sub(f"(?<!{edge}){spelled}(?!{edge})" if edge else spelled, ERASED, value, flags=re.I)
        return self._without_words(value) if found else value

    def _without_words(self, text: str) -> str:
        return _WORD.sub(lambda word: ERASED if word[0].casefold() in self.words else word[0], text)
