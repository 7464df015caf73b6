"""The supervisor's calls. Only `supervise` runs a command that someone typed, and no page calls it."""

import os
import shlex
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from core.desks.code.records import Crash, Patch, Service
from core.desks.code.supervisor.job import Job
from core.desks.code.supervisor.processes import is_alive
from core.desks.code.supervisor.store import Store
from core.desks.code.supervisor.supervisor import Outcome, Supervisor
from core.engine.callers import Caller, stored
from core.errors import BadInput
from core.evidence.records import B
from core.evidence.work import Waiting
from core.ledger.changes import changing
from core.settings import APP_FOLDER, child_environment

DESK = "code"
LATEST = 100  # crashes and patches in an overview
SAMPLE = APP_FOLDER / "seeds" / "code" / "service"
SAMPLE_FILE = "loader.py"


class Overview(BaseModel):
    """What the supervisor has seen in a workspace."""

    services: list[Service]
    crashes: list[Crash]  # the latest, latest first; so are the patches
    patches: list[Patch]


@dataclass(frozen=True)
class Rehearsal:
    """A run of the sample service."""

    outcome: Outcome
    steps: list[str]  # what the supervisor said, in order
    path: str
    source: str  # the file as it crashed
    healed_source: str
    fix: str  # the key of the fix that held, if one did


def supervise(caller: Caller, job: Job, *, say: Callable[[str], None] = lambda _: None) -> Outcome:
    """Runs the job until it ends well, needs a person or is interrupted. `say` is told of each step."""
    caller.require("manager", DESK)
    caller.require_administrator()
    return _supervisor(caller, job, caller.services.settings.home, say).run()


def rehearse(caller: Caller) -> Rehearsal:
    """Really supervises a copy of the bundled sample service. It heals if the workspace has a fix that fits."""
    caller.require("analyst", DESK)
    keyless = replace(caller, services=replace(caller.services, model=None))
    steps: list[str] = []
    with tempfile.TemporaryDirectory(prefix="precedent-rehearsal-") as scratch:
        folder = Path(scratch, "orders-loader")
        shutil.copytree(SAMPLE, folder, ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copyfile)
        folder.chmod(0o700)
        command, check = (sys.executable, SAMPLE_FILE), shlex.join([sys.executable, "check.py"])
        job = Job(command, check, folder, child_environment(), apply=True, name=folder.name, pipeline=True, quiet=True)
        outcome = _supervisor(keyless, job, Path(scratch, "home"), steps.append, id="orders-loader-sample").run()
        before, after = ((place / SAMPLE_FILE).read_text("utf-8") for place in (SAMPLE, folder))
    fix = next((patch.fix for patch in outcome.patches if patch.fix), "")
    return Rehearsal(outcome, [*steps, outcome.reason], SAMPLE_FILE, before, after, fix)


def overview(caller: Caller) -> Overview:
    """The supervised services, and the latest crashes and patches."""
    caller.require("viewer", DESK)
    crashes, patches = _latest(caller, Crash, LATEST), _latest(caller, Patch, LATEST)
    return Overview(services=_services(caller), crashes=crashes, patches=patches)


def waiting(caller: Caller) -> list[Waiting]:
    """For Home: the services that need a person."""
    caller.require("viewer", DESK)
    stopped = [service for service in _services(caller) if service.state == "needs_person"]
    return [Waiting(f"The service {one.name} is stopped and needs a person.", tab="Supervisor") for one in stopped]


def acknowledge(caller: Caller, service: str) -> Service:
    """Says that a person has seen to a stopped service, given by its id or its name. It starts nothing."""
    caller.require("analyst", DESK)
    found = [one for one in _services(caller) if service in (one.id, one.name) and one.state == "needs_person"]
    if len(found) != 1:
        choice = f"Give one of these ids: {', '.join(one.id for one in found)}." if found else ""
        none = BadInput(f"No service called {service} needs a person.", "List them with: precedent heals list")
        raise BadInput(choice) if choice else none
    seen = found[0].model_copy(update={"state": "stopped", "note": f"Seen by {caller.actor}. {found[0].note}"})
    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.revise(Service, seen.id, lambda _: seen, "seen to", caller.actor)
    return seen


def _supervisor(caller: Caller, job: Job, home: Path, say: Callable[[str], None], id: str = "") -> Supervisor:
    if os.name != "posix":
        raise BadInput("The supervisor needs process groups, which Windows lacks. Run it under WSL.")

    def store(workspace: str) -> Store:
        return Store(replace(caller, workspace=workspace).open_workspace(), caller.services.memory, caller.actor)

    return Supervisor(job, home, store(caller.workspace), store, caller.services.model, say, id)


def _latest(caller: Caller, kind: type[B], limit: int | None = None) -> list[B]:
    return [record.body for record in stored(caller, kind, limit=limit)]


def _services(caller: Caller) -> list[Service]:
    """As they are now: a supervisor that was killed could not say so."""

    def current(service: Service) -> Service:
        is_running = service.state in ("running", "on_trial")
        if not is_running or service.host != socket.gethostname() or is_alive(service.pid, service.born):
            return service
        note = "Its supervisor was killed."
        if service.state == "on_trial":
            note += " Its next start finishes or undoes the patch that was on trial."
        return service.model_copy(update={"state": "needs_person", "note": note})

    return [current(service) for service in _latest(caller, Service)]
