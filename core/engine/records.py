"""Listing, withdrawing, restoring and erasing records."""

from typing import Any

from core.engine import answers
from core.engine.callers import Caller
from core.engine.kinds import AT_EVERY_DESK, DESK_OF, body_of, desk_of, readable_kinds, role_to_change
from core.errors import BadInput
from core.evidence.mappings import SavedMapping
from core.evidence.readings import Confirmation
from core.evidence.records import Record
from core.evidence.roles import Role
from core.ledger import grants
from core.ledger.changes import changing
from core.ledger.records import Records, Revision, no_such_record
from core.ledger.workspaces import all_workspaces


def workspaces(caller: Caller) -> list[str]:
    """Those that the caller holds a role in."""
    names = [workspace.name for workspace in all_workspaces(caller.services.database)]
    if caller.roles is None:
        return names
    theirs = {grant.workspace for grant in grants.held(caller.services.database, person=caller.actor)}
    return [name for name in names if name in theirs]


def create_workspace(caller: Caller) -> str:
    """Make the caller's workspace if it is new, and return its name as stored."""
    caller.require_administrator()
    return caller.open_workspace().name


def record_counts(caller: Caller) -> dict[str, int]:
    kinds, workspace = readable_kinds(caller), caller.existing_workspace()
    counts = Records(workspace).count_kinds() if workspace else {}
    if caller.roles is not None:
        counts |= {kind: len(records(caller, kind)) for kind in AT_EVERY_DESK}
    return {kind: count for kind, count in counts.items() if count and kind in kinds}


def desks_in_use(caller: Caller) -> list[str]:
    """Those of the caller's that hold a record. The others need not even be imported."""
    holding = {DESK_OF.get(kind) for kind in record_counts(caller)}
    return [desk for desk in caller.desks() if desk in holding]


def records(caller: Caller, kind: str | None = None, retracted: bool = False) -> list[Record[Any]]:
    """The records that count, or with `retracted` those that no longer do. Latest first within a kind."""
    kinds, workspace = readable_kinds(caller), caller.existing_workspace()
    if kind and body_of(kind).kind not in kinds:
        caller.require("viewer", DESK_OF[kind])
    if not workspace:
        return []
    listed = [name for name in kinds if name != SavedMapping.kind]  # how files were read is listed on request
    present = Records(workspace).count_kinds(retracted)
    bodies = [body_of(name) for name in ([kind] if kind else listed) if name in present]
    found = [record for body in bodies for record in Records(workspace).find(body, retracted=retracted)]
    return [record for record in found if caller.may("viewer", desk_of(record.body))]


def get_record(caller: Caller, kind: str, key: str, role: Role = "viewer") -> Record[Any]:
    """One record, retracted or not, if the caller holds this role at its desk."""
    body = body_of(kind)
    caller.require_any(role)
    if kind in DESK_OF:
        caller.require(role, DESK_OF[kind])
    workspace = caller.required_workspace()
    if (found := Records(workspace).get(body, key)) is None:
        raise no_such_record(workspace, kind, key)
    caller.require(role, desk_of(found.body))
    return found


def revisions(caller: Caller, kind: str, key: str) -> list[Revision]:
    get_record(caller, kind, key)
    return Records(caller.required_workspace()).revisions(kind, key)


def retract(caller: Caller, kind: str, key: str, why: str) -> Record[Any]:
    """It stops counting at once, whether or not Hindsight can be told yet."""
    changeable(caller, kind, key, role_to_change(kind))
    if not why.strip():
        raise BadInput("Say why the record is retracted.")
    return _set_retracted(caller, kind, key, True, why.strip())


def unretract(caller: Caller, kind: str, key: str, why: str = "") -> Record[Any]:
    changeable(caller, kind, key, role_to_change(kind))
    return _set_retracted(caller, kind, key, False, why.strip())


def changeable(caller: Caller, kind: str, key: str, role: Role) -> Record[Any]:
    found = get_record(caller, kind, key, role)
    if not found.body.retractable:
        raise BadInput(f"Records of the kind {kind} are an audit trail, and cannot be retracted or changed here.")
    return found


def _set_retracted(caller: Caller, kind: str, key: str, retracted: bool, why: str) -> Record[Any]:
    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.set_retracted(body_of(kind), key, retracted, why)
    return with_its_reports(caller, get_record(caller, kind, key))


def with_its_reports(caller: Caller, changed: Record[Any]) -> Record[Any]:
    """A confirmation is part of its case, so the saved reports on that case are worked out again."""
    if isinstance(changed.body, Confirmation):
        for saved in answers.reports_on(caller, changed.body.desk, {changed.body.scope}):
            answers.answer_again(caller, saved.case, saved.report)
    return changed
