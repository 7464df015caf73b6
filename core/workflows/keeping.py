"""Listing, withdrawing and restoring records."""

from typing import Any

from core.errors import BadInput
from core.evidence.records import Record
from core.ledger.changes import changing
from core.ledger.records import Records, Revision
from core.ledger.workspaces import all_workspaces
from core.workflows.kinds import KINDS, body_of
from core.workflows.wiring import Caller


def workspaces(caller: Caller) -> list[str]:
    return [workspace.name for workspace in all_workspaces(caller.services.database)]


def create_workspace(caller: Caller) -> str:
    """Make the caller's workspace if it is new, and return its name as stored."""
    return caller.open_workspace().name


def record_counts(caller: Caller) -> dict[str, int]:
    workspace = caller.existing_workspace()
    return Records(workspace).count_kinds() if workspace else {}


def records(caller: Caller, kind: str | None = None, retracted: bool = False) -> list[Record[Any]]:
    """The records that count, or with `retracted` those that no longer do. Latest first within a kind."""
    bodies = [body_of(name) for name in ([kind] if kind else KINDS)]
    workspace = caller.existing_workspace()
    return [r for body in bodies for r in Records(workspace).find(body, retracted=retracted)] if workspace else []


def revisions(caller: Caller, kind: str, key: str) -> list[Revision]:
    return Records(caller.required_workspace()).revisions(body_of(kind).kind, key)


def retract(caller: Caller, kind: str, key: str, why: str) -> Record[Any]:
    """It stops counting at once, whether or not Hindsight can be told yet."""
    if not why.strip():
        raise BadInput("Say why the record is retracted.")
    return _set_retracted(caller, kind, key, True, why.strip())


def unretract(caller: Caller, kind: str, key: str, why: str = "") -> Record[Any]:
    return _set_retracted(caller, kind, key, False, why.strip())


def _set_retracted(caller: Caller, kind: str, key: str, retracted: bool, why: str) -> Record[Any]:
    body, workspace = body_of(kind), caller.required_workspace()
    if not body.retractable:
        raise BadInput(f"Records of the kind {kind} are an audit trail, and cannot be retracted.")
    with changing(workspace, caller.actor) as changes:
        changes.set_retracted(body, key, retracted, why)
    record = Records(workspace).get(body, key)
    assert record
    return record
