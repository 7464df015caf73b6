"""The PostgreSQL that the embedded memory server runs, as a warehouse."""

import psycopg

_TYPES = {"i": "BIGINT", "f": "DOUBLE PRECISION", "M": "TIMESTAMP"}


def _type(column):
    return "REAL" if column.dtype == "float32" else _TYPES.get(column.dtype.kind, "TEXT")


def load(address, table, rows):
    columns = ", ".join(f'"{name}" {_type(rows[name])}' for name in rows)
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute(f'CREATE TABLE "{table}" ({columns})')
        with connection.cursor().copy(f'COPY "{table}" FROM STDIN (FORMAT csv)') as copy:
            copy.write(rows.to_csv(header=False, index=False))
        connection.execute(f'ANALYZE "{table}"')
