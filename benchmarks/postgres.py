"""A throwaway PostgreSQL server on a loopback port, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Self
from urllib.parse import quote

import psutil
import psycopg

from benchmarks.service import free_port

_START_SECONDS = 60


def postgres_programs() -> Path | None:
    """The folder that holds `initdb`. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found and os.name == "posix" else None


class Postgres:
    """On its default settings, so commits are flushed to disk."""

    def __init__(self) -> None:
        programs = postgres_programs()
        assert programs, "PostgreSQL is not installed."
        self.programs, self.port = programs, free_port()
        # With the characters that an address must escape.
        self._password = f"{secrets.token_hex(8)}@%/:"
        self._numbers = count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self) -> Self:
        self._directory = Path(tempfile.mkdtemp(prefix="jointwise-postgres-"))
        (self._directory / "password").write_text(self._password)
        if self._user:
            for path in (self._directory, self._directory / "password"):
                shutil.chown(path, self._user)
        options = ["--no-sync", "--locale=C", "--encoding=UTF8", "--auth=scram-sha-256", "--pwfile=password"]
        assert self._run("initdb", "--username=jointwise", *options).wait() == 0, self._log.read_text()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self._directory)

    @property
    def _log(self) -> Path:
        return self._directory / "log"

    def _run(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        with self._log.open("a") as log:
            command = [self.programs / program, "-D", "data", *arguments]
            return subprocess.Popen(command, cwd=self._directory, user=self._user, stdout=log, stderr=log)

    def address(self, database: str) -> str:
        return f"postgresql://jointwise:{quote(self._password, safe='')}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """The address of an empty one."""
        name = f"jointwise_{next(self._numbers)}"
        with psycopg.connect(self.address("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.address(name)

    def start(self) -> None:
        # A zone other than UTC, so that a time which loses its zone shows.
        self._server = self._run("postgres", "-p", str(self.port), "-h", "127.0.0.1", "-k", "", "--timezone=Asia/Tokyo")
        deadline = time.monotonic() + _START_SECONDS
        while self._server.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError), psycopg.connect(self.address("postgres")):
                return
            time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL did not start:\n{self._log.read_text()}")

    def stop(self) -> None:
        """As a service manager does: open transactions are rolled back, and the data is written out."""
        self._server.send_signal(signal.SIGINT)
        self._server.wait()

    def crash(self) -> None:
        """Nothing is written out, so the next start recovers from the log."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Connections are accepted and nothing is answered, as when a network or a disk hangs."""
        server = psutil.Process(self._server.pid)
        server.suspend()
        children = server.children()
        try:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.suspend()
            yield
        finally:
            for process in [*children, server]:
                with suppress(psutil.NoSuchProcess):
                    process.resume()
