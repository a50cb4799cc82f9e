"""Design studies."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from jointwise.client.connection import Connection, Reply, route
from jointwise.client.processes import Reading
from jointwise.client.values import File, Limits, Named, Table, as_json, as_rows
from jointwise.contract.paging import Page
from jointwise.contract.studies import Grid, Search, Sensitivity, Study, Tolerance

# An input's name, for its trained range, or {"input", "min", "max", "steps", "choices"}.
Axis = str | Mapping[str, Any]
_REPLIES: dict[str, type[Tolerance | Sensitivity | Search | Grid]] = {
    "tolerance": Tolerance,
    "sensitivity": Sensitivity,
    "search": Search,
    "sweep": Grid,
    "map": Grid,
}


class Options(TypedDict, total=False):
    version: int | None
    limits: Limits | None
    seed: int | None


class Scattered(Options, total=False):
    scatter: Mapping[str, Any] | None
    correlations: Sequence[Mapping[str, Any]] | None


class StudyCalls(Connection):
    def tolerance(
        self, process: str, inputs: Named, *, samples: int | None = None, **options: Unpack[Scattered]
    ) -> Tolerance:
        """What the inputs' `scatter`, by name `{"sd": ...}` or `{"tolerance": ...}`, does to the outputs."""
        return self._study(Tolerance, process, "tolerance", inputs=dict(inputs.items()), samples=samples, **options)

    def search(
        self,
        process: str,
        *,
        fixed: Mapping[str, Any] | None = None,
        free: Mapping[str, Any] | None = None,
        catalogue: File | Table | None = None,
        stacks: Table | None = None,
        count: int | None = None,
        reading: Reading | None = None,
        **options: Unpack[Scattered],
    ) -> Search:
        """The best settings or tools. `reading` is for a catalogue that is a file."""
        body = {"fixed": fixed, "free": free, "stacks": _rows(stacks), "count": count, **options}
        if isinstance(catalogue, str | os.PathLike):
            path, form = route("processes", process, "studies", "search"), {"request": as_json(body).decode()}
            return self._read(Search, self._send_file(path, catalogue, reading or {}, form))
        return self._study(Search, process, "search", catalogue=_rows(catalogue), **body)

    def sensitivity(
        self,
        process: str,
        *,
        fixed: Mapping[str, Any] | None = None,
        ranges: Mapping[str, Any] | None = None,
        samples: int | None = None,
        **options: Unpack[Options],
    ) -> Sensitivity:
        return self._study(Sensitivity, process, "sensitivity", fixed=fixed, ranges=ranges, samples=samples, **options)

    def sweep(self, process: str, inputs: Named, x: Axis, **options: Unpack[Options]) -> Grid:
        return self._study(Grid, process, "sweep", inputs=dict(inputs.items()), x=_axis(x), **options)

    def map(self, process: str, inputs: Named, x: Axis, y: Axis, **options: Unpack[Options]) -> Grid:
        """The process window over two inputs."""
        return self._study(Grid, process, "map", inputs=dict(inputs.items()), x=_axis(x), y=_axis(y), **options)

    def study(self, id: int) -> Tolerance | Sensitivity | Search | Grid:
        response = self._send("GET", route("studies", id))
        return self._read(_REPLIES[self._read(Study, response).kind], response)

    def study_table(self, id: int, format: str = "csv") -> bytes:
        """A study's findings as a file."""
        return self._send("GET", route("studies", id), query={"format": format}).content

    def studies(self, process: str, *, limit: int | None = 100) -> list[Study]:
        """Newest first."""
        return self._list(Page[Study], route("processes", process, "studies"), limit)

    def _study(self, model: type[Reply], process: str, kind: str, /, **body: Any) -> Reply:
        return self._post(model, route("processes", process, "studies", kind), **body)


def _axis(axis: Axis) -> Mapping[str, Any]:
    return {"input": axis} if isinstance(axis, str) else axis


def _rows(table: Table | None) -> list[dict[str, Any]] | None:
    return None if table is None else as_rows(table)
