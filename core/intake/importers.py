"""A file as draft records, with everything that a preview shows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Protocol

from pydantic import ValidationError

from core.errors import Ambiguous, BadInput
from core.evidence.export import csv_text
from core.evidence.records import Body, Draft
from core.evidence.rules import Rule
from core.intake.columns import Column
from core.intake.files import Upload
from core.intake.options import ReadOptions
from core.intake.presets import load_presets
from core.intake.questions import OpenPoint, doubts, unmapped
from core.intake.tables import Layout, Table, find_table
from core.intake.validation import validation_faults
from core.intake.values import BadRow, Values, read_values
from core.intake.weighty import Topic

__all__ = ["BadRow", "Batch", "Importer", "Layout", "OpenPoint", "RuleImporter", "TableImporter"]

MAX_RULES, MAX_RULE_LENGTH = 1000, 2000


@dataclass
class Batch:
    drafts: list[Draft] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    mapping: dict[str, list[int]] = field(default_factory=dict)
    questions: list[OpenPoint] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    states_its_keys: bool = False  # so no stored record need be known again under another

    @classmethod
    def of(cls, table: Table, values: Values, columns: Sequence[Column], weighty: Sequence[Topic]) -> "Batch":
        """All that a table's reading has to show, but for its drafts."""
        notes = [f"Read as an export of {table.preset.system}. {table.preset.note}".strip()] * bool(table.preset.system)
        notes += values.notes
        if values.rows and (unread := [name for place in table.unread() if (name := table.header[place])]):
            notes.append(f"Columns not read: {', '.join(unread)}.")
        questions = [*values.questions, *doubts(table, columns, weighty)]
        return cls([], values.faults, notes, table.header, table.mapping, questions, values.bad_rows, table.layout)


class Importer(Protocol):
    @property
    def about(self) -> str: ...

    @property
    def columns(self) -> Sequence[Column]: ...

    def template(self) -> Upload: ...

    def read(self, upload: Upload, options: ReadOptions) -> Batch: ...


@dataclass(frozen=True)
class TableImporter:
    """One record a row. The columns are the body's fields, and `id` is its key."""

    body: type[Body]
    about: str
    columns: Sequence[Column]
    example: Sequence[str]
    # Where a row's record depends on the other rows. It may merge rows, and report faults.
    gather: Callable[[Table, Values], None] | None = None
    presets: Path | None = None  # a folder of them
    weighty: Sequence[Topic] = ()  # what a column that is not read must not be, without a question

    def template(self) -> Upload:
        text = csv_text([[column.name for column in self.columns], self.example])
        return Upload(f"{self.body.kind}.csv", text.encode())

    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        presets = load_presets(self.presets, self.body.kind) if self.presets else ()
        table = find_table(upload, self.columns, options, presets)
        if questions := unmapped(table, self.columns):
            return Batch.of(table, Values(questions=questions), self.columns, self.weighty)
        if not table.rows:
            raise BadInput(f"{table.file} has a header and no rows.")
        values = read_values(table, self.columns, options)
        if self.gather:
            self.gather(table, values)
        drafts = self._drafts(table, values)
        return replace(Batch.of(table, values, self.columns, self.weighty), drafts=drafts)

    def _drafts(self, table: Table, values: Values) -> list[Draft]:
        drafts: dict[str, Draft] = {}
        for row, fields in values.rows:
            key = fields.pop("id", None)
            try:
                body = self.body.model_validate(fields)
            except ValidationError as error:
                for column, fault in validation_faults(error):
                    values.refuse(table, row, column, fault)
                continue
            draft = Draft(key or body.natural_key(), body, table.place(row))
            first = drafts.setdefault(draft.key, draft)
            if first is draft:
                continue
            if first.body == body:
                values.notes.append(f"Row {row.number} repeats an earlier row, and counts once.")
            else:
                values.faults.append(
                    f"{draft.source} has the same key, {draft.key}, as {first.source}, and other values. "
                    + ("Give each row its own id." if self.columns[0].name == "id" else "Keep one of them.")
                )
                values.mark(table, row)
        return list(drafts.values())


@dataclass(frozen=True)
class RuleImporter:
    desks: dict[str, str]  # each desk's name, and its title
    about = "Standing rules in your own words, one a line. Each is shown with every answer of its desk."
    columns: Sequence[Column] = ()

    def template(self) -> Upload:
        return Upload("rules.txt", b"# One rule a line. A line that starts with # and a space is a comment.\n")

    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        if options.desk is None:
            raise Ambiguous("Rules belong to one desk.", "desk", self.desks)
        if options.desk not in self.desks:
            raise BadInput(f"There is no desk {options.desk}. The desks are: {', '.join(self.desks)}.")
        upload = options.encoded(upload)
        upload.refuse_unreadable()
        drafts: dict[str, Draft] = {}
        for number, line in enumerate(upload.text().splitlines(), 1):
            text = re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", line.strip())
            if len(text) > MAX_RULE_LENGTH or len(drafts) > MAX_RULES:
                raise BadInput(
                    f"{upload.name}, line {number}: over the limit of {MAX_RULES:,} rules of "
                    f"{MAX_RULE_LENGTH:,} characters."
                )
            if text and not re.match(r"#+(?:\s|$)", text):
                rule = _rule(options.desk, text, f"{upload.name}, line {number}")
                drafts.setdefault(rule.natural_key(), Draft(rule.natural_key(), rule, f"{upload.name}, line {number}"))
        if not drafts:
            raise BadInput(f"{upload.name} holds no rules.")
        return Batch(list(drafts.values()), layout=Layout(encoding=upload.decoded().encoding))


def _rule(desk: str, line: str, place: str) -> Rule:
    """`Since 2026-03-01: ...` dates a rule, which tells a replay from when it held."""
    dated = re.fullmatch(r"(?i)since (\d{4}-\d\d-\d\d):\s*(\S.*)", line)
    if not dated:
        return Rule(desk=desk, text=line)
    try:
        return Rule(desk=desk, text=dated[2], since=date.fromisoformat(dated[1]))
    except ValueError:
        raise BadInput(f"{place}: {dated[1]} is no date.") from None
