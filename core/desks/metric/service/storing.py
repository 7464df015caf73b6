"""One record, stored in a person's name."""

from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.records import B, Draft, Record
from core.ledger.changes import changing
from core.ledger.records import Records


def store(caller: Caller, key: str, body: B, why: str, *, restore: bool = False) -> Record[B]:
    """`restore` lets it take the place of a retracted record."""
    workspace = caller.open_workspace()
    before = Records(workspace).get(type(body), key)
    if before and before.retracted and not restore:
        raise BadInput(f"{key} is retracted. Restore it first, among the {body.kind}.")
    with changing(workspace, caller.actor) as changes:
        if before and before.retracted:
            changes.set_retracted(type(body), key, False, why)
        if changes.save([Draft(key, body, f"an entry by {caller.actor}")], why).erased:
            raise BadInput(f"The record {key} was erased, and cannot be made again.")
    saved = Records(workspace).get(type(body), key)
    assert saved
    return saved
