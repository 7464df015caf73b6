"""All the text that a workspace holds, as an erase reads and rewrites it within its transaction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from core.ledger.changes import Changes
from core.ledger.database import chunks
from core.ledger.records import record_id
from core.ledger.schema import citations, imports, records, reports, revisions

Ref = tuple[str, str]  # a record's kind and key
_AT_ONCE = 50  # reports, of which one may hold megabytes of code


@dataclass
class RecordText:
    """Of all its revisions, oldest first."""

    kind: str
    key: str
    since: datetime
    bodies: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # each revision's source, and why it was made
    authors: set[str] = field(default_factory=set)

    @property
    def reasons(self) -> list[str]:
        return self.notes[1::2]


@dataclass(frozen=True)
class ReportText:
    id: str
    desk: str
    author: str
    report: dict[str, Any]
    case: dict[str, Any]


def all_records(changes: Changes) -> dict[Ref, RecordText]:
    columns = [revisions.c[name] for name in ("recorded_at", "body", "source", "why", "author")]
    query = sa.select(records.c.kind, records.c.key, *columns).select_from(revisions.join(records))
    query = query.where(records.c.workspace_id == changes.workspace.id).order_by(revisions.c.revision)
    found: dict[Ref, RecordText] = {}
    for kind, key, at, body, source, why, author in changes.connection.execute(query):
        text = found.get((kind, key)) or found.setdefault((kind, key), RecordText(kind, key, at))
        text.bodies.append(body)
        text.notes += [source, why]
        text.authors.add(author)
    return found


def report_texts(changes: Changes, ids: Iterable[str] | None = None, desk: str | None = None) -> Iterator[ReportText]:
    """Oldest first. They may be rewritten meanwhile."""
    query = sa.select(reports.c.id).where(reports.c.workspace_id == changes.workspace.id)
    query = query.where(reports.c.desk == desk) if desk else query
    wanted = None if ids is None else set(ids)
    listed = changes.connection.scalars(query.order_by(reports.c.created_at))
    chosen = [id for id in listed if wanted is None or id in wanted]
    rows = sa.select(*(reports.c[name] for name in ("id", "desk", "author", "report", "input")))
    for start in range(0, len(chosen), _AT_ONCE):
        some = rows.where(reports.c.id.in_(chosen[start : start + _AT_ONCE])).order_by(reports.c.created_at)
        yield from [ReportText(*row) for row in changes.connection.execute(some)]


def citing(changes: Changes, refs: Iterable[Ref]) -> set[str]:
    ids = [record_id(changes.workspace, *ref) for ref in refs]
    queries = (sa.select(citations.c.report_id).where(citations.c.record_id.in_(some)) for some in chunks(ids))
    return {id for query in queries for id in changes.connection.scalars(query)}


def naming_as_near(changes: Changes, desk: str, keys: set[str]) -> set[str]:
    """The reports that list one of these keys among their precedents or their nearest records."""
    query = sa.select(reports.c.id, reports.c.report["memory"])
    rows = changes.connection.execute(
        query.where(reports.c.workspace_id == changes.workspace.id, reports.c.desk == desk)
    )
    return {id for id, memory in rows if keys & {*memory.get("precedents", ()), *memory.get("nearest", ())}}


def rewrite_report(changes: Changes, id: str, report: dict[str, Any], case: dict[str, Any]) -> None:
    clean = {"title": report["title"], "report": report, "input": case}
    changes.connection.execute(reports.update().where(reports.c.id == id).values(clean))


def imported_files(changes: Changes) -> list[tuple[str, str, str]]:
    """Each import's id, desk and file name."""
    query = sa.select(imports.c.id, imports.c.desk, imports.c.file)
    return list(changes.connection.execute(query.where(imports.c.workspace_id == changes.workspace.id)).tuples())
