"""Exact questions about a workspace's records: "all of these"."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from core.errors import BadInput
from core.evidence.digests import digest
from core.evidence.records import B, Record
from core.ledger.database import chunks
from core.ledger.schema import labels, records, revisions
from core.ledger.workspaces import Workspace

# The body comes as text, which pydantic reads faster than it reads what `json` made of it.
_COLUMNS: list[sa.ColumnElement[Any]] = [records.c.id, records.c.key, sa.cast(records.c.body, sa.Text)]
_COLUMNS += [records.c[name] for name in ("revision", "recorded_at", "author", "source", "retracted")]


@dataclass(frozen=True)
class Revision:
    key: str
    revision: int
    action: str
    body: dict[str, Any]
    recorded_at: datetime
    author: str
    source: str
    why: str


class Version(NamedTuple):
    records: int
    revisions: int
    latest: datetime | None


def record_id(workspace: Workspace, kind: str, key: str) -> str:
    """Stable, and reveals nothing: it also names the record in Hindsight and on its tombstone."""
    return digest(f"{workspace.id}\n{kind}\n{key}", 32)


def no_such_record(workspace: Workspace, kind: str, key: str) -> BadInput:
    return BadInput(
        f"The workspace {workspace.name} has no record {key} among its {kind}.",
        f"List the keys with: precedent records --kind {kind}",
    )


class Records:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._mine = records.c.workspace_id == workspace.id

    def get(self, kind: type[B], key: str) -> Record[B] | None:
        """The record, also when it is retracted."""
        found = self._read(kind, sa.select(*_COLUMNS).where(records.c.id == self._id(kind.kind, key)))
        return next(iter(found.values()), None)

    def find(
        self, kind: type[B], label: str | None = None, limit: int | None = None, retracted: bool = False
    ) -> list[Record[B]]:
        """The records that count (or the retracted ones), latest first."""
        query = sa.select(*_COLUMNS).where(records.c.retracted == retracted)
        if label:
            query = query.select_from(labels.join(records)).where(self._labels(kind), labels.c.label == label)
        else:
            query = query.where(self._mine, records.c.kind == kind.kind)
        order = records.c.happened_at.desc().nulls_last(), records.c.recorded_at.desc(), records.c.key
        return list(self._read(kind, query.order_by(*order).limit(limit)).values())

    def as_imported(self, kind: type[B]) -> list[Record[B]]:
        """All, the retracted too, as their files last had them, without what people have corrected since."""
        body = sa.func.coalesce(sa.cast(records.c.imported, sa.Text), _COLUMNS[2])
        query = sa.select(*_COLUMNS[:2], body, *_COLUMNS[3:]).where(self._mine, records.c.kind == kind.kind)
        return list(self._read(kind, query).values())

    def resolve(self, kind: type[B], ids: Sequence[str]) -> dict[str, Record[B]]:
        """The current record behind each recalled id. One that was retracted or erased has none."""
        found: dict[str, Record[B]] = {}
        for some in chunks(ids):
            wanted = [records.c.id.in_(some), ~records.c.retracted]
            # As expressions, so that SQLite looks the ids up instead of walking the workspace's index.
            wanted += [records.c.workspace_id + "" == self._workspace.id, records.c.kind + "" == kind.kind]
            found |= self._read(kind, sa.select(*_COLUMNS).where(*wanted))
        return found

    def labelled(self, kind: type[B], wanted: Iterable[str]) -> list[Record[B]]:
        """Those with any of these labels, in no order, in few queries."""
        found: dict[str, Record[B]] = {}
        for some in chunks(sorted(set(wanted))):
            query = sa.select(*_COLUMNS).select_from(labels.join(records))
            found |= self._read(kind, query.where(self._labels(kind), labels.c.label.in_(some)))
        return list(found.values())

    def any_labelled(self, kind: type[B], label: str) -> bool:
        with self._workspace.database.read() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(self._labels(kind), labels.c.label == label))))

    def version(self, kinds: Sequence[str] | None = None) -> Version:
        """Changes whenever any record does, or any of these kinds."""
        state = sa.func.count(), sa.func.sum(records.c.revision), sa.func.max(records.c.recorded_at)
        query = sa.select(*state).where(self._mine, sa.true() if kinds is None else records.c.kind.in_(kinds))
        with self._workspace.database.read() as connection:
            count, revised, latest = connection.execute(query).one()
        return Version(count, revised or 0, latest)

    def count_labels(self, kind: type[B], prefix: str) -> dict[str, int]:
        """How many records carry each label that starts so, keyed by the rest of the label."""
        query = sa.select(labels.c.label, sa.func.count()).group_by(labels.c.label)
        query = query.where(self._labels(kind), labels.c.label.startswith(prefix, autoescape=True))
        with self._workspace.database.read() as connection:
            return {label.removeprefix(prefix): count for label, count in connection.execute(query)}

    def count_values(self, kind: type[B], field: str, among: int) -> dict[str, int]:
        """How often a field has each text, among the first records by key."""
        query = sa.select(records.c.body[field].as_string()).where(self._mine, records.c.kind == kind.kind)
        with self._workspace.database.read() as connection:
            values = connection.scalars(query.where(~records.c.retracted).order_by(records.c.key).limit(among))
            return Counter(filter(None, values))

    def count_kinds(self, retracted: bool = False) -> dict[str, int]:
        query = sa.select(records.c.kind, sa.func.count()).where(self._mine, records.c.retracted == retracted)
        with self._workspace.database.read() as connection:
            return dict(connection.execute(query.group_by(records.c.kind)).tuples().all())

    def revisions(self, kind: str, key: str | None = None) -> list[Revision]:
        """Of one record, or of the whole kind, oldest first."""
        columns = [
            revisions.c[name] for name in ("revision", "action", "body", "recorded_at", "author", "source", "why")
        ]
        which = records.c.id == self._id(kind, key) if key else self._mine & (records.c.kind == kind)
        query = sa.select(records.c.key, *columns).select_from(revisions.join(records)).where(which)
        query = query.order_by(revisions.c.recorded_at, records.c.key, revisions.c.revision)
        with self._workspace.database.read() as connection:
            return [Revision(*row) for row in connection.execute(query)]

    def _id(self, kind: str, key: str) -> str:
        return record_id(self._workspace, kind, key)

    def _labels(self, kind: type[B]) -> sa.ColumnElement[bool]:
        return (labels.c.workspace_id == self._workspace.id) & (labels.c.kind == kind.kind)

    def _read(self, kind: type[B], query: sa.Select[Any]) -> dict[str, Record[B]]:
        with self._workspace.database.read() as connection:
            rows = connection.execute(query).all()
        return {id: Record(key, kind.model_validate_json(body), *rest) for id, key, body, *rest in rows}
