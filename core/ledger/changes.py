"""Every change to a record: it appends a revision and, in the same transaction, an entry in the outbox."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ValidationError

from core.errors import BadInput
from core.evidence.records import B, Body, Draft, Standing
from core.evidence.redaction import redact, redacted
from core.ledger.database import chunks, now
from core.ledger.marks import traces
from core.ledger.merging import held_back, merged, only_adds_to
from core.ledger.records import Version, no_such_record, record_id
from core.ledger.rows import Bulk, Row, read_rows, rows_by_id
from core.ledger.schema import labels, outbox, overwritten, records, revisions, tombstones
from core.ledger.workspaces import Workspace

_RECORD = (
    "workspace_id kind key standing body imported subject account happened_at outcome_at revision recorded_at "
    "author source retracted mark undone moved_to id"
)
_INDEXED = {standing for standing in Standing if standing.may_be_precedent}
_REVISION = "record_id revision action body recorded_at author source why import_id"

_reason = lru_cache(maxsize=1)(redact)  # an import gives one for all its rows


class Tally(BaseModel):
    added: int = 0
    revised: int = 0
    unchanged: int = 0
    retracted: int = 0  # stay retracted
    erased: int = 0  # stay erased


@contextmanager
def changing(
    workspace: Workspace, author: str, dry_run: bool = False, import_id: str | None = None
) -> Iterator["Changes"]:
    """All or nothing. With `import_id`, its revisions are that import's, or its undoing's."""
    database = workspace.database
    with database.read() if dry_run else database.write() as connection:
        changes = Changes(workspace, author, connection, import_id)
        yield changes
        if not dry_run:
            changes.flush()


class Changes:
    def __init__(
        self, workspace: Workspace, author: str, connection: sa.Connection, import_id: str | None = None
    ) -> None:
        self.workspace = workspace
        self.connection = connection
        self.author = author
        self.now = now()
        self._import_id = import_id
        self._bulk = Bulk(connection)
        self._stamp = self._bulk.stored(self.now)
        self._stored: dict[str, Row | None] = {}
        self._changed: dict[str, tuple[Row, Body]] = {}
        self._marked: dict[str, str] = {}  # records of which only the mark changes
        self._revisions: list[tuple[Any, ...]] = []

    def save(
        self, drafts: Sequence[Draft], why: str, imported: bool = False, marks: Mapping[str, str] | None = None
    ) -> Tally:
        """Add each record or revise it. An import, all of one kind, applies only what changed since the last."""
        marks = marks or {}
        # A row of a table, which is what has a mark, was masked as it was read, and much more quickly.
        drafts = [draft if draft.key in marks else _masked(draft) for draft in drafts]
        ids = [record_id(self.workspace, draft.body.kind, draft.key) for draft in drafts]
        if imported and drafts and not self._exists(self._of_kind(drafts[0].body.kind)):  # none need be looked up
            self._stored |= dict.fromkeys(ids)
        self.load(ids)
        by_id = dict(zip(ids, drafts, strict=True))
        erased = self._erased(by_id, marks, imported)
        formerly = self._formerly(by_id, marks) if marks and drafts else {}
        counts = dict.fromkeys(Tally.model_fields, 0)
        for id, draft in zip(ids, drafts, strict=True):
            if id in erased:
                counts["erased"] += 1
            elif id in formerly:
                counts[self._move(formerly.pop(id), id, draft, why, marks.get(draft.key))] += 1
            else:
                counts[self._save(id, draft, why, imported, marks.get(draft.key))] += 1
        return Tally(**counts)

    def revise(self, kind: type[B], key: str, edit: Callable[[B], B], why: str, source: str) -> None:
        row = self._existing(kind.kind, key)
        if row.retracted:
            raise BadInput(f"{key} is retracted.", f"Restore it with: precedent unretract {kind.kind} {key}")
        self.save([Draft(key, edit(kind.model_validate_json(row.body)), source)], why)

    def set_retracted(self, kind: type[Body], key: str, retracted: bool, why: str) -> None:
        row = self._existing(kind.kind, key)
        if row.retracted != retracted:
            action = "retracted" if retracted else "restored"
            self.append(replace(row, retracted=retracted, moved_to=None), _body(kind, row), action, why)

    def erase(self, kind: type[Body], key: str) -> None:
        """The one change that is not a revision: only hashes stay, which keep imports from undoing it."""
        row = self._existing(kind.kind, key)
        for echo in _body(kind, row).echoes(key, ""):
            with suppress(BadInput):  # it was erased by itself before
                self.erase(type(echo.body), echo.key)
        bodies = self.connection.scalars(sa.select(revisions.c.body).where(revisions.c.record_id == row.id))
        marks = self.connection.scalars(sa.select(overwritten.c.mark).where(overwritten.c.record_id == row.id))
        left = {row.id} | traces(self.workspace, map(kind.model_validate, bodies), [row.mark, *marks])
        self.connection.execute(records.delete().where(records.c.id == row.id))
        new = [(id, self.workspace.id, self._stamp, self.author) for id in left - self._tombstones(left)]
        self._bulk.insert(tombstones, "record_id workspace_id erased_at author", new)
        self.connection.execute(outbox.insert().values(record_id=row.id, workspace_id=self.workspace.id))
        self._stored[row.id] = None

    def blank(self, kind: type[Body], key: str, fields: Mapping[str, Any]) -> None:
        """Overwrite fields in every revision, where they quote a record that is being erased."""
        self.rewrite(kind, key, lambda body: body | dict(fields), lambda why: why)

    def rewrite(
        self, kind: type[Body], key: str, clean: Callable[[dict[str, Any]], dict[str, Any]], why: Callable[[str], str]
    ) -> None:
        """Overwrite every body that is kept of a record, and each revision's reason. It is for an erase alone."""
        row, execute = self._existing(kind.kind, key), self.connection.execute
        for earlier in execute(revisions.select().where(revisions.c.record_id == row.id)).all():
            which = (revisions.c.record_id == row.id) & (revisions.c.revision == earlier.revision)
            execute(revisions.update().where(which).values(body=clean(earlier.body), why=why(earlier.why)))
        for earlier in execute(overwritten.select().where(overwritten.c.record_id == row.id)).all():
            which = (overwritten.c.record_id == row.id) & (overwritten.c.import_id == earlier.import_id)
            execute(overwritten.update().where(which).values(imported=earlier.imported and clean(earlier.imported)))
        imported, undone = (text and json.dumps(clean(json.loads(text))) for text in (row.imported, row.undone))
        body = kind.model_validate(clean(json.loads(row.body)))
        self._changed[row.id] = replace(row, body=body.model_dump_json(), imported=imported, undone=undone), body

    def body(self, kind: type[B], key: str) -> B:
        """As these changes leave it."""
        return _body(kind, self._existing(kind.kind, key))

    def derive_again(self, kind: type[Body]) -> None:
        """Work out each record's texts and labels afresh, which a newer release may do better."""
        for id, row in read_rows(self.connection, self._of_kind(kind.kind)).items():
            self._stored[id] = row
            self._changed[id] = row, _body(kind, row)

    def append(self, row: Row, body: Body, action: str, why: str, text: str | None = None) -> None:
        """One more revision. `row` is a copy with its new state, apart from the body; `text` is the body as JSON."""
        before = [] if action in ("added", "restored") else _body(type(body), row).echoes(row.key, "")
        row.body, row.revision = text or body.model_dump_json(), row.revision + 1
        row.recorded_at, row.author = self.now, self.author
        self._changed[row.id] = row, body
        self._revisions.append(
            (
                row.id,
                row.revision,
                action,
                row.body,
                self._stamp,
                self.author,
                row.source,
                _reason(why),
                self._import_id,
            )
        )
        after = [] if row.retracted else body.echoes(row.key, row.source)
        if before or after:
            self._echo(before, after, why)

    def set_imported(self, kind: type[Body], id: str, imported: str | None, mark: str | None) -> None:
        self.load([id])
        if row := self.current(id):
            self._changed[id] = replace(row, imported=imported, mark=mark), _body(kind, row)

    def load(self, ids: Sequence[str]) -> None:
        wanted = [id for id in ids if id not in self._stored]
        self._stored |= dict.fromkeys(wanted) | rows_by_id(self.connection, wanted)

    def current(self, id: str) -> Row | None:
        """Of a record that has been loaded."""
        return self._changed[id][0] if id in self._changed else self._stored[id]

    def flush(self) -> None:
        bulk, mine = self._bulk, self.workspace.id
        changed, old = self._changed.values(), [row.id for row in self.overwritten()]
        for some in chunks(old):
            self.connection.execute(labels.delete().where(labels.c.record_id.in_(some)))
            self.connection.execute(outbox.delete().where(outbox.c.record_id.in_(some)))
        bulk.update(records, "mark id", ((mark, id) for id, mark in self._marked.items()))
        bulk.update(records, _RECORD, (self._values(*self._changed[id]) for id in old))
        bulk.insert(records, _RECORD, (self._values(row, body) for row, body in changed if not self._stored[row.id]))
        bulk.insert(revisions, _REVISION, self._revisions)
        counting = ((row.id, body) for row, body in changed if not row.retracted)
        labelled = ((id, label, mine, body.kind) for id, body in counting for label in body.labels())
        bulk.insert(labels, "record_id label workspace_id kind", labelled)
        # Assessments and books are never indexed, so that neither recall nor reflection can cite them.
        indexed = ((row.id, mine) for row, body in changed if body.standing in _INDEXED)
        bulk.insert(outbox, "record_id workspace_id", indexed)

    def version_after(self, before: Version) -> Version:
        """What these revisions make of it. If anyone else has written too, the ledger's own will differ."""
        added = len(self._changed) - len(self.overwritten())
        latest = self.now if self._revisions else before.latest
        return Version(before.records + added, before.revisions + len(self._revisions), latest)

    def overwritten(self) -> list[Row]:
        """The stored records that are changed here, as they were."""
        return [row for id in self._changed if (row := self._stored[id])]

    def _values(self, row: Row, body: Body) -> tuple[Any, ...]:
        stored = self._bulk.stored
        return (
            self.workspace.id, body.kind, row.key, str(body.standing), row.body, row.imported, body.subject(),
            body.account(), stored(body.happened_at()), stored(body.outcome_at()), row.revision,
            stored(row.recorded_at), row.author, row.source, row.retracted, row.mark, row.undone, row.moved_to, row.id,
        )  # fmt: skip

    def _save(self, id: str, draft: Draft, why: str, imported: bool, mark: str | None) -> str:
        body = draft.body
        given = body.__pydantic_serializer__.to_json(body).decode()  # as model_dump_json, less its overhead
        row = self.current(id)
        if row is None or row.moved_to is not None:
            self._add(Row(id, draft.key, draft.source, given, given if imported else None, mark), body, why)
            return "added"
        same = imported and row.imported is not None and _same_json(row.imported, given)
        if same:
            if mark and mark != row.mark:
                self._marked[id] = mark
            return "retracted" if row.retracted else "unchanged"
        stored = _body(type(body), row)
        if imported:
            wanted = merged(row, body)
            body = wanted.imported_over(stored)
            row = replace(row, imported=given, mark=mark or row.mark)
            self._changed[id] = row, stored
        else:
            wanted = body
        if row.undone and body == wanted:
            body = held_back(body, stored, type(body).model_validate_json(row.undone))
        if body != stored:
            self.append(replace(row, source=draft.source), body, "revised", why)
        return "retracted" if row.retracted else "revised" if body != stored else "unchanged"

    def _add(self, row: Row, body: Body, why: str) -> None:
        """Under a key that is new, or that an undone import or a better mapping left."""
        if (left := self.current(row.id)) is None:
            self.append(row, body, "added", why, row.body)
        else:
            row.revision, row.undone = left.revision, left.body
            self.append(row, held_back(body, None, _body(type(body), left)), "restored", why)

    def _move(self, old: Row, id: str, draft: Draft, why: str, mark: str | None) -> str:
        """A row that has a new key takes its record along, with what people corrected."""
        taken = not self._is_absent(id)
        if old.retracted:
            return self._save(id, draft, why, True, mark) if taken else "retracted"
        stored, body = _body(type(draft.body), old), merged(old, draft.body)
        with suppress(BadInput):  # a kind that cannot be renamed: it is another record, and holds nothing back
            body = body.imported_over(stored)
        self.append(replace(old, retracted=True, moved_to=id), stored, "retracted", f"{why}, under another key")
        if taken:
            self._save(id, draft, why, True, mark)
            return "revised"
        self._add(
            Row(id, draft.key, draft.source, body.model_dump_json(), draft.body.model_dump_json(), mark), body, why
        )
        return "revised"

    def _is_absent(self, id: str) -> bool:
        row = self.current(id)
        return row is None or row.moved_to is not None

    def _erased(self, drafts: Mapping[str, Draft], marks: Mapping[str, str], imported: bool) -> set[str]:
        if not self._exists(tombstones.c.workspace_id == self.workspace.id):
            return set()
        new = {id: draft for id, draft in drafts.items() if self._is_absent(id)}
        signs = {id: {id} for id in new}
        for id, draft in new.items() if imported else ():
            signs[id] |= traces(self.workspace, [draft.body], [marks.get(draft.key)])
        found = self._tombstones(sign for some in signs.values() for sign in some)
        return {id for id in new if signs[id] & found}

    def _tombstones(self, ids: Iterable[str]) -> set[str]:
        query = sa.select(tombstones.c.record_id)
        pieces = (query.where(tombstones.c.record_id.in_(some)) for some in chunks(list(ids)))
        return {id for piece in pieces for id in self.connection.scalars(piece)}

    def _formerly(self, drafts: Mapping[str, Draft], marks: Mapping[str, str]) -> dict[str, Row]:
        """By a draft's id, the record that the same row gave before, under a key that no row has any more."""
        kind = next(iter(drafts.values())).body.kind
        query = sa.select(records.c.id, records.c.mark, records.c.source)
        query = query.where(self._of_kind(kind), records.c.moved_to.is_(None), records.c.imported.is_not(None))
        if not (left := [row for row in self.connection.execute(query) if row.id not in drafts]):
            return {}
        by_mark = {row.mark: row.id for row in left if row.mark}
        by_place = {row.source: row.id for row in left if not row.mark}  # imported before rows had marks
        twins = {id: by_mark.get(marks.get(one.key)) or by_place.get(one.source) for id, one in drafts.items()}
        said = {id: record_id(self.workspace, kind, one.was) for id, one in drafts.items() if one.was}
        twins = {id: twin for id, twin in (twins | said).items() if twin != id}
        self.load([twin for twin in twins.values() if twin])
        found = {id: row for id, twin in twins.items() if twin and (row := self.current(twin))}
        return {id: row for id, row in found.items() if id in said or row.mark or only_adds_to(row, drafts[id].body)}

    def _echo(self, before: Sequence[Draft], after: Sequence[Draft], why: str) -> None:
        if after:
            self.save(after, why)
        # One that a person retracted by itself stays so.
        had, wanted = ({echo.key for echo in echoes} for echoes in (before, after))
        for echo in (echo for echo in (*before, *after) if echo.key in had ^ wanted):
            with suppress(BadInput):  # it was erased
                self.set_retracted(type(echo.body), echo.key, echo.key not in wanted, why)

    def _existing(self, kind: str, key: str) -> Row:
        id = record_id(self.workspace, kind, key)
        self.load([id])
        if row := self.current(id):
            return row
        raise no_such_record(self.workspace, kind, key)

    def _exists(self, which: sa.ColumnElement[bool]) -> bool:
        return bool(self.connection.scalar(sa.select(sa.exists().where(which))))

    def _of_kind(self, kind: str) -> sa.ColumnElement[bool]:
        return (records.c.workspace_id == self.workspace.id) & (records.c.kind == kind)


def _masked(draft: Draft) -> Draft:
    if (body := redacted(draft.body)) is draft.body:
        return draft
    try:
        return replace(draft, body=body.model_validate_json(body.model_dump_json()))
    except ValidationError:  # a mask can be longer than what it hides
        raise BadInput("This holds a password or a key, which is never stored. Take it out, and try again.") from None


def _body(kind: type[B], row: Row) -> B:
    return kind.model_validate_json(row.body)


def _same_json(one: str, other: str) -> bool:
    return one == other or json.loads(one) == json.loads(other)
