"""Datasets. Only `archived` ever changes."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from jointwise.contract.datasets import DatasetSummary
from jointwise.contract.errors import NotFound
from jointwise.store.parts import Manifest
from jointwise.store.tables import datasets, processes, revisions

_NAMED = (
    sa.select(datasets, processes.c.name, revisions.c.spec["synthetic"].as_boolean().label("synthetic"))
    .join_from(datasets, processes)
    .join(revisions, (revisions.c.process_id == processes.c.id) & (revisions.c.number == datasets.c.revision))
)


class StoredDataset(NamedTuple):
    """`original` and `report` are blob digests."""

    summary: DatasetSummary
    manifest: Manifest
    original: str
    report: str


def _stored(row: sa.Row[*tuple[Any, ...]]) -> StoredDataset:
    renamed = {"process": row.name, "rows": row.row_count, "key": row.key_name}
    return StoredDataset(DatasetSummary.model_validate(row._asdict() | renamed), row.manifest, row.original, row.report)


def get(connection: sa.Connection, dataset_id: int) -> StoredDataset:
    row = connection.execute(_NAMED.where(datasets.c.id == dataset_id)).first()
    if row is None:
        raise NotFound(f"There is no dataset {dataset_id}.")
    return _stored(row)


def of_process(connection: sa.Connection, process_id: int) -> dict[int, StoredDataset]:
    """By id, oldest first."""
    rows = connection.execute(_NAMED.where(datasets.c.process_id == process_id).order_by(datasets.c.id))
    return {row.id: _stored(row) for row in rows}


def add(connection: sa.Connection, **values: Any) -> int:
    dataset_id: int = connection.execute(
        datasets.insert().values(archived=False, **values).returning(datasets.c.id)
    ).scalar_one()
    return dataset_id


def set_archived(connection: sa.Connection, dataset_id: int, archived: bool) -> None:
    connection.execute(datasets.update().where(datasets.c.id == dataset_id).values(archived=archived))
