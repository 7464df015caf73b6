"""A question as words, numbers and signs, with a cursor that a parser can move on and take back."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeVar

T = TypeVar("T")

_TOKEN = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d)|\d\d?[-/.]\d\d?[-/.]\d{4}|\d+|[^\W\d_]+|\.\.|\S")
_ALIKE = str.maketrans("’–—", "'--")


@cache
def _split(phrase: str) -> list[str]:
    return _TOKEN.findall(phrase.lower())


class Tokens:
    """`Q3` is two tokens, and `2026-03-04` one."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._found = list(_TOKEN.finditer(text.translate(_ALIKE)))
        self._words = [match[0].lower() for match in self._found]
        self.at = 0

    def __bool__(self) -> bool:
        return self.at < len(self._words)

    def peek(self, ahead: int = 0) -> str:
        return self._words[self.at + ahead] if 0 <= self.at + ahead < len(self._words) else ""

    @property
    def start(self) -> int:
        """In the text, of the next token."""
        return self._found[self.at].start() if self else len(self.text)

    @property
    def end(self) -> int:
        """Of the last that was taken."""
        return self._found[self.at - 1].end() if self.at else 0

    @property
    def is_within_a_word(self) -> bool:
        return bool(self.at) and bool(re.fullmatch(r"\w\w", self.text[self.end - 1 : self.end + 1]))

    def take(self, phrases: str) -> str:
        """The first of these that comes next, or nothing. Bars part them."""
        for phrase in phrases.split("|"):
            if (words := _split(phrase)) and self._words[self.at : self.at + len(words)] == words:
                self.at += len(words)
                return phrase
        return ""

    def meaning(self, meanings: Mapping[str, T]) -> T | None:
        return meanings.get(self.take("|".join(meanings)))

    def number(self, least: int, most: int) -> int | None:
        """A whole number by itself, which is no part of 1.5, $20 or 20%."""
        around = self.text[max(self.start - 2, 0) : self.start], self.text[self.start + len(self.peek()) :]
        is_a_figure = re.search(r"(?:[$€£]|\d[.,:])$", around[0]) or re.match(r"[.,:]\d| ?%", around[1])
        if not self.peek().isdecimal() or is_a_figure or not least <= int(self.peek()) <= most:
            return None
        self.at += 1
        return int(self.peek(-1))

    def first(self, *rules: Callable[[], T | None]) -> T | None:
        """What the first rule to fit gives. One that gives None has taken nothing."""
        at = self.at
        for rule in rules:
            if (found := rule()) is not None:
                return found
            self.at = at
        return None
