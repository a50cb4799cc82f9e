"""Starting, stopping and killing the real program."""

import json
import shlex
import sqlite3
import stat
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

import httpx
import psutil
import pytest

from benchmarks.service import KEY, Service
from benchmarks.stations import wait_until
from tests import plate
from tests.stored.fixtures import SQLITE_DATABASES, unpacked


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


def test_a_stop_drains_and_a_job_outlives_it_and_the_death_of_every_child(tmp_path):
    service = Service(tmp_path)
    with service:
        plate.live(service, "plate")
        reply = service.predict("plate", plate.GOOD, request_id="once")
        job = plate.job_under_way(service, "plate")
        with closing(HTTPConnection("127.0.0.1", service.port)) as waiting:
            waiting.request("GET", f"/api/v1/jobs/{job}?wait=3600", headers={"X-API-Key": KEY})
            # Sent later, so the wait has begun once this is answered.
            service.call("GET", f"/jobs/{job}?wait=0.1")
            family = service.family
            assert sys.platform == "win32" or max(process.nice() for process in family) == 19
            service.process.terminate()
            assert json.load(waiting.getresponse())["status"] == "running"
        service.process.wait(60)
    assert (service.process.returncode, survivors(family)) == (0, [])
    with closing(sqlite3.connect(tmp_path / "jointwise.db")) as database:
        crashes = database.execute(f"SELECT recovery_attempts FROM workflow_status WHERE workflow_uuid = 'job-{job}'")
        assert crashes.fetchall() == [(0,)]

    with service:
        wait_until(lambda: f"Job {job} starts" in service.log.read_text())
        children = [child for child in service.family[1:] if "spawn_main" in " ".join(child.cmdline())]
        for child in children:
            child.kill()
        assert service.finished(job)["result"]["version"] == 2
        assert service.upload("plate", plate.rows(5))["rows"] == 5
        assert service.predict("plate", plate.GOOD, request_id="once") == reply


def test_several_api_processes_see_a_promotion_and_end_with_a_killed_parent(tmp_path):
    with Service(unpacked(SQLITE_DATABASES[0], tmp_path), ["serve", "--workers", "2"]) as service:
        service.api.headers["Connection"] = "close"
        for version in (2, 1, 2):
            service.call("PUT", "/processes/plate/live", {"version": version})
            assert {service.predict("plate", plate.GOOD | {"passes": 1})["version"] for _ in range(10)} == {version}
        family = service.family
        service.process.kill()
        orphans = survivors(family)
        for orphan in orphans:
            orphan.kill()
        assert orphans == []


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
                # These need a file, a file's hash, an adapted version or a key to revoke.
                needs_more = path.endswith(("/prune", "/before-after")) or method == "delete"
                if needs_more or ("requestBody" in operation and not content):
                    continue
                body = content and json.dumps(content["examples"]["example"]["value"])
                reply = demo.api.request(method, demo.url + path.format(**values), content=body)
                assert str(reply.status_code) in operation["responses"], (path, reply.text)
                tried += 1
        assert tried > 20
        assert {demo.finished(job["id"])["status"] for job in demo.call("GET", "/jobs")["items"]} == {"succeeded"}
