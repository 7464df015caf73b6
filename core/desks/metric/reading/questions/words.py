"""A question from which each reader blanks out what it understood."""

import re
from collections.abc import Sequence

from core.errors import BadInput


class Unclear(BadInput):
    """A word that may change the answer, and that only the person who asks can explain."""

    def __init__(self, word: str, choices: Sequence[str] = (), question: str = "") -> None:
        self.word, self.choices = word, list(choices)
        self.question = question or f"“{word}” was not understood, and may change the answer."
        some = f" It may be: {'; '.join(choices)}." if choices else ""
        hint = "" if question else f', or --means "{word}=" if it does not matter'
        super().__init__(f"{self.question}{some}", f'Say what it means with --means "{word}=MEANING"{hint}.')


class NoReading(BadInput):
    """What is not offered, or what the words themselves leave open. No model may settle it."""


class Words:
    def __init__(self, text: str) -> None:
        self.whole = text
        self.text = text  # what is left, with every word still in its place
        self.inferred: list[str] = []  # how each word was read that is not the table's own

    def read_as(self, said: str, meaning: str) -> None:
        self.inferred.append(f"“{said}” is read as {meaning}.")

    def take(self, pattern: str, most: int | None = None) -> list[re.Match[str]]:
        found = list(re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", self.text, re.IGNORECASE))[:most]
        for match in found:
            self.blank(*match.span())
        return found

    def take_before(self, pattern: str, place: int) -> re.Match[str] | None:
        """These words, if they stand just before the place."""
        match = re.search(rf"(?<!\w)(?:{pattern})[\s-]*$", self.whole[:place], re.IGNORECASE)
        return self._taken(match)

    def take_after(self, pattern: str, place: int) -> re.Match[str] | None:
        return self._taken(re.compile(rf"\s*(?:{pattern})(?!\w)", re.IGNORECASE).match(self.whole, place))

    def _taken(self, match: re.Match[str] | None) -> re.Match[str] | None:
        if not match or self.text[match.start() : match.end()] != match[0]:
            return None
        self.blank(*match.span())
        return match

    def touch(self, one: tuple[int, int], other: tuple[int, int]) -> bool:
        first, second = sorted((one, other))
        return bool(re.fullmatch(r"[\s,(]*(?:the )?", self.whole[first[1] : second[0]]))

    def blank(self, start: int, end: int) -> None:
        self.text = self.text[:start] + " " * (end - start) + self.text[end:]

    def follows(self, pattern: str, place: int) -> bool:
        """Whether these words stand just before the place."""
        return bool(re.search(rf"\b(?:{pattern})\s*$", self.whole[:place], re.IGNORECASE))


def spelled(name: str) -> str:
    """A pattern for a name, with any spacing between its words."""
    return r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))) or "(?!)"


def column_pattern(name: str) -> str:
    """Singular or plural, and without a unit in brackets."""
    bare = re.sub(r"\s*[(\[].*", "", name) or name
    stem = spelled(re.sub(r"(?i)(?<=\w{3})(?:s|y|ies)$", "", bare))
    return rf"(?:{spelled(name)}[)\]]?|{stem}(?:e?s|y|ies)?)"
