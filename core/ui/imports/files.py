"""The files that a person has chosen, the answers given about them, and how each reads with those answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core.engine import mappings
from core.engine.callers import Caller
from core.engine.kinds import importer
from core.errors import Ambiguous, BadInput
from core.evidence.wording import counted
from core.intake.columns import Column
from core.intake.files import Upload
from core.intake.importers import Batch, Layout
from core.intake.options import ReadOptions
from core.ledger.records import Records

ROWS_SHOWN = 200
_KEPT = 4  # readings of one file: with and without the answers for its headings, and the ones before
_BEFORE_THE_HEADER = ("sheet", "encoding")

Headings = tuple[str, ...]
Preview = Callable[[Upload, ReadOptions], tuple[Batch, str]]  # and what would follow, in a sentence


@dataclass(frozen=True)
class Seen:
    """One reading of a file."""

    given: ReadOptions
    used: ReadOptions  # with the remembered answers under them
    batch: Batch = field(default_factory=Batch)  # of its drafts, only those that are shown
    outcome: str = ""
    ambiguous: Sequence[Ambiguous] = ()
    error: str = ""

    @property
    def remembered(self) -> bool:
        return self.used != self.given


@dataclass
class File:
    id: str
    upload: Upload
    own: dict[str, Any] = field(default_factory=dict)  # the options that hold for this file alone
    readings: dict[str, Seen] = field(default_factory=dict)
    headings: Headings = ()
    layout: Layout = field(default_factory=Layout)  # of the last reading that gave a table
    seen: Seen = field(default_factory=lambda: Seen(ReadOptions(), ReadOptions()))
    unfolded: bool = False  # once it has asked something, so that the answer's effect is seen
    guessing: bool = False  # its controls show guesses, which nothing has been read with yet

    @property
    def asks(self) -> bool:
        return bool(self.seen.ambiguous or self.seen.batch.questions or self.guessing)

    @property
    def obstacle(self) -> str:
        """Why it is not ready, if it is not."""
        batch = self.seen.batch
        if self.seen.error:
            return "cannot be read"
        if self.asks:
            return "needs an answer"
        if batch.faults and not (self.seen.given.skip_bad_rows and batch.drafts):
            return f"has {counted(len(batch.faults), 'fault')}"
        return "" if batch.drafts else "has no rows to store"


@dataclass
class Chosen:
    """The files in one upload box. An answer about some headings holds for every file that has them."""

    kind: str
    files: dict[str, File] = field(default_factory=dict)
    answers: dict[Headings, dict[str, Any]] = field(default_factory=dict)
    proposals: dict[tuple[Headings, str], ReadOptions | None] = field(default_factory=dict)  # the model's

    @property
    def columns(self) -> Sequence[Column]:
        return importer(self.kind).columns

    def look(self, me: Caller, uploads: dict[str, Upload], preview: Preview, fixed: dict[str, Any]) -> list[File]:
        """A file is read again only when an answer about it, or a record that it could change, is new."""
        self.files = {id: self.files.get(id) or File(id, upload) for id, upload in uploads.items()}
        workspace = me.existing_workspace()
        version = Records(workspace).version([self.kind, "mappings"]) if workspace else ""

        def seen(file: File, answers: dict[str, Any]) -> Seen:
            options = ReadOptions.model_validate(fixed | answers)
            key = f"{version} {options!r}"
            known = file.readings.pop(key) if key in file.readings else None
            file.readings[key] = known or _read(me, self.kind, file.upload, options, preview)
            file.readings = dict(list(file.readings.items())[-_KEPT:])
            return file.readings[key]

        for file in self.files.values():
            if not file.headings:
                found = {name: file.own[name] for name in _BEFORE_THE_HEADER if name in file.own}
                file.headings = tuple(seen(file, found).batch.header)
            file.seen = seen(file, self.answers.get(file.headings, {}) | file.own)
            file.layout = file.seen.batch.layout if file.seen.batch.header else file.layout
        return list(self.files.values())

    def answer(self, file: File, **options: Any) -> None:
        """For all files with these headings."""
        self.answers.setdefault(file.headings, {}).update(options)

    def settle(self, file: File, option: str, choice: str | None) -> None:
        """For this file, and for those like it that leave the same thing open. The others prove their own."""
        for other in self.files.values():
            same = any(one.option == option and choice in one.choices for one in other.seen.ambiguous)
            if other is file or (same and other.headings == file.headings):
                other.own[option] = choice
                if option in _BEFORE_THE_HEADER:
                    other.headings = ()
                    other.own.pop("mended", None)


def _read(me: Caller, kind: str, upload: Upload, given: ReadOptions, preview: Preview) -> Seen:
    """While dates or amounts read two ways, one is tried, so that the other questions can be asked with that one."""
    seen, trial = Seen(given, given), dict[str, str]()
    while True:
        try:
            seen = replace(seen, used=mappings.recalled(me, kind, upload, given))
            batch, outcome = preview(upload, seen.used.model_copy(update=trial))
        except Ambiguous as question:
            seen = replace(seen, ambiguous=[*seen.ambiguous, question])
            if question.option in (*_BEFORE_THE_HEADER, *trial):
                return seen
            trial[question.option] = next(iter(question.choices))
        except BadInput as error:
            return seen if seen.ambiguous else replace(seen, error=error.on_a_page)
        else:
            return replace(seen, batch=replace(batch, drafts=batch.drafts[:ROWS_SHOWN]), outcome=outcome)
