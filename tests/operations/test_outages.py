"""A database that is down or hangs, and a full disk."""

import sys

import psutil
import psycopg
import pytest

from benchmarks.service import Service
from benchmarks.stations import Line, wait_until
from tests import plate

LARGE_BATCH = {"inputs": plate.columns(*[plate.GOOD] * 2000)}


def health(service, check):
    return service.api.get(f"{service.url}/health/{check}", timeout=30)


def assert_refuses(service):
    """Each reply comes while the fault lasts, so none waits for the database."""
    for path, body in (("predict", {"inputs": plate.GOOD}), ("predict-batch", LARGE_BATCH)):
        reply = service.api.post(f"/processes/plate/{path}", json=body, timeout=30)
        assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
    assert health(service, "live").status_code == 200
    wait_until(lambda: health(service, "ready").status_code == 503)


def assert_recovers(service, line):
    line.wait_for_answers(10)
    wait_until(lambda: health(service, "ready").status_code == 200)
    service.call("POST", "/processes/plate/predict-batch", LARGE_BATCH)


def test_a_line_and_a_job_outlast_a_server_that_crashes_hangs_or_only_reads(tmp_path, own_postgres):
    url = own_postgres.new_database()
    with Service(tmp_path, JOINTWISE_DATABASE_URL=url) as service:
        plate.live(service, "plate")
        job = plate.job_under_way(service, "plate")
        with Line(service, "plate", plate.GOOD, stations=2, pause=0.005) as line:
            line.wait_for_answers(10)
            own_postgres.crash()
            assert_refuses(service)
            own_postgres.start()
            assert_recovers(service, line)

            with own_postgres.frozen():
                assert_refuses(service)
            assert_recovers(service, line)

            # As a standby that is not yet promoted.
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("ALTER SYSTEM SET default_transaction_read_only = on")
                connection.execute("SELECT pg_reload_conf()")
                wait_until(lambda: health(service, "ready").status_code == 503)
                assert_refuses(service)
                connection.execute("ALTER SYSTEM RESET default_transaction_read_only")
                connection.execute("SELECT pg_reload_conf()")
            assert_recovers(service, line)
        assert not any(line.faults().values()), line.faults()
        assert service.finished(job)["result"]["version"] == 2
        assert service.train("plate", method="linear")["version"] == 3

        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
        assert "schema 9999" in wait_until(lambda: health(service, "ready").json().get("detail"))
    assert own_postgres.address("").split(":")[2].split("@")[0] not in service.log.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="limits the files of a running process, as only Linux can")
def test_a_line_and_a_job_outlast_a_full_disk(tmp_path):
    def limit_files_to(size):
        for process in service.family:
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    with Service(tmp_path) as service:
        plate.live(service, "plate")
        job = plate.job_under_way(service, "plate")
        with Line(service, "plate", plate.GOOD, stations=2, pause=0.005) as line:
            line.wait_for_answers(10)
            limit_files_to(max(file.stat().st_size for file in tmp_path.glob("jointwise.db*")) + 20_000)
            wait_until(lambda: line.refusals and health(service, "ready").status_code == 503)
            assert_refuses(service)
            assert service.call("GET", "/decisions?limit=1")["items"]
            limit_files_to(psutil.RLIM_INFINITY)
            assert_recovers(service, line)
        assert not any(line.faults().values()), line.faults()
        assert service.finished(job)["result"]["version"] == 2
