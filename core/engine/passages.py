"""The passage of a record that matched a question."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from core.engine.callers import Caller
from core.errors import MemoryUnavailable
from core.evidence.records import Record
from core.evidence.wording import shorten
from core.ledger.records import record_id
from core.memory import learned

LENGTH = 420


def word_pattern(stems: Sequence[str]) -> re.Pattern[str]:
    """Finds the words that start with any of these, and with none, nothing."""
    return re.compile(rf"(?i)((?<![^\W_])(?:{'|'.join(map(re.escape, stems)) or '(?!)'})\w*)")


def matched(
    caller: Caller, question: str, stems: Sequence[str], records: Sequence[Record[Any]], recall: bool
) -> list[str]:
    """For each record, in its words as they stand in the ledger."""
    texts, nearest = [" ".join(record.body.account().split()) for record in records], {}
    workspace = caller.required_workspace()
    if recall and any(len(text) > LENGTH for text in texts):
        with suppress(MemoryUnavailable):
            nearest = learned.nearest_passages(caller.services.memory.bank(workspace, caller.waits), question)
    ids = [record_id(workspace, record.body.kind, record.key) for record in records]
    return [passage(text, stems, " ".join(nearest.get(id, "").split())) for id, text in zip(ids, texts, strict=True)]


def passage(text: str, stems: Sequence[str], by_meaning: str = "") -> str:
    """The sentences with half of the question's words or more, and else those that Hindsight found nearest."""
    if len(text) <= LENGTH:
        return text
    patterns = [word_pattern([stem]) for stem in stems]

    def shared(part: str) -> int:
        return sum(bool(pattern.search(part)) for pattern in patterns)

    def rank(start: int) -> tuple[int, int]:
        window = text[start : start + LENGTH]
        return shared(window), shared(window.partition(". ")[0])

    starts = [0, *(gap.end() for gap in re.finditer(r"[.!?;] ", text))]
    # A sentence may be longer than a passage, so one may also start at a word of the question.
    start = max(
        [*starts, *(word.start() for word in word_pattern(stems).finditer(text))],
        key=lambda s: (rank(s)[0], s in starts, rank(s)[1]),
    )
    words, length = rank(start)[0], LENGTH
    if (not words or 2 * words < len(stems)) and by_meaning and by_meaning in text:
        start, length = text.index(by_meaning), len(by_meaning)
    return f"{'…' if start else ''}{shorten(text[start:], length)}"
