"""Alembic runs this file, on the connection that `Database` holds the migration lock on."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
