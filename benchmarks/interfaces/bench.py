"""A synthetic process that nothing else in the project uses, at two sizes, and a service that holds it."""

import csv
import itertools
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from benchmarks.service import Service
from jointwise.client import Client

_QUICK_SECONDS = 0.02
_SLOW_SECONDS = 1.5
_serials = itertools.count(1)


def seconds(action: Callable[[Any], object], prepare: Callable[[], object] = lambda: None) -> float:
    """The median of 21 runs if it is quick, else of 3; what is slow runs once."""
    times: list[float] = []
    while len(times) < (21 if min(times, default=0) < _QUICK_SECONDS else 3 if min(times) < _SLOW_SECONDS else 1):
        prepared, started = prepare(), time.perf_counter()
        action(prepared)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


@dataclass
class Bench:
    service: Service
    client: Client
    large: bool

    def pick(self, small: Any, large: Any) -> Any:
        return large if self.large else small

    @cached_property
    def settings(self) -> list[str]:
        return [f"x{number}" for number in range(1, self.pick(4, 12) + 1)]

    @cached_property
    def results(self) -> list[str]:
        return [f"y{number}" for number in range(1, self.pick(1, 3) + 1)]

    @property
    def training_rows(self) -> int:
        return self.pick(60, 500)

    @property
    def model_size(self) -> str:
        return f"{self.training_rows} rows, {len(self.settings) + 1} → {len(self.results)}"

    @cached_property
    def joint(self) -> dict[str, Any]:
        return {"alloy": "A", **dict.fromkeys(self.settings, 1.5)}

    def words(self, *free: str) -> list[str]:
        return [name if name in free else f"{name}={value}" for name, value in self.joint.items()]

    def runs(self, count: int, alloys: str = "AB", seed: int | None = None) -> pd.DataFrame:
        """Other rows on every call, unless there is a seed."""
        random = np.random.default_rng(1000 + next(_serials) if seed is None else seed)
        x = random.uniform(1, 2, (count, len(self.settings))).round(3)
        alloy = np.resize(list(alloys), count)
        table = pd.DataFrame(x, columns=self.settings)
        table.insert(0, "alloy", alloy)
        for place, name in enumerate(self.results):
            weights = np.roll(0.8 ** np.arange(x.shape[1]), place)
            smooth = np.sin((x - 1.5) @ weights) + 0.5 * np.log(x[:, place] * x[:, place + 1])
            table[name] = (2 + smooth * (1 + 0.2 * (alloy != "A")) + random.normal(0, 0.02, count)).round(4)
        return table

    def joints(self, count: int) -> pd.DataFrame:
        return self.runs(count).drop(columns=self.results)

    def file(self, table: pd.DataFrame, name: str = "") -> Path:
        path = self.service.directory / (name or f"table-{next(_serials)}.csv")
        if path.suffix == ".xlsx":
            table.to_excel(path, index=False, engine="xlsxwriter")
        else:
            table.to_csv(path, index=False, quoting=csv.QUOTE_MINIMAL)
        return path

    def name(self) -> str:
        return f"bench-{next(_serials)}"

    @cached_property
    def spec(self) -> dict[str, Any]:
        return {
            "inputs": [{"name": "alloy", "kind": "category"}, *({"name": name} for name in self.settings)],
            "outputs": [{"name": name, "limits": {"min": 2}} for name in self.results],
            "synthetic": True,
        }

    def empty_process(self) -> str:
        return self.client.define(self.name(), self.spec).name

    def trained_process(self, method: Any = "auto") -> str:
        name = self.empty_process()
        self.client.upload(name, self.runs(self.training_rows, seed=1))
        self.client.train(name, method=method)
        return name

    @cached_property
    def process(self) -> str:
        """With a live `auto` model."""
        return self.trained_process()

    def http(self, method: str, path: str, body: object = None, file: Path | None = None, **query: Any) -> bytes:
        """A bare call, whose reply is read but not parsed."""
        content = body if isinstance(body, bytes) or body is None else orjson.dumps(body)
        files = {"file": (file.name, file.read_bytes())} if file else None
        reply = self.service.api.request(method, path, content=content, files=files, params=query or None)
        assert reply.is_success, reply.text
        return reply.content

    def http_job(self, path: str, body: object) -> Any:
        job = self.service.finished(orjson.loads(self.http("POST", path, body))["id"])
        assert job["status"] == "succeeded", job
        return job["result"]
