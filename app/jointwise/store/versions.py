"""Model versions, which never change."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from jointwise.contract.errors import NotFound
from jointwise.contract.training import Ancestor, ModelCard
from jointwise.store.parts import Manifest
from jointwise.store.processes import StoredProcess
from jointwise.store.tables import versions

_CARDS = sa.select(*(column for column in versions.c if column.name != "manifest"))


class StoredVersion(NamedTuple):
    revision: int
    datasets: list[int]
    manifest: Manifest


def _one(
    connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], owner: StoredProcess, number: int
) -> sa.Row[*tuple[Any, ...]]:
    row = connection.execute(query.where(versions.c.process_id == owner.id, versions.c.number == number)).first()
    if row is None:
        raise NotFound(f"Process '{owner.process.name}' has no version {number}.")
    return row


def get(connection: sa.Connection, owner: StoredProcess, number: int) -> StoredVersion:
    query = sa.select(versions.c.revision, versions.c.datasets, versions.c.manifest)
    return StoredVersion(*_one(connection, query, owner, number))


def stored_card(connection: sa.Connection, owner: StoredProcess, number: int) -> dict[str, Any]:
    """The part of the card that holds wherever the version is."""
    findings: dict[str, Any] = _one(connection, sa.select(versions.c.card), owner, number).card
    return findings


def _card(row: sa.Row[*tuple[Any, ...]], owner: StoredProcess) -> ModelCard:
    renamed = {"version": row.number, "job": row.job_id, "key": row.key_name}
    state = {"process": owner.process.name, "live": row.number == owner.process.live_version}
    return ModelCard.model_validate(row.card | row._asdict() | renamed | state)


def card(connection: sa.Connection, owner: StoredProcess, number: int) -> ModelCard:
    return _card(_one(connection, _CARDS, owner, number), owner)


def cards(connection: sa.Connection, owner: StoredProcess, before: int, limit: int) -> list[ModelCard]:
    """Newest first."""
    query = _CARDS.where(versions.c.process_id == owner.id, versions.c.number < before)
    return [_card(row, owner) for row in connection.execute(query.order_by(versions.c.number.desc()).limit(limit))]


def add(connection: sa.Connection, process_id: int, **values: Any) -> int:
    """Its number. The process must be locked."""
    latest = connection.scalar(sa.select(sa.func.max(versions.c.number)).where(versions.c.process_id == process_id))
    number: int = (latest or 0) + 1
    connection.execute(versions.insert().values(process_id=process_id, number=number, **values))
    return number


def descent(connection: sa.Connection, process_id: int) -> list[Ancestor]:
    """Every version, oldest first."""
    query = sa.select(versions.c.number.label("version"), versions.c.parent, versions.c.datasets, versions.c.revision)
    rows = connection.execute(query.where(versions.c.process_id == process_id).order_by(versions.c.number))
    return [Ancestor.model_validate(row._asdict()) for row in rows]
