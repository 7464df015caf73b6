"""The DuckDB that converts files, and its folder."""

import atexit
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from core.ledger import scratch

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@cache
def scratch_folder() -> Path:
    """Its owner's alone, and gone when the process ends."""
    until_exit = ExitStack()
    atexit.register(until_exit.close)
    return until_exit.enter_context(scratch.scratch_folder())


def converter() -> "DuckDBPyConnection":
    """It runs no text of a user's. Queries that hold some run in a locked database of their own."""
    return _database().cursor()


@cache
def _database() -> "DuckDBPyConnection":
    import duckdb

    spill = str(scratch_folder() / "spill")
    return duckdb.connect(
        config={"memory_limit": "768MB", "temp_directory": spill, "autoinstall_known_extensions": False}
    )
