"""What a call can raise, as docs/clients.md draws it. The message is the service's own, where it gave one."""

from jointwise.contract.errors import Conflict, InvalidInput, JointwiseError, NotFound, Unavailable
from jointwise.contract.training import Job

__all__ = ["Conflict", "InvalidInput", "JointwiseError", "NotFound", "Unavailable"]


class NotAllowed(JointwiseError):
    """The key is unknown or revoked, or its role may not do this."""


class Unreachable(Unavailable):
    """No connection, or no answer. The message says so if the request may have been carried out."""


class ServiceFault(JointwiseError):
    """The service failed, or something else answered in its place."""


class _AboutAJob(JointwiseError):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job


class JobFailed(_AboutAJob):
    """The job failed or was cancelled, and changed nothing."""

    def __str__(self) -> str:
        return f"Job {self.job.id} " + (f"failed: {self.job.error}" if self.job.error else f"was {self.job.status}.")


class StillRunning(_AboutAJob):
    """The wait is over, and the job goes on."""

    def __str__(self) -> str:
        return f"Job {self.job.id} is still {self.job.status}, at {self.job.progress:.0%}."


BY_STATUS: dict[int, type[JointwiseError]] = {
    **dict.fromkeys([400, 413, 422], InvalidInput),
    **dict.fromkeys([401, 403], NotAllowed),
    404: NotFound,
    409: Conflict,
    **dict.fromkeys([429, 502, 503, 504], Unavailable),
}
