from copy import deepcopy

import pytest

from tests import plate


def changed(part, index, **fields):
    spec = deepcopy(plate.SPEC)
    spec[part][index].update(fields)
    return spec


def test_only_a_change_makes_a_revision_and_old_ones_stay(service, name):
    first = service.call("PUT", f"/processes/{name}", plate.SPEC)
    assert service.call("PUT", f"/processes/{name}", service.call("GET", f"/processes/{name}")) == first
    assert service.call("PUT", f"/processes/{name}", plate.SPEC | {"confidence": 0.95})["revision"] == 2
    assert service.call("GET", f"/processes/{name}/revisions/1") == first
    assert name in [process["name"] for process in service.call("GET", "/processes")["items"]]


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ({"inputs": plate.SPEC["inputs"]}, "outputs"),
        (changed("outputs", 0, limit={"min": 1}), "outputs.0.limit: is not a known field"),
        (changed("outputs", 0, limits={"min": 2, "max": 1}), "min 2 is above max 1"),
        (changed("outputs", 0, limits={"min": True}), "outputs.0.limits.min"),
        (changed("outputs", 0, name="Depth"), "two variables have the name 'depth'"),
        (changed("inputs", 0, kind="colour"), "inputs.0.kind"),
        (plate.SPEC | {"confidence": 90}, "confidence"),
    ],
)
def test_a_bad_process_is_refused_and_not_stored(service, name, spec, named):
    assert named in service.call("PUT", f"/processes/{name}", spec, 422)["detail"]
    service.call("GET", f"/processes/{name}", expect=404)


def test_kinds_and_units_are_fixed_once_there_is_data(service, name):
    service.call("PUT", f"/processes/{name}", changed("inputs", 1, unit="in"))
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    service.upload(name, plate.rows(5))
    service.call("PUT", f"/processes/{name}", plate.SPEC | {"inputs": plate.SPEC["inputs"][:1]})
    for change in ({"unit": "µm"}, {"kind": "category"}, {"name": "deep", "column": "depth", "unit": "µm"}):
        assert (
            "cannot change" in service.call("PUT", f"/processes/{name}", changed("inputs", 1, **change), 409)["detail"]
        )


def test_rows_read_back_in_file_order_by_pages(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    rows = plate.rows(1001)
    rows[3]["force"] = None
    dataset = service.upload(name, rows, source="experiment")
    assert (dataset["rows"], dataset["source"], [entry["row"] for entry in dataset["report"]]) == (
        1001,
        "experiment",
        [4],
    )
    first, second, third = (service.call("GET", f"/datasets/{dataset['id']}/rows?page={page}") for page in (1, 2, 3))
    assert first["rows"] + second["rows"] == rows
    assert (first["next_page"], second["next_page"], third["rows"]) == (2, None, [])
    assert service.call("GET", f"/datasets/{dataset['id']}/rows?page=3&page_size=7")["rows"] == rows[14:21]
    assert service.call("GET", f"/datasets/{dataset['id']}/rows?page_size=25000")["rows"] == rows
    assert service.call("GET", f"/datasets/{dataset['id']}") == dataset


def test_the_file_and_its_unused_columns_are_kept(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    file = b"material;depth;width;interlock;force;Neck [mm]\nsteel;1,5;5;0,3;40;0,25\n"
    dataset = service.upload(name, file)["id"]
    service.call("PUT", f"/processes/{name}", plate.SPEC | {"outputs": [{"name": "neck", "unit": "mm"}]})
    assert service.call("GET", f"/datasets/{dataset}/rows")["rows"][0]["neck"] == 0.25
    assert service.api.get(f"/datasets/{dataset}/file").content == file


def test_a_bad_upload_stores_and_archives_nothing(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    good = service.upload(name, plate.rows(5))["id"]
    bad = [*plate.rows(5), plate.GOOD | {"force": "broken"}]
    assert "Row 6, column 'force'" in service.upload(name, bad, 422, replaces=good)["detail"]
    assert "source" in service.upload(name, plate.rows(6), 422, source="guess")["detail"]
    assert "replace" in service.upload(name, plate.rows(6), 422, replace=good)["detail"]
    assert "no dataset 999999" in service.upload(name, plate.rows(6), 422, replaces=999999)["detail"]
    stored = service.call("GET", f"/processes/{name}/datasets")["items"]
    assert [(dataset["id"], dataset["archived"]) for dataset in stored] == [(good, False)]


def test_no_row_counts_twice_and_a_replaced_table_not_at_all(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    stale = service.upload(name, plate.rows(30, seed=9))["id"]
    first = service.upload(name, plate.rows(40), replaces=stale)["id"]
    assert service.upload(name, plate.rows(40))["id"] == first
    grown = service.upload(name, plate.rows(50))["id"]
    service.train(name, method="linear")
    card = service.call("GET", f"/processes/{name}/models/1")
    assert (card["datasets"], card["rows"]) == ([first, grown], 50)
    assert "40 rows repeat" in card["warnings"][0]


def test_datasets_in_different_units_are_not_mixed(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    for unit in ("mm", "µm"):
        service.upload(name, f"material,depth,width [{unit}],force\nsteel,1,2,3\n".encode())
    assert "'width' in mm and another in µm" in service.finished(service.start_training(name))["error"]
