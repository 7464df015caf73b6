"""The one place where settings become services."""

import atexit
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from core import settings as settings_module
from core.engine.registry import DESKS
from core.errors import BadInput, Forbidden
from core.evidence.records import B, Body, Record
from core.evidence.report import Origin
from core.evidence.roles import Role, covers
from core.ledger import grants
from core.ledger.database import Database
from core.ledger.records import Records
from core.ledger.workspaces import Workspace, checked_name, ensure_workspace, find_workspace
from core.llm.model import Model
from core.llm.provider import Provider
from core.memory.embedded.server import EmbeddedServer
from core.memory.remote import RemoteServer
from core.memory.service import Memory
from core.settings import GROQ_URL, Settings

DEFAULT_WORKSPACE = "default"


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    memory: Memory
    model: Model | None


@dataclass(frozen=True)
class Caller:
    """Who acts, and in which workspace. Every call in core.api takes one."""

    services: Services
    workspace: str
    actor: str
    waits: bool
    # A signed-in person's role at each desk of this workspace. None for an administrator, and at the command line.
    roles: Mapping[str, Role] | None = None
    signed_in: bool = False

    def may(self, role: Role, desk: str) -> bool:
        return self.roles is None or covers(self.roles.get(desk), role)

    def require(self, role: Role, desk: str) -> None:
        """A viewer reads, an analyst asks and records, and a manager changes what the desk goes by."""
        if not self.may(role, desk):
            raise Forbidden(f"That takes the role {role} at the {desk} desk of {self.workspace}. Ask a manager.")

    def require_administrator(self) -> None:
        if self.roles is not None:
            raise Forbidden("Only an administrator of this installation may do that.")

    def desks(self, role: Role = "viewer") -> list[str]:
        """Those at which this person holds the role. With none, nothing of the workspace is theirs to see."""
        return [desk.name for desk in DESKS if self.may(role, desk.name)]

    def require_any(self, role: Role) -> list[str]:
        if desks := self.desks(role):
            return desks
        raise Forbidden(f"That takes the role {role} in {self.workspace}. Ask a manager.")

    @property
    def origin(self) -> Origin:
        return Origin(self.services.settings.home, self.workspace)

    def files(self) -> Path:
        """For what belongs to the workspace and is too large for the ledger. A backup holds this folder."""
        return self.services.settings.home / "files" / self.open_workspace().id

    def existing_workspace(self) -> Workspace | None:
        return find_workspace(self.services.database, self.workspace)

    def open_workspace(self) -> Workspace:
        return ensure_workspace(self.services.database, self.workspace, self.actor)

    def required_workspace(self) -> Workspace:
        if found := self.existing_workspace():
            return found
        raise BadInput(f"The workspace {self.workspace} holds nothing yet. Check its name.")


def stored(caller: Caller, kind: type[B], label: str | None = None, limit: int | None = None) -> list[Record[B]]:
    """The records that count, latest first; none before the workspace is made. It checks no role."""
    workspace = caller.existing_workspace()
    return Records(workspace).find(kind, label, limit) if workspace else []


def label_counts(caller: Caller, kind: type[Body], prefix: str) -> dict[str, int]:
    workspace = caller.existing_workspace()
    return Records(workspace).count_labels(kind, prefix) if workspace else {}


_wired: dict[Path, Services] = {}
_wiring = threading.Lock()


def connect(
    workspace: str = DEFAULT_WORKSPACE, actor: str | None = None, home: Path | str | None = None, wait: bool = True
) -> Caller:
    """With `wait`, a call waits for memory to start and to catch up. Without, it answers at once and says so."""
    services = wire(Path(home) if home else None)
    return Caller(services, checked_name(workspace), (actor or "").strip() or services.settings.user, wait)


def connect_as(
    person: str, workspace: str = DEFAULT_WORKSPACE, home: Path | str | None = None, wait: bool = True
) -> Caller:
    """For someone whose sign-in you have checked. They may do what their roles allow at this moment."""
    person = person.strip().lower()
    caller = replace(connect(workspace, person, home, wait), signed_in=True)
    if caller.services.settings.is_administrator(person):
        return caller
    found = caller.existing_workspace()
    theirs = grants.held(caller.services.database, found, person) if found else []
    return replace(caller, roles={grant.desk: grant.role for grant in theirs if grant.role})


def wire(home: Path | None = None) -> Services:
    """The services for the settings as they are now. They are kept until the settings change."""
    settings = settings_module.load(home)
    with _wiring:
        before = _wired.get(settings.home)
        if before is None or before.settings != settings:
            same_ledger = before and before.settings.database_url == settings.database_url
            url = settings.database_url and settings.database_url.get_secret_value()
            database = before.database if before and same_ledger else Database(settings.home, url or None)
            _wired[settings.home] = Services(settings, database, _memory(settings), model_for(settings))
        return _wired[settings.home]


@atexit.register  # closing empties SQLite's log into the ledger's own file
def disconnect() -> None:
    """Close every connection to a ledger. The next call opens its own again."""
    with _wiring:
        while _wired:
            _wired.popitem()[1].database.close()


def model_for(settings: Settings) -> Model | None:
    if not settings.llm_url and not settings.groq_key:
        return None
    provider = Provider(settings.llm_url or GROQ_URL, settings.model_key)
    return Model(provider, settings.model_names, settings.llm_token_budget, settings.llm_deadline)


def _memory(settings: Settings) -> Memory:
    key = settings.hindsight_key.get_secret_value() if settings.hindsight_key else None
    server = RemoteServer(settings.hindsight_url, key) if settings.hindsight_url else EmbeddedServer(settings)
    return Memory(server, settings.home / "memory", settings.memory_timeout, body_of=_body_of)


def _body_of(kind: str) -> type[Body]:
    from core.engine.kinds import body_of  # which imports this module

    return body_of(kind)
