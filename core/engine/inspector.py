"""Looking into memory: its records, what Hindsight holds for each, and what Hindsight has made of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.engine.answers import reports
from core.engine.callers import Caller
from core.engine.kinds import AT_EVERY_DESK, DESK_OF, body_of, readable_kinds
from core.engine.records import get_record, revisions
from core.engine.registry import listing
from core.evidence.findings import Findings
from core.evidence.records import Record
from core.ledger import browsing
from core.ledger.browsing import Indexing, Line, Scope, Search
from core.ledger.outbox import Outbox
from core.ledger.records import Records, Revision, record_id
from core.ledger.reports import ReportLine
from core.memory import learned
from core.memory.learned import Fact
from core.memory.worker import Missing

PAGE_SIZE = 50
_MOST_SENTENCES = 30


@dataclass(frozen=True)
class SearchResult:
    lines: list[Line]
    total: int


@dataclass(frozen=True)
class Inspected:
    record: Record[Any]
    revisions: list[Revision]
    indexing: Indexing
    refusal: str
    cited_by: list[ReportLine]


@dataclass(frozen=True)
class Insight:
    """An observation or a mental model of Hindsight's, as far as its source records bear it out."""

    form: str
    name: str
    text: str
    withheld: int
    records: list[Record[Any]]


def scope(caller: Caller, desk: str | None = None, kind: str | None = None) -> Scope:
    desks = [name for name in caller.require_any("viewer") if not desk or name == listing(desk).name]
    kinds = [name for name in readable_kinds(caller) if name in AT_EVERY_DESK or DESK_OF[name] in desks]
    return Scope([name for name in kinds if not kind or name == body_of(kind).kind], AT_EVERY_DESK, desks)


def search_records(caller: Caller, wanted: Search, page: int = 1, size: int = PAGE_SIZE) -> SearchResult:
    within, workspace = scope(caller, wanted.desk, wanted.kind), caller.existing_workspace()
    if not workspace:
        return SearchResult([], 0)
    return SearchResult(*browsing.search(workspace, within, wanted, size, (page - 1) * size))


def inspect(caller: Caller, kind: str, key: str) -> Inspected:
    found, workspace = get_record(caller, kind, key), caller.required_workspace()
    state = browsing.indexing(workspace, record_id(workspace, kind, key))
    return Inspected(found, revisions(caller, kind, key), *state, reports(caller, citing=(kind, key)))


def hindsight_facts(caller: Caller, kind: str, key: str) -> list[Fact]:
    """What Hindsight holds for a record at this moment. Raises MemoryUnavailable where it cannot be asked."""
    get_record(caller, kind, key)
    workspace = caller.required_workspace()
    try:
        return learned.facts(caller.services.memory.bank(workspace, caller.waits), record_id(workspace, kind, key))
    except Missing:
        return []


def insights(caller: Caller) -> list[Insight]:
    """None is shown that rests on a record which was withdrawn, is being indexed again, or is not the caller's.

    Those in the same words are one, with the records of all.
    """
    within, workspace = scope(caller), caller.existing_workspace()
    if not workspace or Outbox(workspace).holds_a_change([]):
        return []
    try:
        made = learned.generated(caller.services.memory.bank(workspace, caller.waits))
    except Missing:
        return []
    if Outbox(workspace).holds_a_change(list({id for item in made for id in item.records})):
        return []
    shown: dict[tuple[str, str, str], Insight] = {}
    for item in made:
        sources = records_behind(caller, within, item.records)
        if sources and len(sources) == len(item.records):
            findings = Findings()
            findings.add_reflection(item.text, list(sources.values()), item.form, _MOST_SENTENCES)
            text = " ".join(claim.text for claim in findings.claims)
            one = shown.setdefault(
                (item.form, item.name, text), Insight(item.form, item.name, text, findings.withheld, [])
            )
            one.records.extend([record for record in sources.values() if record not in one.records])
    return list(shown.values())


def records_behind(caller: Caller, within: Scope, ids: Sequence[str]) -> dict[str, Record[Any]]:
    workspace = caller.required_workspace()
    lines = browsing.behind(workspace, within, ids)
    found: dict[str, Record[Any]] = {}
    for kind in {line.kind for line in lines.values()}:
        found |= Records(workspace).resolve(body_of(kind), [id for id, line in lines.items() if line.kind == kind])
    return found
