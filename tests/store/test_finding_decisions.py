"""Listings are right, and their work does not grow with the decisions stored."""

from itertools import product

import pytest

from jointwise.contract.prediction import DecisionSearch
from jointwise.store import decisions, named_joints, processes, recording
from jointwise.store.tables import DECISION_COUNTS
from tests.store.databases import migrated

# A key may be busy in one process, rare in another and absent from a third.
SEARCHES = list(product([None, 1, 2, 3], [None, "press", "gun", "idle"], [None, "part 1"]))


@pytest.fixture
def database(tmp_path, database_url):
    with migrated(tmp_path, database_url) as opened:
        with opened.writing() as connection:
            assert [processes.reserve(connection, name) for name in "abc"] == [1, 2, 3]
        yield opened


def record(database, askers):
    counts = [1] + [0] * (len(DECISION_COUNTS) - 1)
    made = [
        recording.NewDecision(
            recording.new_id(),
            process,
            1,
            1,
            key,
            None,
            False,
            counts,
            b"{}",
            b"{}",
            [(decisions.EVERY_ROW, part, "a")],
        )
        for process, key, part in askers
    ]
    recording.commit(database, made)
    return sorted(made, reverse=True)


def test_pages_hold_each_match_once_newest_first(database):
    made = record(database, list(product([1, 2], ["press", "gun"], ["part 1", "part 2"])) * 3)
    with database.reading() as connection:
        for process, key, part in SEARCHES:
            listed, before = [], None
            while page := decisions.newest(
                connection, process, DecisionSearch(reference=part, limit=4, before=before), key
            ):
                listed += [stored.record.decision_id for stored in page]
                before = listed[-1]
            assert listed == [
                str(own.id)
                for own in made
                if process in (None, own.process_id) and key in (None, own.key_name) and part in (None, own.parts[0][1])
            ]


@pytest.mark.only_on("sqlite")
def test_no_search_walks_the_table(database):
    record(database, [(2, "press", "part 1"), (1, "gun", "part 1")])
    record(database, [(*asker, f"other {index}") for index in range(2000) for asker in [(1, "press"), (2, "gun")]])
    with database.reading() as connection:
        hundreds_of_steps = []
        connection.connection.driver_connection.set_progress_handler(lambda: hundreds_of_steps.append(1), 100)
        for process, key, part in SEARCHES:
            hundreds_of_steps.clear()
            decisions.newest(connection, process, DecisionSearch(reference=part, limit=5), key)
            named_joints.latest(connection, process or 1, "part 1", None)
            assert len(hundreds_of_steps) < 20, (process, key, part)
