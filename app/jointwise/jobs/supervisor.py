"""The worker as a process of its own, which `serve` starts, restarts and stops."""

import logging
import os
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from threading import Event, Thread
from typing import NoReturn
from uuid import uuid4

from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from jointwise.jobs.worker import work
from jointwise.services.background import SPAWN, give_way_to_predictions
from jointwise.services.jobs import retire_worker
from jointwise.services.logs import set_up_logging
from jointwise.settings import Settings
from jointwise.store.database import Database

_STOP_SECONDS = 5
_log = logging.getLogger(__name__)


def run_worker(settings: Settings, worker_id: str | None = None, lifeline: Connection | None = None) -> NoReturn:
    """Until a signal, or until the other end of `lifeline` closes, as it does when the parent dies."""
    set_up_logging(settings)
    stop = Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    signal.signal(signal.SIGINT, signal.SIG_IGN if lifeline else lambda *_: stop.set())
    if lifeline:
        Thread(target=_set_on_close, args=(lifeline, stop), daemon=True).start()
    give_way_to_predictions(lowest=True)
    # On a thread, so that a stop need not wait for a database that hangs.
    working = Thread(target=_work, args=(settings, worker_id or str(uuid4()), stop), daemon=True)
    working.start()
    while working.is_alive() and not stop.is_set():
        working.join(0.1)
    working.join(_STOP_SECONDS - 1)
    # A running job's thread cannot be interrupted, and an ordinary exit would wait for it.
    os._exit(0 if stop.is_set() else 1)


def _work(settings: Settings, worker_id: str, stop: Event) -> None:
    try:
        work(Database(settings), worker_id, stop)
    except DBAPIError as error:
        _log.error("The worker cannot use the database: %s", error.orig)
    except Exception:
        _log.exception("The worker failed")


def _set_on_close(lifeline: Connection, stop: Event) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    stop.set()


def _retire(settings: Settings, worker_id: str) -> None:
    with suppress(SQLAlchemyError), closing(Database(settings)) as database:
        retire_worker(database, worker_id)


@contextmanager
def supervised_worker(settings: Settings) -> Iterator[None]:
    stopping = Event()

    def keep_running() -> None:
        while not stopping.is_set():
            worker_id = str(uuid4())
            theirs, ours = SPAWN.Pipe(duplex=False)
            process = SPAWN.Process(target=run_worker, args=(settings, worker_id, theirs), name="jointwise-worker")
            process.start()
            theirs.close()
            while not stopping.is_set() and process.is_alive():
                process.join(0.1)
            ours.close()
            process.join(_STOP_SECONDS)
            process.kill()
            if not stopping.wait(1):
                _log.warning("The worker ended with status %s; starting another.", process.exitcode)
                # Known to be dead, so its job need not wait for its heartbeat to grow old.
                Thread(target=_retire, args=(settings, worker_id), daemon=True).start()

    thread = Thread(target=keep_running)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
