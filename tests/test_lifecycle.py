"""Starting, stopping and killing the real program."""

import json
import sqlite3
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

import psutil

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
