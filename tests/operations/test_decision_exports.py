"""Exporting decisions, searching the files, and pruning."""

import csv
import gzip
import json
from datetime import UTC, datetime, timedelta, timezone
from hashlib import sha256
from io import StringIO
from uuid import UUID

import pytest
import sqlalchemy as sa

from jointwise.store import blobs, decisions, tables
from tests import plate


@pytest.fixture
def database(service):
    with service.database() as opened:
        yield opened


def export(service, name, start=None, end=None, expect=201):
    bounds = {key: moment.isoformat() for key, moment in {"from": start, "to": end}.items() if moment}
    return service.call("POST", "/decision-exports", {"process": name, **bounds}, expect)


def download(service, made, **query):
    return service.api.get(f"/decision-exports/{made['id']}/file", params=query).raise_for_status().content


def prune(service, made, data, expect=200):
    return service.call("POST", f"/decision-exports/{made['id']}/prune", {"sha256": sha256(data).hexdigest()}, expect)


def ids_in(data):
    return [json.loads(line)["decision_id"] for line in data.splitlines()[:-1]]


def stored_ids(service, name):
    return [item["decision_id"] for item in service.call("GET", f"/decisions?process={name}&limit=1000")["items"]][::-1]


def bodies(service, name, count, joints=1100, **options):
    """Each fills a page of its own."""
    columns = plate.columns(*[plate.GOOD] * joints)
    return [service.predict_batch(name, columns, **options)["decision_id"] for _ in range(count)]


def copy_of(database, decision_id, **changes):
    """A decision whose id follows this one's, as if its commit had been held up."""
    old = UUID(decision_id)
    new = UUID(int=old.int + 1)
    with database.writing() as connection:
        row = connection.execute(tables.decisions.select().where(tables.decisions.c.id == old.bytes)).one()
        connection.execute(tables.decisions.insert().values(row._asdict() | {"id": new.bytes} | changes))
    return str(new)


def test_adjoining_ranges_hold_every_decision_whole_and_once(service, name):
    plate.live(service, name)
    early = [service.predict(name, plate.GOOD, reference="Tür 1")["decision_id"], *bodies(service, name, 2)]
    border = datetime.now(timezone(timedelta(hours=-7)))
    late = service.predict(name, plate.BAD, request_id="r")
    service.observe(late, {"interlock": 0.1}, source="production")
    first, second = (
        download(service, export(service, name, end=border)),
        download(service, export(service, name, border)),
    )
    assert (ids_in(first), ids_in(second)) == (early, [late["decision_id"]])
    for data in (first, second):
        *lines, last = data.splitlines(keepends=True)
        seal = json.loads(last)["export"]
        assert (seal["decisions"], seal["sha256"]) == (len(lines), sha256(b"".join(lines)).hexdigest())
        for decision in map(json.loads, lines):
            assert decision == service.call("GET", f"/decisions/{decision['decision_id']}")
    assert decision["observations"][0]["outputs"] == {"interlock": 0.1}
    assert datetime.fromisoformat(seal["from"]) == border
    assert ids_in(download(service, export(service, name), reference="Tür 1")) == early[:1]


def test_a_range_needs_zones_and_an_order(service):
    now = datetime.now(UTC)
    assert "timezone" in export(service, None, now.replace(tzinfo=None), expect=422)["detail"]
    assert "before `to`" in export(service, None, now, now, expect=422)["detail"]
    assert "in the past" in export(service, None, now + timedelta(days=1), expect=422)["detail"]
    export(service, "nothing", expect=404)


def test_the_table_has_a_row_for_each_joint_and_no_formula(service, name):
    plate.live(service, name)
    single = service.predict(name, plate.GOOD, reference="=1+1")
    inputs = plate.columns(plate.GOOD, plate.BAD, plate.GOOD | {"depth": "@cmd"})
    batch = service.predict_batch(name, inputs, reference=["A", "B", "A"], joint=[1, 2, 3], on_error="row")
    service.observe(batch, {"interlock": 0.125}, row=1, source="production")
    made = export(service, name)
    rows = list(csv.DictReader(StringIO(download(service, made, format="csv").decode("utf-8-sig"))))
    shown = [
        [row[key] for key in ("reference", "joint", "verdict", "input: depth", "observed: interlock")] for row in rows
    ]
    assert shown == [
        ["'=1+1", "", "ok", "1.7", ""],
        ["A", "1", "ok", "1.7", ""],
        ["B", "2", "not_ok", "1.15", "0.125"],
        ["A", "3", "not_decidable", "'@cmd", ""],
    ]
    assert float(rows[0]["lower: interlock"]) == single["outputs"]["interlock"]["lower"]
    assert (float(rows[2]["value: force"]), rows[2]["min: interlock"]) == (batch["outputs"]["force"]["value"][1], "0.3")
    assert "depth" in rows[3]["error"]
    assert download(service, made, format="csv", reference="A").count(b"\n") == 3


def test_a_prune_deletes_only_what_a_whole_file_holds(service, name, database):
    plate.live(service, name)
    plate.live(service, f"{name} other")
    gone, near_late, observed, last = bodies(service, name, 4, reference="body")
    other = service.predict(f"{name} other", plate.GOOD)["decision_id"]
    made = export(service, name)
    after = service.predict(name, plate.GOOD)["decision_id"]
    data = download(service, made)
    for insufficient in (data[:-1], download(service, made, format="csv"), download(service, made, reference="body")):
        assert "nothing was deleted" in prune(service, made, insufficient, 409)["detail"]

    service.observe({"decision_id": observed}, {"interlock": 0.4}, row=0, source="production")
    late = copy_of(database, gone)
    assert prune(service, made, data) == {"deleted": 2, "kept_observed": 1, "kept_changed": 2}
    assert prune(service, made, data) == {"deleted": 0, "kept_observed": 1, "kept_changed": 2}
    assert stored_ids(service, name) == [late, near_late, observed, after]
    assert stored_ids(service, f"{name} other") == [other]
    assert f"export {made['id']}" in service.call("GET", f"/decisions/{last}", expect=404)["detail"]
    record = service.call("GET", f"/decision-exports/{made['id']}")
    assert (record["pruned"], record["pruned_by"], record["pruned_sha256"]) == (2, "admin", sha256(data).hexdigest())

    assert "has been pruned" in service.call("GET", f"/decision-exports/{made['id']}/file", expect=409)["detail"]
    rest = export(service, name)
    assert f"Export {made['id']} has been pruned" in rest["warnings"][0]
    assert prune(service, rest, download(service, rest))["deleted"] == 3
    assert stored_ids(service, name) == [observed]


def test_a_blob_goes_with_the_last_decision_that_names_it(service, name, database):
    plate.live(service, name)
    first = service.predict(name, plate.GOOD)["decision_id"]
    border = datetime.now(UTC)
    second = service.predict(name, plate.GOOD)["decision_id"]
    # As the first release stored two large batches with the same request.
    request, digests = json.dumps({"inputs": plate.GOOD, "joint": name}).encode(), set()
    for decision in (first, second):
        reply = json.dumps(service.call("GET", f"/decisions/{decision}")).encode()
        blobs.save(database, [request, reply])
        named = {"request": blobs.digest_of(request).encode(), "reply": blobs.digest_of(reply).encode()}
        sharer = copy_of(database, decision, format=decisions.SHARED_BLOBS, **named)
        digests |= set(named.values())
    large = service.predict_batch(
        name, plate.columns(*({key: row[key] for key in plate.GOOD} for row in plate.rows(12_000)))
    )
    with database.reading() as connection:
        stored = decisions.get(connection, UUID(large["decision_id"]))
    assert stored.format == decisions.OWN_BLOBS
    kept = sa.select(tables.blobs.c.digest).distinct()
    kept = kept.where(tables.blobs.c.digest.in_([each.decode() for each in {*digests, stored.request, stored.reply}]))

    for end, left in ((border, 4), (None, 0)):
        assert service.call("GET", f"/decisions/{sharer}")["joint"] == name
        made = export(service, name, end=end)
        prune(service, made, download(service, made))
        with database.reading() as connection:
            assert len(connection.scalars(kept).all()) == left


@pytest.mark.only_on("sqlite")
def test_an_auditor_finds_a_pruned_part_in_the_files_and_is_told_of_a_damaged_one(service, name, tmp_path):
    plate.live(service, name)
    vin = 'WÄ"1'
    single = service.predict(name, plate.GOOD, reference=vin)
    service.predict(name, plate.GOOD, reference="other", joint=vin)
    batch = service.predict_batch(
        name, plate.columns(plate.GOOD, plate.BAD), reference=["other", vin], joint=["a", "sill"]
    )
    file = tmp_path / "2026.jsonl"
    service.run("export-decisions", file, "--process", name, "--from", "2026-01-01")
    data = file.read_bytes()
    assert "exists" in service.run("export-decisions", file, expect=2)

    file.write_bytes(data.replace(b'"not_ok"', b'"ok"'))
    assert "was changed" in service.run("prune", file, "--yes", expect=2)
    file.write_bytes(data[: data.rindex(b'{"export"')])
    (tmp_path / "copy.jsonl.gz").write_bytes(gzip.compress(data))
    assert "Deleted 3 decisions" in service.run("prune", tmp_path / "copy.jsonl.gz", "--yes")
    assert stored_ids(service, name) == []

    found = service.run("search-exports", vin, tmp_path, expect=2)
    assert "2026.jsonl may lack decisions: it lacks its last line" in found
    assert [line.split()[2:4] for line in found.splitlines() if batch["decision_id"] in line] == [["sill", "not_ok"]]
    file.unlink()
    whole = [json.loads(line) for line in service.run("search-exports", vin, tmp_path, "--json").splitlines()]
    assert [each["outputs"] for each in whole] == [single["outputs"], batch["outputs"]]
