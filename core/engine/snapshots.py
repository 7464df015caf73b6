"""A throwaway copy of a workspace that holds only what was known by some day.

A replay and a look at past beliefs both run in one, so the real workspace is never written to, and what lies in
the future is not filtered out but absent.
"""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from core.engine.callers import Caller
from core.engine.contract import load_desk
from core.engine.kinds import body_of
from core.engine.registry import listing
from core.errors import MemoryUnavailable
from core.evidence.beliefs import Review
from core.evidence.records import Body, Draft, Record, Standing
from core.evidence.rules import Rule
from core.ledger.changes import changing
from core.ledger.database import Database
from core.ledger.outbox import Outbox
from core.ledger.scratch import scratch_folder
from core.ledger.workspaces import Workspace, ensure_workspace


@dataclass(frozen=True)
class DatedRecord:
    """A record as it stood from one day on."""

    day: date
    record: Record[Any]


def kinds_read_by(desk: str) -> list[type[Body]]:
    listed = listing(desk)
    kinds: list[type[Body]] = [*load_desk(listed.name).kinds, *map(body_of, listed.shared_kinds), Rule, Review]
    return [kind for kind in dict.fromkeys(kinds) if kind.standing is not Standing.ASSESSMENT]


def became_known(record: Record[Any]) -> list[DatedRecord]:
    """An undated book was always there, an undated statement since it was recorded, and an undated outcome never."""
    body = record.body
    happened, outcome = body.happened_at(), body.outcome_at()
    if happened is None:
        days = {Standing.BOOK: date.min, Standing.STATEMENT: record.recorded_at.astimezone().date()}
        return [DatedRecord(days[body.standing], record)] if body.standing in days else []
    at_first = record.known_on(happened)
    assert at_first
    if not outcome or outcome <= happened:
        return [DatedRecord(happened, at_first)]
    if at_first == record:  # it cannot be told without its outcome
        return [DatedRecord(outcome, record)]
    return [DatedRecord(happened, at_first), DatedRecord(outcome, record)]


def scratch_id(workspace: Workspace, desk: str) -> str:
    """Always the same, so that a bank which a killed replay left in Hindsight can be found and deleted."""
    return str(uuid.uuid5(uuid.UUID(workspace.id), f"replay {desk}{workspace.restored_as or ''}"))


@contextmanager
def scratch(caller: Caller, desk: str, thresholds_of: date | None = None) -> Iterator[Caller]:
    source = caller.required_workspace()
    with scratch_folder() as folder:
        database, memory = Database(folder), replace(caller.services.memory, accounts=False)
        workspace = ensure_workspace(database, source.name, caller.actor, scratch_id(source, desk))
        try:
            workspace.set_thresholds(desk, source.thresholds(desk, thresholds_of), caller.actor)
            yield replace(caller, services=replace(caller.services, database=database, memory=memory))
        finally:
            if Outbox(workspace).indexed_in():
                with suppress(MemoryUnavailable):
                    memory.bank(workspace, wait=False).delete()
            database.close()


def learn(past: Caller, records: Iterable[Record[Any]]) -> None:
    if drafts := [Draft(record.key, record.body, record.source) for record in records]:
        with changing(past.required_workspace(), past.actor) as changes:
            changes.save(drafts, "became known")
