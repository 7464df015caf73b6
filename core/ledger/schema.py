"""The tables as they are today. Every change here needs a migration, and a test compares the two."""

from datetime import UTC, datetime
from functools import lru_cache

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

HEAD = "0006"
GONE = ""  # as `moved_to`: the import that added the record was undone


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and _in_utc(value)


@lru_cache(maxsize=64)  # an import's rows all have the same
def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


metadata = MetaData()

workspaces = Table(
    "workspaces",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
    Column("indexed_in", Text),  # the Hindsight that the outbox has been filling
    Column("restored_as", Text),  # new with each restore, so that two copies of a workspace never share a bank
)

# The current state of each record. Its id is a hash of its workspace, kind and key.
records = Table(
    "records",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", ForeignKey("workspaces.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("standing", Text, nullable=False),
    Column("body", JSON, nullable=False),
    Column("imported", JSON(none_as_null=True)),  # the body as the last import gave it
    Column("subject", Text),
    Column("account", Text, nullable=False),
    Column("happened_at", Date),
    Column("outcome_at", Date),
    Column("revision", Integer, nullable=False),
    Column("recorded_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("retracted", Boolean, nullable=False),
    Column("mark", Text),  # a hash of the cells of the row that last gave it
    Column("undone", JSON(none_as_null=True)),  # the body that undoing an import took away
    # Set where an import retracted it, and no person: the id that its row has now, or GONE. Its key is free again.
    Column("moved_to", Text),
    UniqueConstraint("workspace_id", "kind", "key"),
    # Counting and browsing read this alone, and not the rows with their bodies.
    Index("records_by_state", "workspace_id", "kind", "retracted", "revision", "recorded_at", "happened_at"),
)

revisions = Table(
    "revisions",
    metadata,
    Column("record_id", ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("action", Text, nullable=False),
    Column("body", JSON, nullable=False),
    Column("recorded_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("why", Text, nullable=False),
    Column("import_id", Text),  # the import that made it, or whose undoing did
)

imports = Table(
    "imports",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", ForeignKey("workspaces.id"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("desk", Text, nullable=False),
    Column("file", Text, nullable=False),
    Column("added", Integer, nullable=False),
    Column("revised", Integer, nullable=False),
    Column("recorded_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
    Column("undone_at", Moment),
    Column("undone_by", Text),
)

# What an import replaced in a record that was there before, and that no revision holds.
overwritten = Table(
    "overwritten",
    metadata,
    Column("record_id", ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
    Column("import_id", Text, primary_key=True),
    Column("imported", JSON(none_as_null=True)),
    Column("mark", Text),
)

# Only records that count have labels, so that counting a label needs no join.
labels = Table(
    "labels",
    metadata,
    Column("record_id", ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
    Column("label", Text, primary_key=True),
    Column("workspace_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Index("labels_by_name", "workspace_id", "kind", "label"),
)

# The id of each erased record, and the other hashes by which an import would know it (marks.py).
tombstones = Table(
    "tombstones",
    metadata,
    Column("record_id", Text, primary_key=True),
    Column("workspace_id", ForeignKey("workspaces.id"), nullable=False),
    Column("erased_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("workspace_id", ForeignKey("workspaces.id"), nullable=False, index=True),
    Column("record_id", Text, nullable=False, index=True),
    Column("refusal", Text),  # why Hindsight will not take this record
    sqlite_autoincrement=True,
)

reports = Table(
    "reports",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace_id", ForeignKey("workspaces.id"), nullable=False),
    Column("desk", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
    Column("report", JSON, nullable=False),
    Column("input", JSON, nullable=False),
    Index("reports_by_date", "workspace_id", "created_at"),
)

citations = Table(
    "citations",
    metadata,
    Column("report_id", ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
    Column("record_id", Text, primary_key=True, index=True),
    Column("revision", Integer, nullable=False),
)

# Which reports hold a reading, and whether it waits for a person there.
readings = Table(
    "readings",
    metadata,
    Column("report_id", ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
    Column("reading_id", Text, primary_key=True, index=True),
    Column("waits", Boolean, nullable=False),
)

thresholds = Table(
    "thresholds",
    metadata,
    Column("workspace_id", ForeignKey("workspaces.id"), primary_key=True),
    Column("desk", Text, primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("body", JSON, nullable=False),
    Column("recorded_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
)

# Each change of a person's role at a desk. The latest revision holds, and no role means that it was taken away.
grants = Table(
    "grants",
    metadata,
    Column("workspace_id", ForeignKey("workspaces.id"), primary_key=True),
    Column("person", Text, primary_key=True),
    Column("desk", Text, primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("role", Text),
    Column("recorded_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    Column("person", Text, primary_key=True),
    Column("account", Text, nullable=False, unique=True),
    Column("recorded_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
)

# Each change to the accounts. No account means that the address was untied.
account_changes = Table(
    "account_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("person", Text, nullable=False),
    Column("account", Text),
    Column("recorded_at", Moment, nullable=False),
    Column("author", Text, nullable=False),
)
