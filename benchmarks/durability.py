"""Kills the API, workers and PostgreSQL while they work, and counts what is lost. It takes about five minutes."""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.postgres import Postgres
from benchmarks.service import Service
from benchmarks.stations import Line, wait_until
from jointwise.examples import clinching
from jointwise.examples.clinching import CLINCHING

KILLS = 20
# A fourth crash fails a job, on purpose.
_MOST_KILLS_OF_A_JOB = 3
_NO_FAULTS = ("jobs", "acknowledged", "refused")
_TRAINING = {"method": "neural", "options": {"hidden": [32, 16], "epochs": 800, "folds": 2}}


@contextmanager
def lone_worker(service: Service) -> Iterator[Path]:
    """Gives the log of a `jointwise worker`, which is killed at the end."""
    log = service.directory / "worker.log"
    with (
        log.open("w") as file,
        subprocess.Popen([*service.program, "worker"], env=service.environment, stderr=file) as process,
    ):
        try:
            yield log
        finally:
            process.kill()


def kill_workers(service: Service, kills: int) -> dict[str, int]:
    """No killed worker comes back: another takes its job over. The first version goes live."""
    service.call("PUT", f"/processes/{CLINCHING.name}", CLINCHING.spec.model_dump(mode="json"))
    service.upload(CLINCHING.name, clinching.simulate(40, "steel", 0))
    jobs, killed = [], Counter[int]()

    def state(job: int) -> dict:
        return service.call("GET", f"/jobs/{job}")

    def victim(log: Path) -> int | None:
        """The job that this worker is in the middle of. It is given a new one whenever it has none."""
        started = [int(job) for job in re.findall(r"Job (\d+) starts", log.read_text())]
        if started and (job := state(started[-1]))["status"] == "running":
            return job["id"] if job["progress"] and killed[job["id"]] < _MOST_KILLS_OF_A_JOB else None
        if not jobs or state(jobs[-1])["status"] != "queued":
            jobs.append(service.start_training(CLINCHING.name, seed=len(jobs), **_TRAINING))
        return None

    while killed.total() < kills:
        with lone_worker(service) as log:
            job = wait_until(partial(victim, log))
            time.sleep(random.uniform(0, 0.3))
        if state(job)["status"] == "running":
            killed[job] += 1
    with lone_worker(service):
        ended = Counter(service.finished(job)["status"] for job in jobs)
    made = Counter(
        card["job"] for card in service.call("GET", f"/processes/{CLINCHING.name}/models?limit=1000")["items"]
    )
    return {
        "jobs": len(jobs),
        "not succeeded": len(jobs) - ended["succeeded"],
        "without exactly one version": sum(made[job] != 1 for job in jobs),
    }


def kill_the_api(service: Service, kills: int) -> dict[str, int]:
    with Line(service, CLINCHING.name, CLINCHING.good_joint) as line:
        for _ in range(kills):
            line.wait_for_answers()
            time.sleep(random.uniform(0, 0.5))
            service.kill()
            service.launch()
            service.wait_until_ready()
        line.wait_for_answers()
    return {"acknowledged": len(line.acknowledged), **line.faults()}


def restart_postgres(service: Service, server: Postgres) -> dict[str, int]:
    """Once cleanly and once by a crash."""
    with Line(service, CLINCHING.name, CLINCHING.good_joint) as line:
        for stop in (server.stop, server.crash):
            line.wait_for_answers(500)
            stop()
            time.sleep(1)
            server.start()
        line.wait_for_answers(500)
    return {"acknowledged": len(line.acknowledged), "refused": len(line.refusals), **line.faults()}


def _trials(server: Postgres | None) -> bool:
    url = server.new_database() if server else ""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Service(Path(scratch), ["serve", "--no-worker"], JOINTWISE_DATABASE_URL=url) as service,
    ):
        trials = {
            f"{KILLS} kills of a worker mid-job": partial(kill_workers, service, KILLS),
            f"{KILLS} kills of the API under load": partial(kill_the_api, service, KILLS),
        }
        if server:
            trials["a restart and a crash of the server under load"] = partial(restart_postgres, service, server)
        sound = True
        for title, trial in trials.items():
            counts = trial()
            said = ", ".join(f"{number:,} {what}" for what, number in counts.items())
            print(f"{'PostgreSQL' if server else 'SQLite'}, {title}: {said}", flush=True)
            sound &= not any(number for what, number in counts.items() if what not in _NO_FAULTS)
        return sound


def main() -> None:
    with Postgres() as server, ThreadPoolExecutor() as threads:
        sound = list(threads.map(_trials, [None, server]))
    sys.exit(0 if all(sound) else "Something was lost.")


if __name__ == "__main__":
    main()
