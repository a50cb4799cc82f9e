"""What any release stored opens whole, and gives the same answers."""

import lzma
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

import jointwise
from benchmarks.service import Service
from jointwise.files.decision_files import search
from tests.stored.fixtures import DECISION_FILES, MODEL_FILES, POSTGRESQL_DUMPS, SQLITE_DATABASES, answers_of, unpacked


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


def assert_predicts(service, process, request, reply, *apart_from):
    wanted = {key: value for key, value in reply.items() if key not in ("decision_id", *apart_from)}
    assert_holds(service.predict(process, **request), wanted, str(request))


def assert_opens_whole(service, fixture):
    expected = answers_of(fixture.name.partition(".")[0])
    for path, reply in expected["reads"].items():
        assert_holds(service.call("GET", path), reply, path)
    for request, reply in expected["predictions"]:
        assert_predicts(service, "plate", request, reply)
    assert service.finished(expected["queued_job"])["status"] == "succeeded"
    if sha256 := expected.get("unpruned_sha256"):
        assert service.call("POST", "/decision-exports/2/prune", {"sha256": sha256})["deleted"] == 1
    # What it recorded can be exported, and what it trained can be carried elsewhere.
    export = service.call("POST", "/decision-exports", {}, 201)["id"]
    lines = service.api.get(f"/decision-exports/{export}/file").text
    assert all(path.rpartition("/")[2] in lines for path in expected["reads"] if path.startswith("/decisions/"))
    for version in {request["version"] for request, _ in expected["predictions"]}:
        file = service.api.get(f"/processes/plate/models/{version}/export").content
        assert_imports(service, file, f"copy {version}", version, expected)


def assert_imports(service, file, process, version, expected):
    service.call("POST", "/models/import", expect=201, params={"name": process}, files={"file": file})
    for request, reply in expected["predictions"]:
        if request["version"] == version:
            # A plan names its process.
            assert_predicts(service, process, {"inputs": request["inputs"]}, reply, "version", "plan")


@pytest.mark.parametrize("fixture", SQLITE_DATABASES, ids=lambda path: path.name)
def test_a_stored_database_gives_the_same_answers_and_its_queued_job_runs(fixture, tmp_path):
    with Service(unpacked(fixture, tmp_path)) as service:
        assert_opens_whole(service, fixture)


@pytest.mark.only_on("postgresql")
@pytest.mark.parametrize("fixture", POSTGRESQL_DUMPS, ids=lambda path: path.name)
def test_so_does_one_in_postgresql(fixture, tmp_path, database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute(lzma.decompress(fixture.read_bytes()))
    with Service(tmp_path, JOINTWISE_DATABASE_URL=database_url) as service:
        assert_opens_whole(service, fixture)


@pytest.mark.parametrize("fixture", MODEL_FILES, ids=lambda path: path.name)
def test_a_stored_model_file_gives_the_same_answers(fixture, service, name):
    release, _, version = fixture.stem.partition("-")
    assert_imports(service, fixture.read_bytes(), name, int(version), answers_of(release))


@pytest.mark.parametrize("fixture", DECISION_FILES, ids=lambda path: path.name)
def test_a_stored_export_can_be_searched(fixture):
    found = search(fixture, "pruned part")
    assert (found.fault, [decision["batch"] for decision in found.decisions]) == (None, [False, True])


def test_every_kind_of_part_is_in_a_fixture(tmp_path):
    source = "".join(path.read_text("utf-8") for path in Path(jointwise.__file__).parent.rglob("*.py"))
    kinds = set(re.findall(r'(?:Part\(\s*|kind: ClassVar\[str\] = )"(\w+)"', source))
    stored = ""
    for fixture in SQLITE_DATABASES:
        with closing(sqlite3.connect(unpacked(fixture, tmp_path) / "jointwise.db")) as database:
            stored += str(
                database.execute("SELECT manifest FROM versions UNION SELECT manifest FROM datasets").fetchall()
            )
    # A stand-in lives for one study only.
    assert kinds - set(re.findall(r'"kind": "(\w+)"', stored)) == {"stand_in"}
