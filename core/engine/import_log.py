"""Listing imports, and undoing one."""

from pydantic import BaseModel

from core.engine.callers import Caller
from core.engine.kinds import body_of, role_to_change
from core.errors import BadInput
from core.evidence.wording import counted
from core.ledger import import_log
from core.ledger.changes import changing
from core.ledger.import_log import ImportLine, Kept

__all__ = ["ImportLine", "Undone", "imports", "may_undo", "preview_undo", "undo_import"]


class Undone(BaseModel):
    """What undoing an import does, or would do."""

    id: str
    kind: str
    file: str
    already: bool  # it was undone before, and nothing changes
    removed: list[str]  # the keys of records that it added
    reverted: list[str]  # those that return to their earlier state
    kept: list[Kept]  # those that a person or a later import has changed since
    reports: list[str]  # saved reports that cite a removed or reverted record

    def sentence(self) -> str:
        counts = {"removed": len(self.removed), "put back as before": len(self.reverted)}
        counts["changed since and kept"] = len(self.kept)
        said = ", ".join(f"{counted(count, 'record')} {words}" for words, count in counts.items() if count)
        return said or ("nothing, since it is undone already" if self.already else "nothing")


def imports(caller: Caller, kind: str | None = None) -> list[ImportLine]:
    """Those that changed something, at the caller's desks, latest first. Undone ones stay on the list."""
    desks, workspace = caller.require_any("viewer"), caller.existing_workspace()
    wanted = kind and body_of(kind).kind
    lines = import_log.listed(workspace) if workspace else []
    return [line for line in lines if line.desk in desks and wanted in (None, line.kind)]


def may_undo(caller: Caller, line: ImportLine) -> bool:
    return line.undone_at is None and caller.may(role_to_change(line.kind), line.desk)


def preview_undo(caller: Caller, id: str) -> Undone:
    return undo_import(caller, id, dry_run=True)


def undo_import(caller: Caller, id: str, dry_run: bool = False) -> Undone:
    """Take back what an import added and revised. Hindsight follows at `index`, or at the next question."""
    line = next((line for line in imports(caller) if line.id == id), None)
    if line is None:
        raise BadInput(f"The workspace {caller.workspace} has no import {id}.", "List them with: precedent imports")
    caller.require(role_to_change(line.kind), line.desk)
    with changing(caller.required_workspace(), caller.actor, dry_run, import_id=id) as changes:
        done = import_log.take_back(changes, id, body_of(line.kind))
        if not dry_run:
            import_log.mark_undone(changes, id)
    return Undone(id=id, kind=line.kind, file=line.file, already=line.undone_at is not None, **vars(done))
