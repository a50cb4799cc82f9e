"""Two services, each with its worker, that share nothing but PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from benchmarks.service import Service
from benchmarks.stations import wait_until
from tests import plate

AT_ONCE = 8


@pytest.fixture(scope="module")
def replicas(shared, tmp_path_factory):
    url = shared.database_url("postgresql")
    both = [Service(tmp_path_factory.mktemp("replica"), JOINTWISE_DATABASE_URL=url) for _ in range(2)]
    with ExitStack() as running:
        # Together, on an empty database.
        for replica in both:
            replica.launch()
            running.push(replica)
        for replica in both:
            replica.wait_until_ready()
        yield both
    assert not any("Traceback" in replica.log.read_text() for replica in both)


def at_once(replicas, action):
    with ThreadPoolExecutor(AT_ONCE) as threads:
        return list(threads.map(action, replicas * (AT_ONCE // 2), range(AT_ONCE)))


def test_writers_that_race_get_numbers_of_their_own_or_the_same_record(replicas, name):
    path, numbers = f"/processes/{name}", list(range(1, AT_ONCE + 1))
    revised = at_once(replicas, lambda replica, n: replica.call("PUT", path, plate.SPEC | {"description": str(n)}))
    assert sorted(process["revision"] for process in revised) == numbers
    assert len(set(at_once(replicas, lambda replica, _: replica.upload(name, plate.rows())["id"]))) == 1

    trained = at_once(replicas, lambda replica, _: replica.train(name, method="linear"))
    assert sorted(result["version"] for result in trained) == numbers
    assert [result["version"] for result in trained if result["live"]] == [1]

    promoted = at_once(replicas, lambda replica, n: replica.call("PUT", f"{path}/live", {"version": n + 1}))
    assert [promotion["version"] for promotion in promoted] == numbers
    last = replicas[0].call("GET", f"{path}/live")["version"]
    replies = at_once(replicas, lambda replica, _: replica.predict(name, plate.GOOD, request_id="once"))
    assert all(reply == replies[0] and reply["version"] == last for reply in replies)
    assert len(replicas[1].call("GET", f"/decisions?process={name}")["items"]) == 1
    observed = at_once(replicas, lambda replica, _: replica.observe(replies[0], {"force": 50}, source="production"))
    assert len({observation["id"] for observation in observed}) == 1


def test_the_next_request_to_another_replica_sees_a_promotion_new_limits_or_a_revocation(replicas, name):
    here, there = replicas
    plate.live(here, name)
    here.train(name, method="linear")
    key = {"X-API-Key": here.call("POST", "/keys", {"name": name, "role": "line"}, 201)["key"]}

    def ask(expect=200):
        return there.call("POST", f"/processes/{name}/predict", {"inputs": plate.GOOD}, expect, headers=key)

    for version in (2, 1, 2):
        here.call("PUT", f"/processes/{name}/live", {"version": version})
        assert (ask()["version"], ask()["verdict"]) == (version, "ok")
    here.call("PUT", f"/processes/{name}", plate.STRICTER)
    assert ask()["verdict"] == "not_ok"
    here.call("DELETE", f"/keys/{name}")
    ask(401)


def test_a_frozen_workers_job_is_taken_over_and_its_waking_adds_nothing(replicas, name):
    plate.live(replicas[0], name)
    job = plate.job_under_way(replicas[0], name, promote=True)
    frozen, other = sorted(replicas, key=lambda replica: f"Job {job} starts" not in replica.log.read_text())
    family = frozen.family
    try:
        for process in family:
            process.suspend()
        assert other.finished(job)["result"]["version"] == 2
        assert f"Job {job} starts" in other.log.read_text()
    finally:
        for process in family:
            process.resume()
    wait_until(lambda: f"Job {job} has ended" in frozen.log.read_text())
    assert [promotion["version"] for promotion in frozen.call("GET", f"/processes/{name}/promotions")["items"]] == [
        2,
        1,
    ]
    assert len(frozen.call("GET", f"/processes/{name}/models")["items"]) == 2
