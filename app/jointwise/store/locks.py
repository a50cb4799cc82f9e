"""Keeping a stalled process from holding up the others."""

import sqlalchemy as sa

_GIVE_UP_WHEN_IDLE = sa.select(sa.func.set_config("idle_in_transaction_session_timeout", "15s", True))


def release_if_frozen(connection: sa.Connection) -> None:
    """Before locking a row: PostgreSQL then ends the transaction of a client that freezes or vanishes within it."""
    if connection.dialect.name == "postgresql":
        connection.execute(_GIVE_UP_WHEN_IDLE)
