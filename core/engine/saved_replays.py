"""Each desk's last replay, kept as a file of the workspace.

The file holds scores and hashes, and no record's words. Keys and titles are read from the ledger when it is opened, so
an erase has nothing to take out of it, even one that comes while the replay runs.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ValidationError

from core.engine.callers import Caller
from core.engine.contract import load_desk
from core.engine.snapshots import kinds_read_by
from core.evidence.digests import digest
from core.evidence.proof import Proof
from core.ledger.books import Books
from core.ledger.records import Records, record_id
from core.ledger.workspaces import Workspace
from core.memory.history import History

GONE = "[no longer on record]"
OUTDATED = "Records or thresholds have changed since this replay. Replay again for today's figures."


class _Saved(BaseModel):
    version: str
    proof: Proof


def history_version(workspace: Workspace, desk: str) -> str:
    """Changes with anything that a replay of this desk reads."""
    records = Records(workspace).version([kind.kind for kind in kinds_read_by(desk)])
    return digest(f"{records} {workspace.thresholds(desk)}")


def save(caller: Caller, proof: Proof, version: str) -> None:
    """In place of the one before, whole or not at all."""
    hashed = _renamed(proof, partial(_hash, caller.required_workspace()), lambda _key: "")
    path = _path(caller, proof.desk)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as unfinished:
        unfinished.write(_Saved(version=version, proof=hashed).model_dump_json().encode())
    Path(unfinished.name).replace(path)


def last_replay(caller: Caller, desk: str) -> Proof | None:
    """None where there is none, or its file cannot be read: another replay makes it anew."""
    plan = load_desk(desk).replay
    caller.require("analyst", desk)
    if not (plan and (workspace := caller.existing_workspace())):
        return None
    try:
        saved = _Saved.model_validate_json(_path(caller, desk).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    trials = plan.trials(History(workspace, caller.services.memory, caller.waits), Books(workspace))
    titles = {_hash(workspace, trial.key): trial.title for trial in trials}
    counting = (record for kind in kinds_read_by(desk) for record in Records(workspace).find(kind))
    keys = {_hash(workspace, record.key): record.key for record in counting}
    proof = _renamed(saved.proof, lambda id: keys.get(id, GONE), lambda id: titles.get(id, GONE))
    if saved.version != history_version(workspace, desk):
        proof.notes = [*proof.notes, OUTDATED]
    return proof


def _renamed(proof: Proof, key: Callable[[str], str], title: Callable[[str], str]) -> Proof:
    cases = [
        case.model_copy(
            update={"key": key(case.key), "title": title(case.key), "precedents": list(map(key, case.precedents))}
        )
        for case in proof.cases
    ]
    return proof.model_copy(update={"cases": cases, "leaks": list(map(key, proof.leaks))})


def _hash(workspace: Workspace, key: str) -> str:
    return record_id(workspace, "replayed", key)


def _path(caller: Caller, desk: str) -> Path:
    return caller.files() / "replays" / f"{desk}.json"
