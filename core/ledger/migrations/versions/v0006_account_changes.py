"""The trail of accounts, and the mark that gives a restored workspace a bank of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("workspaces", sa.Column("restored_as", sa.Text))
    op.create_table(
        "account_changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("person", sa.Text, nullable=False),
        sa.Column("account", sa.Text),
        sa.Column("recorded_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("author", sa.Text, nullable=False),
    )
    columns = "person, account, recorded_at, author"
    op.execute(f"INSERT INTO account_changes ({columns}) SELECT {columns} FROM accounts ORDER BY recorded_at")
