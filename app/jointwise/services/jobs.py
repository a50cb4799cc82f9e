"""Reading, cancelling and running jobs."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import exc

from jointwise.contract.errors import JointwiseError
from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.contract.training import Job
from jointwise.services import adaptation, comparison, enqueueing, training
from jointwise.store import jobs
from jointwise.store.database import Database
from jointwise.store.readiness import require_room

_RUNNERS = {
    enqueueing.TRAINING: training.run_training,
    enqueueing.ADAPTATION: adaptation.run_adaptation,
    enqueueing.ASSIMILATION: adaptation.run_assimilation,
    enqueueing.DRIFT_CANDIDATE: adaptation.run_drift_candidate,
    enqueueing.COMPARISON: comparison.run_comparison,
}
_REPORT_SECONDS = 0.3
_RETRY_SECONDS = 1.0
_ATTEMPTS = 5
# PostgreSQL's driver calls a read-only standby, and a transaction ended for idling, internal errors.
_OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
Result = TypeVar("Result")
_log = logging.getLogger(__name__)


class _Ended(Exception):
    """The job was cancelled while it ran."""


def get(database: Database, job_id: int) -> Job:
    with database.reading() as connection:
        return jobs.get(connection, job_id)


def newest(database: Database, process: str | None, before: int | None, limit: int) -> Page[Job]:
    with database.reading() as connection:
        found = jobs.newest(connection, process, before or MAX_ID, limit + 1)
    return Page[Job].of(found, limit, lambda job: job.id)


def cancel(database: Database, job_id: int) -> Job:
    """A job that has ended stays as it is."""
    with database.writing() as connection:
        jobs.end(connection, job_id, "cancelled")
        return jobs.get(connection, job_id)


def fail(database: Database, job_id: int, reason: str) -> None:
    with database.writing() as connection:
        jobs.end(connection, job_id, "failed", error=reason)


def retire_worker(database: Database, worker_id: str) -> None:
    with database.writing() as connection:
        jobs.retire(connection, worker_id)


def run(database: Database, job_id: int) -> Job:
    """Safe to repeat: a job that has ended is left alone, and one that was interrupted starts over."""
    if reason := _failure(database, job_id):
        _once_it_can(lambda: fail(database, job_id, reason))
    return _once_it_can(lambda: get(database, job_id))


def _failure(database: Database, job_id: int) -> str | None:
    for _ in range(_ATTEMPTS):
        try:
            _attempt(database, job_id)
            return None
        except _Ended:
            return None
        except JointwiseError as error:
            return str(error)
        except _OUTAGES as error:
            cause = getattr(error, "orig", error)
            _log.warning("Job %s lost the database, and starts over once it is back: %s", job_id, cause)
            time.sleep(_RETRY_SECONDS)
            _once_it_can(lambda: require_room(database))
        except Exception as error:
            _log.exception("Job %s failed", job_id)
            return f"Unexpected {type(error).__name__}: {str(error)[:500]}"
    return f"The database failed again and again ({cause}). Start the job again."


def _attempt(database: Database, job_id: int) -> None:
    job, report = _once_it_can(lambda: get(database, job_id)), _reporter(database, job_id)
    if job.kind == enqueueing.ASSIMILATION:
        adaptation.wait_for_the_burst_to_end(database, job)
    report(0.0)
    _RUNNERS[job.kind](database, job, report)


def _once_it_can(action: Callable[[], Result]) -> Result:
    """Waits out a database that is down or full."""
    while True:
        try:
            return action()
        except _OUTAGES:
            time.sleep(_RETRY_SECONDS)


def _reporter(database: Database, job_id: int) -> Callable[[float], None]:
    """While the database is away, a report waits: the job pauses, and keeps its work."""
    due = 0.0

    def is_open(fraction: float) -> bool:
        with database.writing() as connection:
            return jobs.mark_running(connection, job_id, round(min(fraction, 0.99), 3))

    def report(fraction: float) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        if not _once_it_can(lambda: is_open(fraction)):
            raise _Ended
        due = time.monotonic() + _REPORT_SECONDS

    return report
