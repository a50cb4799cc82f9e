"""A few low-priority processes for work that would stall predictions. Threads would not isolate it."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from typing import Concatenate, ParamSpec, TypeVar

from jointwise.contract.errors import Unavailable
from jointwise.services.background import SPAWN, follow_parent, give_way_to_predictions
from jointwise.services.catalogue import Catalogue
from jointwise.settings import Settings
from jointwise.store.database import Database

_PROCESSES = 2
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_settings: Settings


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._executor = self._start()

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(_PROCESSES, SPAWN, _set_up, (self._settings,))

    async def run(
        self,
        use_case: Callable[Concatenate[Database, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """The use case gets the child's own database."""
        try:
            work = self._executor.submit(_with_database, use_case, args, kwargs)
        except BrokenProcessPool:
            self._executor = self._start()
            work = self._executor.submit(_with_database, use_case, args, kwargs)
        try:
            return await asyncio.wrap_future(work)
        except BrokenProcessPool as error:
            raise Unavailable("The process handling this request died, perhaps for lack of memory.") from error

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


def _set_up(settings: Settings) -> None:
    global _settings
    _settings = settings
    follow_parent(lambda: os._exit(1))
    give_way_to_predictions()


@cache
def _own_database() -> Database:
    return Database(_settings)


@cache
def own_catalogue() -> Catalogue:
    """Only within a pool process."""
    return Catalogue(_settings.model_cache_mb * 1024**2)


def _with_database(use_case: Callable[..., Result], args: tuple[object, ...], kwargs: dict[str, object]) -> Result:
    return use_case(_own_database(), *args, **kwargs)
