"""A few processes for work that would stall predictions. Threads would not isolate it."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from importlib import import_module
from typing import Concatenate, ParamSpec, TypeVar

from jointwise.api.meters import count_joints
from jointwise.contract.errors import Overloaded, Unavailable
from jointwise.services import logs, tally
from jointwise.services.background import (
    SPAWN,
    collect_garbage_seldom,
    follow_parent,
    give_way_to_predictions,
    use_one_blas_thread,
)
from jointwise.services.catalogue import Catalogue
from jointwise.services.enqueueing import Enqueue
from jointwise.settings import Settings
from jointwise.store.database import Database

_PROCESSES = 2
_MOST_UNFINISHED = 64
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
OpenEnqueue = Callable[[Database], Enqueue]


class Pool:
    """Each way to run a use case hands it, before its arguments, the child's own parts that it needs."""

    def __init__(self, settings: Settings, open_enqueue: OpenEnqueue, low_priority: bool) -> None:
        self._start = partial(ProcessPoolExecutor, _PROCESSES, SPAWN, _set_up, (settings, open_enqueue, low_priority))
        self._executor = self._start()
        self._unfinished = 0
        # Starts a process, which would otherwise cost the first caller a second or two.
        self._executor.submit(int)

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
        if self._unfinished >= _MOST_UNFINISHED:
            raise Overloaded
        call = partial(_call, use_case, parts, args, logs.request_id.get())
        try:
            work = self._executor.submit(call)
        except BrokenProcessPool:
            self._executor = self._start()
            work = self._executor.submit(call)
        self._unfinished += 1
        try:
            result, answered = await asyncio.wrap_future(work)
        except BrokenProcessPool as error:
            raise Unavailable("The process handling this request died, perhaps for lack of memory.") from error
        finally:
            self._unfinished -= 1
        count_joints(answered)
        return result

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


_own_parts: list[object] = []


def _set_up(settings: Settings, open_enqueue: OpenEnqueue, low_priority: bool) -> None:
    follow_parent(lambda: os._exit(1))
    logs.set_up_logging(settings)
    if low_priority:
        give_way_to_predictions()
        # SciPy loads it on first use, which spares the other processes. Plans and studies should not wait for it.
        import_module("scipy.stats")
    else:
        use_one_blas_thread()
    database = Database(settings)
    _own_parts[:] = database, Catalogue(settings.model_cache_mb * 1024**2), open_enqueue(database)
    # Every use case, ahead of its first call.
    import_module("jointwise.api.app")
    collect_garbage_seldom()


def _call(
    use_case: Callable[..., Result], parts: int, args: tuple[object, ...], request_id: str | None
) -> tuple[Result, tally.Tally]:
    logs.request_id.set(request_id)
    return use_case(*_own_parts[:parts], *args), tally.take()
