"""Keeping a stalled process from holding up the others."""

import sqlalchemy as sa

_IDLE_LIMIT = "15s"


def release_if_frozen(connection: sa.Connection) -> None:
    """Before locking a row: PostgreSQL then ends the transaction of a client that freezes or vanishes within it."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{_IDLE_LIMIT}'")
