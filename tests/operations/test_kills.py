"""The durability benchmark, in small."""

from benchmarks import durability
from benchmarks.service import Service


def test_kills_of_a_worker_and_of_the_api_lose_nothing(tmp_path, database_url):
    with Service(tmp_path, ["serve", "--no-worker"], JOINTWISE_DATABASE_URL=database_url) as service:
        jobs = durability.kill_workers(service, 1)
        decisions = durability.kill_the_api(service, 1)
    assert jobs.pop("jobs") >= 1
    assert decisions.pop("acknowledged") >= 100
    assert not any((jobs | decisions).values()), jobs | decisions
