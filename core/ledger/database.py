"""Connections, transactions and migrations."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock

from core.errors import BadInput, PrecedentError
from core.ledger.schema import HEAD

T = TypeVar("T")

_WRITER_LOCK = 0x70726563  # any number that other users of the same PostgreSQL database do not take
_BUSY_SECONDS = 60


class Database:
    """Opens and migrates on first use, so that a call which needs no ledger makes none."""

    def __init__(self, home: Path, url: str | None = None) -> None:
        self.file = None if url else home / "ledger.db"
        self._url = _postgresql(url) if url else sa.URL.create("sqlite", database=str(self.file))
        self._engine: sa.Engine | None = None
        self._opening = threading.Lock()

    @property
    def exists(self) -> bool:
        return self.file is None or self.file.exists()

    @property
    def place(self) -> str:
        return str(self.file or self._url.set(query={}).render_as_string(hide_password=True))

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._plain_errors(), self._open().connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Writers take turns, so what it reads stays true until it commits."""
        with self._plain_errors(), self._open().begin() as connection:
            _take_turn(connection)
            yield connection

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()

    def _open(self) -> sa.Engine:
        with self._opening:
            if self._engine is None:
                self._engine = self._open_sqlite(self.file) if self.file else self._open_postgresql()
            return self._engine

    def _open_sqlite(self, file: Path) -> sa.Engine:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        engine = sa.create_engine(self._url, connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None})
        sa.event.listen(engine, "connect", _prepare_sqlite)
        # Switching to WAL does not wait for other connections, so two first starts go one by one.
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                file.touch(mode=0o600)
            return self._migrated(engine)

    def _open_postgresql(self) -> sa.Engine:
        engine = sa.create_engine(self._url, pool_pre_ping=True, connect_args={"connect_timeout": 10})
        return self._migrated(engine)

    def _migrated(self, engine: sa.Engine) -> sa.Engine:
        try:
            with engine.begin() as connection:
                version = _version(connection)
                if version > HEAD:
                    raise PrecedentError(
                        f"The ledger at {self.place} has format {version}, from a newer Precedent; this one "
                        f"reads up to {HEAD}. Upgrade Precedent. The ledger was not changed."
                    )
                if version < HEAD:
                    _upgrade(connection)
        except BaseException:
            engine.dispose()
            raise
        return engine

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise
        except (sa.exc.DatabaseError, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise PrecedentError(f"The ledger at {self.place} cannot be used: {cause}") from None


def now() -> datetime:
    return datetime.now(UTC)


def chunks(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Pieces small enough for an IN list."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _postgresql(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if parsed is None or parsed.get_backend_name() not in ("postgres", "postgresql"):
        raise BadInput("PRECEDENT_DATABASE_URL must look like postgresql://user:password@host/database.")
    return parsed.set(drivername="postgresql+psycopg")


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _take_turn(connection: sa.Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITER_LOCK)))


def _version(connection: sa.Connection) -> str:
    if not sa.inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or "")


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    _take_turn(connection)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
