"""Files into records: a preview, then all or nothing."""

import secrets
from dataclasses import replace

from core.engine.callers import Caller
from core.engine.contract import load_desk
from core.engine.kinds import DESK_OF, IMPORT_KINDS, body_of, importer, role_to_change
from core.engine.mappings import read_as_before, remember
from core.errors import BadInput
from core.evidence.rules import Rule
from core.intake.files import Upload
from core.intake.importers import Batch, Importer, TableImporter
from core.intake.options import ReadOptions
from core.intake.sheets import Cell
from core.intake.tables import Table
from core.intake.values import Values
from core.ledger import import_log
from core.ledger.changes import Changes, Tally, changing
from core.ledger.marks import row_marks
from core.ledger.records import Records

_FAULTS_NAMED = 20
Cells = dict[str, list[Cell]]  # by the place of their row, which is its draft's source


class Unanswered(BadInput):
    """A file leaves something open, which `batch.questions` lists."""

    def __init__(self, batch: Batch, *closing: str) -> None:
        asked = [f"{point.text} Answer with {point.flag}." for point in batch.questions]
        super().__init__("\n".join([*asked, *closing]))
        self.on_a_page = "\n".join([*(point.text for point in batch.questions), *closing])
        self.batch = batch


class Imported(Tally):
    id: str | None = None  # by which it is undone; a preview has none, nor has an import that changed nothing
    file: str
    kind: str
    skipped: list[str] = []  # the faults of rows that were left out on request
    notes: list[str] = []

    def sentence(self) -> str:
        counts = {
            "added": self.added,
            "revised": self.revised,
            "unchanged": self.unchanged,
            "still retracted": self.retracted,
            "erased and not brought back": self.erased,
        }
        return ", ".join(f"{count:,} {words}" for words, count in counts.items() if count) or "nothing"


def preview_import(
    caller: Caller, kind: str, upload: Upload, options: ReadOptions | None = None
) -> tuple[Batch, Imported]:
    """The file as it would be read, faults and questions included, and what importing it would change."""
    batch, cells = _read(caller, kind, upload, options or ReadOptions())
    tally = Tally(added=len(batch.drafts))
    if workspace := caller.existing_workspace():
        with changing(workspace, caller.actor, dry_run=True) as changes:
            tally = _save(changes, kind, batch, cells, why="")
    return batch, _result(kind, upload, batch, tally)


def import_file(caller: Caller, kind: str, upload: Upload, options: ReadOptions | None = None) -> Imported:
    """Store a file's records. They wait in the outbox until `index` or the next question sends them on."""
    options = options or ReadOptions()
    batch, cells = _read(caller, kind, upload, options)
    refuse_unsettled(upload, batch, options)
    workspace, id = caller.open_workspace(), f"i-{secrets.token_hex(5)}"
    with changing(workspace, caller.actor, import_id=id) as changes:
        tally = _save(changes, kind, batch, cells, why=f"imported from {upload.name}")
        logged = import_log.log(changes, id, kind, DESK_OF.get(kind) or options.desk or "", upload.name, tally)
    remember(caller, kind, upload, options, batch)
    if (tally.added or tally.revised) and kind in DESK_OF:
        keys = [draft.key for draft in batch.drafts]
        if notes := load_desk(DESK_OF[kind]).after_import(caller, kind, keys):
            import_log.adopt(workspace, id)
            batch.notes += notes
    return _result(kind, upload, batch, tally, id if logged else None)


def refuse_unsettled(upload: Upload, batch: Batch, options: ReadOptions) -> None:
    """Leaving bad rows out answers no question."""
    if batch.questions:
        raise Unanswered(batch, f"Nothing was imported from {upload.name}.")
    if batch.faults and not (options.skip_bad_rows and batch.drafts):
        lines = batch.faults[:_FAULTS_NAMED]
        if len(batch.faults) > _FAULTS_NAMED:
            lines.append(f"And {len(batch.faults) - _FAULTS_NAMED:,} more faults.")
        hint = "Mend these, or leave their rows out with --skip-bad-rows." if batch.drafts else ""
        raise BadInput("\n".join([*lines, f"Nothing was imported from {upload.name}."]), hint)


def importable(caller: Caller) -> list[str]:
    """The kinds that this person may import."""
    if caller.roles is None:
        return list(IMPORT_KINDS)
    theirs = [kind for kind in IMPORT_KINDS if kind in DESK_OF and caller.may(role_to_change(kind), DESK_OF[kind])]
    return [*theirs, Rule.kind] if caller.desks("manager") else theirs


def _read(caller: Caller, kind: str, upload: Upload, options: ReadOptions) -> tuple[Batch, Cells]:
    cells: Cells = {}
    reader = _noting(importer(kind), cells)
    caller.require_any(role_to_change(kind))
    if desk := DESK_OF.get(kind, options.desk):
        caller.require(role_to_change(kind), desk)
    batch = read_as_before(caller, kind, upload, options, reader)
    # An importer may know a stored record again under another key: a post logged by hand, say, in a later export.
    matched = load_desk(desk).known_again.get(kind) if desk and not batch.states_its_keys else None
    if matched and (workspace := caller.existing_workspace()):
        stored = [record for gone in (False, True) for record in Records(workspace).find(body_of(kind), retracted=gone)]
        batch.drafts = matched(batch.drafts, stored)
    elif matched:
        batch.drafts = matched(batch.drafts, [])
    if desk and (told_apart := load_desk(desk).told_apart.get(kind)) and (workspace := caller.existing_workspace()):
        batch.drafts = told_apart(batch.drafts, Records(workspace).as_imported(body_of(kind)), options)
    return batch, cells


def _noting(reader: Importer, cells: Cells) -> Importer:
    """The same importer, which leaves each row of its table in `cells`."""
    if not isinstance(reader, TableImporter):
        return reader

    def gather(table: Table, values: Values) -> None:
        cells.update({table.place(row): row.cells for row in table.rows})
        if reader.gather:
            reader.gather(table, values)

    return replace(reader, gather=gather)


def _save(changes: Changes, kind: str, batch: Batch, cells: Cells, why: str) -> Tally:
    rows = {draft.key: cells[draft.source] for draft in batch.drafts if draft.source in cells}
    marks = row_marks(changes.workspace, kind, rows)
    return changes.save(batch.drafts, why, imported=True, marks=marks)


def _result(kind: str, upload: Upload, batch: Batch, tally: Tally, id: str | None = None) -> Imported:
    return Imported(id=id, file=upload.name, kind=kind, skipped=batch.faults, notes=batch.notes, **tally.model_dump())
