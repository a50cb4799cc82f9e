import pytest

from jointwise.examples.welding import WELDING, weld
from tests import plate

SPEC = {
    "inputs": [{"name": "x_2", "column": "x", "lag": 2}, {"name": "y_1", "column": "y", "lag": 1}],
    "outputs": [{"name": "y", "unit": "A"}],
    "series": "weld",
}


def test_lags_never_reach_into_another_series(service, name):
    service.call("PUT", f"/processes/{name}", SPEC)
    dataset = service.upload(name, b"weld,x,y\na,1,10\nb,5,50\na,2,20\na,3,30\nb,6,60\nb,7,70\n")
    rows = service.call("GET", f"/datasets/{dataset['id']}/rows")["rows"]
    assert [tuple(row.values()) for row in rows] == [
        (None, None, 10),
        (None, None, 50),
        (None, 10, 20),
        (1, 20, 30),
        (None, 50, 60),
        (5, 60, 70),
    ]
    assert [entry["row"] for entry in dataset["report"]] == [2, 3, 4, 6]
    assert "no column 'weld'" in service.upload(name, b"x,y\n1,2\n", 422)["detail"]
    assert service.call("PUT", f"/processes/{name}", SPEC | {"confidence": 0.8})["revision"] == 2


def test_anfis_beats_the_linear_model_on_the_synthetic_welder(service, name):
    plate.live(service, name, WELDING.spec.model_dump(), weld(200, 1) + weld(200, 2), method="anfis")
    card = service.call("GET", f"/processes/{name}/models/1")["outputs"]["current_change"]
    anfis, linear = card["candidates"]
    assert (card["rows"], len(card["rules"]), linear["method"]) == (394, 16, "linear")
    assert all(anfis[figure] < 0.7 * linear[figure] for figure in ("rmse", "mae", "max_error"))
    assert "stretches of time" in card["folds"]
    reply = service.predict(name, WELDING.good_joint)
    assert (reply["verdict"], reply["synthetic"]) == ("ok", True)
    assert reply["outputs"]["current_change"]["scatter"] == pytest.approx(0.015, rel=0.25)


@pytest.mark.only_on("sqlite")
def test_a_grid_too_large_for_the_rows_is_refused_at_once(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    service.upload(name, plate.rows(10))
    detail = service.call("POST", f"/processes/{name}/models", {"method": "anfis"}, 422)["detail"]
    assert all(said in detail for said in ("4 rules", "16 parameters", "10 rows", "auto, gp or fuzzy"))
    assert service.call("GET", f"/jobs?process={name}")["items"] == []
    for method in ("auto", "gp", "fuzzy", "linear"):
        service.train(name, method=method)
