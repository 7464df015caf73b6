"""Runs of words that an alert and a postmortem share, wherever in its text the postmortem has them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from core.desks.incident.reading import terms
from core.desks.incident.reading.outline import QUOTED
from core.desks.incident.rules.first_read import Clue, FirstRead

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]+(?![^\W_])")  # with a digit in it, it is an id or a time
_MESSAGE, _QUOTATION = 5, 8  # words in a row: so many are no chance if some are telling, and so many never are


@dataclass(frozen=True)
class Echo:
    clue: Clue
    text: str  # as the alert has it
    source: str  # the postmortem's text
    words: slice  # of those of the source

    def as_told(self) -> tuple[str, str]:
        """As the postmortem has it, with a number that follows, and the lines that it stands in."""
        words = list(_WORD.finditer(self.source))[self.words]
        before, after = self.source[: words[0].start()], self.source[words[-1].end() :].partition("\n")[0]
        run, number = self.source[words[0].start() : words[-1].end()], re.match(r"[ :=]+\d+|", after)
        return " ".join(f"{run}{number and number[0]}".split()), before.rpartition("\n")[2] + run + after


class Listener:
    """An alert's lines by their every three words, so that a postmortem is gone through once for all of them."""

    def __init__(self, read: FirstRead) -> None:
        self._clues = list(dict.fromkeys([*read.weighty, *read.unexplained, *read.clues]))
        self._places: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
        for place, clue in enumerate(self._clues):
            for three in _threes(_flat(clue.said)) if not (clue.routine or clue.label) else ():
                self._places[three].add(place)

    def echoes(self, text: str, logs: Sequence[str] = ()) -> Iterator[Echo]:
        """The longest of each line, the most telling line first. `logs` are the lines that the text sets off."""
        flat = _flat(text)
        for place in sorted({place for three in self._places.keys() & _threes(flat) for place in self._places[three]}):
            clue = self._clues[place]
            found = [Echo(clue, run, text, at) for run, at in _runs(clue.said, text, logs)]
            yield from sorted(found, key=lambda echo: -len(terms.telling(echo.text)))[:1]


def ends(line: str, part: str) -> bool:
    """The reason comes last, so two lines that only begin alike may tell of two things."""
    return not terms.terms(line.rpartition(part)[2])


@lru_cache(maxsize=4096)
def _flat(text: str) -> str:
    return f" {' '.join(_WORD.findall(text)).lower()} "


def _threes(flat: str) -> Iterator[tuple[str, ...]]:
    words = flat.split()
    return zip(words, words[1:], words[2:], strict=False)


@lru_cache(maxsize=4096)
def _quotations(text: str) -> frozenset[str]:
    return frozenset(_flat("".join(one)) for one in QUOTED.findall(text))


def _runs(line: str, text: str, logs: Sequence[str]) -> Iterator[tuple[str, slice]]:
    """Each that says something. A short one must be a whole log line, run from one mark or number to the next, or be
    all that the postmortem puts in quotation marks."""
    found, words, flat, end = list(_WORD.finditer(line)), _flat(line).split(), _flat(text), 0
    for start in range(len(words)):
        reached = end = max(start, end)
        while end < len(words) and f" {' '.join(words[start : end + 1])} " in flat:
            end += 1
        if end == reached or len((run := line[found[start].start() : found[end - 1].end()]).split()) < 3:
            continue
        ahead, behind = line[: found[start].start()].removesuffix(" "), line[found[end - 1].end() :]
        whole = not (ahead[-1:].islower() or behind[1:2].isalpha()) or _flat(run) in map(_flat, logs)
        length, telling = end - start, len(terms.telling(run))
        short = (whole and telling > 1) or (telling and _flat(run) in _quotations(text))
        if length >= _QUOTATION or (length >= _MESSAGE and (whole or telling > 2)) or short:
            first = flat.count(" ", 0, flat.index(f" {' '.join(words[start:end])} "))
            yield run, slice(first, first + length)
