"""Uploading and reading datasets."""

from collections import Counter
from typing import Any, get_args

import numpy as np
import sqlalchemy as sa
from pydantic import TypeAdapter
from pydantic_core import to_json

from jointwise.contract.datasets import (
    Dataset,
    DatasetSummary,
    ReportEntry,
    RowsPage,
    RowStatus,
    Source,
    UploadOptions,
)
from jointwise.contract.errors import InvalidInput
from jointwise.contract.process import FAILED_COLUMN, ProcessSpec
from jointwise.files.mistakes import probable_mistakes
from jointwise.files.reader import read_file, read_json
from jointwise.files.table import Table
from jointwise.files.variables import Rows, interpret, require_columns
from jointwise.store import blobs, datasets, observations, parts, processes
from jointwise.store.database import Database
from jointwise.store.datasets import StoredDataset
from jointwise.store.observations import StoredObservation
from jointwise.store.processes import StoredProcess

_REPORT = TypeAdapter(list[ReportEntry])


def upload(
    database: Database, name: str, data: bytes, filename: str | None, options: UploadOptions, key: str
) -> Dataset:
    """`data` is a file, or JSON rows where there is no `filename`. It is stored whole or not at all."""
    with database.reading() as connection:
        process_id, process = owner = processes.get(connection, name)
        if options.replaces is not None:
            require_datasets(connection, process_id, name, [options.replaces])
    table = read_json(data) if filename is None else read_file(data, process, options)
    require_columns(table, process)
    rows = interpret(table, process)
    rows.warnings += probable_mistakes(rows, process)
    return get(database, _store(database, owner, table, rows, data, filename, options, key))


def freeze(database: Database, name: str, observed: list[StoredObservation], source: Source, key: str) -> int:
    """Observations as a dataset. One of production starts archived: it tells of a passing state of the line."""
    with database.reading() as connection:
        owner = processes.get(connection, name)
    spec = owner.process.for_observations()
    # An observed number also settles the classes that are derived from its column.
    numbers = {output.source[0]: output.name for output in owner.process.outputs if output.kind == "number"}
    siblings = {
        own.name: numbers[own.source[0]]
        for own in owner.process.outputs
        if own.kind == "class" and own.source[0] in numbers
    }
    own_group = ["observation", *spec.extra_columns]
    rows = [
        dict.fromkeys(own_group, each.record.id)
        | each.inputs
        | {derived: each.record.outputs.get(number) for derived, number in siblings.items()}
        | each.record.outputs
        | {FAILED_COLUMN: each.record.failed}
        for each in observed
    ]
    table = read_json(data := to_json({"rows": rows}))
    dataset_id = _store(
        database, owner, table, interpret(table, spec), data, None, UploadOptions(source=source), key, True
    )
    with database.writing() as connection:
        # Against a withdrawal at the same moment.
        processes.lock(connection, name)
        observations.mark_frozen(connection, [each.record.id for each in observed], dataset_id)
        if source == "production" or observations.any_withdrawn(connection, dataset_id):
            datasets.set_archived(connection, dataset_id, True)
    return dataset_id


def _store(
    database: Database,
    owner: StoredProcess,
    table: Table,
    rows: Rows,
    data: bytes,
    filename: str | None,
    options: UploadOptions,
    key: str,
    from_observations: bool = False,
) -> int:
    process_id, process = owner
    manifest, contents = parts.flatten(table.to_part())
    report = _REPORT.dump_json(list(rows.notes.values()))
    blobs.save(database, [data, report, *contents])
    with database.writing() as connection:
        processes.lock(connection, process.name)
        # A repeated upload gets the first one's id, so that replacing it later leaves no stale twin.
        identity = (manifest, blobs.digest_of(report), options.source)
        twins = [
            stored.summary.id
            for stored in datasets.of_process(connection, process_id).values()
            if not stored.summary.archived and (stored.manifest, stored.report, stored.summary.source) == identity
        ]
        dataset_id = (
            twins[0]
            if twins
            else datasets.add(
                connection,
                process_id=process_id,
                revision=process.revision,
                source=options.source,
                filename=filename and filename.replace("\0", "")[:255],
                original=blobs.digest_of(data),
                manifest=manifest,
                report=blobs.digest_of(report),
                row_count=len(table),
                counts=dict.fromkeys(get_args(RowStatus), 0) | Counter(rows.statuses),
                warnings=rows.warnings,
                replaces=options.replaces,
                from_observations=from_observations,
                key_name=key,
            )
        )
        if options.replaces not in (None, dataset_id):
            datasets.set_archived(connection, options.replaces, True)
    return dataset_id


def require_datasets(connection: sa.Connection, process_id: int, name: str, ids: list[int]) -> list[StoredDataset]:
    """The process's datasets with these ids, oldest first."""
    own = datasets.of_process(connection, process_id)
    if foreign := sorted(set(ids) - own.keys()):
        raise InvalidInput(f"Process '{name}' has no dataset {foreign[0]}. Its datasets are {list(own)[-20:]}.")
    return [own[dataset_id] for dataset_id in sorted(set(ids))]


def chosen_datasets(
    connection: sa.Connection, process_id: int, name: str, ids: list[int] | None
) -> list[StoredDataset]:
    """Those named, or all that are not archived."""
    if ids is not None:
        return require_datasets(connection, process_id, name, ids)
    if chosen := [
        stored for stored in datasets.of_process(connection, process_id).values() if not stored.summary.archived
    ]:
        return chosen
    raise InvalidInput(f"Process '{name}' has no dataset to train on. Upload one first.")


def read_rows(connection: sa.Connection, stored: StoredDataset, spec: ProcessSpec, only: slice = slice(None)) -> Rows:
    """The stored columns under a revision's variables and filters."""
    table = Table.from_part(parts.load(connection, stored.manifest)).take(only)
    try:
        return interpret(table, spec.for_observations() if stored.summary.from_observations else spec)
    except InvalidInput as error:
        raise InvalidInput(f"Dataset {stored.summary.id} does not fit the process: {error}") from error


def get(database: Database, dataset_id: int) -> Dataset:
    with database.reading() as connection:
        stored = datasets.get(connection, dataset_id)
        return Dataset(**vars(stored.summary), report=_REPORT.validate_json(blobs.load(connection, stored.report)))


def of_process(database: Database, name: str) -> list[DatasetSummary]:
    with database.reading() as connection:
        stored = datasets.of_process(connection, processes.get(connection, name).id)
    return [dataset.summary for dataset in stored.values()]


def original(database: Database, dataset_id: int) -> tuple[str, bytes]:
    """The name and the bytes that were uploaded."""
    with database.reading() as connection:
        stored = datasets.get(connection, dataset_id)
        return stored.summary.filename or "rows.json", blobs.load(connection, stored.original)


def rows_page(database: Database, dataset_id: int, page: int, page_size: int) -> RowsPage:
    with database.reading() as connection:
        stored = datasets.get(connection, dataset_id)
        process = processes.get(connection, stored.summary.process).process
        total, end = stored.summary.rows, page * page_size
        # A lag may reach back any distance within its series, and an empty table cannot be read.
        first = 0 if process.in_time else min(end - page_size, total - 1)
        rows = read_rows(connection, stored, process, slice(first, end))
    shown = slice(end - page_size - first, None)
    columns: dict[str, list[Any]] = {}
    for name in (variable.name for variable in process.variables):
        if name in rows.labels:
            columns[name] = [label or None for label in rows.labels[name][shown].tolist()]
        else:
            columns[name] = [None if np.isnan(value) else value for value in rows.numbers[name][shown].tolist()]
    return RowsPage(
        rows=[dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
        row_numbers=rows.row_numbers[shown].tolist(),
        statuses=rows.statuses[shown],
        total=total,
        next_page=page + 1 if end < total else None,
        synthetic=process.synthetic,
    )


def set_archived(database: Database, dataset_id: int, archived: bool) -> DatasetSummary:
    with database.writing() as connection:
        datasets.set_archived(connection, dataset_id, archived)
        return datasets.get(connection, dataset_id).summary
