"""The system of record: SQLite by default, PostgreSQL for a team."""
