"""Exporting a model, and importing it as data."""

import json
import pickle
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
import sqlalchemy as sa

from jointwise.contract.archive import ImportOptions
from jointwise.contract.errors import InvalidInput
from jointwise.files import model_file
from jointwise.services.model_transfer import import_model
from jointwise.store import tables
from tests import plate
from tests.store.databases import migrated
from tests.stored.fixtures import FOLDER

MODEL_FILE = FOLDER / "0002-4.jwmodel"
IN_MICRONS = plate.SPEC | {"outputs": [plate.SPEC["outputs"][0] | {"unit": "µm"}, plate.SPEC["outputs"][1]]}


def exported(service, name, version=1):
    return service.api.get(f"/processes/{name}/models/{version}/export").raise_for_status().content


def imported(service, data, expect=201, **query):
    return service.call("POST", "/models/import", expect=expect, params=query, files={"file": ("model", data)})


def answer(service, name, inputs=plate.GOOD, **options):
    reply = service.predict(name, inputs, **options)
    return {key: reply[key] for key in ("verdict", "p_ok", "action", "domain", "outputs", "confidence", "warnings")}


def test_an_imported_model_answers_alike_under_the_latest_limits_and_can_be_adapted(service, name):
    plate.live(service, name, method="gp")
    service.call("PUT", f"/processes/{name}", plate.STRICTER)
    plant = f"{name} plant"
    reply = imported(service, exported(service, name), name=plant)
    assert (reply["process"], reply["version"], reply["live"]) == (plant, 1, True)
    assert service.finished(reply["job"])["result"]["origin"]["process"] == name
    for inputs in (plate.GOOD, plate.BAD, plate.GOOD | {"depth": 3}, plate.GOOD | {"material": "wood"}):
        assert answer(service, plant, inputs) == answer(service, name, inputs)
    assert answer(service, plant)["verdict"] == "not_ok"
    cards = [service.call("GET", f"/processes/{each}/models/1")["outputs"] for each in (name, plant)]
    assert cards[0] == cards[1]
    points = service.call("GET", f"/processes/{plant}/models/1/held-out")["outputs"]["force"]
    assert (set(points["dataset"]), points["row"]) == ({0}, list(range(1, 121)))

    assert "cannot change its unit" in service.call("PUT", f"/processes/{plant}", IN_MICRONS, 409)["detail"]
    copper = [row | {"material": "copper"} for row in plate.rows(60, 1)[1::2]]
    assert service.adapt(plant, copper, promote=True)["passed"]
    assert answer(service, plant, plate.GOOD | {"material": "copper"})["domain"]["status"] == "inside"


def test_an_import_changes_no_limit_and_no_live_version_unasked(service, name):
    plate.live(service, name)
    data = exported(service, name)
    assert imported(service, data)["live"] is False
    service.call("PUT", f"/processes/{name}", plate.STRICTER)
    assert "differs from the file's in: outputs" in imported(service, data, 409)["detail"]
    assert imported(service, data, process="keep", promote=True)["version"] == 3
    assert (answer(service, name)["verdict"], service.predict(name, plate.GOOD)["version"]) == ("not_ok", 3)
    imported(service, data, process="replace")
    assert (answer(service, name)["verdict"], service.predict(name, plate.GOOD)["version"]) == ("ok", 3)

    service.call("PUT", f"/processes/{name} microns", IN_MICRONS)
    assert "unit" in imported(service, data, 409, name=f"{name} microns", process="keep")["detail"]
    assert "not a whole Jointwise model file" in imported(service, data[:-100], 422, name=f"{name} cut")["detail"]
    service.call("GET", f"/processes/{name} cut", expect=404)


def members_of(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def part_of_kind(part, kind):
    found = (part_of_kind(child, kind) for child in part["children"].values())
    return part if part["kind"] == kind else next(filter(None, found), None)


def described(change):
    """Edits model.json."""

    def spoil(data):
        members = members_of(data)
        description = json.loads(members["model.json"])
        change(description)
        return zipped(members | {"model.json": json.dumps(description)})

    return spoil


def with_array(kind, name, change):
    """Replaces an array under its right hash, as someone who meant to would."""

    def spoil(data):
        members = members_of(data)
        description = json.loads(members["model.json"])
        arrays = part_of_kind(description["model"], kind)["arrays"]
        content = change(np.load(BytesIO(members[f"arrays/{arrays[name]}.npy"])))
        if isinstance(content, np.ndarray):
            np.save(file := BytesIO(), content)
            content = file.getvalue()
        arrays[name] = sha256(content).hexdigest()
        return zipped(members | {f"arrays/{arrays[name]}.npy": content, "model.json": json.dumps(description)})

    return spoil


class RunsWhenUnpickled:
    def __reduce__(self):
        return pytest.fail, ("The import unpickled something.",)


def claiming_terabytes(_array):
    np.lib.format.write_array_header_1_0(
        file := BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    return file.getvalue()


SPOILT = {
    "empty": (lambda data: b"", "no ZIP archive"),
    "cut short": (lambda data: data[: len(data) // 2], "cut short"),
    "another archive": (lambda data: zipped({"xl/workbook.xml": ""}), "lacks model.json"),
    "no arrays": (lambda data: zipped({"model.json": members_of(data)["model.json"]}), "lacks arrays/"),
    "swapped arrays": (lambda data: zipped({k: v + b" " for k, v in members_of(data).items()}), "its hash"),
    "deep JSON": (lambda data: zipped({"model.json": "[" * 100_000}), "not JSON"),
    "huge when unpacked": (lambda data: zipped({"model.json": b" " * 33 * 1024**2}), "is larger"),
    "newer file": (described(lambda d: d.update(format=2)), "newer release"),
    "newer part": (described(lambda d: part_of_kind(d["model"], "domain").update(format=9)), "newer release"),
    "infinite": (described(lambda d: d["card"].update(confidence=float("inf"))), "not JSON"),
    "no card": (described(lambda d: d.update(card={})), "ModelCard"),
    "other variable": (described(lambda d: d["trained_under"]["inputs"][1].update(name="x")), "variables"),
    "other unit": (described(lambda d: d["process"]["outputs"][0].update(unit="in")), "unit"),
    "bad limits": (described(lambda d: d["process"]["outputs"][0]["limits"].update(max=0)), "above max"),
    "no scatter": (
        described(lambda d: part_of_kind(d["model"], "number_output")["settings"].update(scatter=None)),
        "inconsistent",
    ),
    "bad name": (described(lambda d: d["origin"].update(process="../up")), "name"),
    "endless passes": (
        described(lambda d: part_of_kind(d["model"], "neural")["settings"].update(passes=10**12)),
        "20000",
    ),
    "pickle": (with_array("neural", "weights_0", lambda _: pickle.dumps(RunsWhenUnpickled())), "inconsistent"),
    "objects": (with_array("neural", "weights_0", lambda _: np.array([RunsWhenUnpickled()])), "numbers or text"),
    "false size": (with_array("neural", "weights_0", claiming_terabytes), "size"),
    "wrong shape": (with_array("neural", "weights_0", lambda weights: weights[1:]), "inconsistent"),
    "other weights": (with_array("neural", "weights_0", lambda weights: 2 * weights), "recorded at the export"),
    "circular tree": (with_array("forest", "children", np.zeros_like), "training makes"),
}


@pytest.fixture(scope="module")
def empty_database(tmp_path_factory):
    with migrated(tmp_path_factory.mktemp("plant")) as database:
        yield database


def assert_refused(database, data, said=""):
    with pytest.raises(InvalidInput, match=said or None):
        import_model(database, data, ImportOptions(), "key")
    with database.reading() as connection:
        for table in (tables.blobs, tables.processes, tables.jobs):
            assert connection.scalar(sa.select(sa.func.count()).select_from(table)) == 0


@pytest.mark.parametrize(("spoil", "said"), SPOILT.values(), ids=SPOILT)
def test_a_spoilt_file_is_refused_and_stores_nothing(empty_database, spoil, said):
    assert_refused(empty_database, spoil(MODEL_FILE.read_bytes()), said)


@pytest.mark.parametrize(("kind", "array", "shape"), [("gp", "rows", (100_000, 4)), ("anfis", "bells", (3, 40, 7))])
def test_a_small_file_that_would_take_all_memory_is_refused(empty_database, kind, array, shape):
    spoil = with_array(kind, array, lambda _: np.zeros(shape))
    assert_refused(empty_database, spoil((FOLDER / "0002-7.jwmodel").read_bytes()), "training makes")


def test_an_array_counts_against_the_limit_each_time_that_it_is_named(empty_database, monkeypatch):
    data = MODEL_FILE.read_bytes()
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", sum(map(len, members_of(data).values())))
    assert_refused(empty_database, data, "is larger")


def test_a_flipped_byte_is_refused_or_changes_nothing(tmp_path):
    data, manifests = MODEL_FILE.read_bytes(), sa.select(tables.versions.c.manifest)
    # The archive's directory is at its end.
    places = [*np.random.default_rng(0).integers(len(data), size=25), *range(len(data) - 22, len(data))]
    with migrated(tmp_path) as database:
        import_model(database, data, ImportOptions(), "key")
        for place in places:
            with suppress(InvalidInput):
                import_model(
                    database, data[:place] + bytes([data[place] ^ 0x55]) + data[place + 1 :], ImportOptions(), "key"
                )
        with database.reading() as connection:
            first, *others = connection.scalars(manifests)
    assert len(others) < len(places) / 2
    assert all(other == first for other in others)
