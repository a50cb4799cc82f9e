"""Watches a service from a second thread while it is kept busy: its memory, and how `predict` answers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Event, Thread

import httpx
import psutil

from benchmarks.saved_forms import PROCESS, Form, clean_rows, saved
from benchmarks.service import Service

SERVED = "served"
JOINT = {"material": "AlMg3", "depth": 1.2, "offset": 0}


@dataclass
class Seen:
    """`memory` is resident bytes over all the service's processes."""

    seconds: float = 0
    memory: list[int] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    unanswered: int = 0


def serve_a_model(service: Service) -> None:
    service.call("PUT", f"/processes/{SERVED}", PROCESS)
    service.upload(SERVED, saved(clean_rows(90), Form()))
    service.train(SERVED, method="linear")
    service.predict(SERVED, JOINT)


def processes_of(service: Service) -> list[psutil.Process]:
    main = psutil.Process(service.process.pid)
    return [main, *main.children(recursive=True)]


def memory_of(processes: list[psutil.Process]) -> int:
    """Without the libraries' code, which they share."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total


@contextmanager
def watching(service: Service) -> Iterator[Seen]:
    done, processes = Event(), processes_of(service)
    seen = Seen(memory=[memory_of(processes)])

    def watch(line: httpx.Client) -> None:
        while not done.wait(0.02):
            start = time.perf_counter()
            seen.unanswered += line.post(f"/processes/{SERVED}/predict", json={"inputs": JOINT}).status_code != 200
            seen.waits.append(time.perf_counter() - start)
            seen.memory.append(memory_of(processes))

    with httpx.Client(base_url=service.api.base_url, headers=service.api.headers, timeout=60, trust_env=False) as line:
        watcher = Thread(target=watch, args=(line,))
        watcher.start()
        start = time.perf_counter()
        try:
            yield seen
        finally:
            seen.seconds = time.perf_counter() - start
            done.set()
            watcher.join()
