"""Connections, transactions and migrations."""

import hashlib
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa
from filelock import FileLock, Timeout

from core.errors import PrecedentError
from core.evidence import clock
from core.ledger import engines
from core.ledger.engines import BUSY_SECONDS
from core.ledger.schema import HEAD

T = TypeVar("T")

_VERSION = "SELECT version_num FROM alembic_version"


class Busy(PrecedentError):
    """Someone else has the turn."""


class Database:
    """Opens and migrates on first use, so that a call which needs no ledger makes none."""

    def __init__(self, home: Path, url: str | None = None) -> None:
        self.home = home
        self.file = None if url else home / "ledger.db"
        self._url = engines.postgresql_url(url) if url else sa.URL.create("sqlite", database=str(self.file))
        self._engine: sa.Engine | None = None
        self._opening = threading.Lock()
        self._writing = threading.Lock()

    @property
    def exists(self) -> bool:
        return self.file is None or self.file.exists()

    @property
    def place(self) -> str:
        return str(self.file or self._url.set(drivername="postgresql", query={}).render_as_string(hide_password=True))

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._plain_errors(), self._open().connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Every query sees the same moment, and writers go on meanwhile."""
        with self.read() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            self._refuse_newer(_version(connection))
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Writers take turns, so what it reads stays true until it commits."""
        # Those who wait hold no connection, or they could take the last one from a writer that also reads.
        if not self._writing.acquire(timeout=BUSY_SECONDS):
            raise Busy(f"The ledger at {self.place} is busy with another write. Try again in a moment.")
        try:
            with self._plain_errors(), self._open().begin() as connection:
                engines.take_turn(connection)
                self._refuse_newer(connection.exec_driver_sql(_VERSION).scalar_one())  # it may have been upgraded since
                yield connection
        finally:
            self._writing.release()

    @contextmanager
    def turn(self, name: str, seconds: float) -> Iterator[None]:
        """One holder of this name at a time, among all who share the ledger, or `Busy`. It dies with its holder."""
        digest = hashlib.sha256(name.encode()).digest()[:8]
        with self._plain_errors():
            held = self._file_turn(digest, seconds) if self.file else self._advisory_turn(digest, seconds)
        if held is None:
            raise Busy(f"Another process is still at work on {name}.")
        with held:
            yield

    def damage(self) -> str | None:
        """What SQLite's own check finds. A PostgreSQL server looks after itself."""
        with self.read() as connection:
            found = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one() if self.file else "ok"
        return None if found == "ok" else " ".join(found.split())

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()

    def _file_turn(self, digest: bytes, seconds: float) -> ExitStack | None:
        assert self.file
        folder = self.file.with_name("locks")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(Timeout), ExitStack() as held:
            held.enter_context(FileLock(folder / digest.hex(), timeout=seconds, poll_interval=0.01))
            return held.pop_all()
        return None

    def _advisory_turn(self, digest: bytes, seconds: float) -> ExitStack | None:
        attempt = sa.select(sa.func.pg_try_advisory_xact_lock(sa.cast(int.from_bytes(digest) >> 1, sa.BigInteger)))
        deadline = time.monotonic() + seconds
        while True:
            with ExitStack() as held:
                connection = self._open().connect()
                held.callback(_release, connection)
                if connection.scalar(attempt):
                    return held.pop_all()
            if time.monotonic() >= deadline:
                return None
            time.sleep(0.02)

    def _open(self) -> sa.Engine:
        with self._opening:
            if self._engine is None:
                self._engine = self._open_sqlite(self.file) if self.file else self._open_postgresql()
            return self._engine

    def _open_sqlite(self, file: Path) -> sa.Engine:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        options = {"timeout": BUSY_SECONDS, "isolation_level": None}
        engine = sa.create_engine(self._url, connect_args=options, **engines.OPTIONS)
        sa.event.listen(engine, "connect", engines.prepare_sqlite)
        # Switching to WAL does not wait for other connections, so two first starts go one by one.
        with FileLock(file.with_suffix(".lock"), timeout=BUSY_SECONDS):
            if not file.exists():
                file.touch(mode=0o600)
            return self._migrated(engine)

    def _open_postgresql(self) -> sa.Engine:
        engine = sa.create_engine(
            self._url, pool_pre_ping=True, connect_args=engines.POSTGRESQL_OPTIONS, **engines.OPTIONS
        )
        sa.event.listen(engine, "connect", engines.prepare_postgresql)
        return self._migrated(engine)

    def _migrated(self, engine: sa.Engine) -> sa.Engine:
        try:
            with engine.begin() as connection:
                version = _version(connection)
                self._refuse_newer(version)
                if version < HEAD:
                    _upgrade(connection)
        except BaseException:
            engine.dispose()
            raise
        return engine

    def _refuse_newer(self, version: str) -> None:
        if version > HEAD:
            raise PrecedentError(
                f"The ledger at {self.place} has format {version}, from a newer Precedent; this one "
                f"reads up to {HEAD}. Upgrade Precedent. The ledger was not changed."
            )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DatabaseError, sa.exc.TimeoutError, OSError) as error:
            cause = getattr(error, "orig", error)
            ours = isinstance(error, sa.exc.IntegrityError | sa.exc.ProgrammingError)
            if ours and getattr(cause, "sqlstate", None) != engines.NOT_PERMITTED:
                error.args = (str(error).partition("\n")[0],)  # PostgreSQL's further lines quote the row
                raise error from None
            said = str(cause).strip().partition("\n")[0].rstrip(".")
            mend, hint = engines.mend(cause, sqlite=self.file is not None)
            raise PrecedentError(f"The ledger at {self.place} cannot be used: {said}. {mend}", hint) from None


def now() -> datetime:
    return clock.now()


def chunks(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Pieces small enough for an IN list."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _release(connection: sa.Connection) -> None:
    with suppress(sa.exc.DBAPIError):  # a lost connection has let go already
        connection.close()


def _version(connection: sa.Connection) -> str:
    if not sa.inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.scalar(sa.text(_VERSION)) or "")


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    engines.take_turn(connection)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
