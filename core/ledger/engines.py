"""What differs between SQLite and PostgreSQL."""

import errno
from typing import Any, NamedTuple

import sqlalchemy as sa
from filelock import Timeout

from core.errors import BadInput

_WRITER_LOCK = 0x70726563  # any number that other users of the same PostgreSQL database do not take
BUSY_SECONDS = 60
# Parameters are users' text, which an error must not carry into a log.
OPTIONS: dict[str, Any] = {"hide_parameters": True, "max_overflow": 20}
POSTGRESQL_OPTIONS = {
    "connect_timeout": 10,
    "keepalives_idle": 20,
    "tcp_user_timeout": 30_000,
    "client_encoding": "utf8",
}
NOT_PERMITTED, _DISK_FULL, _LOCK_TIMEOUT = "42501", "53100", "55P03"


class Mend(NamedTuple):
    on_a_page: str
    command_line: str = ""


DAMAGED = Mend("Move the home folder aside, and bring back the last backup.", "Use: precedent restore FILE")


def postgresql_url(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    # After a bare @ in a password, the rest of it would be shown as the host's name.
    if parsed is None or parsed.get_backend_name() not in ("postgres", "postgresql") or "@" in (parsed.host or ""):
        raise BadInput(
            "The ledger's address must look like postgresql://user:password@host/database. "
            "Write an @ in the password as %40.",
            "It is set in PRECEDENT_DATABASE_URL.",
        )
    return parsed.set(drivername="postgresql+psycopg")


def prepare_sqlite(connection: Any, _record: Any) -> None:
    # For large imports: pages of 16 KB in a new ledger, and up to 128 MB of cache, taken only at need. With the usual
    # 2 MB, each page of an index is written many times.
    roomy = "page_size = 16384", "cache_size = -131072"
    for pragma in (*roomy, "foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def prepare_postgresql(connection: Any, _record: Any) -> None:
    from psycopg.types.string import StrDumperUnknown

    class WithoutNul(StrDumperUnknown):
        """PostgreSQL's text cannot hold the NUL that SQLite's can. Bodies are JSON, and keep theirs."""

        def dump(self, text: str) -> Any:
            return super().dump(text.replace("\0", "\ufffd"))

    connection.adapters.register_dumper(str, WithoutNul)


def take_turn(connection: sa.Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{BUSY_SECONDS}s'")
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITER_LOCK)))


def mend(cause: BaseException, sqlite: bool) -> Mend:
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None)
    if code in (_DISK_FULL, "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE") or getattr(cause, "errno", 0) == errno.ENOSPC:
        return Mend("Its disk is full. Make room and try again; what was stored before is safe.")
    if code in (_LOCK_TIMEOUT, "SQLITE_BUSY") or isinstance(cause, sa.exc.TimeoutError | Timeout):
        return Mend("It is busy. Try again in a moment.")
    if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
        return DAMAGED
    if code == NOT_PERMITTED:
        return Mend("Make the ledger's user the owner of that database.", "PRECEDENT_DATABASE_URL names that user.")
    if sqlite:
        return Mend("Check that its disk has room and that you may write to its folder.")
    return Mend("Check that PostgreSQL is running.", "Check PRECEDENT_DATABASE_URL too.")
