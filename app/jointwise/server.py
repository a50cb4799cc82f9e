"""The one wiring point: settings in, a running service out."""

import json
import multiprocessing
import os
import shlex
import signal
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from threading import Thread, Timer
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI
from sqlalchemy.exc import DatabaseError

from jointwise.api.app import build_app
from jointwise.api.desk import PredictionDesk
from jointwise.api.gate import Gate
from jointwise.api.metrics import SHARED_COUNTS
from jointwise.api.parameters import Resources
from jointwise.api.pool import Pool
from jointwise.api.protocol import PlainHttp
from jointwise.contract.errors import Unavailable
from jointwise.examples import EXAMPLES
from jointwise.examples.clinching import CLINCHING
from jointwise.jobs.queue import JobQueue, migrate_queue, open_enqueue
from jointwise.jobs.supervisor import run_worker, supervised_worker
from jointwise.services import admin_key, jobs, keys
from jointwise.services.background import collect_garbage_seldom, follow_parent, use_one_blas_thread
from jointwise.services.catalogue import Catalogue
from jointwise.services.demo import load_examples
from jointwise.services.logs import set_up_logging
from jointwise.settings import Settings
from jointwise.store.database import Database
from jointwise.store.migrate import migrate

_DRAIN_SECONDS = 10


@dataclass(frozen=True)
class Listener:
    host: str
    port: int
    workers: int = 1

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def create_app() -> Gate:
    """Uvicorn calls this in each API process, after `serve` has prepared the database."""
    settings = Settings()
    set_up_logging(settings)
    if multiprocessing.parent_process():
        # One of several, which must not go on holding the port if `serve` is killed.
        follow_parent(lambda: signal.raise_signal(signal.SIGTERM))
    keyring = keys.Keyring(admin_key.read(settings))

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Resources]]:
        use_one_blas_thread()
        with (
            closing(Database(settings)) as database,
            closing(JobQueue(database)) as queue,
            closing(PredictionDesk(database, Catalogue(settings.model_cache_mb * 1024**2), keyring)) as desk,
            closing(Pool(settings, open_enqueue, low_priority=True)) as pool,
            closing(Pool(settings, open_enqueue, low_priority=False)) as line_pool,
        ):
            collect_garbage_seldom()
            yield {"resources": Resources(database, queue.enqueue, desk, pool, line_pool, keyring)}
            # A thread that waits on a hung database would keep the process for ever. Every answer is on disk by now.
            deadline = Timer(_DRAIN_SECONDS, os._exit, [1])
            deadline.daemon = True
            deadline.start()

    return build_app(lifespan)


@contextmanager
def prepared(settings: Settings) -> Iterator[Database]:
    settings.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(Database(settings)) as database:
        try:
            migrate(database)
        except DatabaseError as error:
            raise Unavailable(f"The database {database.url} cannot be opened: {error.orig}") from error
        migrate_queue(database)
        yield database


def serve(listener: Listener, with_worker: bool = True, demo: bool = False) -> None:
    settings = Settings()
    set_up_logging(settings)
    # Uvicorn raises the signal again once it has drained; as an exception, it lets the worker be stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with prepared(settings) as database, supervised_worker(settings) if with_worker else nullcontext():
        if admin_key.create_if_absent(settings):
            _say(f"Admin key: {admin_key.read(settings)}\nIt is kept in {admin_key.key_file(settings)}")
        key = admin_key.read(settings)
        if not keys.register_admin(database, key):
            _say("This admin key has been revoked. For a new one, change JOINTWISE_ADMIN_KEY or delete admin.key.")
        if demo:
            with closing(JobQueue(database)) as queue:
                training = load_examples(database, queue.enqueue)
            _say("Preparing the synthetic examples...")
            Thread(target=_announce_examples, args=(database, training, listener.url, key), daemon=True).start()
        _say(f"Jointwise: {listener.url}/ (the API is described at /docs)")
        _listen(listener)


def _listen(listener: Listener) -> None:
    with TemporaryDirectory(prefix="jointwise-metrics-") if listener.workers > 1 else nullcontext() as shared:
        if shared:
            os.environ[SHARED_COUNTS] = shared
        uvicorn.run(
            f"{__name__}:{create_app.__name__}",
            factory=True,
            host=listener.host,
            port=listener.port,
            workers=listener.workers,
            http=PlainHttp,
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # Longer than a line's cycle and a proxy's own limit, so that neither sends into a closing connection.
            timeout_keep_alive=120,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )


def work_alone() -> None:
    settings = Settings()
    with prepared(settings):
        run_worker(settings)


def _announce_examples(database: Database, training: list[int], url: str, key: str) -> None:
    for job_id in training:
        while not (job := jobs.get(database, job_id)).ended:
            time.sleep(0.1)
        if job.status != "succeeded":
            _say(f"Training {job.process} ended as {job.status}. {job.error or ''}")
            return
    command = [
        *("curl", "-H", f"X-API-Key: {key}"),
        *("-d", json.dumps({"inputs": CLINCHING.good_joint})),
        f"{url}/api/v1/processes/{CLINCHING.name}/predict",
    ]
    names = ", ".join(example.name for example in EXAMPLES)
    # Browsers send no fragment, so the key stays out of any proxy's log.
    link = f"{url}/#key={quote(key, safe='')}"
    _say(f"\n{names} are live, on synthetic data.\n\nOpen {link}\n\nor try:\n\n{shlex.join(command)}\n")


def _say(text: str) -> None:
    print(text, flush=True)
