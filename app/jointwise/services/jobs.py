"""Reading, cancelling and running jobs."""

import logging
import time
from collections.abc import Callable

from sqlalchemy.exc import OperationalError

from jointwise.contract.errors import JointwiseError
from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.contract.training import Job
from jointwise.services import adaptation, comparison, enqueueing, training
from jointwise.store import jobs
from jointwise.store.database import Database

_RUNNERS = {
    enqueueing.TRAINING: training.run_training,
    enqueueing.ADAPTATION: adaptation.run_adaptation,
    enqueueing.ASSIMILATION: adaptation.run_assimilation,
    enqueueing.DRIFT_CANDIDATE: adaptation.run_drift_candidate,
    enqueueing.COMPARISON: comparison.run_comparison,
}
_REPORT_SECONDS = 0.3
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


def run(database: Database, job_id: int) -> None:
    """Safe to repeat: a job that has ended is left alone, and one that was interrupted starts over."""
    report = _reporter(database, job_id)
    try:
        job = get(database, job_id)
        if job.kind == enqueueing.ASSIMILATION:
            adaptation.wait_for_the_burst_to_end(database, job)
        report(0.0)
        _RUNNERS[job.kind](database, job, report)
    except _Ended:
        return
    except JointwiseError as error:
        fail(database, job_id, str(error))
    except OperationalError as error:
        fail(database, job_id, f"The database failed ({error.orig}). Start the job again.")
    except Exception as error:
        _log.exception("Job %s failed", job_id)
        fail(database, job_id, f"Unexpected {type(error).__name__}: {str(error)[:500]}")


def _reporter(database: Database, job_id: int) -> Callable[[float], None]:
    due = 0.0

    def report(fraction: float) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        with database.writing() as connection:
            if not jobs.mark_running(connection, job_id, round(min(fraction, 0.99), 3)):
                raise _Ended
        due = time.monotonic() + _REPORT_SECONDS

    return report
