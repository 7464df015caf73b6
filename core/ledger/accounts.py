"""Which account at the sign-in provider each person is. Roles are granted by address, and reach that account alone."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from core.ledger.database import Database, now
from core.ledger.schema import accounts


@dataclass(frozen=True)
class Binding:
    person: str
    account: str
    recorded_at: datetime
    author: str


def bindings(database: Database, person: str | None = None, account: str | None = None) -> list[Binding]:
    """All of them, or those of this person and of this account."""
    if not database.exists:
        return []
    query = accounts.select().order_by(accounts.c.person)
    with database.read() as connection:
        rows = connection.execute(query.where(_either(person, account)) if person or account else query)
        return [Binding(*row) for row in rows]


def bind_first(database: Database, person: str, account: str) -> None:
    """Of two accounts that claim one address at the same moment, one gets it."""
    with database.write() as connection:
        if not connection.scalar(sa.select(sa.exists().where(_either(person, account)))):
            connection.execute(accounts.insert().values((person, account, now(), person)))


def rebind(database: Database, person: str, account: str | None, author: str) -> None:
    """In place of what either was bound to. With no account, the address is free again."""
    with database.write() as connection:
        connection.execute(accounts.delete().where(_either(person, account)))
        if account:
            connection.execute(accounts.insert().values((person, account, now(), author)))


def _either(person: str | None, account: str | None) -> sa.ColumnElement[bool]:
    return (accounts.c.person == person) | (accounts.c.account == account)
