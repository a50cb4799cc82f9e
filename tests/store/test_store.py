import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from threading import Timer

import numpy as np
import pytest
from alembic import command
from sqlalchemy.exc import DBAPIError

from jointwise.contract.errors import Conflict, Unavailable
from jointwise.core.parts import Part
from jointwise.core.surrogates import predictor_from_part
from jointwise.store import blobs, jobs, locks, processes, recording, tables
from jointwise.store.migrate import alembic_config, known_schemas, migrate, schema_of
from tests.store.databases import migrated, stored_and_loaded


@pytest.fixture
def database(tmp_path, database_url):
    with migrated(tmp_path, database_url) as opened:
        yield opened


def test_the_migrations_build_the_schema_that_the_code_expects(database):
    with database.reading() as connection:
        command.check(alembic_config(connection))


@pytest.mark.only_on("sqlite")
def test_a_commit_is_flushed_to_the_disk(database):
    with database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_database_from_a_newer_release_is_refused(database):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer release"):
        migrate(database)


@pytest.mark.parametrize("part", [Part("linear", 99), Part("unheard_of", 1)])
def test_a_part_from_a_newer_release_is_refused(part):
    with pytest.raises(Conflict, match="newer release"):
        predictor_from_part(part)


def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.writing() as connection:
        connection.execute(tables.processes.insert().values(name="lost", revision=1))
        raise ZeroDivisionError
    with database.reading() as connection:
        assert connection.execute(tables.processes.select()).all() == []


def test_large_and_transposed_arrays_come_back_as_they_were(tmp_path):
    array = np.random.default_rng(0).random((400, 300)).T
    np.testing.assert_array_equal(stored_and_loaded(Part("any", 1, arrays={"a": array}), tmp_path).arrays["a"], array)


def test_a_blob_is_stored_once_and_damage_is_noticed(database):
    data = bytes(3 * blobs.CHUNK_BYTES)
    blobs.save(database, [data, data])
    with database.writing() as connection:
        assert len(connection.execute(tables.blobs.select()).all()) == 3
        connection.execute(tables.blobs.delete().where(tables.blobs.c.position == 1))
        with pytest.raises(Unavailable, match="damaged"):
            blobs.load(connection, blobs.digest_of(data))


def test_a_decision_id_is_a_uuid7_of_the_present_millisecond():
    before, made, after = time.time_ns(), recording.new_id(), time.time_ns()
    assert made.version == 7
    assert before // 10**6 <= made.int >> 80 <= after // 10**6


def test_a_silent_worker_is_forgotten(database):
    with database.writing() as connection:
        connection.execute(tables.workers.insert().values(id="silent", seen_at=tables.now() - timedelta(minutes=1)))
        jobs.beat(connection, "first", timedelta(seconds=30))
        assert jobs.beat(connection, "second", timedelta(seconds=30)) == {"first", "second"}


def test_a_start_waits_while_another_process_makes_the_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "jointwise.db", isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        Timer(0.3, other.rollback).start()
        with migrated(tmp_path) as database, database.reading() as connection:
            assert schema_of(connection) == known_schemas()[0]


@pytest.mark.only_on("postgresql")
def test_a_writer_that_freezes_with_a_lock_is_cut_off(database, monkeypatch):
    monkeypatch.setattr(locks, "_IDLE_LIMIT", "200ms")
    with database.writing() as connection:
        processes.reserve(connection, "plate")
    with pytest.raises(DBAPIError, match="idle-in-transaction"), database.writing() as frozen:
        processes.lock(frozen, "plate")
        with database.writing() as other:
            processes.lock(other, "plate")
        processes.count_change(frozen)


def test_writers_of_the_same_blobs_in_any_order_do_not_deadlock(database):
    contents = [bytes([number]) * 100 for number in range(200)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(partial(blobs.save, database), [contents, contents[::-1]] * 2))
    with database.reading() as connection:
        assert [blobs.load(connection, blobs.digest_of(data)) for data in contents] == contents
