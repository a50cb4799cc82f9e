"""Processes, their revisions and which version is live."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from jointwise.contract.errors import NotFound
from jointwise.contract.process import Process, ProcessSpec
from jointwise.contract.training import Promotion
from jointwise.store.database import insert_if_new
from jointwise.store.locks import release_if_frozen
from jointwise.store.tables import changes, processes, promotions, revisions

_CHANGE_COUNT = sa.select(changes.c.count)
_WITH_REVISIONS = sa.select(
    processes.c.id,
    processes.c.name,
    processes.c.live_version,
    revisions.c.number,
    revisions.c.spec,
    revisions.c.created_at,
).join_from(processes, revisions)
_CURRENT = revisions.c.number == processes.c.revision


class StoredProcess(NamedTuple):
    id: int
    process: Process


def change_count(connection: sa.Connection) -> int:
    count: int = connection.execute(_CHANGE_COUNT).scalar_one()
    return count


def count_change(connection: sa.Connection) -> None:
    connection.execute(changes.update().values(count=changes.c.count + 1))


def _stored(row: sa.Row[*tuple[Any, ...]]) -> StoredProcess:
    state = {
        "name": row.name,
        "revision": row.number,
        "live_version": row.live_version,
        "revised_at": row.created_at,
    }
    return StoredProcess(row.id, Process.model_validate(row.spec | state))


def get(connection: sa.Connection, name: str, revision: int | None = None) -> StoredProcess:
    which = _CURRENT if revision is None else revisions.c.number == revision
    row = connection.execute(_WITH_REVISIONS.where(processes.c.name == name, which)).first()
    if row is None and revision is not None:
        raise NotFound(f"There is no revision {revision} of a process '{name}'.")
    if row is None:
        raise NotFound(f"There is no process '{name}'. Create it with PUT /api/v1/processes/{{name}}.")
    return _stored(row)


def lock(connection: sa.Connection, name: str) -> None:
    """Make other writers to this process wait for the transaction. SQLite's one writer already does."""
    _lock(connection, processes.c.name == name)


def lock_by_id(connection: sa.Connection, process_id: int) -> None:
    _lock(connection, processes.c.id == process_id)


def _lock(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    release_if_frozen(connection)
    connection.execute(sa.select(processes.c.id).where(which).with_for_update(key_share=True))


def every(connection: sa.Connection) -> list[Process]:
    rows = connection.execute(_WITH_REVISIONS.where(_CURRENT).order_by(processes.c.name))
    return [_stored(row).process for row in rows]


def history(connection: sa.Connection, name: str) -> list[Process]:
    """Every revision, oldest first."""
    rows = connection.execute(_WITH_REVISIONS.where(processes.c.name == name).order_by(revisions.c.number))
    return [_stored(row).process for row in rows]


def reserve(connection: sa.Connection, name: str) -> int:
    """The locked process's id. A new one has no revision yet."""
    connection.execute(insert_if_new(connection, processes).values(name=name, revision=0))
    lock(connection, name)
    process_id: int = connection.execute(sa.select(processes.c.id).where(processes.c.name == name)).scalar_one()
    return process_id


def add_revision(connection: sa.Connection, process_id: int, number: int, spec: ProcessSpec, key: str) -> None:
    connection.execute(
        revisions.insert().values(process_id=process_id, number=number, spec=spec.model_dump(mode="json"), key_name=key)
    )
    connection.execute(processes.update().where(processes.c.id == process_id).values(revision=number))
    count_change(connection)


def make_live(
    connection: sa.Connection, process_id: int, version: int, reason: str, key: str, job_id: int | None = None
) -> None:
    connection.execute(processes.update().where(processes.c.id == process_id).values(live_version=version))
    connection.execute(
        promotions.insert().values(process_id=process_id, version=version, reason=reason, key_name=key, job_id=job_id)
    )
    count_change(connection)


def promotion_history(connection: sa.Connection, process_id: int) -> list[Promotion]:
    """Oldest first."""
    rows = connection.execute(
        promotions.select().where(promotions.c.process_id == process_id).order_by(promotions.c.id)
    )
    return [
        Promotion(
            version=row.version,
            reason=row.reason,
            key=row.key_name,
            job=row.job_id,
            created_at=row.created_at,
        )
        for row in rows
    ]


def live_versions(connection: sa.Connection) -> list[tuple[int, int]]:
    """Each process's id and live version, where it has one."""
    query = sa.select(processes.c.id, processes.c.live_version).where(processes.c.live_version.is_not(None))
    return [(row.id, row.live_version) for row in connection.execute(query)]
