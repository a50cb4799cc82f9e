"""Backing up a database while a line uses it, and restoring it."""

import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from benchmarks.service import Service
from benchmarks.stations import Line
from jointwise.contract.errors import Conflict, InvalidInput
from jointwise.settings import Settings
from jointwise.store.backups import back_up, restore
from tests import plate
from tests.stored.fixtures import SQLITE_DATABASES, unpacked


def test_a_backup_made_under_load_serves_again(service, database_kind, database_url, shared, name, tmp_path):
    """On PostgreSQL, by the commands in docs/operations.md."""
    plate.live(service, name)
    file, restored = tmp_path / "backup", Service(tmp_path / "new", JOINTWISE_DATABASE_URL=database_url)
    with Line(service, name, plate.GOOD, stations=2, pause=0.02) as line:
        line.wait_for_answers()
        before = dict(line.acknowledged)
        if database_kind == "sqlite":
            service.run("backup", file)
        else:
            source = service.environment["JOINTWISE_DATABASE_URL"]
            subprocess.run([shared.postgres.programs / "pg_dump", "-Fc", "-f", file, source], check=True)
    assert line.refusals == []
    if database_kind == "sqlite":
        assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
        assert "is in use" in service.run("restore", file, expect=1)
        restored.run("restore", file)
    else:
        options = ["--no-owner", "--single-transaction", "-d", database_url, file]
        subprocess.run([shared.postgres.programs / "pg_restore", *options], check=True)
    with restored:
        for reference, decision in list(before.items())[-5:]:
            (found,) = restored.call("GET", f"/decisions?reference={reference}")["items"]
            assert found == service.call("GET", f"/decisions/{decision}")
        assert restored.predict(name, plate.GOOD)["outputs"] == found["outputs"]
        assert restored.train(name, method="linear")["version"] == 2


@pytest.fixture
def settings(tmp_path):
    """Its directory holds a database."""
    unpacked(SQLITE_DATABASES[0], tmp_path / "data")
    return Settings(data_dir=tmp_path / "data", database_url=None)


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_a_restore_keeps_what_it_replaces_even_the_commits_that_a_crash_left_in_the_log(settings, tmp_path):
    back_up(settings, file := tmp_path / "a #1?.db")
    with pytest.raises(Conflict, match="never replaces"):
        back_up(settings, file)
    crash = "c = sqlite3.connect(sys.argv[1]); c.executescript(sys.argv[2]); os._exit(1)"
    later = "PRAGMA journal_mode=WAL; UPDATE processes SET name = 'later'"
    live = settings.directory / "jointwise.db"
    subprocess.run([sys.executable, "-c", f"import os, sqlite3, sys; {crash}", live, later])
    kept = restore(settings, file)
    assert [execute(path, "SELECT name FROM processes") for path in (live, kept)] == [[("plate",)], [("later",)]]

    live.write_bytes(b"damaged" * 1000)
    assert restore(settings, file).read_bytes() == b"damaged" * 1000
    assert execute(live, "SELECT name FROM processes") == [("plate",)]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda file: file.write_bytes(b""), "not a Jointwise database"),
        (lambda file: file.write_text("depth;interlock\n" * 100), "not a database"),
        (lambda file: file.write_bytes(file.read_bytes()[:-100_000]), "damaged"),
        (lambda file: execute(file, "DELETE FROM decisions"), "missing"),
        (lambda file: execute(file, "UPDATE blobs SET data = zeroblob(length(data))"), "hash"),
        (lambda file: execute(file, "UPDATE alembic_version SET version_num = '9999'"), "newer release"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(settings, tmp_path, spoil, said):
    back_up(settings, file := tmp_path / "backup.db")
    spoil(file)
    before = {path: path.read_bytes() for path in settings.directory.iterdir()}
    with pytest.raises((InvalidInput, Conflict), match=said):
        restore(settings, file)
    assert {path: path.read_bytes() for path in settings.directory.iterdir()} == before
