"""Starting, stopping and killing the real program."""

import json
import shlex
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import httpx
import psutil
import pytest

from benchmarks.service import Service
from tests import plate


def wait_for_progress(service, job):
    while not (state := service.call("GET", f"/jobs/{job}"))["progress"]:
        assert state["status"] in ("queued", "running")
        time.sleep(0.05)


def descendants(service):
    return psutil.Process(service.process.pid).children(recursive=True)


def survivors(processes):
    deadline = time.monotonic() + 30
    while (alive := [p for p in processes if _runs(p)]) and time.monotonic() < deadline:
        time.sleep(0.1)
    return alive


def _runs(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_job_and_every_decision_outlive_a_stop_and_a_kill(tmp_path):
    service = Service(tmp_path)
    with service:
        plate.live(service, "plate", method="neural")
        reply = service.predict("plate", plate.GOOD, request_id="once")
        decision = service.call("GET", f"/decisions/{reply['decision_id']}")
        job = service.start_training("plate", method="neural", options={"epochs": 600})
        wait_for_progress(service, job)
        children = descendants(service)
    assert (service.process.returncode, survivors(children)) == (0, [])
    with service:
        assert service.call("GET", f"/jobs/{job}")["status"] == "running"
        assert service.finished(job)["result"]["version"] == 2
        job = service.start_training("plate", method="neural", options={"epochs": 600})
        wait_for_progress(service, job)
        last = service.predict("plate", plate.BAD)
        for process in [psutil.Process(service.process.pid), *descendants(service)]:
            process.kill()
    with service:
        assert service.finished(job)["result"]["version"] == 3
        assert service.call("GET", f"/decisions/{reply['decision_id']}") == decision
        assert service.call("GET", f"/decisions/{last['decision_id']}").items() >= last.items()
        assert service.predict("plate", plate.GOOD, request_id="once") == reply
        assert service.predict("plate", plate.GOOD)["outputs"] == reply["outputs"]
        service.upload("plate", plate.rows(5))
        children = descendants(service)
        service.process.kill()
        assert survivors(children) == []


def test_children_that_die_are_replaced(tmp_path):
    with Service(tmp_path) as service:
        plate.live(service, "plate")
        children = [child for child in descendants(service) if "spawn_main" in " ".join(child.cmdline())]
        for child in children:
            child.kill()
        assert survivors(children) == []
        assert service.train("plate", method="linear")["version"] == 2
        assert service.upload("plate", plate.rows(5))["rows"] == 5


def test_a_separate_worker_serves_several_api_processes(tmp_path):
    with Service(tmp_path, ["serve", "--no-worker", "--workers", "2"]) as service:
        service.call("PUT", "/processes/plate", plate.SPEC)
        service.upload("plate", plate.rows())
        job = service.start_training("plate", method="linear")
        assert service.call("GET", f"/jobs/{job}?wait=1")["status"] == "queued"
        with subprocess.Popen([sys.executable, "-m", "jointwise", "worker"], env=service.environment) as worker:
            try:
                assert service.finished(job)["status"] == "succeeded"
                service.train("plate", method="linear")
            finally:
                worker.terminate()
        service.api.headers["Connection"] = "close"
        for version in (2, 1, 2):
            service.call("PUT", "/processes/plate/live", {"version": version})
            assert {service.predict("plate", plate.GOOD)["version"] for _ in range(10)} == {version}


def test_an_answer_that_cannot_be_recorded_is_not_given(tmp_path):
    with Service(tmp_path) as service, closing(sqlite3.connect(tmp_path / "jointwise.db", isolation_level=None)) as db:
        plate.live(service, "plate")
        db.execute("ALTER TABLE decision_parts RENAME TO away")
        reply = service.api.post("/processes/plate/predict", json={"inputs": plate.GOOD, "reference": "part"})
        assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
        db.execute("ALTER TABLE away RENAME TO decision_parts")
        assert service.call("GET", "/decisions")["items"] == []
        assert service.predict("plate", plate.GOOD, reference="part")["verdict"] == "ok"


class TestTheDemo:
    @pytest.fixture(scope="class")
    @classmethod
    def demo(cls, tmp_path_factory):
        with Service(tmp_path_factory.mktemp("demo"), ["demo"], JOINTWISE_ADMIN_KEY="") as service:
            service.api.headers["X-API-Key"] = service.printed("Admin key: ").split()[-1]
            service.printed("curl")
            yield service

    def test_the_first_start_keeps_its_key_in_a_private_file(self, demo):
        file = demo.directory / "admin.key"
        assert file.read_text().strip() == demo.api.headers["X-API-Key"]
        assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
        demo.call("GET", "/processes", headers={"X-API-Key": ""}, expect=401)

    def test_the_printed_request_gets_a_synthetic_ok(self, demo):
        _, _, header, _, body, url = shlex.split(demo.printed("curl"))
        reply = httpx.post(url, headers=[header.split(": ")], content=body, trust_env=False).json()
        assert (reply["verdict"], reply["synthetic"]) == ("ok", True)

    def test_riveting_is_live_and_follows_the_papers_trends(self, demo):
        from jointwise.examples.riveting import RIVETING

        def values(**change):
            outputs = demo.predict(RIVETING.name, RIVETING.good_joint | change)["outputs"]
            return {name: output["value"] for name, output in outputs.items()}

        nominal, longer, deeper = values(), values(rivet_length=5.5), values(die_depth=2)
        assert longer["interlock"] > nominal["interlock"] > deeper["interlock"]
        assert longer["force"] > nominal["force"] > deeper["force"]
        assert longer["min_thickness"] < nominal["min_thickness"]
        assert demo.predict(RIVETING.name, RIVETING.good_joint)["verdict"] == "ok"
        top_heavy = RIVETING.good_joint | {"top_thickness": 2.15, "bottom_thickness": 1.05}
        assert demo.predict(RIVETING.name, top_heavy)["verdict"] != "ok"

    def test_every_example_in_the_docs_succeeds(self, demo):
        tried = 0
        for path, operations in demo.call("GET", f"{demo.url}/openapi.json")["paths"].items():
            for method, operation in operations.items():
                values = {
                    p["name"]: p["examples"]["example"]["value"]
                    for p in operation.get("parameters", [])
                    if "examples" in p
                }
                if "/decisions/{id}" in path:
                    values["id"] = demo.call("GET", "/decisions")["items"][0]["decision_id"]
                content = operation.get("requestBody", {}).get("content", {}).get("application/json")
                # These need a file, a file's hash, or a key to revoke.
                if ("requestBody" in operation and not content) or path.endswith("/prune") or method == "delete":
                    continue
                body = content and json.dumps(content["examples"]["example"]["value"])
                reply = demo.api.request(method, demo.url + path.format(**values), content=body)
                assert str(reply.status_code) in operation["responses"], (path, reply.text)
                tried += 1
        assert tried > 20
        assert {demo.finished(job["id"])["status"] for job in demo.call("GET", "/jobs")["items"]} == {"succeeded"}
