"""The log of imports, and taking one back."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from core.evidence.records import Body, Standing
from core.evidence.scrubbing import ERASED
from core.ledger.changes import Changes, Tally
from core.ledger.database import chunks
from core.ledger.records import record_id
from core.ledger.rows import Bulk, Row, as_text
from core.ledger.schema import GONE, citations, imports, overwritten, records, revisions
from core.ledger.workspaces import Workspace


class ImportLine(BaseModel):
    id: str
    kind: str
    desk: str
    file: str
    added: int
    revised: int
    recorded_at: datetime
    author: str
    undone_at: datetime | None = None
    undone_by: str | None = None


@dataclass(frozen=True)
class Kept:
    key: str
    why: str


@dataclass
class TakenBack:
    removed: list[str] = field(default_factory=list)
    reverted: list[str] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)


def log(changes: Changes, id: str, kind: str, desk: str, file: str, tally: Tally) -> bool:
    """Enter what `changes` holds as an import, unless it changes nothing."""
    before = changes.overwritten()
    if not (tally.added or before):
        return False
    line = {"id": id, "kind": kind, "desk": desk, "file": file, "added": tally.added, "revised": tally.revised}
    stamp = {"workspace_id": changes.workspace.id, "recorded_at": changes.now, "author": changes.author}
    changes.connection.execute(imports.insert().values(line | stamp))
    earlier = ((row.id, id, row.imported, row.mark) for row in before)
    Bulk(changes.connection).insert(overwritten, "record_id import_id imported mark", earlier)
    return True


def adopt(workspace: Workspace, id: str) -> None:
    """Count as the import's own what its desk has just made of its records, in its author's name."""
    ours = revisions.alias()
    follows = sa.exists().where(
        ours.c.record_id == revisions.c.record_id,
        ours.c.revision == revisions.c.revision - 1,
        ours.c.import_id == id,
        ours.c.author == revisions.c.author,
        ours.c.source == revisions.c.source,
    )
    with workspace.database.write() as connection:
        connection.execute(revisions.update().where(revisions.c.action == "revised", follows).values(import_id=id))


def listed(workspace: Workspace, id: str | None = None) -> list[ImportLine]:
    """Latest first."""
    query = imports.select().where(imports.c.workspace_id == workspace.id, imports.c.id == id if id else sa.true())
    with workspace.database.read() as connection:
        rows = connection.execute(query.order_by(imports.c.recorded_at.desc())).mappings()
        return [ImportLine.model_validate(dict(row)) for row in rows]


def take_back(changes: Changes, id: str, kind: type[Body]) -> TakenBack:
    """Each record returns to its last revision that stands, unless one that stands came after this import."""
    mine = imports.c.workspace_id == changes.workspace.id
    void = set(changes.connection.scalars(sa.select(imports.c.id).where(mine, imports.c.undone_at.is_not(None))))
    if id in void:
        return TakenBack()
    void.add(id)
    histories, earlier = _histories(changes, id, kind), _overwritten(changes, kind)
    changes.load(list(histories))
    later = {record: _later(history, id, void) for record, history in histories.items()}
    why, done, touched = f"undid the import {id}", TakenBack(), []
    for record, history in histories.items():
        row = changes.current(record)
        assert row
        moved = bool(row.moved_to)  # its successor speaks for it
        if since := later[record] or (moved and later.get(row.moved_to or "")):
            by = f"the later import {since.import_id}" if since.import_id else since.author
            body = kind.model_validate_json(row.body)
            if (left := _without_undone(body, row, history, void)) != body:
                changes.append(replace(row, undone=_undone(kind, row).model_dump_json()), left, "revised", why)
                by += ", but for what rested on this import alone"
            done.kept += [] if moved and not later[record] else [Kept(row.key, f"{since.action} since by {by}")]
            continue
        touched.append(record)
        if standing := [revision for revision in history if revision.import_id not in void]:
            first_void = history[standing[-1].revision]
            imported, mark = earlier.get((record, first_void.import_id), (row.imported, row.mark))
            _revert(changes, kind, replace(row, imported=imported, mark=mark), history, void, why)
            done.reverted.append(row.key)
        else:
            changes.append(replace(row, retracted=True, moved_to=GONE), _undone(kind, row), "retracted", why)
            done.removed += [] if moved else [row.key]
    # Where the file changed and the record did not, the same file must count as news again.
    newer = set(changes.connection.scalars(sa.select(imports.c.id).where(mine, imports.c.recorded_at > _when(id))))
    passed = histories.keys() | {record for record, by in earlier if by in newer and by not in void}
    for (record, by), (imported, mark) in earlier.items():
        if by == id and record not in passed:
            changes.set_imported(kind, record, imported, mark)
    for some in chunks(touched):
        citing = sa.select(citations.c.report_id).where(citations.c.record_id.in_(some))
        done.reports += changes.connection.scalars(citing)
    done.reports = sorted(set(done.reports))
    return done


def mark_undone(changes: Changes, id: str) -> None:
    which = (imports.c.id == id) & imports.c.undone_at.is_(None)
    changes.connection.execute(imports.update().where(which).values(undone_at=changes.now, undone_by=changes.author))


def other_keys(workspace: Workspace, kind: str, key: str) -> list[str]:
    """Those under which better mappings, or their undoing, left the same record."""
    columns = records.c.id, records.c.key, records.c.moved_to, records.c.mark
    query = sa.select(*columns).where(records.c.workspace_id == workspace.id, records.c.kind == kind)
    with workspace.database.read() as connection:
        rows = connection.execute(query.where(records.c.moved_to.is_not(None) | (records.c.key == key))).all()
        found = {row.id: row for row in rows if row.key == key}
        while True:
            marks = {row.mark for row in found.values()} - {None}
            more = {row.id: row for row in rows if row.id not in found and (row.moved_to in found or row.mark in marks)}
            onward = {row.moved_to for row in found.values()} - found.keys() - {None, GONE}
            more |= {row.id: row for row in connection.execute(query.where(records.c.id.in_(onward)))}
            if not more:
                return [row.key for row in found.values() if row.key != key]
            found |= more


def scrub_names(changes: Changes, kind: str, key: str, gives_away: Callable[[str], bool]) -> None:
    """Take out the name of each file that brought or changed a record, where the name tells of it."""
    theirs = sa.select(revisions.c.import_id).where(revisions.c.record_id == record_id(changes.workspace, kind, key))
    named = changes.connection.execute(sa.select(imports.c.id, imports.c.file).where(imports.c.id.in_(theirs)))
    telling = [id for id, file in named if gives_away(file)]
    changes.connection.execute(imports.update().where(imports.c.id.in_(telling)).values(file=ERASED))


def _when(id: str) -> sa.ScalarSelect[datetime]:
    line = imports.alias()
    return sa.select(line.c.recorded_at).where(line.c.id == id).scalar_subquery()


def _histories(changes: Changes, id: str, kind: type[Body]) -> dict[str, list[sa.Row[Any]]]:
    """All revisions, oldest first, of each record that the import changed."""
    ours = revisions.alias()
    changed = sa.exists().where(ours.c.record_id == records.c.id, ours.c.import_id == id)
    columns = [revisions.c[name] for name in ("record_id", "revision", "action", "author", "source", "import_id")]
    query = sa.select(*columns, as_text(revisions.c.body).label("body")).select_from(records.join(revisions))
    query = query.where(records.c.workspace_id == changes.workspace.id, records.c.kind == kind.kind, changed)
    found = defaultdict(list)
    for revision in changes.connection.execute(query.order_by(records.c.key, revisions.c.revision)):
        found[revision.record_id].append(revision)
    return found


def _overwritten(changes: Changes, kind: type[Body]) -> dict[tuple[str, str], tuple[str | None, str | None]]:
    query = sa.select(*map(as_text, overwritten.c)).select_from(overwritten.join(records))
    query = query.where(records.c.workspace_id == changes.workspace.id, records.c.kind == kind.kind)
    return {(record, by): (imported, mark) for record, by, imported, mark in changes.connection.execute(query)}


def _later(history: Sequence[sa.Row[Any]], id: str, void: set[str]) -> sa.Row[Any] | None:
    start = next(place for place, revision in enumerate(history) if revision.import_id == id)
    return next((revision for revision in reversed(history[start:]) if revision.import_id not in void), None)


def _without_undone(body: Body, row: Row, history: Sequence[sa.Row[Any]], void: set[str]) -> Body:
    """A later change carries along all that it did not touch, and so what an undone import brought."""
    read, importers = type(body).model_validate_json, [revision.import_id for revision in history]
    for place in sorted(importers.index(id) for id in void.intersection(importers)):
        if later := [id for id in importers[place:] if id not in void]:
            before = [history[place - 1].body] if place and history[place - 1].action != "retracted" else []
            said = [*before, *([row.imported] if row.imported and any(later) else [])]
            body = body.without(read(history[place].body), list(map(read, said)))
    return body


def _revert(
    changes: Changes, kind: type[Body], row: Row, history: Sequence[sa.Row[Any]], void: set[str], why: str
) -> None:
    standing = [revision for revision in history if revision.import_id not in void]
    states = [revision.action for revision in standing if revision.action in ("retracted", "restored")]
    retracted = states[-1:] == ["retracted"]
    action = "revised" if retracted == row.retracted else "retracted" if retracted else "restored"
    # A key that an import had left before is left again.
    moved_to = GONE if retracted and action == "retracted" else row.moved_to if retracted else None
    undone = _undone(kind, row).model_dump_json()
    row = replace(row, source=standing[-1].source, retracted=retracted, moved_to=moved_to, undone=undone)
    changes.append(row, _without_undone(kind.model_validate_json(standing[-1].body), row, history, void), action, why)


def _undone(kind: type[Body], row: Row) -> Body:
    """The state that is taken away. In the books, it stands for those that earlier undoings took away too."""
    body = kind.model_validate_json(row.body)
    if not row.undone or kind.standing is not Standing.BOOK:
        return body
    both = body.imported_over(kind.model_validate_json(row.undone))
    return both if both.imported_over(body) == both else body
