"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import get_ident

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from jointwise.contract.errors import InvalidInput
from jointwise.settings import Settings
from jointwise.store.direct import DirectConnection

DATABASE_FILE = "jointwise.db"
# Without these, a server that has vanished is waited for for many minutes. The URL may give others.
_NETWORK_LIMITS = {
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}


class Database:
    def __init__(self, settings: Settings) -> None:
        self.url = _url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        limits = {} if self.is_sqlite else {k: v for k, v in _NETWORK_LIMITS.items() if k not in self.url.query}
        self.engine = sa.create_engine(
            self.url,
            connect_args=limits,
            json_deserializer=orjson.loads,
            hide_parameters=True,
            max_overflow=45,
            pool_pre_ping=not self.is_sqlite,
        )
        self._direct: dict[int, DirectConnection] = {}
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _configure_sqlite)

    def reading(self) -> sa.Connection:
        return self.engine.connect()

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction. SQLite has a single writer, so keep it to milliseconds."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def direct(self) -> DirectConnection:
        """This thread's, kept open."""
        if (connection := self._direct.get(get_ident())) is None:
            connection = self._direct[get_ident()] = DirectConnection(self.engine)
        return connection

    def never_wait_in_this_thread(self) -> None:
        self._direct[get_ident()] = DirectConnection(self.engine, may_wait=False)

    def close(self) -> None:
        for connection in self._direct.values():
            connection.close()
        self.engine.dispose()


def insert_if_new(connection: sa.Connection, table: sa.Table) -> sa.Insert:
    """An insert that skips a row which a unique index already holds."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()


def _url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(Path(settings.directory, DATABASE_FILE)))
    address = settings.database_url.get_secret_value()
    if not address.startswith("postgres"):
        raise InvalidInput("JOINTWISE_DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
    return sa.make_url(address).set(drivername="postgresql+psycopg")


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The driver's own transaction handling would begin too late and without the write lock.
    connection.isolation_level = None
    for pragma in ("busy_timeout=10000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
