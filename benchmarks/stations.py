"""A production line that keeps asking, whatever happens to the service, and remembers what it was told."""

import json
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import count
from threading import Event
from typing import Any, Self, TypeVar
from uuid import UUID, uuid4

import sqlalchemy as sa

from benchmarks.service import KEY, Service

Found = TypeVar("Found")
_RECORDS = sa.text("SELECT reference, id FROM decision_parts JOIN decisions ON id = decision_id")


def wait_until(look: Callable[[], Found], seconds: float = 180) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing came of it in {seconds} s.")
        time.sleep(0.05)
    return found


class Line:
    """Each part has its own reference. Odd stations repeat a failed request under its id; even ones go on."""

    def __init__(
        self, service: Service, process: str, inputs: dict[str, Any], stations: int = 8, pause: float = 0
    ) -> None:
        self._service, self._inputs, self._stations, self._pause = service, inputs, stations, pause
        self._path = f"/api/v1/processes/{process}/predict"
        self._stop = Event()
        self.acknowledged: dict[str, str] = {}
        self.refusals: list[tuple[int, str | None]] = []

    def __enter__(self) -> Self:
        self._threads = ThreadPoolExecutor(self._stations)
        self._running = [self._threads.submit(self._station, bool(number % 2)) for number in range(self._stations)]
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._threads.shutdown()
        for station in self._running:
            station.result()

    def _station(self, repeats: bool) -> None:
        series = uuid4().hex
        with closing(HTTPConnection("127.0.0.1", self._service.port, timeout=60)) as connection:
            for number in count():
                reference = f"{series}-{number}"
                body = {"inputs": self._inputs, "reference": reference, "request_id": reference if repeats else None}
                while not self._stop.is_set() and not self._ask(connection, body) and repeats:
                    pass
                if self._stop.wait(self._pause):
                    return

    def _ask(self, connection: HTTPConnection, body: dict[str, Any]) -> bool:
        try:
            connection.request("POST", self._path, json.dumps(body).encode(), {"X-API-Key": KEY})
            reply = connection.getresponse()
            content = reply.read()
            if reply.status == 200:
                self.acknowledged[body["reference"]] = json.loads(content)["decision_id"]
                return True
            self.refusals.append((reply.status, reply.headers["Retry-After"]))
        except (OSError, HTTPException):
            connection.close()
        time.sleep(0.1)
        return False

    def wait_for_answers(self, more: int = 50) -> None:
        wanted = len(self.acknowledged) + more
        wait_until(lambda: len(self.acknowledged) >= wanted)

    def faults(self) -> dict[str, int]:
        """Read from the tables themselves. All are 0 if nothing went wrong."""
        with self._service.database() as database, database.reading() as connection:
            records = [(reference, str(UUID(bytes=id))) for reference, id in connection.execute(_RECORDS)]
        return {
            "lost": len(self.acknowledged.items() - set(records)),
            "recorded twice": sum(times > 1 for times in Counter(reference for reference, _ in records).values()),
            "other than 503 with Retry-After": sum(status != 503 or not wait for status, wait in self.refusals),
        }
