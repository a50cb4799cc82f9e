"""Runs on the connection, and within the transaction, that `jointwise.store.migrate` provides."""

from alembic import context

from jointwise.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
