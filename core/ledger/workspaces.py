"""A workspace is the unit of isolation: a fund, a company, a brand."""

import re
import uuid
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

import sqlalchemy as sa

from core.errors import BadInput
from core.evidence.report import Origin
from core.ledger.database import Database, now
from core.ledger.schema import imports, outbox, records, reports, thresholds, tombstones, workspaces

_DEMO = "demo"  # kept like a desk's thresholds


@dataclass(frozen=True)
class Workspace:
    database: Database
    id: str
    name: str
    restored_as: str | None = None

    @property
    def bank(self) -> str:
        """Its name in Hindsight. The installation that a backup came from may still be using the same server."""
        return f"{self.id}-{self.restored_as}" if self.restored_as else self.id

    @property
    def origin(self) -> Origin:
        return Origin(self.database.home, self.name)

    def thresholds(self, desk: str, on: date | None = None) -> dict[str, Any]:
        """As they are, or as they stood at the end of a day."""
        latest = self._thresholds(thresholds.c.body, desk)
        if on:
            latest = latest.where(thresholds.c.recorded_at <= datetime.combine(on, time.max).astimezone(UTC))
        with self.database.read() as connection:
            return dict(connection.scalar(latest) or {})

    def set_thresholds(self, desk: str, body: dict[str, Any], author: str) -> None:
        with self.database.write() as connection:
            revision = (connection.scalar(self._thresholds(thresholds.c.revision, desk)) or 0) + 1
            row = {"desk": desk, "revision": revision, "body": body, "recorded_at": now(), "author": author}
            connection.execute(thresholds.insert().values(workspace_id=self.id, **row))

    @property
    def is_invented(self) -> bool:
        """Whether the demo's data was loaded into it."""
        return bool(self.thresholds(_DEMO))

    @property
    def weeks_moved(self) -> int:
        """By how much the demo's dates were moved when it was first loaded."""
        return int(self.thresholds(_DEMO).get("weeks", 0))

    def mark_invented(self, author: str, weeks_moved: int) -> None:
        if not self.is_invented:
            self.set_thresholds(_DEMO, {"loaded": True, "weeks": weeks_moved}, author)

    def empty(self) -> None:
        """Delete its records, imports, reports and thresholds, and leave no trace of them. Its roles stay."""
        with self.database.write() as connection:
            for table in (reports, outbox, tombstones, records, imports, thresholds):
                connection.execute(table.delete().where(table.c.workspace_id == self.id))

    def forget_deleted_text(self) -> None:
        """SQLite zeroes what is deleted, but its log holds the old pages until it is emptied."""
        if self.database.file:
            with self.database.read() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _thresholds(self, column: sa.Column[Any], desk: str) -> sa.Select[Any]:
        mine = sa.select(column).where(thresholds.c.workspace_id == self.id, thresholds.c.desk == desk)
        return mine.order_by(thresholds.c.revision.desc()).limit(1)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not re.fullmatch(r"\w[\w &'.,()-]{0,59}", name):
        raise BadInput("A workspace's name is up to 60 letters, digits, spaces, dots and dashes.")
    return name


def all_workspaces(database: Database) -> list[Workspace]:
    if not database.exists:
        return []
    with database.read() as connection:
        return _all(database, connection)


def find_workspace(database: Database, name: str) -> Workspace | None:
    return _named(all_workspaces(database), name)


def ensure_workspace(database: Database, name: str, author: str, id: str | None = None) -> Workspace:
    if found := find_workspace(database, name):
        return found
    with database.write() as connection:
        if found := _named(_all(database, connection), name):
            return found
        made = Workspace(database, id or str(uuid.uuid4()), checked_name(name))
        connection.execute(workspaces.insert().values(id=made.id, name=made.name, created_at=now(), author=author))
        return made


def _all(database: Database, connection: sa.Connection) -> list[Workspace]:
    rows = connection.execute(sa.select(workspaces).order_by(workspaces.c.created_at))
    return [Workspace(database, row.id, row.name, row.restored_as) for row in rows]


def _named(candidates: list[Workspace], name: str) -> Workspace | None:
    return next((found for found in candidates if found.name.casefold() == name.casefold()), None)
