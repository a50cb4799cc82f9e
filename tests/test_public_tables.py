"""The main job on real tables, over HTTP."""

import numpy as np
import pytest

from benchmarks import public_data
from benchmarks.files import from_file_to_model, tables_with_a_header
from benchmarks.public_data import public_path
from tests import plate

pytestmark = pytest.mark.public_data


def test_from_the_clinching_workbook_to_a_recorded_verdict(service, name):
    service.call("PUT", f"/processes/{name}", public_data.clinching_process())
    dataset = service.upload(name, public_path(public_data.CLINCHING_FILE).read_bytes())
    table = public_data.clinching()
    interlock, neck = table.outputs["Interlock"], table.outputs["Neck_thickness"]
    assert (dataset["rows"], dataset["counts"]["failed"]) == (712, 237)
    assert [entry["row"] for entry in dataset["report"]] == ((interlock < 0.05).nonzero()[0] + 2).tolist()
    service.train(name, method="neural", options={"folds": 3, "filtered_values": "keep"})
    card = service.call("GET", f"/processes/{name}/models/1")
    for output, most in zip(public_data.CLINCHING_MAIN_OUTPUTS, (0.38, 0.32, 0.23), strict=True):
        assert card["outputs"][output]["metrics"]["rmse"] <= most * table.outputs[output].std()

    rows = [public_data.request_inputs(table.points, row) for row in range(712)]
    verdicts = service.predict_batch(name, {key: [row[key] for row in rows] for key in rows[0]})["verdict"]
    called_ok = [row for row, verdict in enumerate(verdicts) if verdict == "ok"]
    assert len(called_ok) > 100
    assert ((interlock < 0.1) | (neck < 0.2))[called_ok].mean() < 0.03
    reply = service.predict(name, rows[called_ok[0]], reference=f"VIN {name}")
    (found,) = service.call("GET", "/decisions", params={"reference": f"VIN {name}"})["items"]
    assert (found["decision_id"], found["verdict"]) == (reply["decision_id"], "ok")
    aluminium = next(row for row in rows if row["Material_type_top_sheet"] == "2") | {"Tensile_strength_top_sheet": 600}
    assert service.predict(name, aluminium)["domain"]["status"] == "outside"


def test_laser_welding_replicates_do_not_pass_for_skill(service, name):
    table = public_data.laser_welding()
    spec = {
        "inputs": [{"name": key} for key in table.points.number_names],
        "outputs": [{"name": key} for key in table.outputs],
    }
    service.call("PUT", f"/processes/{name}", spec)
    assert len(service.upload(name, public_path("laser-welding/data.csv").read_bytes())["report"]) == 60
    assert service.train(name, method="fuzzy")["sufficient"] is False
    (output,) = service.call("GET", f"/processes/{name}/models/1")["outputs"].values()
    assert output["metrics"]["r2"] < 0.4


def test_shear_cutting_gets_the_papers_three_recommendations(service, name):
    table = public_data.shear_cutting().only(["KEA", "GSA"])
    rows = {material: [] for material in ("DP600", "DP800", "DC03")}
    for index in np.random.default_rng(0).permutation(len(table.points)):
        row = public_data.request_inputs(table.points, index) | {key: own[index] for key, own in table.outputs.items()}
        rows[row["WS"]].append(row)
    inputs = [{"name": "WS", "kind": "category"}, *({"name": key} for key in table.points.number_names)]
    plate.live(service, name, {"inputs": inputs, "outputs": [{"name": "KEA"}, {"name": "GSA"}]}, rows["DP600"], "auto")

    def ask(own):
        return service.predict_batch(
            name, {variable["name"]: [row[variable["name"]] for row in own] for variable in inputs}
        )

    old, fresh = ask(rows["DP600"]), rows["DC03"][80:]
    assert set(ask(fresh)["domain"]["status"]) == {"outside"}
    assert service.adapt(name, rows["DP800"], strategy="classic")["outputs"]["KEA"]["recommendation"] == "reuse"
    result = service.adapt(name, rows["DC03"][:80], promote=True)
    assert [output["recommendation"] for output in result["outputs"].values()] == ["recalibrate", "fine_tune"]
    new = ask(fresh)
    assert (new["version"], "outside" in new["domain"]["status"]) == (3, False)
    for key, output in new["outputs"].items():
        truth = np.array([row[key] for row in fresh])
        assert np.mean((output["lower"] <= truth) & (truth <= output["upper"])) >= 0.83
        assert ask(rows["DP600"])["outputs"][key]["value"] == pytest.approx(old["outputs"][key]["value"])


# The rows, inputs, outputs, groups of replicates and markers of missing values.
PROPOSED = {
    "TrainDatabase_712": (712, 12, 8, None, []),
    "gas-furnace": (296, 1, 1, None, []),
    "Berkovich": (14, 3, 3, None, []),
    "FEM_50deg": (76, 3, 1, None, []),
    "FEM_60deg": (100, 3, 3, None, []),
    "FEM_70deg": (100, 3, 3, None, []),
    "FEM_80deg": (76, 3, 1, None, []),
    "data": (360, 7, 7, 17, []),
    "Schnittflaechendaten": (1022, 7, 4, None, []),
    "development_data": (69, 8, 3, 16, []),
    "test_data": (148, 8, 3, 19, ["-99"]),
    "train_data": (274, 8, 3, 18, ["-99"]),
}


@pytest.mark.parametrize("stem", PROPOSED)
def test_every_table_with_a_header_trains_as_it_is_proposed(service, name, stem):
    (path,) = (path for path in tables_with_a_header() if path.stem == stem)
    found, dataset = from_file_to_model(service, name, path)
    process = found["process"]
    counts = dataset["rows"], len(process["inputs"]), len(process["outputs"])
    assert (*counts, found["groups"], process["missing"]) == PROPOSED[stem]


def test_laser_weldings_empty_crack_count_is_pointed_out(service, name):
    outputs = [{"name": "cracking in the weld metal (yes/no)", "kind": "class"}, {"name": "count of cracks"}]
    service.call("PUT", f"/processes/{name}", {"inputs": [{"name": "power"}], "outputs": outputs})
    (warning,) = service.upload(name, public_path("laser-welding/data.csv").read_bytes())["warnings"]
    assert "'count of cracks' is empty in just the rows where 'cracking in the weld metal (yes/no)' is no" in warning
