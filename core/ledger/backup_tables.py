"""Copies a whole ledger into another, between any two of SQLite and PostgreSQL."""

import sqlalchemy as sa

from core.ledger.schema import account_changes, accounts, metadata, workspaces

_ROWS_AT_ONCE = 500
MADE_BY_LOOKING = (workspaces, accounts, account_changes)


def copy_tables(source: sa.Connection, target: sa.Connection) -> dict[str, int]:
    """Both are in today's format, and `target` is empty. Returns each table's number of rows."""
    counts = dict.fromkeys(metadata.tables, 0)
    for table in metadata.sorted_tables:
        with source.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE)) as result:
            for rows in result.mappings().partitions():
                target.execute(table.insert(), [dict(row) for row in rows])
                counts[table.name] += len(rows)
        _continue_numbering(target, table)
    return counts


def holds_data(connection: sa.Connection) -> bool:
    """An empty workspace and an account do not count: merely looking at a new installation can make them."""
    tables = [table for table in metadata.sorted_tables if table not in MADE_BY_LOOKING]
    return any(connection.scalar(sa.select(sa.exists().select_from(table))) for table in tables)


def _continue_numbering(connection: sa.Connection, table: sa.Table) -> None:
    """SQLite goes on from the largest id by itself."""
    column = table.autoincrement_column
    if column is not None and connection.dialect.name == "postgresql":
        sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
        connection.execute(sa.select(sa.func.setval(sequence, sa.func.coalesce(sa.func.max(column), 0) + 1, False)))
