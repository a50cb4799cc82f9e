"""What any release stored opens whole, and gives the same answers."""

import json
import lzma
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import jointwise
from benchmarks.service import Service

FIXTURES = sorted(Path(__file__).parent.glob("*.db.xz"))


def unpack(fixture, directory):
    (directory / "jointwise.db").write_bytes(lzma.decompress(fixture.read_bytes()))
    return directory


def assert_holds(actual, expected, where):
    """Later releases may add fields, and another processor may round otherwise."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    else:
        assert actual == (pytest.approx(expected, rel=1e-4, abs=1e-5) if isinstance(expected, float) else expected), (
            where
        )


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_a_stored_database_gives_the_same_answers_and_its_queued_job_runs(fixture, tmp_path):
    expected = json.loads(lzma.decompress(fixture.with_name(fixture.name.replace(".db", ".json")).read_bytes()))
    with Service(unpack(fixture, tmp_path)) as service:
        for path, reply in expected["reads"].items():
            assert_holds(service.call("GET", path), reply, path)
        for request, reply in expected["predictions"]:
            del reply["decision_id"]
            assert_holds(service.predict("plate", **request), reply, str(request))
        assert service.finished(expected["queued_job"])["status"] == "succeeded"


def test_every_kind_of_part_is_in_a_fixture(tmp_path):
    source = "".join(path.read_text("utf-8") for path in Path(jointwise.__file__).parent.rglob("*.py"))
    kinds = set(re.findall(r'(?:Part\(\s*|kind: ClassVar\[str\] = )"(\w+)"', source))
    stored = ""
    for fixture in FIXTURES:
        with closing(sqlite3.connect(unpack(fixture, tmp_path) / "jointwise.db")) as database:
            stored += str(
                database.execute("SELECT manifest FROM versions UNION SELECT manifest FROM datasets").fetchall()
            )
    # A stand-in lives for one study only.
    assert kinds - set(re.findall(r'"kind": "(\w+)"', stored)) == {"stand_in"}
