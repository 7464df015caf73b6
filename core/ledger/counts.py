"""Counts over a whole workspace, made by the database. No report is loaded, and no record's body is parsed whole."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from core.evidence.readings import Confirmation
from core.ledger.database import chunks
from core.ledger.schema import citations, labels, readings, records, reports, revisions
from core.ledger.workspaces import Workspace

Path = tuple[str, ...]  # to a field, through the fields that hold it


def any_labelled(workspace: Workspace, kind: str, prefix: str) -> bool:
    """Whether a record of the kind counts whose label starts so, or with no prefix any."""
    by_label = (labels.c.workspace_id == workspace.id) & (labels.c.kind == kind)
    which = by_label & labels.c.label.startswith(prefix, autoescape=True) if prefix else _counting(workspace, kind)
    return bool(_rows(workspace, sa.select(sa.exists().where(which)))[0][0])


def first_report(workspace: Workspace, desks: Sequence[str]) -> datetime | None:
    rows = _rows(workspace, _reports(workspace, desks, reports.c.created_at).order_by(reports.c.created_at).limit(1))
    return rows[0][0] if rows else None


def reports_between(workspace: Workspace, desks: Sequence[str], edges: Sequence[datetime]) -> Counter[tuple[str, int]]:
    """By desk, and by the place of the last edge before them."""
    return _between(workspace, _reports(workspace, desks, reports.c.desk, reports.c.created_at.label("at")), edges)


def questions_between(
    workspace: Workspace, desks: Sequence[str], edges: Sequence[datetime]
) -> Counter[tuple[str, int]]:
    """The readings that wait or that a person answered, each once, when it was first asked."""
    answered = _counting(workspace, Confirmation.kind)
    asked = readings.c.waits | readings.c.reading_id.in_(sa.select(records.c.key).where(answered))
    held = _reports(workspace, desks, readings.c.reading_id, reports.c.desk, reports.c.created_at.label("at"))
    desk = records.c.body["desk"].as_string()
    # One that was dropped has left its report, so only the answer tells of it.
    said = sa.select(records.c.key, desk, records.c.recorded_at).where(answered, desk.in_(desks))
    both = sa.union_all(held.select_from(readings.join(reports)).where(asked), said).subquery()
    first = sa.select(both.c.desk, sa.func.min(both.c.at).label("at")).group_by(both.c.desk, both.c.reading_id)
    return _between(workspace, first, edges)


def titles(workspace: Workspace, ids: Sequence[str]) -> dict[str, str]:
    query = sa.select(reports.c.id, reports.c.title)
    return {id: title for some in chunks(ids) for id, title in _rows(workspace, query.where(reports.c.id.in_(some)))}


def cases_citing(workspace: Workspace, ids: Sequence[str]) -> dict[str, int]:
    """By a record's or a belief's id. A case that was answered again under the same title counts once."""
    query = sa.select(citations.c.record_id, sa.func.count(reports.c.title.distinct()))
    query = query.select_from(citations.join(reports)).group_by(citations.c.record_id)
    pieces = (query.where(citations.c.record_id.in_(some)) for some in chunks(ids))
    return {id: count for piece in pieces for id, count in _rows(workspace, piece)}


def grouped(workspace: Workspace, kind: str, texts: Sequence[str], flag: str) -> Sequence[sa.Row[Any]]:
    """Each combination of these fields' values, followed by how many records have it."""
    fields = [records.c.body[name].as_string().label(name) for name in texts]
    each = sa.select(*fields, records.c.body[flag].as_boolean().label(flag))
    rows = each.where(_counting(workspace, kind)).subquery()
    return _rows(workspace, sa.select(*rows.c, sa.func.count()).group_by(*rows.c))


def as_added(workspace: Workspace, kind: str, path: Path) -> Sequence[sa.Row[Any]]:
    """When each record was added, and what one field held then."""
    query = sa.select(revisions.c.recorded_at, revisions.c.body[path]).select_from(revisions.join(records))
    return _rows(workspace, query.where(_counting(workspace, kind), revisions.c.revision == 1))


def ids_by_field(workspace: Workspace, kind: str, field: str) -> dict[str, str]:
    """By id, the field of each record that has it filled, retracted or not."""
    value = records.c.body[field].as_string()
    mine = (records.c.workspace_id == workspace.id) & (records.c.kind == kind)
    return {row[0]: row[1] for row in _rows(workspace, sa.select(records.c.id, value).where(mine, value.is_not(None)))}


def resting_on_beliefs(
    workspace: Workspace, kind: str, flag: str, paths: Sequence[Path], also: Collection[str]
) -> list[tuple[Sequence[Any], set[str]]]:
    """Of the records with the flag set whose `report` cites a belief, or one of `also`: some fields, and those ids."""
    query = sa.select(records.c.id, citations.c.record_id, *(records.c.body[path].as_string() for path in paths))
    query = query.select_from(records.join(citations, citations.c.report_id == records.c.body["report"].as_string()))
    cited = (citations.c.revision == 0) | citations.c.record_id.in_(also)
    fields: dict[str, Sequence[Any]] = {}
    ids: dict[str, set[str]] = defaultdict(set)
    flagged = query.where(_counting(workspace, kind), records.c.body[flag].as_boolean(), cited)
    for id, belief, *values in _rows(workspace, flagged):
        fields[id] = values
        ids[id].add(belief)
    return [(fields[id], ids[id]) for id in fields]


def _counting(workspace: Workspace, kind: str) -> sa.ColumnElement[bool]:
    return (records.c.workspace_id == workspace.id) & (records.c.kind == kind) & ~records.c.retracted


def _reports(workspace: Workspace, desks: Sequence[str], *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
    return sa.select(*columns).where(reports.c.workspace_id == workspace.id, reports.c.desk.in_(desks))


def _between(workspace: Workspace, dated: sa.Select[Any], edges: Sequence[datetime]) -> Counter[tuple[str, int]]:
    rows = dated.subquery()
    place = sa.case(*((rows.c.at >= edge, n) for n, edge in reversed(list(enumerate(edges)))))
    placed = sa.select(rows.c.desk, place.label("place")).where(rows.c.at >= edges[0]).subquery()
    counts = _rows(workspace, sa.select(*placed.c, sa.func.count()).group_by(*placed.c))
    return Counter({(desk, n): count for desk, n, count in counts})


def _rows(workspace: Workspace, query: sa.Select[Any]) -> Sequence[sa.Row[Any]]:
    with workspace.database.read() as connection:
        return connection.execute(query).all()
