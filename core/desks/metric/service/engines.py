"""Where queries run. Each is written once, for DuckDB, and sqlglot rewrites it for a warehouse."""

import json
import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from core import settings
from core.desks.metric.case.inquiry import Inquiry, Kind, Table
from core.desks.metric.reading.sql import kind_of, literal, quote
from core.desks.metric.reading.tables.scratch import scratch_folder
from core.desks.metric.rules.engine import OpenEngine, Rows
from core.errors import BadInput
from core.evidence.redaction import MASK, redact

CONNECTIONS = "connections.json"
STATEMENT_SECONDS = 600


class SqlEngine(ABC):
    dialect = "duckdb"
    is_embedded = False

    def written(self, sql: str) -> str:
        """DuckDB's SQL in this engine's dialect."""
        if self.dialect == "duckdb":
            return sql
        import sqlglot

        return sqlglot.transpile(sql, read="duckdb", write=self.dialect)[0]

    def ask(self, sql: str) -> Rows:
        return self.run(self.written(sql))

    @abstractmethod
    def run(self, sql: str) -> Rows:
        """SQL that is already in this engine's dialect."""

    @abstractmethod
    def columns(self, table: str) -> dict[str, Kind]: ...

    def casts(self, table: str) -> dict[str, str]:
        """Its columns of the types that `Table.casts` is for."""
        return {}

    @abstractmethod
    def close(self) -> None: ...


def home_of(named: str) -> Path:
    """A restored backup may live in another folder than the one in which a case was asked."""
    return Path(named) if named and Path(named).is_dir() else settings.load().home


def file_of(table: Table, home: str) -> Path:
    return Path(table.path) if Path(table.path).is_absolute() else home_of(home) / table.path


def stored_connections(home: Path) -> dict[str, str]:
    """Each address under `workspace id/name`."""
    try:
        return dict(json.loads((home / CONNECTIONS).read_text("utf-8")))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError):
        raise BadInput(f"{home / CONNECTIONS} cannot be read. Mend it or delete it.") from None


def open_engine(table: Table, home: str) -> SqlEngine:
    if not table.connection:
        path = file_of(table, home)
        if not path.is_file():
            raise BadInput(f"The table {table.name} is no longer kept. Give the file again.")
        return Embedded(table.name, path)
    name = table.connection.partition("/")[2]
    if not (address := stored_connections(home_of(home)).get(table.connection)):
        raise BadInput(f"There is no connection {name}. A manager can add it.")
    return warehouse(name, address)


def engines_for(case: Inquiry) -> OpenEngine:
    return partial(open_engine, home=case.home)


def warehouse(name: str, address: str) -> SqlEngine:
    if re.match(r"postgres(?:ql)?://", address):
        return PostgreSQL(name, address)
    if re.match(r"sc://|local(?:\[(?:\d+|\*)\])?$", address):
        return Spark(name, address)
    raise BadInput(
        "An address is postgresql://USER:PASSWORD@HOST/DATABASE, sc://HOST:PORT for Spark Connect, or local."
    )


class Embedded(SqlEngine):
    is_embedded = True

    def __init__(self, name: str, path: Path) -> None:
        import duckdb

        self._name = name
        try:
            self._cursor = _locked(path).cursor()
            source = f"read_parquet({literal(path)}, hive_partitioning = false)"
            self._cursor.execute(f"CREATE TEMP VIEW {quote(name)} AS FROM {source}")
        except duckdb.Error as error:
            raise BadInput(f"{name} cannot be read: {_first_line(error)}") from None

    def run(self, sql: str) -> Rows:
        import duckdb

        try:
            rows: Rows = self._cursor.execute(sql).fetchall()
        except duckdb.Error as error:
            raise BadInput(f"{self._name} cannot be queried: {_first_line(error)}") from None
        return rows

    def columns(self, table: str) -> dict[str, Kind]:
        return {name: kind_of(kind) for name, kind, *_ in self.run(f"DESCRIBE {table}")}

    def close(self) -> None:
        self._cursor.close()


@lru_cache(maxsize=4)
def _locked(path: Path) -> Any:
    """A database that can read this one file and nothing else, and cannot be talked out of that."""
    import duckdb

    spill = scratch_folder() / f"spill-{secrets.token_hex(6)}"
    database = duckdb.connect(
        config={"memory_limit": "700MB", "temp_directory": str(spill), "autoinstall_known_extensions": False}
    )
    database.execute(
        f"SET allowed_paths = [{literal(path)}]; SET enable_external_file_cache = false; "
        "SET enable_external_access = false; SET lock_configuration = true"
    )
    return database


class PostgreSQL(SqlEngine):
    dialect = "postgres"

    def __init__(self, name: str, address: str) -> None:
        import psycopg

        self._name, self._address = name, address
        try:
            self._connection = psycopg.connect(address, autocommit=True, connect_timeout=10)
        except psycopg.Error:
            raise BadInput(
                f"The connection {name} cannot be opened. Check that the server is up, and its address and password."
            ) from None
        self._execute(
            "SET default_transaction_read_only = on; SET TIME ZONE 'UTC'; SET standard_conforming_strings = on; "
            f"SET statement_timeout = '{STATEMENT_SECONDS}s'"
        )

    def run(self, sql: str) -> Rows:
        return list(self._execute(sql).fetchall())

    def columns(self, table: str) -> dict[str, Kind]:
        described = self._execute(f"SELECT * FROM {table} LIMIT 0").description
        return {column.name: self._kind(column.type_code) for column in described}

    def casts(self, table: str) -> dict[str, str]:
        types = self._connection.adapters.types
        odd = {types["float4"].oid: "real", types["money"].oid: "money"}
        described = self._execute(f"SELECT * FROM {table} LIMIT 0").description
        return {column.name: odd[column.type_code] for column in described if column.type_code in odd}

    def _kind(self, code: int) -> Kind:
        known = self._connection.adapters.types.get(code)
        if known is None:  # the database's own, such as an enum
            return "text"
        return kind_of(known.name) if known.oid == code else "other"  # an array has a code of its own

    def close(self) -> None:
        self._connection.close()

    def _execute(self, sql: str) -> Any:
        import psycopg

        try:
            return self._connection.execute(sql.encode())
        except psycopg.Error as error:
            raise _refused(self._name, self._address, error) from None


class Spark(SqlEngine):
    dialect = "spark"

    def __init__(self, name: str, address: str) -> None:
        try:
            from pyspark.sql import SparkSession

            # The general builder would switch the whole process to Connect, and break local mode.
            from pyspark.sql.connect.session import SparkSession as ConnectSession
        except ImportError:
            raise BadInput(
                "Spark needs its optional extra, which is not installed.", "Use: pip install 'precedent-desk[spark]'"
            ) from None
        self._name, self._address = name, address
        self._remote = address.startswith("sc://")
        try:
            if self._remote:
                self._session = ConnectSession.builder.remote(address).create()
                self._session.client.set_retry_policies([])  # or a server that is down is tried for ten minutes
            else:
                local = SparkSession.builder.master(address).config("spark.ui.enabled", "false")
                for setting in ("spark.driver.host", "spark.driver.bindAddress"):
                    local = local.config(setting, "127.0.0.1")
                self._session = local.config("spark.sql.warehouse.dir", str(scratch_folder() / "spark")).getOrCreate()
            self._session.conf.set("spark.sql.session.timeZone", "UTC")
            self._session.conf.set("spark.sql.variable.substitute", "false")  # it would expand ${...} in users' text
        except Exception:
            raise BadInput(
                f"The connection {name} cannot be opened. Check its address, and that Spark is up."
            ) from None

    def written(self, sql: str) -> str:
        """Left to itself, sqlglot asks Spark for an approximate percentile."""
        import sqlglot

        tree = sqlglot.parse_one(sql, read="duckdb")
        for found in list(tree.find_all(sqlglot.exp.PercentileCont)):
            found.replace(sqlglot.exp.Anonymous(this="PERCENTILE", expressions=[found.this, found.expression]))
        return tree.sql(self.dialect)

    def run(self, sql: str) -> Rows:
        try:
            return [tuple(row) for row in self._session.sql(sql).collect()]
        except Exception as error:
            raise _refused(self._name, self._address, error) from None

    def columns(self, table: str) -> dict[str, Kind]:
        return {name: "instant" if kind == "timestamp" else kind_of(kind) for name, kind in self._types(table)}

    def casts(self, table: str) -> dict[str, str]:
        return {name: "real" for name, kind in self._types(table) if kind == "float"}

    def _types(self, table: str) -> Sequence[tuple[str, str]]:
        try:
            types: Sequence[tuple[str, str]] = self._session.sql(self.written(f"SELECT * FROM {table}")).dtypes
        except Exception as error:
            raise _refused(self._name, self._address, error) from None
        return types

    def close(self) -> None:
        if self._remote:
            self._session.stop()


def _refused(name: str, address: str, error: Exception) -> BadInput:
    message = _first_line(error).replace(address, MASK)
    private = [*re.findall(r"(?:token|password)=([^;&]+)", address), urlsplit(address.partition(";")[0]).password or ""]
    for secret in filter(None, private):
        message = message.replace(secret, MASK).replace(unquote(secret), MASK)
    return BadInput(f"The connection {name} refused a query: {redact(message)}")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]
