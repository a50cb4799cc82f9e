"""Group commit: the predictions that are already waiting are scored and recorded together, with no timer."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import monotonic
from typing import NamedTuple

from jointwise.api.meters import count_joints
from jointwise.contract.errors import DatabaseDown, Overloaded
from jointwise.services import tally
from jointwise.services.catalogue import Catalogue
from jointwise.services.keys import Keyring
from jointwise.services.prediction import Ask, answer
from jointwise.store.database import Database
from jointwise.store.direct import WouldWait

# How long a caller waits for a database that does not answer.
PATIENCE_SECONDS = 4
_MOST_IN_A_GROUP = 128
_MOST_TURNS = 4
_MOST_WAITING = 1024
_LONGEST_WAIT_SECONDS = 2
_QUICK_SECONDS = 0.05


class _Waiting(NamedTuple):
    ask: Ask
    reply: asyncio.Future[bytes]
    since: float


class PredictionDesk:
    """Made and used in the event loop's thread.

    Handing a group to another thread costs as much as scoring it, so on SQLite the loop does the work itself.
    It gives way to a thread whenever it might have to wait: for a server, for the write lock, or after a slow group.
    """

    def __init__(self, database: Database, catalogue: Catalogue, keyring: Keyring) -> None:
        database.never_wait_in_this_thread()
        self._answer = partial(answer, database, catalogue, keyring=keyring)
        self._is_sqlite = database.is_sqlite
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, "predict")
        self._waiting: list[_Waiting] = []
        self._was_quick = False
        self._busy = False
        self._stuck = False

    def ask(self, ask: Ask, alone: bool = False) -> asyncio.Future[bytes]:
        """`alone` says that no other request is open, so that there is nobody to gather."""
        if self._stuck:
            raise DatabaseDown
        if len(self._waiting) >= _MOST_WAITING:
            raise Overloaded
        reply: asyncio.Future[bytes] = self._loop.create_future()
        self._waiting.append(_Waiting(ask, reply, monotonic()))
        if not self._busy:
            self._busy = True
            if alone:
                self._serve()
            else:
                self._loop.call_soon(self._gather)
        return reply

    def _gather(self, seen: int = 0, turns: int = 0) -> None:
        """Requests that have reached the machine take a turn of the loop to get here. Let them, while they come."""
        count = len(self._waiting)
        if count >= _MOST_IN_A_GROUP or turns >= _MOST_TURNS or count == seen:
            self._serve()
        else:
            self._loop.call_soon(self._gather, count, turns + 1)

    def _serve(self) -> None:
        start = monotonic()
        while self._waiting and start - self._waiting[0].since > _LONGEST_WAIT_SECONDS:
            _settle([self._waiting.pop(0)], [Overloaded()])
        group, self._waiting = self._waiting[:_MOST_IN_A_GROUP], self._waiting[_MOST_IN_A_GROUP:]
        asks = [waiting.ask for waiting in group]
        if self._is_sqlite and self._was_quick:
            outcomes = self._outcomes(asks)
            if not (outcomes and type(outcomes[0]) is WouldWait):
                self._finish(group, outcomes, start)
                return
        alarm = self._loop.call_later(PATIENCE_SECONDS, self._give_up, group)

        def finish(work: asyncio.Future[Sequence[bytes | Exception]]) -> None:
            alarm.cancel()
            self._finish(group, work.result(), start)

        self._loop.run_in_executor(self._thread, self._outcomes, asks).add_done_callback(finish)

    def _outcomes(self, asks: list[Ask]) -> Sequence[bytes | Exception]:
        try:
            return self._answer(asks)
        except Exception as error:
            return [error] * len(asks)

    def _finish(self, group: list[_Waiting], outcomes: Sequence[bytes | Exception], start: float) -> None:
        self._was_quick, self._stuck = monotonic() - start < _QUICK_SECONDS, False
        _settle(group, outcomes)
        self._busy = bool(self._waiting)
        if self._busy:
            self._loop.call_soon(self._gather)
        self._loop.call_soon(count_joints, tally.take())

    def _give_up(self, group: list[_Waiting]) -> None:
        """The group may still be recorded; a retry with the same request id then gets that reply."""
        everyone, self._waiting, self._stuck = group + self._waiting, [], True
        _settle(everyone, [DatabaseDown() for _ in everyone])

    def close(self) -> None:
        self._thread.shutdown()


def _settle(group: list[_Waiting], outcomes: Sequence[bytes | Exception]) -> None:
    for (_, reply, _), outcome in zip(group, outcomes, strict=True):
        if reply.done():
            continue
        if isinstance(outcome, Exception):
            reply.set_exception(outcome)
        else:
            reply.set_result(outcome)
