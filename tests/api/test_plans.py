import csv

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import qmc

from tests import plate

RANGES = {"depth": {"min": 1, "max": 2}, "width": {"min": 4, "max": 6}}


def plan(service, name, expect=200, **request):
    return service.call("POST", f"/processes/{name}/plans", request, expect)


def test_a_new_process_gets_an_optimised_latin_hypercube(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    request = {"count": 20, "ranges": RANGES, "choices": {"material": ["steel", "alu"]}}
    rows = plan(service, name, **request)["rows"]
    unit = np.array([[row["depth"] - 1, (row["width"] - 4) / 2] for row in rows])
    assert np.abs(np.sort(unit, axis=0) - (np.arange(20)[:, None] + 0.5) / 20).max() <= 0.0251
    assert qmc.discrepancy(unit) < np.median(
        [qmc.discrepancy(qmc.LatinHypercube(2, rng=s).random(20)) for s in range(20)]
    )
    assert [row["material"] for row in rows].count("steel") == 10
    assert plan(service, name, **request)["rows"] == rows != plan(service, name, **request, seed=1)["rows"]


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ({"ranges": RANGES}, "material may vary"),
        ({"fixed": {"dept": 1}}, "'dept' is not an input"),
        ({"fixed": {"depth": "deep"}}, "'depth' must be a number"),
        ({"fixed": {"depth": 1}, "ranges": RANGES}, "given twice"),
        ({"ranges": {"material": {"min": 1, "max": 2}}}, "is a category"),
        ({"count": 10**6}, "count"),
    ],
)
def test_a_bad_plan_request_names_its_fault(service, name, request_, named):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    assert named in plan(service, name, 422, **request_)["detail"]


def test_with_a_model_the_runs_are_uncertain_apart_and_clear_of_failures(service, name):
    table = [
        row | {"failed": True, "interlock": None, "force": None} if row["depth"] < 1.3 else row
        for row in plate.rows(200)
    ]
    plate.live(service, name, table=table)
    planned = plan(service, name, count=8, fixed={"material": "STEEL"})
    rows = planned["rows"]
    assert (planned["design"], {row["material"] for row in rows}) == ("most_uncertain", {"steel"})
    assert min(row["depth"] for row in rows) > 1.28
    assert pdist([[row["depth"], row["width"] / 2] for row in rows]).min() > 0.15
    usual = [row for row in table if row["material"] == "steel" and row["force"]]
    doubts = [
        np.mean(
            service.predict_batch(name, plate.columns(*({key: row[key] for key in plate.GOOD} for row in own)))[
                "outputs"
            ]["force"]["uncertainty"]
        )
        for own in (rows, usual)
    ]
    assert doubts[0] > 1.1 * doubts[1]


def test_a_refused_joint_carries_its_plan_whose_csv_uploads_again(service, name):
    plate.live(service, name)
    assert service.predict(name, plate.GOOD)["plan"] is None
    asked = plate.GOOD | {"material": "=copper"}
    call = service.predict(name, asked)["plan"]
    table = service.api.request(call["method"], service.url + call["path"], params={"format": "csv"}, json=call["body"])
    rows = list(csv.DictReader(table.content.decode("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["material"], rows[0]["force"]) == (20, "'=copper", "")
    for row in rows:
        row.update(plate.truth("copper", float(row["depth"]), float(row["width"])))
    filled = "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)])
    job = service.call(
        "POST",
        f"/processes/{name}/adaptations",
        {"datasets": [service.upload(name, filled.encode())["id"]], "promote": True},
        202,
    )
    assert service.finished(job["id"])["result"]["passed"]
    reply = service.predict(name, asked)
    assert (reply["verdict"], reply["outputs"]["force"]["value"]) == ("ok", pytest.approx(43.2, abs=0.2))
    assert "saw only =copper, alu, steel" in service.predict(name, asked | {"material": "wood"})["domain"]["reasons"][0]


def test_the_plan_for_a_deeper_die_reaches_it(service, name):
    plate.live(service, name)
    call = service.predict(name, plate.GOOD | {"depth": 3})["plan"]
    rows = plan(service, name, **call["body"])["rows"]
    assert service.adapt(name, [row | plate.truth(**row) for row in rows], promote=True)["passed"]
    assert service.predict(name, plate.GOOD | {"depth": 3})["verdict"] == "ok"
