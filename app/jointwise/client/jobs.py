"""Jobs, and waiting for them."""

import time
from collections.abc import Callable
from math import inf

from jointwise.client.connection import Connection, route
from jointwise.client.errors import JobFailed, StillRunning
from jointwise.contract.paging import Page
from jointwise.contract.training import Job

_HOLD_SECONDS = 30.0
_PROGRESS_SECONDS = 0.5


class JobCalls(Connection):
    def job(self, id: int) -> Job:
        return self._get(Job, route("jobs", id))

    def jobs(self, process: str | None = None, *, limit: int | None = 100) -> list[Job]:
        """Newest first."""
        return self._list(Page[Job], route("jobs"), limit, process=process)

    def cancel(self, id: int) -> Job:
        return self._post(Job, route("jobs", id, "cancel"))

    def wait(
        self, job: Job | int, *, timeout: float | None = None, on_progress: Callable[[Job], object] | None = None
    ) -> Job:
        """The job once it has succeeded. Raises JobFailed, or StillRunning after `timeout` seconds."""
        deadline = time.monotonic() + (inf if timeout is None else timeout)
        path = route("jobs", job.id if isinstance(job, Job) else job)
        longest = min(_PROGRESS_SECONDS if on_progress else _HOLD_SECONDS, self._timeout / 2)
        while True:
            job = self._get(Job, path, wait=round(max(0, min(longest, deadline - time.monotonic())), 3))
            if on_progress:
                on_progress(job)
            if job.status == "succeeded":
                return job
            if job.ended:
                raise JobFailed(job)
            if time.monotonic() >= deadline:
                raise StillRunning(job)

    def _start(self, path: str, wait: bool, /, **body: object) -> Job:
        job = self._post(Job, path, **body)
        return self.wait(job) if wait else job
