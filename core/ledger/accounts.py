"""Which account at the sign-in provider each person is. Roles are granted by address, and reach that account alone."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from core.ledger.database import Database, now
from core.ledger.schema import account_changes, accounts


@dataclass(frozen=True)
class Binding:
    person: str
    account: str | None  # none only in the trail, where the address was untied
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


def changes(database: Database) -> list[Binding]:
    """Every tying and untying, oldest first."""
    if not database.exists:
        return []
    with database.read() as connection:
        return [Binding(*row[1:]) for row in connection.execute(account_changes.select().order_by("id"))]


def bind_first(database: Database, person: str, account: str) -> None:
    """Of two accounts that claim one address at the same moment, one gets it."""
    with database.write() as connection:
        if not connection.scalar(sa.select(sa.exists().where(_either(person, account)))):
            _set(connection, Binding(person, account, now(), person))


def rebind(database: Database, person: str, account: str | None, author: str) -> None:
    """In place of what either was bound to. With no account, the address is free again."""
    with database.write() as connection:
        before = {
            row.person: row.account for row in connection.execute(accounts.select().where(_either(person, account)))
        }
        for other in before.keys() - {person}:
            _set(connection, Binding(other, None, now(), author))
        if before.get(person) != account:
            _set(connection, Binding(person, account, now(), author))


def _set(connection: sa.Connection, binding: Binding) -> None:
    connection.execute(accounts.delete().where(accounts.c.person == binding.person))
    if binding.account:
        connection.execute(accounts.insert().values(vars(binding)))
    connection.execute(account_changes.insert().values(vars(binding)))


def _either(person: str | None, account: str | None) -> sa.ColumnElement[bool]:
    return (accounts.c.person == person) | (accounts.c.account == account)
