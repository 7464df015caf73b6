"""Where an erased record's words still are, and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from core.engine.callers import Caller
from core.engine.copies import KeptFile
from core.engine.lineage import desk_holding, erasing_at
from core.evidence.beliefs import Review
from core.evidence.telltales import Telltales
from core.evidence.wording import some
from core.ledger import erasing
from core.ledger.changes import Changes
from core.ledger.erasing import ReportText

_NAMED = 5
_SHORTEST_FIELD = 3  # words. Shorter ones, such as a sector, are in too many records to tell of one
_OWN = "A person brought or typed each, so it is no copy. Erase it by itself."
_REVIEW = "A manager's review of a belief is an audit trail. Its reasons can be erased."
_CASE = "It has these words from its own case, from a record that stays, or by chance."
_AUTHOR = "The audit trail says who made each change."
_IMPORT = "It is the name of a file that brought other records."


@dataclass
class Staying:
    kind: str  # of record, or reports, imports or files
    why: str
    count: int = 0
    keys: list[str] = field(default_factory=list)  # of those that the caller may see
    words: list[str] = field(default_factory=list)

    def sentence(self) -> str:
        names = [one for one in self.words if len(one.split()) <= _SHORTEST_FIELD]  # their parts need no mention
        which = f" ({some(self.keys, _NAMED)})" if self.keys else ""
        quoted = [
            f"“{one}”" for one in self.words if not any(f" {one} " in f" {whole} " for whole in names if whole != one)
        ]
        words = f", with {some(quoted, _NAMED)}" if quoted else ""
        return f"{self.count:,} among the {self.kind.replace('_', ' ')}{which}{words}. {self.why}"


class Remains:
    def __init__(self, caller: Caller, every: Telltales, rare: Telltales) -> None:
        values = frozenset(value for value in every.values if _SHORTEST_FIELD <= len(value.split()) < 4)
        self._caller = caller
        self._sought = Telltales(values=values, openings=every.openings, names=every.names, words=rare.words)
        self._found: dict[tuple[str, str], Staying] = {}

    @property
    def listed(self) -> list[Staying]:
        return [self._found[which] for which in sorted(self._found)]

    def in_report(self, saved: ReportText) -> None:
        words = self._sought.found_in([saved.case, saved.report | {"author": ""}])
        self._note("reports", saved.id, saved.desk, words, _CASE)
        self._note("reports", saved.id, saved.desk, self._sought.found_in(saved.author), _AUTHOR)

    def in_ledger(self, changes: Changes) -> None:
        for text in erasing.all_records(changes).values():
            desk, by_author = desk_holding(text), self._sought.found_in(list(text.authors))
            if words := self._sought.found_in([text.key, text.bodies, text.notes]):
                why = _REVIEW if text.kind == Review.kind else erasing_at(desk).must_stay.get(text.kind, _OWN)
                self._note(text.kind, text.key, desk, words, why)
            self._note(text.kind, text.key, desk, by_author - words, _AUTHOR)
        for id, desk, name in erasing.imported_files(changes):
            self._note("imports", id, desk, self._sought.found_in(name), _IMPORT)

    def in_files(self, desk: str, files: Iterable[KeptFile]) -> None:
        for file in (file for file in files if file.stays):
            words = self._sought.found_in(list(file.texts(self._sought.by_longest_word.keys()))) if file.texts else None
            self._note("files", file.name, desk, words, file.stays)

    def _note(self, kind: str, key: str, desk: str, words: set[str] | None, why: str) -> None:
        if words is not None and not words:
            return
        entry = self._found.setdefault((kind, why), Staying(kind, why))
        entry.count += 1
        if self._caller.may("viewer", desk):
            entry.keys.append(key)
            entry.words = sorted({*entry.words, *(words or ())}, key=lambda word: (len(word.split()), word))
