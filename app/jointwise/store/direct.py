"""The driver's own connection, for the statements of every prediction: SQLAlchemy would cost more than they do."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

import sqlalchemy as sa

from jointwise.contract.errors import DatabaseDown

Result = TypeVar("Result")


class WouldWait(Exception):
    """Another writer holds SQLite's lock, and this connection may not wait for it. Nothing was written."""


class DirectConnection:
    """For one thread. Outside `BEGIN`, each statement commits by itself."""

    def __init__(self, engine: sa.Engine, may_wait: bool = True) -> None:
        self._engine = engine
        self._may_wait = may_wait
        self._cursor: Any = None
        self.is_sqlite = engine.dialect.name == "sqlite"
        self.begin = "BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN"
        self.placeholder = "?" if self.is_sqlite else "%s"

    def now(self) -> object:
        """As SQLAlchemy would store it."""
        moment = datetime.now(UTC)
        return moment.isoformat(" ", "microseconds").removesuffix("+00:00") if self.is_sqlite else moment

    def change_count(self) -> int:
        """The first statement of each group, and so the one that finds a connection stale after a restart."""
        may_be_stale = self._cursor is not None
        try:
            count: int = self.run(lambda cursor: cursor.execute("SELECT count FROM changes").fetchall()[0][0])
        except DatabaseDown:
            if not may_be_stale:
                raise
            return self.change_count()
        return count

    def run(self, work: Callable[[Any], Result]) -> Result:
        """Hands `work` a cursor. A fault closes the connection, which rolls back whatever it left open."""
        try:
            return work(self._cursor or self._open())
        except BaseException as error:
            if not self._may_wait and getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                self._cursor.connection.rollback()
                raise WouldWait from error
            self.close()
            if isinstance(error, self._engine.dialect.loaded_dbapi.Error):
                raise DatabaseDown from error
            raise

    def _open(self) -> Any:
        pooled = self._engine.raw_connection()
        connection: Any = pooled.driver_connection
        pooled.detach()
        if not self.is_sqlite:
            connection.autocommit = True
        elif not self._may_wait:
            connection.execute("PRAGMA busy_timeout=0")
        self._cursor = connection.cursor()
        return self._cursor

    def close(self) -> None:
        if (cursor := self._cursor) is not None:
            self._cursor = None
            with suppress(self._engine.dialect.loaded_dbapi.Error):
                cursor.connection.close()
