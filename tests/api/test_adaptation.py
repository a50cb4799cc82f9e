import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from benchmarks.service import KEY
from jointwise.contract.prediction import BatchReply, Decision, PredictReply
from jointwise.examples.clinching import CLINCHING
from tests import plate
from tests.plate import GOOD

CORNER = {"material": "steel", "depth": 2.05, "width": 6.05}
AUTOMATIC = plate.SPEC | {"auto_promote": True}


def inputs_of(row):
    return {key: row[key] for key in GOOD}


def copper(count=30, seed=1):
    return [row | {"material": "copper"} for row in plate.rows(2 * count, seed, shift=0.2)[1::2]]


def backlog(service, name):
    return [(entry["action"], entry["asked"]) for entry in service.call("GET", f"/processes/{name}/backlog")["items"]]


def alerts(service, name):
    return service.call("GET", f"/processes/{name}/alerts")["items"]


def produce(service, name, rows, part):
    joints = list(range(len(rows)))
    service.predict_batch(name, plate.columns(*map(inputs_of, rows)), reference=part, joint=joints)
    table = [{"reference": part, "joint": joint, "interlock": row["interlock"]} for joint, row in enumerate(rows)]
    return service.call("POST", f"/processes/{name}/observations?source=production", {"rows": table}, 201)


def test_an_adapted_version_has_its_lineage_and_rollback_restores_the_answers(service, name):
    first = plate.live(service, name)["id"]
    before = service.predict(name, GOOD)
    result = service.adapt(name, copper(), strategy="classic")
    interlock = result["outputs"]["interlock"]
    assert (result["passed"], result["live"], interlock["recommendation"]) == (True, False, "recalibrate")
    assert interlock["cop"] > 0.95 > interlock["r2"]
    assert interlock["after"]["rmse"] < 0.1 * interlock["before"]["rmse"]
    service.call("PUT", f"/processes/{name}/live", {"version": 2})
    reply = PredictReply(**service.predict(name, GOOD | {"material": "Copper"}))
    assert reply.outputs["interlock"].value == pytest.approx(0.6, abs=0.01)
    assert service.predict(name, GOOD)["outputs"] == before["outputs"]
    BatchReply(
        **service.predict_batch(name, plate.columns(GOOD, GOOD | {"material": "copper"}, GOOD | {"material": "?"}))
    )
    lineage = service.call("GET", f"/processes/{name}/models/{reply.version}/lineage")["items"]
    assert [(step["version"], step["datasets"]) for step in lineage] == [
        (2, [first, *result["datasets"]]),
        (1, [first]),
    ]
    card = service.call("GET", f"/processes/{name}/models/2")
    assert (card["parent"], card["rows"], [zone["rows"] for zone in card["zones"]]) == (1, 150, [120, 30])
    service.call("PUT", f"/processes/{name}/live", {"version": 1, "reason": "not signed off"})
    assert service.predict(name, GOOD | {"material": "copper"})["domain"]["status"] == "outside"
    history = service.call("GET", f"/processes/{name}/promotions")["items"]
    assert [(step["version"], step["key"]) for step in history] == [(1, "admin"), (2, "admin"), (1, "admin")]


def test_a_candidate_that_fails_the_gate_never_goes_live_by_itself(service, name):
    plate.live(service, name, AUTOMATIC)
    rows = copper(60)
    shuffled = [inputs_of(row) | {"interlock": other["interlock"]} for row, other in zip(rows, rows[::-1], strict=True)]
    result = service.adapt(name, shuffled, promote=True)
    assert (result["passed"], result["live"], service.predict(name, GOOD)["version"]) == (False, False, 1)
    assert "no better than the mean" in result["outputs"]["interlock"]["objections"][0]


def test_a_child_of_an_older_version_never_replaces_a_newer_one(service, name):
    plate.live(service, name, AUTOMATIC)
    datasets = [service.upload(name, copper(seed=seed))["id"] for seed in (1, 2)]
    request = {"strategy": "classic", "version": 1}
    jobs = [
        service.call("POST", f"/processes/{name}/adaptations", request | {"datasets": [own]}, 202) for own in datasets
    ]
    results = [service.finished(job["id"])["result"] for job in jobs] + [service.adapt(name, copper(seed=3), **request)]
    assert [(result["passed"], result["live"]) for result in results] == [(True, True), (True, False), (True, False)]
    assert "Not promoted" in results[1]["warnings"][-1]


def test_an_observed_simulate_point_is_assimilated_and_leaves_the_backlog(service, name):
    plate.live(service, name, AUTOMATIC)
    for width in (6.04, 6.06):
        service.predict(name, CORNER | {"width": width})
    asked = service.predict(name, CORNER)
    service.predict_batch(
        name, plate.columns(*[GOOD | {"material": "wood", "depth": 1.1 + step / 10} for step in range(5)], GOOD)
    )
    assert backlog(service, name) == [("collect_data", 5), ("simulate_point", 3)]
    assert service.call("POST", service.url + asked["plan"]["path"], asked["plan"]["body"])["rows"] == [CORNER]
    truth = {output: own["upper"] for output, own in asked["outputs"].items()}
    observed = service.observe(asked, truth)
    assert backlog(service, name) == [("collect_data", 5)]
    assert service.finished(observed["job"])["result"]["live"]
    after = service.predict(name, CORNER)
    assert (after["version"], after["action"]) == (2, "reuse")
    assert all(asked["outputs"][key]["value"] < after["outputs"][key]["value"] < truth[key] for key in truth)
    assert service.observe(asked, truth) == observed | {"job": None}

    withdrawn = service.call("POST", f"/observations/{observed['id']}/withdrawal", {"reason": "mistyped"})
    assert withdrawn["learned_by"] == [2]
    (recorded,) = Decision(**service.call("GET", f"/decisions/{asked['decision_id']}")).observations
    assert (recorded.outputs, recorded.withdrawn.reason) == (truth, "mistyped")
    retrained = service.train(name, method="linear")["version"]
    assert service.call("GET", f"/processes/{name}/models/{retrained}")["rows"] == 120


def test_a_burst_of_observations_makes_one_job(service, name):
    plate.live(service, name)
    corners = [CORNER | {"width": 6.05 + step / 1000} for step in range(60)]
    asked = service.predict_batch(name, plate.columns(*corners))
    assert set(asked["action"]) == {"simulate_point"}
    jobs = {service.observe(asked, plate.truth(**corner), row=row)["job"] for row, corner in enumerate(corners)}
    assert len(jobs) <= 2
    version = service.finished(max(jobs))["result"]["version"]
    assert set(service.predict_batch(name, plate.columns(*corners), version=version)["action"]) == {"reuse"}


def test_a_bad_observation_is_refused_and_only_a_simulated_doubt_starts_a_job(service, name):
    plate.live(service, name)
    asked = service.predict_batch(name, plate.columns(GOOD, CORNER, GOOD | {"depth": None}), on_error="row")
    for outputs, options, named in [
        ({"force": 1}, {}, "`row`"),
        ({"force": 1}, {"row": 3}, "beyond"),
        ({"force": 1}, {"row": 2}, "bad inputs"),
        ({"neck": 1}, {"row": 0}, "outputs.neck"),
        ({"force": "NaN"}, {"row": 0}, "outputs.force"),
        ({}, {"row": 0}, "at least one"),
    ]:
        assert named in service.observe(asked, outputs, 422, **options)["detail"]
    assert service.observe(asked, {"force": 51}, row=0)["job"] is None
    assert service.observe(asked, {"force": 60}, row=1, source="production")["job"] is None
    assert len(service.call("GET", f"/decisions/{asked['decision_id']}")["observations"]) == 2


def test_a_file_of_observations_matches_the_latest_decision_or_nothing(service, name):
    plate.live(service, name)

    def send(text, expect):
        return service.call("POST", f"/processes/{name}/observations", expect=expect, files={"file": ("lab.csv", text)})

    stale = service.predict(name, GOOD, reference="007", joint="1.10")
    latest = service.predict_batch(name, plate.columns(GOOD, GOOD), reference="007", joint=["1.1", "1.10"])
    assert "several joints" in send(b"reference;force\n007;51,5\n", 422)["detail"]
    assert (
        "Row 3: no decision has reference '7'"
        in send(b"reference;joint;force\n007;1.1;50\n7;1.10;51,5\n", 422)["detail"]
    )
    assert len(send(b"Reference;Joint;force [kN]\n007;1.10;51,5\n007;1.1;\n", 201)["ids"]) == 1
    found = [service.call("GET", f"/decisions/{each['decision_id']}")["observations"] for each in (stale, latest)]
    assert [[(each["row"], each["outputs"]) for each in own] for own in found] == [[], [(1, {"force": 51.5})]]


def test_drift_raises_one_alert_and_prepares_one_candidate(service, name):
    plate.live(service, name)
    produce(service, name, plate.rows(300, seed=5), "before")
    assert alerts(service, name) == []
    jobs = [produce(service, name, plate.rows(50, seed, shift=-0.02), f"worn {seed}")["job"] for seed in (6, 7)]
    (alert,) = alerts(service, name)
    assert (alert["kind"], alert["output"], alert["open"], [alert["job"], None]) == ("drift", "interlock", True, jobs)
    result = service.finished(alert["job"])["result"]
    assert (result["passed"], result["live"]) == (True, False)
    service.call("PUT", f"/processes/{name}/live", {"version": result["version"]})
    assert service.predict(name, GOOD)["outputs"]["interlock"]["value"] == pytest.approx(0.43, abs=0.007)
    assert alerts(service, name)[0]["closed_because"] == "Version 2 went live."


def test_a_repeated_setting_reports_its_bias_once_and_still_shows_drift(service, name):
    plate.live(service, name)
    results = 0.47 + np.random.default_rng(0).normal(0, 0.008, 550) - 0.015 * (np.arange(550) >= 500)
    rows = [GOOD | {"interlock": value} for value in results]
    produce(service, name, rows[:500], "steady")
    assert [(alert["kind"], alert["open"]) for alert in alerts(service, name)] == [("bias", False)]
    job = produce(service, name, rows[500:], "worn")["job"]
    assert alerts(service, name)[0]["kind"] == "drift"
    version = service.finished(job)["result"]["version"]
    assert service.predict(name, GOOD, version=version)["outputs"]["interlock"]["value"] == pytest.approx(
        0.455, abs=0.005
    )
    assert service.call("POST", f"/processes/{name}/alerts/close", {"reason": "new die"})["items"][0]["open"] is False


def test_many_requests_outside_raise_an_alert(service, name):
    plate.live(service, name)
    service.predict_batch(name, plate.columns(*[GOOD, GOOD | {"material": "wood"}] * 30))
    deadline = time.monotonic() + 60
    while not alerts(service, name) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert alerts(service, name)[0]["detail"].startswith("30 of the last 60 joints")


def test_training_on_both_sources_predicts_the_experiment_and_each_model_can_be_cross_examined(service, name):
    simulated = plate.live(service, name)["id"]
    tested = service.upload(name, plate.rows(40, seed=2, shift=0.08), source="experiment")["id"]
    service.train(name, method="linear", datasets=[tested])
    service.train(name, method="linear", promote=True)
    assert service.predict(name, GOOD)["outputs"]["interlock"]["value"] == pytest.approx(0.53, abs=0.007)
    assert service.call("GET", f"/processes/{name}/models/3")["sources"] == ["experiment"]
    for version, dataset in [(1, tested), (2, simulated)]:
        outputs = service.call("POST", f"/processes/{name}/models/{version}/evaluate", {"dataset": dataset})["outputs"]
        assert outputs["interlock"]["agreement"] == 0 < 0.7 < outputs["force"]["agreement"]
        assert outputs["force"]["scatter"] == pytest.approx(0.3, rel=0.35)


@pytest.mark.only_on("sqlite")
def test_the_example_script_answers_the_backlog(service, name):
    spec = CLINCHING.spec.model_dump() | {"auto_promote": True}
    plate.live(service, name, spec, CLINCHING.tables()["simulation"], method="gp")
    corner = CLINCHING.good_joint | {
        "top_thickness": 2,
        "bottom_sheet_thickness": 2,
        "punch_diameter": 6,
        "penetration": 0.85,
    }
    asked = [corner, CLINCHING.good_joint | {"material": "copper"}]
    assert [service.predict(name, inputs)["action"] for inputs in asked] == ["simulate_point", "collect_data"]
    script = Path(__file__).parents[2] / "examples" / "answer_backlog.py"
    subprocess.run(
        [sys.executable, script, service.url, name],
        env=os.environ | {"JOINTWISE_KEY": KEY, "no_proxy": "*"},
        check=True,
    )
    assert backlog(service, name) == []
    assert [service.predict(name, inputs)["action"] for inputs in asked] == ["reuse", "reuse"]
