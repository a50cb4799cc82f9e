"""The worker as a process of its own, which `serve` starts, restarts and stops."""

import logging
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from threading import Event, Thread
from typing import NoReturn

from jointwise.jobs.worker import work
from jointwise.services.background import SPAWN, give_way_to_predictions
from jointwise.settings import Settings
from jointwise.store.database import Database

_STOP_SECONDS = 5
_log = logging.getLogger(__name__)


def run_worker(settings: Settings, lifeline: Connection | None = None) -> NoReturn:
    """Until a signal, or until the other end of `lifeline` closes, as it does when the parent dies."""
    stop = Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    signal.signal(signal.SIGINT, signal.SIG_IGN if lifeline else lambda *_: stop.set())
    if lifeline:
        Thread(target=_set_on_close, args=(lifeline, stop), daemon=True).start()
    give_way_to_predictions()
    status = 0
    try:
        work(Database(settings), stop)
    except Exception:
        _log.exception("The worker failed")
        status = 1
    # A running job's thread cannot be interrupted, and an ordinary exit would wait for it.
    os._exit(status)


def _set_on_close(lifeline: Connection, stop: Event) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    stop.set()


@contextmanager
def supervised_worker(settings: Settings) -> Iterator[None]:
    stopping = Event()

    def keep_running() -> None:
        while not stopping.is_set():
            theirs, ours = SPAWN.Pipe(duplex=False)
            process = SPAWN.Process(target=run_worker, args=(settings, theirs), name="jointwise-worker")
            process.start()
            theirs.close()
            while not stopping.wait(0.5) and process.is_alive():
                pass
            ours.close()
            process.join(_STOP_SECONDS)
            process.kill()
            if not stopping.wait(1):
                _log.warning("The worker ended with status %s; starting another.", process.exitcode)

    thread = Thread(target=keep_running)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
