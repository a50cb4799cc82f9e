"""Bringing a database up to this release's schema."""

import time
from functools import cache
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy.exc import OperationalError

from jointwise.contract.errors import Conflict
from jointwise.store.database import Database

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the migrations within the package; a checkout keeps them at its root.
_SCRIPTS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parents[1] / "migrations"
_MIGRATION_LOCK = 0x4A57
_LONGEST_WAIT_SECONDS = 120


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return config


@cache
def known_schemas() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory(_SCRIPTS).walk_revisions()]


def schema_of(connection: sa.Connection) -> str | None:
    return connection.scalar(sa.select(sa.column("version_num", sa.Text)).select_from(sa.table("alembic_version")))


def migrate(database: Database) -> None:
    """Any number of processes may start at once: one migrates while the others wait."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while True:
        try:
            return _upgrade(database)
        except OperationalError as error:
            # SQLite does not wait for the lock while another process makes the file, nor for a long migration.
            if "database is locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def _upgrade(database: Database) -> None:
    with database.writing() as connection:
        if not database.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise Conflict(f"A newer release wrote this database ({error}). Upgrade Jointwise.") from error
