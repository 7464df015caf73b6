"""Named connections to warehouses. Their addresses stay in one file that only the home's owner can read."""

import json
import re
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from core import settings
from core.desks.metric.service.engines import CONNECTIONS, stored_connections, warehouse
from core.engine.callers import Caller
from core.errors import BadInput, Forbidden


def add_connection(caller: Caller, name: str, address: str) -> None:
    """Name a warehouse. Its address is tried before it is stored."""
    _require_command_line(caller)
    if not re.fullmatch(r"[\w-]{1,60}", name):
        raise BadInput("A connection's name has up to 60 letters, digits, dashes and underscores.")
    with closing(warehouse(name, address.strip())) as engine:
        engine.run("SELECT 1")
    _change(caller, f"{caller.open_workspace().id}/{name}", address.strip())


def remove_connection(caller: Caller, name: str) -> None:
    """Forget a warehouse's address."""
    _require_command_line(caller)
    _change(caller, connection_key(caller, name), None)


def connections(caller: Caller) -> list[str]:
    """The names of the workspace's connections, and nothing else of them."""
    caller.require("viewer", "metric")
    workspace = caller.existing_workspace()
    keys = (key.partition("/") for key in stored_connections(home(caller)))
    return sorted(name for owner, _, name in keys if workspace and owner == workspace.id)


def connection_key(caller: Caller, name: str) -> str:
    if name not in (known := connections(caller)):
        raise BadInput(
            f"There is no connection {name} (there are: {', '.join(known) or 'none'}).",
            "A manager adds one with: precedent metrics connect NAME",
        )
    return f"{caller.required_workspace().id}/{name}"


def home(caller: Caller) -> Path:
    return caller.services.settings.home


def _require_command_line(caller: Caller) -> None:
    caller.require("manager", "metric")
    if caller.signed_in:
        raise Forbidden("Connections are set at the command line of the machine that runs Precedent.")


def _change(caller: Caller, key: str, address: str | None) -> None:
    with FileLock(home(caller) / f"{CONNECTIONS}.lock"):
        stored = stored_connections(home(caller)) | {key: address}
        settings.write_private(home(caller) / CONNECTIONS, json.dumps({k: v for k, v in stored.items() if v}, indent=2))
