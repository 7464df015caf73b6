"""Who holds which role, at which desk of which workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from core.evidence.roles import Role
from core.ledger.database import Database, now
from core.ledger.schema import grants, workspaces
from core.ledger.workspaces import Workspace


@dataclass(frozen=True)
class Grant:
    workspace: str
    person: str
    desk: str
    role: Role | None
    recorded_at: datetime
    author: str


def changes(database: Database, workspace: Workspace | None = None, person: str | None = None) -> list[Grant]:
    """Every grant and withdrawal, oldest first."""
    if not database.exists:
        return []
    columns = [grants.c[name] for name in ("person", "desk", "role", "recorded_at", "author")]
    query = sa.select(workspaces.c.name, *columns).select_from(grants.join(workspaces))
    if workspace:
        query = query.where(grants.c.workspace_id == workspace.id)
    if person is not None:
        query = query.where(grants.c.person == person)
    with database.read() as connection:
        return [Grant(*row) for row in connection.execute(query.order_by(grants.c.revision))]


def held(database: Database, workspace: Workspace | None = None, person: str | None = None) -> list[Grant]:
    latest = {(grant.workspace, grant.person, grant.desk): grant for grant in changes(database, workspace, person)}
    return [grant for grant in latest.values() if grant.role]


def set_role(workspace: Workspace, person: str, desks: Sequence[str], role: Role | None, author: str) -> None:
    with workspace.database.write() as connection:
        last = connection.scalar(sa.select(sa.func.max(grants.c.revision)).where(grants.c.workspace_id == workspace.id))
        row = {"workspace_id": workspace.id, "person": person, "revision": (last or 0) + 1, "role": role}
        connection.execute(
            grants.insert(), [row | {"desk": desk, "recorded_at": now(), "author": author} for desk in desks]
        )
