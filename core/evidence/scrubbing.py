"""Takes an erased record's words out of a report, and out of the case that it was recorded from."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from core.evidence.report import Report

ERASED = "[erased]"
_WINDOW = 24  # characters of a long text that give it away, where a report shortened it
# Codes, dates and figures are no one's words, and a report would not open without them.
NOT_WORDS = re.compile(r"[a-z_]+|[A-Z]{3}|[-+\d.:TZ]+|r-[0-9a-f]+|[ -~]{0,2}")
NAMES = (
    "people",
    "reviewer",
    "author",
    "company",
    "vendor",
    "audience",
)  # fields that are scrubbed whatever they hold
_STRUCTURE = (
    "id", "desk", "verdict", "basis", "tone", "code", "state", "section", "sections", "kind", "beliefs", "status", "by",
)  # fmt: skip


class Scrubber:
    def __init__(self, kind: str, key: str, bodies: Iterable[Any], case: Any = None) -> None:
        """`bodies` are all the record's revisions, as JSON. Words that another `case` brought itself are its own."""
        self._kind, self._key = kind, key
        fields = {(name, text.strip()) for body in bodies for name, text in strings(body) if text.strip()}
        self._names = {key, *(text for name, text in fields if name in NAMES)}
        texts = {text for _, text in fields if not NOT_WORDS.fullmatch(text)} | self._names
        texts |= {line.strip() for text in texts for line in text.splitlines() if len(line.strip()) >= _WINDOW}
        its_own = "\n".join(text for _, text in strings(case)).casefold()
        self._windows = {
            piece
            for text in texts - {key}
            for start in range(0, len(text) - _WINDOW + 1, _WINDOW // 2)
            if (piece := text[start : start + _WINDOW].casefold()).strip() and piece not in its_own
        }
        short = [text for text in texts if len(text) < _WINDOW or text == key]
        patterns = [_whole(text) for text in sorted(short, key=len, reverse=True)]
        theirs = [pattern for pattern in patterns if not re.search(pattern, its_own, re.IGNORECASE)]
        self._phrases = re.compile("|".join(theirs) or "(?!)", re.IGNORECASE)

    def report(self, report: Report, codes: Collection[str] = ()) -> Report:
        """What quotes or rests on the record goes whole. Elsewhere, its words go.

        `codes` are the fixed choices in the desk's details, which stay even where a key or a name is spelled like one.
        """
        ours = {e.id for e in report.evidence if e.record and (e.record.kind, e.record.key) == (self._kind, self._key)}
        data = self.json(report.model_dump(mode="json"))
        data["details"] = self.json(report.details, codes)
        for item, before in zip(data["evidence"], report.evidence, strict=True):
            item["record"] = before.record and before.record.model_dump()
            if before.id in ours:
                item |= {"quote": ERASED, "where": f"{self._kind}, erased"}
                item["record"]["key"] = ERASED
        for claim, was in zip(data["claims"], report.claims, strict=True):
            claim["evidence"] = was.evidence
            if ours & set(was.evidence):
                claim["text"] = "This rested on a record that was erased."
        for part, keys in (("precedents", report.memory.precedents), ("nearest", report.memory.nearest)):
            data["memory"][part] = [ERASED if key == self._key else key for key in keys]
        return Report.model_validate(data | {"author": report.author}).of(report.origin)

    def json(self, value: Any, codes: Collection[str] = ()) -> Any:
        if isinstance(value, dict):
            return {
                name: item if name in _STRUCTURE and item != self._key else self.json(item, codes)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.json(item, codes) for item in value]
        if not isinstance(value, str) or value in codes or (NOT_WORDS.fullmatch(value) and value not in self._names):
            return value
        folded = value.casefold()
        return ERASED if any(window in folded for window in self._windows) else self._phrases.sub(ERASED, value)


def _whole(text: str) -> str:
    """As a whole word, in a script that has spaces between words."""
    return re.escape(text) if re.search("[\u0e00-\u0eff\u3040-\u9fff]", text) else rf"(?<!\w){re.escape(text)}(?!\w)"


def strings(value: Any, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from strings(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from strings(item, field)
