"""Workspaces, records, reports and the outbox."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def link(name: str, table: str, cascade: bool = False, **options: Any) -> sa.Column[Any]:
    target = sa.ForeignKey(f"{table}.id", ondelete="CASCADE" if cascade else None)
    return sa.Column(name, sa.Text, target, nullable=False, **options)


def upgrade() -> None:
    op.create_table(
        "workspaces",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        *required(MOMENT, "created_at"),
        *required(sa.Text, "author"),
        sa.Column("indexed_in", sa.Text),
    )
    op.create_table(
        "records",
        sa.Column("id", sa.Text, primary_key=True),
        link("workspace_id", "workspaces"),
        *required(sa.Text, "kind", "key", "standing", "account", "author", "source"),
        *required(sa.JSON, "body"),
        sa.Column("imported", sa.JSON),
        sa.Column("subject", sa.Text),
        sa.Column("happened_at", sa.Date),
        sa.Column("outcome_at", sa.Date),
        *required(sa.Integer, "revision"),
        *required(MOMENT, "recorded_at"),
        *required(sa.Boolean, "retracted"),
        sa.UniqueConstraint("workspace_id", "kind", "key"),
    )
    op.create_table(
        "revisions",
        link("record_id", "records", cascade=True, primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        *required(sa.Text, "action", "author", "source", "why"),
        *required(sa.JSON, "body"),
        *required(MOMENT, "recorded_at"),
    )
    op.create_table(
        "labels",
        link("record_id", "records", cascade=True, primary_key=True),
        sa.Column("label", sa.Text, primary_key=True),
        *required(sa.Text, "workspace_id", "kind"),
        sa.Index("labels_by_name", "workspace_id", "kind", "label"),
    )
    op.create_table(
        "tombstones",
        sa.Column("record_id", sa.Text, primary_key=True),
        link("workspace_id", "workspaces"),
        *required(MOMENT, "erased_at"),
        *required(sa.Text, "author"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.Integer, primary_key=True),
        link("workspace_id", "workspaces", index=True),
        sa.Column("record_id", sa.Text, nullable=False, index=True),
        sa.Column("refusal", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "reports",
        sa.Column("id", sa.Text, primary_key=True),
        link("workspace_id", "workspaces"),
        *required(sa.Text, "desk", "title", "verdict", "author"),
        *required(MOMENT, "created_at"),
        *required(sa.JSON, "report", "input"),
        sa.Index("reports_by_date", "workspace_id", "created_at"),
    )
    op.create_table(
        "citations",
        link("report_id", "reports", cascade=True, primary_key=True),
        sa.Column("record_id", sa.Text, primary_key=True, index=True),
        *required(sa.Integer, "revision"),
    )
    op.create_table(
        "thresholds",
        link("workspace_id", "workspaces", primary_key=True),
        sa.Column("desk", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        *required(sa.JSON, "body"),
        *required(MOMENT, "recorded_at"),
        *required(sa.Text, "author"),
    )
