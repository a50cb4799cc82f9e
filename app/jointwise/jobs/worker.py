"""A worker: runs one job at a time, and takes over the jobs of workers that have died."""

import logging
import time
from contextlib import suppress
from datetime import timedelta
from itertools import count
from threading import Event

from dbos import DBOS, DBOSPortableJSONSerializer, WorkflowStatus
from sqlalchemy.exc import SQLAlchemyError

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
    "ERROR": "The worker could not record its end. Start it again.",
}
_log = logging.getLogger(__name__)


def work(database: Database, worker_id: str, stop: Event) -> None:
    """Until `stop` is set. The caller then ends the process; a job that was running starts over elsewhere."""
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
    # DBOS writes plain lines through a handler of its own.
    logging.getLogger("dbos").handlers[:] = logging.root.handlers
    lookout = _Lookout(database, worker_id)

    @DBOS.step(name="run")
    def run(job_id: int) -> None:
        lookout.running.add(job_id)
        _log.info("Job %s starts.", job_id, extra={"fields": {"job": job_id, "worker": worker_id}})
        try:
            job = job_service.run(database, job_id)
            _log.info("Job %s has ended.", job_id, extra={"fields": {"job": job_id, "job_status": job.status}})
        finally:
            lookout.running.discard(job_id)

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
            lookout.sweep()
            if next(beats) % _BEATS_BETWEEN_WATCHES == 0:
                watch_domains(database)
        except SQLAlchemyError as error:
            _log.warning("The worker cannot use the database: %s", getattr(error, "orig", error))
        stop.wait(_BEAT_SECONDS)
    with suppress(SQLAlchemyError):
        lookout.hand_back()


class _Lookout:
    """Sees to it that every open job is with a living worker, or in the queue."""

    def __init__(self, database: Database, worker_id: str) -> None:
        self._database, self._worker_id = database, worker_id
        self.running: set[int] = set()
        self._last_beat: float | None = None
        self._judges_from = self._next_excuse = 0.0
        self._unstarted_since: dict[int, float] = {}

    def _deliveries(self) -> dict[int, WorkflowStatus]:
        """By the id of each open job."""
        with self._database.reading() as connection:
            open_jobs = {workflow_id(job_id): job_id for job_id in jobs.open_ids(connection)}
        if not open_jobs:
            return {}
        flows = DBOS.list_workflows(workflow_ids=list(open_jobs), load_input=False, load_output=False)
        return {open_jobs[flow.workflow_id]: flow for flow in flows}

    def sweep(self) -> None:
        # Listed before the heartbeats are read, so that a worker that starts in between is not taken for dead.
        deliveries = self._deliveries()
        with self._database.writing() as connection:
            alive = jobs.beat(connection, self._worker_id, _PATIENCE)
        owners = {job_id: flow.executor_id for job_id, flow in deliveries.items() if flow.status == "PENDING"}
        if dead := self._silent_for_long(set(filter(None, owners.values())) - alive):
            DBOS.recover_workflows(list(dead))
        self._requeue_unstarted({job_id for job_id, owner in owners.items() if owner == self._worker_id})
        for job_id, flow in deliveries.items():
            if flow.status in _GIVEN_UP:
                job_service.fail(self._database, job_id, _GIVEN_UP[flow.status])

    def _silent_for_long(self, silent: set[str]) -> set[str]:
        """After a gap in our own beats, none at first: if the database was away, the others could not beat either."""
        moment = time.monotonic()
        gap = self._last_beat is not None and moment - self._last_beat > _PATIENCE.total_seconds() / 2
        self._last_beat = moment
        if gap and moment > self._next_excuse:
            # Once in a while only, or a worker that is always slow would never take over.
            self._judges_from = moment + _PATIENCE.total_seconds()
            self._next_excuse = moment + 2 * _PATIENCE.total_seconds()
        return silent if moment >= self._judges_from else set()

    def _requeue_unstarted(self, own: set[int]) -> None:
        """DBOS drops a job that it has claimed if the database fails just then, and no one else would take it."""
        moment = time.monotonic()
        self._unstarted_since = {job_id: self._unstarted_since.get(job_id, moment) for job_id in own - self.running}
        for job_id, since in self._unstarted_since.items():
            if moment - since > _PATIENCE.total_seconds():
                DBOS.resume_workflow(workflow_id(job_id))

    def hand_back(self) -> None:
        """At a clean stop, which does not count against the job as a crash does."""
        for flow in self._deliveries().values():
            if flow.status == "PENDING" and flow.executor_id == self._worker_id:
                DBOS.resume_workflow(flow.workflow_id)
        job_service.retire_worker(self._database, self._worker_id)
