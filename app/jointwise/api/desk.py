"""Group commit: the predictions that are already waiting are scored and recorded together, with no timer."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from jointwise.services.catalogue import Catalogue
from jointwise.services.prediction import Ask, answer
from jointwise.store.database import Database

_MOST_IN_A_GROUP = 256


class PredictionDesk:
    def __init__(self, database: Database, catalogue: Catalogue) -> None:
        self._database = database
        self._catalogue = catalogue
        # The event loop goes on reading requests while a commit waits for the disk.
        self._thread = ThreadPoolExecutor(1, "predict")
        self._waiting: list[tuple[Ask, asyncio.Future[bytes]]] = []
        self._serving: asyncio.Task[None] | None = None

    async def ask(self, ask: Ask) -> bytes:
        reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append((ask, reply))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await reply

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            group, self._waiting = self._waiting[:_MOST_IN_A_GROUP], self._waiting[_MOST_IN_A_GROUP:]
            asks = [ask for ask, _ in group]
            try:
                outcomes = await loop.run_in_executor(self._thread, answer, self._database, self._catalogue, asks)
            except Exception as error:
                outcomes = [error] * len(group)
            for (_, reply), outcome in zip(group, outcomes, strict=True):
                if reply.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    reply.set_exception(outcome)
                else:
                    reply.set_result(outcome)

    def close(self) -> None:
        self._thread.shutdown()
