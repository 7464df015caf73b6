"""What Hindsight has yet to be told. An entry names a record; what is sent is that record as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from core.evidence.records import Standing
from core.ledger.schema import outbox, records, workspaces
from core.ledger.workspaces import Workspace

_INDEXED = [standing.value for standing in Standing if standing.may_be_precedent]


@dataclass(frozen=True)
class Entry:
    id: int
    record_id: str
    counts: bool  # false once the record is retracted or erased
    kind: str
    subject: str | None
    account: str
    happened_at: date | None
    body: Any  # as JSON holds it


@dataclass(frozen=True)
class Backlog:
    waiting: int = 0
    refused: int = 0


class Outbox:
    def __init__(self, workspace: Workspace) -> None:
        self._id = workspace.id
        self._database = workspace.database
        self._mine = outbox.c.workspace_id == workspace.id

    def backlog(self) -> Backlog:
        query = sa.select(sa.func.count(), sa.func.count(outbox.c.refusal)).where(self._mine)
        with self._database.read() as connection:
            entries, refused = connection.execute(query).one()
        return Backlog(entries - refused, refused)

    def holds_a_change(self, among: Sequence[str]) -> bool:
        """Whether a correction or a withdrawal waits, or any of these records. Others that are new do not count."""
        known = records.c.id.is_(None) | records.c.retracted | (records.c.revision > 1)
        query = sa.select(outbox.c.id).outerjoin(records, records.c.id == outbox.c.record_id)
        query = query.where(self._mine, outbox.c.refusal.is_(None), known | outbox.c.record_id.in_(among))
        with self._database.read() as connection:
            return connection.scalar(query.limit(1)) is not None

    def missing(self) -> dict[str, int]:
        """By kind, how many records count and cannot be recalled as they are now."""
        query = (
            sa.select(records.c.kind, sa.func.count())
            .join_from(outbox, records, records.c.id == outbox.c.record_id)
            .where(self._mine, records.c.retracted.is_(False))
        )
        with self._database.read() as connection:
            return dict(connection.execute(query.group_by(records.c.kind)).tuples().all())

    def newest(self, limit: int, kind: str | None = None, among: Sequence[str] = ()) -> list[Entry]:
        """Newest first, so that a record just saved does not wait behind a bulk import. `among` are records' ids."""
        columns = [records.c[name] for name in ("kind", "subject", "account", "happened_at", "body")]
        query = (
            sa.select(outbox.c.id, outbox.c.record_id, records.c.retracted.is_(False), *columns)
            .outerjoin(records, records.c.id == outbox.c.record_id)
            .where(self._mine, outbox.c.refusal.is_(None), records.c.kind == kind if kind else sa.true())
            .where(outbox.c.record_id.in_(among) if among else sa.true())
        )
        with self._database.read() as connection:
            return [Entry(*row) for row in connection.execute(query.order_by(outbox.c.id.desc()).limit(limit))]

    def done(self, entries: Sequence[Entry]) -> None:
        with self._database.write() as connection:
            connection.execute(outbox.delete().where(outbox.c.id.in_([entry.id for entry in entries])))

    def refused(self, entry: Entry, reason: str) -> None:
        with self._database.write() as connection:
            connection.execute(outbox.update().where(outbox.c.id == entry.id).values(refusal=reason))

    def indexed_in(self) -> str | None:
        with self._database.read() as connection:
            query = sa.select(workspaces.c.indexed_in).where(workspaces.c.id == self._id)
            server: str | None = connection.scalar(query)
        return server

    def start_over(self, server: str | None) -> None:
        """Queue every record again, for a Hindsight that has none of them."""
        mine = sa.select(records.c.id).where(records.c.workspace_id == self._id, records.c.standing.in_(_INDEXED))
        with self._database.write() as connection:
            connection.execute(outbox.delete().where(outbox.c.record_id.in_(mine)))
            again = mine.add_columns(records.c.workspace_id).order_by(records.c.recorded_at)
            connection.execute(outbox.insert().from_select(["record_id", "workspace_id"], again))
            connection.execute(workspaces.update().where(workspaces.c.id == self._id).values(indexed_in=server))
