import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query

from jointwise.api.parameters import Before, Limit, Serial, Service
from jointwise.contract.fields import Text
from jointwise.contract.paging import Page
from jointwise.contract.training import Job
from jointwise.services import jobs

router = APIRouter(tags=["Jobs"])
_POLL_SECONDS = 0.1


@router.get("/jobs")
def list_jobs(service: Service, process: Text | None = None, before: Before = None, limit: Limit = 100) -> Page[Job]:
    return jobs.newest(service.database, process, before, limit)


@router.get("/jobs/{id}")
async def get_job(
    service: Service,
    id: Serial,
    wait: Annotated[float, Query(ge=0, le=3600, description="Seconds to hold the reply until the job ends.")] = 0,
) -> Job:
    deadline = time.monotonic() + wait
    while not (job := await asyncio.to_thread(jobs.get, service.database, id)).ended and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
    return job


@router.post("/jobs/{id}/cancel")
def cancel_job(service: Service, id: Serial) -> Job:
    """A cancelled job stores nothing. One that has ended stays as it is."""
    return jobs.cancel(service.database, id)
