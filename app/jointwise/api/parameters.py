"""What routes are handed: the running service's parts, the caller's key name and common parameters."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Query, Request

from jointwise.api.desk import PredictionDesk
from jointwise.api.openapi import example
from jointwise.api.pool import Pool
from jointwise.contract.fields import MAX_ID
from jointwise.contract.keys import Caller
from jointwise.examples.clinching import CLINCHING
from jointwise.services.enqueueing import Enqueue
from jointwise.services.keys import Keyring
from jointwise.store.database import Database


@dataclass(frozen=True)
class Resources:
    database: Database
    enqueue: Enqueue
    desk: PredictionDesk
    pool: Pool
    # For what a line waits on, so that it never queues behind a study or an upload.
    line_pool: Pool
    keyring: Keyring


def resources_of(request: Request) -> Resources:
    resources: Resources = request.scope["state"]["resources"]
    return resources


async def _resources(request: Request) -> Resources:
    return resources_of(request)


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _caller(request: Request) -> Caller:
    return caller_of(request)


async def _key_name(request: Request) -> str:
    return caller_of(request).name


Service = Annotated[Resources, Depends(_resources)]
Who = Annotated[Caller, Depends(_caller)]
KeyName = Annotated[str, Depends(_key_name)]
ProcessName = Annotated[str, Path(openapi_examples=example(CLINCHING.name))]
Serial = Annotated[int, Path(ge=1, le=MAX_ID, openapi_examples=example(1))]
Before = Annotated[int | None, Query(ge=1, le=MAX_ID, description="The previous page's `next`.")]
Limit = Annotated[int, Query(ge=1, le=1000)]
