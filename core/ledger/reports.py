"""Saved reports, the cases that they answered, and their links to the records that they cite."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from core.errors import BadInput
from core.evidence.records import RecordRef
from core.evidence.report import Report, heading_of
from core.ledger.changes import Changes
from core.ledger.database import chunks, now
from core.ledger.records import record_id
from core.ledger.rows import Bulk
from core.ledger.schema import citations, readings, records, reports
from core.ledger.workspaces import Workspace

BELIEFS = "beliefs"  # a report cites a belief as if it were a record of this kind


@dataclass(frozen=True)
class ReportLine:
    id: str
    desk: str
    title: str
    verdict: str
    created_at: datetime
    author: str
    heading: str  # as the report itself shows its verdict
    marked: bool = False  # it cites a record that was retracted or erased since


def save_reports(changes: Changes, answered: Sequence[tuple[Report, BaseModel]]) -> None:
    """Store reports with their cases. One that is stored already is replaced: the model has added its part,
    or a person has checked a reading.
    """
    connection, workspace = changes.connection, changes.workspace
    for some in chunks(answered):
        ids = [report.id for report, _ in some]
        stored = sa.select(reports.c.id, reports.c.created_at).where(reports.c.id.in_(ids))
        first_saved = dict(connection.execute(stored).tuples().all())
        connection.execute(
            reports.delete().where(reports.c.id.in_(first_saved), reports.c.workspace_id == workspace.id)
        )
        rows = [
            report.model_dump(include={"id", "desk", "title", "verdict", "author"})
            | {"workspace_id": workspace.id, "created_at": first_saved.get(report.id) or now()}
            | {"report": report.model_dump(mode="json", exclude={"withdrawn"}), "input": case.model_dump(mode="json")}
            for report, case in some
        ]
        connection.execute(reports.insert(), rows)
        links = {
            (report.id, record_id(workspace, ref.kind, ref.key)): ref.revision
            for report, _ in some
            for ref in _cited(report)
        }
        links |= {(report.id, record_id(workspace, BELIEFS, id)): 0 for report, _ in some for id in report.beliefs}
        Bulk(connection).insert(citations, "report_id record_id revision", ((*link, n) for link, n in links.items()))
        read = {(report.id, one.id): one.status == "to_check" for report, _ in some for one in report.readings}
        if read:
            held = [{"report_id": id, "reading_id": one, "waits": waits} for (id, one), waits in read.items()]
            connection.execute(readings.insert(), held)


def load_report(workspace: Workspace, id: str) -> tuple[Report, dict[str, Any]]:
    query = sa.select(reports.c.report, reports.c.input)
    with workspace.database.read() as connection:
        row = connection.execute(query.where(reports.c.id == id, reports.c.workspace_id == workspace.id)).first()
    if row is None:
        raise BadInput(
            f"The workspace {workspace.name} has no report {id}. Answers given with memory off, and "
            "comparisons, are not saved."
        )
    report = Report.model_validate(row.report).of(workspace.origin)
    report.withdrawn = withdrawn_since(workspace, report)
    return report, row.input


def list_reports(
    workspace: Workspace, desks: Sequence[str], citing: tuple[str, str] | None = None, limit: int | None = None
) -> list[ReportLine]:
    query = sa.select(*(reports.c[name] for name in ("id", "desk", "title", "verdict", "created_at", "author")))
    query = query.add_columns(reports.c.report["details", "heading"].as_string().label("heading"))
    query = query.where(reports.c.workspace_id == workspace.id, reports.c.desk.in_(desks))
    if citing:
        query = query.join(citations).where(citations.c.record_id == record_id(workspace, *citing))
    with workspace.database.read() as connection:
        rows = connection.execute(query.order_by(reports.c.created_at.desc()).limit(limit)).all()
    withdrawn = _marked(workspace, [row.id for row in rows])
    lines: list[dict[str, Any]] = [row._asdict() | {"heading": heading_of(row.verdict, row.heading)} for row in rows]
    return [ReportLine(**line, marked=line["id"] in withdrawn) for line in lines]


def holding(workspace: Workspace, reading: str) -> dict[str, bool]:
    """The ids of the reports that hold a reading, latest first, and whether it waits in each."""
    query = _with_readings(workspace, readings.c.report_id, readings.c.waits).where(readings.c.reading_id == reading)
    with workspace.database.read() as connection:
        return dict(connection.execute(query.order_by(reports.c.created_at.desc())).tuples().all())


def waiting_readings(workspace: Workspace, desk: str) -> dict[str, str]:
    """The id of each reading that waits at a desk, and that of the latest report in which it does."""
    query = _with_readings(workspace, readings.c.reading_id, readings.c.report_id)
    query = query.where(readings.c.waits, reports.c.desk == desk).order_by(reports.c.created_at)
    with workspace.database.read() as connection:
        return dict(connection.execute(query).tuples().all())


def _with_readings(workspace: Workspace, *columns: sa.Column[Any]) -> sa.Select[Any]:
    return sa.select(*columns).select_from(readings.join(reports)).where(reports.c.workspace_id == workspace.id)


def _marked(workspace: Workspace, ids: Sequence[str]) -> set[str]:
    """Those of these reports that cite a record which was retracted or erased since."""
    counts = sa.select(records.c.id).where(records.c.id == citations.c.record_id, ~records.c.retracted).exists()
    query = sa.select(citations.c.report_id).where(citations.c.revision > 0, ~counts)
    with workspace.database.read() as connection:
        return {id for some in chunks(ids) for id in connection.scalars(query.where(citations.c.report_id.in_(some)))}


def withdrawn_since(workspace: Workspace, report: Report) -> list[RecordRef]:
    """The records that a report cites and that no longer count."""
    if not (cited := {record_id(workspace, ref.kind, ref.key): ref for ref in _cited(report)}):
        return []
    query = sa.select(records.c.id).where(records.c.id.in_(cited), ~records.c.retracted)
    with workspace.database.read() as connection:
        counting = set(connection.scalars(query))
    return [ref for id, ref in cited.items() if id not in counting]


def _cited(report: Report) -> list[RecordRef]:
    return [item.record for item in report.evidence if item.record]
