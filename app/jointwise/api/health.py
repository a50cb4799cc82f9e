import asyncio
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager
from threading import Thread

from fastapi import APIRouter, FastAPI, Request

from jointwise.api.parameters import Service
from jointwise.contract.errors import Unavailable
from jointwise.store.database import Database
from jointwise.store.readiness import require_ready

_ANSWER_SECONDS = 2.0
_FRESH_SECONDS = 0.2


class _Prober:
    """Anyone may ask, so callers share one probe: neither a flood nor a hanging database piles them up."""

    def __init__(self) -> None:
        self._outcome: asyncio.Future[str | None] | None = None
        self._started = 0.0

    async def fault(self, database: Database) -> str | None:
        if self._outcome is None or (self._outcome.done() and time.monotonic() > self._started + _FRESH_SECONDS):
            outcome: Future[str | None] = Future()
            # Not a pool's thread, which the program would wait for at its exit.
            Thread(target=lambda: outcome.set_result(_fault(database)), daemon=True).start()
            self._outcome, self._started = asyncio.wrap_future(outcome), time.monotonic()
        done, _ = await asyncio.wait([self._outcome], timeout=_ANSWER_SECONDS)
        return done.pop().result() if done else f"The database has not answered within {_ANSWER_SECONDS:g} seconds."


def _fault(database: Database) -> str | None:
    try:
        require_ready(database)
    except Unavailable as error:
        return str(error)
    except Exception:
        # The driver's own words would tell anyone the database's address.
        return "The database cannot be reached or written to."
    return None


@asynccontextmanager
async def _lifespan(_app: FastAPI) -> AsyncIterator[dict[str, _Prober]]:
    yield {"prober": _Prober()}


router = APIRouter(tags=["Health"], lifespan=_lifespan)


@router.get("/health/live")
async def live() -> dict[str, str]:
    return {"status": "live"}


@router.get("/health/ready")
async def ready(service: Service, request: Request) -> dict[str, str]:
    """503 unless the database has this release's schema and commits a write within 2 seconds."""
    if fault := await request.state.prober.fault(service.database):
        raise Unavailable(fault)
    return {"status": "ready"}
