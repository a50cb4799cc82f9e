"""Whether a decision could be recorded now."""

from jointwise.contract.errors import Unavailable
from jointwise.store.database import Database
from jointwise.store.migrate import known_schemas, schema_of
from jointwise.store.tables import now, probes


def require_ready(database: Database) -> None:
    with database.reading() as connection:
        if (found := schema_of(connection)) != (needed := known_schemas()[0]):
            raise Unavailable(f"The database has schema {found}, and this release needs {needed}.")
    require_room(database)


def require_room(database: Database) -> None:
    """Commits a write, since a full disk and a standby server both answer reads."""
    with database.writing() as connection:
        # A row of its own, so that no replica waits for another.
        connection.execute(probes.insert().values(made_at=now()))
        connection.execute(probes.delete())
        if not database.is_sqlite:
            # PostgreSQL reuses that row's room even on a full disk. This table's file must grow from nothing.
            connection.exec_driver_sql("CREATE TEMPORARY TABLE IF NOT EXISTS room () ON COMMIT DELETE ROWS")
            connection.exec_driver_sql("INSERT INTO room DEFAULT VALUES")
