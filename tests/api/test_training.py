import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests import plate

ENDLESS = {"method": "neural", "options": {"epochs": 5000, "folds": 20}}


def wait_until_running(service, job):
    while (status := service.call("GET", f"/jobs/{job}")["status"]) == "queued":
        time.sleep(0.05)
    assert status == "running"


def test_the_first_version_goes_live_and_later_ones_only_when_asked(service, name):
    dataset = plate.live(service, name)
    assert service.train(name, method="fuzzy")["live"] is False
    assert service.predict(name, plate.GOOD)["version"] == 1
    assert service.train(name, method="linear", promote=True)["version"] == 3
    assert service.predict(name, plate.GOOD)["version"] == 3
    card = service.call("GET", f"/processes/{name}/models/2")
    assert (card["parent"], card["datasets"], card["live"], card["revision"]) == (1, [dataset["id"]], False, 1)
    force = card["outputs"]["force"]
    assert (force["method"], force["sufficient"], force["unit"]) == ("fuzzy", True, "kN")
    assert force["metrics"]["rmse"] == pytest.approx(0.3, rel=0.25)
    assert force["metrics"]["mean_max_membership"] > 0.5
    assert force["rules"][0]["text"].startswith("IF depth is about")
    page = service.call("GET", f"/processes/{name}/models?limit=2")
    assert ([card["version"] for card in page["items"]], page["next"]) == ([3, 2], "2")


def test_promotion_and_rollback_fail_no_request(service, name):
    plate.live(service, name)
    before = service.predict(name, plate.GOOD)["outputs"]
    stop = Event()

    def line():
        versions = set()
        while not stop.is_set():
            versions.add(service.predict(name, plate.GOOD)["version"])
        return versions

    with ThreadPoolExecutor() as threads:
        lines = [threads.submit(line) for _ in range(3)]
        try:
            shifted = service.upload(name, plate.rows(seed=1, shift=0.1))["id"]
            service.train(name, method="linear", datasets=[shifted], promote=True)
            for version in (1, 2, 1, 2, 1):
                service.call("PUT", f"/processes/{name}/live", {"version": version, "reason": "trial"})
                assert service.predict(name, plate.GOOD)["version"] == version
        finally:
            stop.set()
    assert set().union(*(each.result() for each in lines)) == {1, 2}
    assert service.predict(name, plate.GOOD)["outputs"]["force"]["value"] == pytest.approx(before["force"]["value"])
    assert service.call("GET", f"/processes/{name}/live")["reason"] == "trial"
    service.call("PUT", f"/processes/{name}/live", {"version": 9}, 404)


def test_cancelling_frees_the_worker_and_a_later_promotion_by_hand_stands(service, name):
    plate.live(service, name)
    running, never_run = service.start_training(name, **ENDLESS), service.start_training(name, method="linear")
    overruled = service.start_training(name, method="linear", promote=True)
    wait_until_running(service, running)
    service.call("PUT", f"/processes/{name}/live", {"version": 1})
    for job in (never_run, running):
        assert service.call("POST", f"/jobs/{job}/cancel")["status"] == "cancelled"
    result = service.call("GET", f"/jobs/{overruled}?wait=60")["result"]
    assert (result["version"], result["live"]) == (2, False)
    assert "Not promoted" in result["warnings"][-1]
    assert service.call("POST", f"/jobs/{overruled}/cancel")["status"] == "succeeded"


def test_a_failed_job_says_why_and_leaves_the_live_model(service, name):
    plate.live(service, name)
    tiny = service.upload(name, plate.rows(3, seed=5))["id"]
    job = service.finished(service.start_training(name, datasets=[tiny], promote=True))
    assert (job["status"], job["result"]) == ("failed", None)
    assert "at least 5 rows" in job["error"]
    assert service.predict(name, plate.GOOD)["version"] == 1


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({}, "no dataset to train on"),
        ({"datasets": [999999]}, "no dataset 999999"),
        ({"method": "magic"}, "method"),
        ({"options": {"epoch": 5}}, "options.epoch"),
        ({"method": "fuzzy", "options": {"classes": 26}}, "options.classes"),
        ({"method": "linear", "options": {"classes": 3}}, "belongs to method 'fuzzy'"),
    ],
)
def test_a_bad_training_request_makes_no_job(service, name, body, named):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    assert named in service.call("POST", f"/processes/{name}/models", body, 422)["detail"]
    assert service.call("GET", f"/jobs?process={name}")["items"] == []


def test_group_by_holds_out_whole_groups(service, name):
    rows = [row | {"coil": index % 12, "force": row["force"] + index % 12} for index, row in enumerate(plate.rows())]
    service.call("PUT", f"/processes/{name}", plate.SPEC | {"group_by": ["coil"]})
    assert "'coil'" in service.upload(name, plate.rows(), 422)["detail"]
    service.upload(name, rows)
    result = service.train(name, method="linear")
    assert "12 groups" in service.call("GET", f"/processes/{name}/models/1")["outputs"]["force"]["folds"]
    assert (result["sufficient"], result["outputs"]["interlock"]["sufficient"]) == (False, True)
    assert result["warnings"][0].startswith("force: R² is")


def test_evaluation_shows_a_shift_as_mean_error_with_a_high_cop(service, name):
    plate.live(service, name)
    rows = [row | {"material": row["material"].upper()} for row in plate.rows(seed=3, shift=0.1)]
    dataset = service.upload(name, rows)["id"]
    scored = service.call("POST", f"/processes/{name}/models/1/evaluate", {"dataset": dataset})["outputs"]
    metrics = scored["interlock"]["metrics"]
    assert metrics["me"] == pytest.approx(-0.1, abs=0.005)
    assert metrics["cop"] > 0.99 > 0.7 > metrics["r2"] > metrics["coverage"]
    assert (scored["interlock"]["sufficient"], scored["force"]["sufficient"]) == (False, True)
