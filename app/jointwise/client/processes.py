"""Processes and their datasets."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from jointwise.client.connection import Connection, Reply, route
from jointwise.client.values import File, Table, as_rows
from jointwise.contract.datasets import MAX_ROWS_PER_PAGE, ROWS_PER_PAGE, Dataset, DatasetSummary, RowsPage, Source
from jointwise.contract.inspection import Inspection
from jointwise.contract.paging import Page
from jointwise.contract.process import Process, ProcessSpec


class Reading(TypedDict, total=False):
    """Needed only where a file is ambiguous; the error then names the one to give."""

    sheet: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    header_row: int | None


class TableCalls(Connection):
    def _send_table(
        self, model: type[Reply], path: str, table: File | Table, columns: Sequence[str] | None, **query: Any
    ) -> Reply:
        if isinstance(table, str | os.PathLike):
            return self._read(model, self._send_file(path, table, query))
        return self._read(model, self._send("POST", path, {"rows": as_rows(table, columns)}, query))


class ProcessCalls(TableCalls):
    def inspect(
        self, file: File, *, outputs: Sequence[str] = (), inputs: Sequence[str] = (), **reading: Unpack[Reading]
    ) -> Inspection:
        """A file's columns, and a `process` that `define` takes. Nothing is stored."""
        query = {"outputs": list(outputs), "inputs": list(inputs), **reading}
        return self._read(Inspection, self._send_file(route("inspect"), file, query, repeatable=True))

    def define(self, process: str, spec: ProcessSpec | Mapping[str, Any]) -> Process:
        """Creates or revises it."""
        body = spec.model_dump(exclude_defaults=True) if isinstance(spec, ProcessSpec) else spec
        return self._put(Process, route("processes", process), **body)

    def process(self, process: str, revision: int | None = None) -> Process:
        earlier = () if revision is None else ("revisions", revision)
        return self._get(Process, route("processes", process, *earlier))

    def processes(self) -> list[Process]:
        return self._list(Page[Process], route("processes"))

    def upload(
        self,
        process: str,
        table: File | Table,
        *,
        columns: Sequence[str] | None = None,
        source: Source | None = None,
        replaces: int | None = None,
        **reading: Unpack[Reading],
    ) -> Dataset:
        """Stores a file, given by its path, or a table. `replaces` archives an earlier dataset."""
        path = route("processes", process, "datasets")
        return self._send_table(Dataset, path, table, columns, source=source, replaces=replaces, **reading)

    def dataset(self, id: int) -> Dataset:
        return self._get(Dataset, route("datasets", id))

    def datasets(self, process: str) -> list[DatasetSummary]:
        return self._list(Page[DatasetSummary], route("processes", process, "datasets"))

    def rows(self, dataset: int, page: int | None = None) -> list[dict[str, float | str | None]]:
        """By variable name, in file order: all of them, or one `page` of 1,000, counted from 1."""
        rows: list[dict[str, float | str | None]] = []
        number: int | None = page or 1
        size = ROWS_PER_PAGE if page else MAX_ROWS_PER_PAGE
        while number:
            found = self._get(RowsPage, route("datasets", dataset, "rows"), page=number, page_size=size)
            rows += found.rows
            number = None if page else found.next_page
        return rows

    def original_file(self, dataset: int) -> bytes:
        """The bytes that were uploaded."""
        return self._send("GET", route("datasets", dataset, "file")).content

    def archive_dataset(self, dataset: int, archived: bool = True) -> DatasetSummary:
        return self._put(DatasetSummary, route("datasets", dataset, "archived"), archived=archived)
