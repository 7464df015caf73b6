"""Empty databases on the real PostgreSQL that the tests' Hindsight runs on."""

import contextlib
import json
import uuid

import psycopg


def server_of(hindsight):
    """Its address, with the password."""
    password = json.loads((hindsight.files.folder / "cluster.json").read_text())["password"]
    words = hindsight.files.read().postgres.running().cmdline()
    port = next(word for word in words if word.startswith("--port="))[7:]
    return f"postgresql://postgres:{password}@127.0.0.1:{port}"


def new_database(hindsight):
    address = f"{server_of(hindsight)}/t{uuid.uuid4().hex}"
    _administer(address, "CREATE DATABASE {} TEMPLATE template0")
    return address


@contextlib.contextmanager
def empty_database(hindsight):
    address = new_database(hindsight)
    try:
        yield address
    finally:
        _administer(address, "DROP DATABASE {} WITH (FORCE)")


def _administer(address, statement):
    server, _, name = address.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(statement.format(name))
