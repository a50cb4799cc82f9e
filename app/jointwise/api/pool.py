"""A few low-priority processes for work that would stall predictions. Threads would not isolate it."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from jointwise.contract.errors import Unavailable
from jointwise.services.background import SPAWN, follow_parent, give_way_to_predictions
from jointwise.services.catalogue import Catalogue
from jointwise.services.enqueueing import Enqueue
from jointwise.settings import Settings
from jointwise.store.database import Database

_PROCESSES = 2
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
OpenEnqueue = Callable[[Database], Enqueue]


class Pool:
    """Each way to run a use case hands it, before its arguments, the child's own parts that it needs."""

    def __init__(self, settings: Settings, open_enqueue: OpenEnqueue) -> None:
        self._start = partial(ProcessPoolExecutor, _PROCESSES, SPAWN, _set_up, (settings, open_enqueue))
        self._executor = self._start()

    async def run(
        self,
        use_case: Callable[Concatenate[Database, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await self._submit(partial(use_case, **kwargs), 1, args)

    async def run_with_models(
        self,
        use_case: Callable[Concatenate[Database, Catalogue, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await self._submit(partial(use_case, **kwargs), 2, args)

    async def run_with_jobs(
        self,
        use_case: Callable[Concatenate[Database, Catalogue, Enqueue, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await self._submit(partial(use_case, **kwargs), 3, args)

    async def _submit(self, use_case: Callable[..., Result], parts: int, args: tuple[object, ...]) -> Result:
        try:
            work = self._executor.submit(_call, use_case, parts, args)
        except BrokenProcessPool:
            self._executor = self._start()
            work = self._executor.submit(_call, use_case, parts, args)
        try:
            return await asyncio.wrap_future(work)
        except BrokenProcessPool as error:
            raise Unavailable("The process handling this request died, perhaps for lack of memory.") from error

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


_own_parts: list[object] = []


def _set_up(settings: Settings, open_enqueue: OpenEnqueue) -> None:
    follow_parent(lambda: os._exit(1))
    give_way_to_predictions()
    database = Database(settings)
    _own_parts[:] = database, Catalogue(settings.model_cache_mb * 1024**2), open_enqueue(database)


def _call(use_case: Callable[..., Result], parts: int, args: tuple[object, ...]) -> Result:
    return use_case(*_own_parts[:parts], *args)
