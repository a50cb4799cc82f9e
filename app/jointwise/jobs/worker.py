"""A worker: runs one job at a time, and takes over the jobs of workers that have died."""

import logging
from contextlib import suppress
from datetime import timedelta
from itertools import count
from threading import Event
from uuid import uuid4

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy.exc import OperationalError

from jointwise.jobs.queue import APPLICATION, APPLICATION_VERSION, QUEUE, WORKFLOW, address, workflow_id
from jointwise.services import jobs as job_service
from jointwise.services.drift import watch_domains
from jointwise.store import jobs
from jointwise.store.database import Database

_BEAT_SECONDS = 1.0
_PATIENCE = timedelta(seconds=8)
_BEATS_BETWEEN_WATCHES = 3
_RECOVERIES = 3
_GIVEN_UP = {
    "MAX_RECOVERY_ATTEMPTS_EXCEEDED": "Its worker stopped again and again. It may need more memory than there is.",
    "ERROR": "The worker lost the database while ending it. Start it again.",
}
_log = logging.getLogger(__name__)


def work(database: Database, stop: Event) -> None:
    """Until `stop` is set. The caller then ends the process; a job that was running resumes elsewhere."""
    worker_id = str(uuid4())
    DBOS(
        config={
            "name": APPLICATION,
            "system_database_url": address(database),
            "application_version": APPLICATION_VERSION,
            "executor_id": worker_id,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
    )

    @DBOS.step(name="run")
    def run(job_id: int) -> None:
        job_service.run(database, job_id)

    @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=_RECOVERIES)
    def run_job(job_id: int) -> None:
        run(job_id)

    with database.writing() as connection:
        jobs.beat(connection, worker_id, _PATIENCE)
    DBOS.launch()
    DBOS.register_queue(QUEUE, worker_concurrency=1, polling_interval_sec=0.2)
    beats = count()
    while not stop.is_set():
        try:
            _sweep(database, worker_id)
            if next(beats) % _BEATS_BETWEEN_WATCHES == 0:
                watch_domains(database)
        except OperationalError as error:
            _log.warning("The worker cannot reach the database: %s", error.orig)
        stop.wait(_BEAT_SECONDS)
    # So that the next worker need not wait for the heartbeat to grow old.
    with suppress(OperationalError), database.writing() as connection:
        jobs.retire(connection, worker_id)


def _sweep(database: Database, worker_id: str) -> None:
    with database.reading() as connection:
        open_jobs = {workflow_id(job_id): job_id for job_id in jobs.open_ids(connection)}
    # Listed before the heartbeats are read, so that a worker that starts in between is not taken for dead.
    workflows = (
        DBOS.list_workflows(workflow_ids=list(open_jobs), load_input=False, load_output=False) if open_jobs else []
    )
    with database.writing() as connection:
        alive = jobs.beat(connection, worker_id, _PATIENCE)
    owners = {flow.executor_id for flow in workflows if flow.status == "PENDING" and flow.executor_id}
    if dead := owners - alive:
        DBOS.recover_workflows(list(dead))
    for flow in workflows:
        if flow.status in _GIVEN_UP:
            job_service.fail(database, open_jobs[flow.workflow_id], _GIVEN_UP[flow.status])
