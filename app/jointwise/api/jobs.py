import asyncio
import signal
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from threading import Event, current_thread, main_thread
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request

from jointwise.api.parameters import Before, Limit, Serial, Service
from jointwise.contract.fields import Text
from jointwise.contract.paging import Page
from jointwise.contract.training import Job
from jointwise.services import jobs

_POLL_SECONDS = 0.1


@asynccontextmanager
async def _notice_a_stop(_app: FastAPI) -> AsyncIterator[dict[str, Event]]:
    """Uvicorn lets open requests finish at a stop, but does not tell them of it."""
    stopping = Event()

    def pass_on(uvicorns: Callable[..., object], *arguments: object) -> None:
        stopping.set()
        uvicorns(*arguments)

    for number in (signal.SIGINT, signal.SIGTERM):
        if current_thread() is main_thread() and callable(handler := signal.getsignal(number)):
            signal.signal(number, partial(pass_on, handler))
    yield {"stopping": stopping}


router = APIRouter(tags=["Jobs"], lifespan=_notice_a_stop)


@router.get("/jobs")
def list_jobs(service: Service, process: Text | None = None, before: Before = None, limit: Limit = 100) -> Page[Job]:
    return jobs.newest(service.database, process, before, limit)


@router.get("/jobs/{id}")
async def get_job(
    service: Service,
    request: Request,
    id: Serial,
    wait: Annotated[float, Query(ge=0, le=3600, description="Seconds to hold the reply until the job ends.")] = 0,
) -> Job:
    """A service that is stopping ends the wait early, with the job as it stands."""
    deadline = time.monotonic() + wait
    while not (job := await asyncio.to_thread(jobs.get, service.database, id)).ended and time.monotonic() < deadline:
        if request.state.stopping.is_set() or await request.is_disconnected():
            break
        await asyncio.sleep(_POLL_SECONDS)
    return job


@router.post("/jobs/{id}/cancel")
def cancel_job(service: Service, id: Serial) -> Job:
    """A cancelled job stores nothing. One that has ended stays as it is."""
    return jobs.cancel(service.database, id)
