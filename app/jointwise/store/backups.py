"""Copying a SQLite database while it is in use, and putting such a copy back."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from jointwise.contract.errors import Conflict, InvalidInput, NotFound, Unavailable
from jointwise.settings import Settings
from jointwise.store import parts, tables
from jointwise.store.database import DATABASE_FILE
from jointwise.store.migrate import known_schemas, schema_of

_COMPANIONS = ("", "-wal", "-shm")


def back_up(settings: Settings, target: Path) -> None:
    """One consistent moment, compacted and checked. The file appears whole or not at all."""
    if not (source := _database_file(settings)).is_file():
        raise NotFound(f"There is no database at {source}. Is JOINTWISE_DATA_DIR set as it is for the service?")
    if target.exists():
        raise Conflict(f"{target} exists, and a backup never replaces a file. Give another name.")
    with _checked_copy(source, target) as copy:
        copy.rename(target)


def restore(settings: Settings, backup: Path) -> Path | None:
    """Gives the name under which the database that was there is kept, if there was one."""
    target = _database_file(settings)
    if not backup.is_file():
        raise NotFound(f"There is no file {backup}.")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_unused(target)
    with _checked_copy(backup, target) as copy:
        # Again, since the copy may have taken minutes.
        _require_unused(target)
        kept = target.with_name(f"replaced-{tables.now():%Y%m%dT%H%M%S.%fZ}.db")
        # A log that stayed behind would be replayed into the restored file.
        for ending in _COMPANIONS:
            if (old := Path(f"{target}{ending}")).exists():
                old.rename(f"{kept}{ending}")
        copy.rename(target)
    return kept if kept.exists() else None


def _database_file(settings: Settings) -> Path:
    if settings.database_url is not None:
        raise InvalidInput("This command is for SQLite. With JOINTWISE_DATABASE_URL set, use pg_dump and pg_restore.")
    return settings.directory / DATABASE_FILE


def _require_unused(path: Path) -> None:
    """Every open connection holds a shared lock on the file, and each of our processes keeps one open."""
    if not path.exists():
        return
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        # Any other fault is the damage that the restore is for.
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise Conflict(f"{path} is in use. Stop the service and its workers first.") from error


@contextmanager
def _checked_copy(source: Path, beside: Path) -> Iterator[Path]:
    """Only its owner can read it. It is removed unless the caller renames it."""
    handle, name = tempfile.mkstemp(".part", f"{beside.name}.", beside.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            with closing(sqlite3.connect(source, timeout=30)) as connection:
                connection.execute("VACUUM INTO ?", [name])
            os.fsync(file)
        _check(Path(name), source)
        yield Path(name)
    except sqlite3.OperationalError as error:
        raise Unavailable(f"{source} could not be copied to {beside.parent}: {error}.") from error
    except (sqlite3.DatabaseError, sa.exc.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        raise InvalidInput(f"{source} is damaged, or is not a Jointwise database: {cause}.") from error
    finally:
        Path(name).unlink(missing_ok=True)


def _check(copy: Path, source: Path) -> None:
    with sa.create_engine(sa.URL.create("sqlite", database=str(copy)), poolclass=sa.NullPool).connect() as connection:
        if (schema := schema_of(connection)) not in known_schemas():
            raise Conflict(f"A newer release wrote {source} (schema {schema}). Upgrade Jointwise.")
        if (finding := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()) != "ok":
            raise sqlite3.DatabaseError(finding)
        if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise sqlite3.DatabaseError(f"a row of '{orphan[0]}' names one of '{orphan[2]}' that is missing")
        for manifest in connection.scalars(sa.select(tables.versions.c.manifest)):
            try:
                parts.load(connection, manifest)
            except Unavailable as error:
                raise sqlite3.DatabaseError("a model's array does not match its hash") from error
