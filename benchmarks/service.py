"""A real `jointwise` process on a loopback port, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psutil

from jointwise.settings import Settings
from jointwise.store.database import Database

KEY = "key-for-tests"
_START_SECONDS = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Service:
    """`api` is a client with the key, based at /api/v1."""

    def __init__(
        self,
        directory: Path,
        arguments: Sequence[str] = ("serve",),
        program: Sequence[str] = (sys.executable, "-m", "jointwise"),
        **environment: str,
    ) -> None:
        self.directory = directory
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = directory / "service.log"
        self.program = program
        self.command = [*program, *arguments, "--port", str(self.port)]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("JOINTWISE_")}
        self.environment = inherited | {"JOINTWISE_DATA_DIR": str(directory), "JOINTWISE_ADMIN_KEY": KEY} | environment

    def __enter__(self) -> Self:
        self.launch()
        self.wait_until_ready()
        return self

    def launch(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, cwd=self.directory, stdout=log, stderr=log
            )
        self.api = httpx.Client(base_url=f"{self.url}/api/v1", headers={"X-API-Key": KEY}, timeout=600, trust_env=False)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.api.get(f"{self.url}/health/ready").is_success:
                    return
            time.sleep(0.05)
        self.__exit__()
        raise RuntimeError(f"The service is not ready:\n{self.log.read_text()}")

    def __exit__(self, *_: object) -> None:
        self.api.close()
        self.process.terminate()
        self.process.wait(60)

    @property
    def family(self) -> list[psutil.Process]:
        """The process and all that it started."""
        first = psutil.Process(self.process.pid)
        return [first, *first.children(recursive=True)]

    def kill(self) -> None:
        """As `kill -9` of every process does."""
        for process in self.family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.__exit__()

    def database(self) -> closing[Database]:
        url = self.environment.get("JOINTWISE_DATABASE_URL")
        return closing(Database(Settings(data_dir=self.directory, database_url=url or None)))

    def run(self, *arguments: object, expect: int = 0) -> str:
        """Another `jointwise` command, with the same settings and aimed at this service. Gives what it printed."""
        environment = self.environment | {"JOINTWISE_URL": self.url, "JOINTWISE_KEY": KEY}
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    def call(self, method: str, path: str, json: object = None, expect: int = 200, **options: Any) -> Any:
        reply = self.api.request(method, path, json=json, **options)
        assert reply.status_code == expect, f"{method} {path}: {reply.status_code} {reply.text[:1000]}"
        return reply.json()

    def upload(self, process: str, rows: Sequence[dict[str, Any]] | bytes, expect: int = 201, **query: Any) -> Any:
        body = {"files": {"file": ("table", rows)}} if isinstance(rows, bytes) else {"json": {"rows": rows}}
        return self.call("POST", f"/processes/{process}/datasets", expect=expect, params=query, **body)

    def start_training(self, process: str, **request: Any) -> int:
        return self.call("POST", f"/processes/{process}/models", request, 202)["id"]

    def finished(self, job: int) -> Any:
        return self.call("GET", f"/jobs/{job}?wait=500")

    def train(self, process: str, **request: Any) -> Any:
        job = self.finished(self.start_training(process, **request))
        assert job["status"] == "succeeded", job
        return job["result"]

    def adapt(self, process: str, rows: Sequence[dict[str, Any]], source: str = "simulation", **request: Any) -> Any:
        dataset = self.upload(process, rows, source=source)["id"]
        job = self.call("POST", f"/processes/{process}/adaptations", {"datasets": [dataset], **request}, 202)
        job = self.finished(job["id"])
        assert job["status"] == "succeeded", job
        return job["result"]

    def observe(self, decision: dict[str, Any], outputs: dict[str, float], expect: int = 201, **options: Any) -> Any:
        return self.call(
            "POST", f"/decisions/{decision['decision_id']}/observations", {"outputs": outputs, **options}, expect
        )

    def study(self, process: str, kind: str, expect: int = 200, **request: Any) -> Any:
        return self.call("POST", f"/processes/{process}/studies/{kind}", request, expect)

    def predict(self, process: str, inputs: dict[str, Any], expect: int = 200, **options: Any) -> Any:
        return self.call("POST", f"/processes/{process}/predict", {"inputs": inputs, **options}, expect)

    def predict_batch(self, process: str, inputs: dict[str, Any], expect: int = 200, **options: Any) -> Any:
        return self.call("POST", f"/processes/{process}/predict-batch", {"inputs": inputs, **options}, expect)

    def printed(self, start: str, seconds: float = _START_SECONDS) -> str:
        """The first line of output that starts so, once it is there."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for line in self.log.read_text().splitlines():
                if line.startswith(start):
                    return line
            time.sleep(0.05)
        raise TimeoutError(f"No line starts with {start!r}:\n{self.log.read_text()}")
