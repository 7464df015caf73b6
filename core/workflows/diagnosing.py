"""Tries each part of the installation, and names the mend for one that fails."""

import shutil
import tempfile
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from core.errors import PrecedentError
from core.ledger.workspaces import all_workspaces
from core.llm.model import Question, Spent
from core.memory.banks import probe
from core.workflows.remembering import index, memory_status
from core.workflows.wiring import Caller

_LEAST_FREE_BYTES = 500 * 2**20


class Diagnosis(BaseModel):
    part: str
    ok: bool
    detail: str


class _Ready(BaseModel):
    ready: Literal["yes"]


def doctor(caller: Caller) -> list[Diagnosis]:
    found = [_tried(caller, "home", _home), _tried(caller, "ledger", _ledger), _tried(caller, "memory", _memory)]
    if all(part.ok for part in found):
        found.append(_tried(caller, "index", _index))
    return [*found, test_model(caller)]


def test_model(caller: Caller) -> Diagnosis:
    """One small call down the chain, in the form that the desks use."""
    return _tried(caller, "model", _model)


def _tried(caller: Caller, part: str, check: Callable[[Caller], str]) -> Diagnosis:
    try:
        return Diagnosis(part=part, ok=True, detail=check(caller))
    except PrecedentError as error:
        return Diagnosis(part=part, ok=False, detail=str(error))
    except OSError as error:
        return Diagnosis(part=part, ok=False, detail=f"{error}. Set PRECEDENT_HOME to a folder that you can write to.")


def _home(caller: Caller) -> str:
    home = caller.services.settings.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=home).close()
    free = shutil.disk_usage(home).free
    if free < _LEAST_FREE_BYTES:
        raise PrecedentError(f"{home} has only {free >> 20} MB free. Make room, or move PRECEDENT_HOME.")
    return f"{home}, with {free / 2**30:.0f} GB free."


def _ledger(caller: Caller) -> str:
    database = caller.services.database
    return f"{database.place}; workspaces: {len(all_workspaces(database))}."


def _memory(caller: Caller) -> str:
    memory = caller.services.memory
    return probe(memory.server.endpoint(caller.waits), memory.timeout)


def _index(caller: Caller) -> str:
    status = index(caller) if caller.waits and caller.existing_workspace() else memory_status(caller)
    if status.phase == "failed":
        raise PrecedentError(f"{status.waiting:,} records wait in the outbox. {status.detail}")
    if status.refused:
        raise PrecedentError(f"Hindsight refused {status.refused:,} records. Try again with: precedent reindex")
    return (
        f"{status.waiting:,} records are being indexed." if status.waiting else f"All of {caller.workspace} is indexed."
    )


def _model(caller: Caller) -> str:
    if (model := caller.services.model) is None:
        return "None is set, and every desk works without one. To add one, set GROQ_API_KEY or use Settings."
    return f"{model.ask(Question('Answer in JSON that you are ready.', _Ready), Spent()).model} answers."
