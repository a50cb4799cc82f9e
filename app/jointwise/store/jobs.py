"""Jobs, and the heartbeats of the workers that run them."""

from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from jointwise.contract.errors import NotFound
from jointwise.contract.training import Job, JobStatus
from jointwise.store.locks import release_if_frozen
from jointwise.store.tables import UtcTime, jobs, now, processes, workers

_NAMED = sa.select(jobs, processes.c.name).join_from(jobs, processes)
_OPEN = jobs.c.status.in_(["queued", "running"])


def _job(row: sa.Row[*tuple[Any, ...]]) -> Job:
    return Job.model_validate(row._asdict() | {"process": row.name, "key": row.key_name})


def add(connection: sa.Connection, process_id: int, kind: str, request: dict[str, Any], key: str) -> int:
    insert = jobs.insert().values(
        process_id=process_id, kind=kind, request=request, status="queued", progress=0, key_name=key
    )
    job_id: int = connection.execute(insert.returning(jobs.c.id)).scalar_one()
    return job_id


def get(connection: sa.Connection, job_id: int) -> Job:
    row = connection.execute(_NAMED.where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFound(f"There is no job {job_id}.")
    return _job(row)


def request_of(connection: sa.Connection, job_id: int) -> dict[str, Any]:
    request: dict[str, Any] = connection.execute(sa.select(jobs.c.request).where(jobs.c.id == job_id)).scalar_one()
    return request


def newest(connection: sa.Connection, process: str | None, before: int, limit: int) -> list[Job]:
    query = _NAMED.where(jobs.c.id < before).order_by(jobs.c.id.desc()).limit(limit)
    if process is not None:
        query = query.where(processes.c.name == process)
    return [_job(row) for row in connection.execute(query)]


def open_ids(connection: sa.Connection) -> list[int]:
    return list(connection.scalars(sa.select(jobs.c.id).where(_OPEN)))


def any_open(connection: sa.Connection, process_id: int, kind: str) -> bool:
    return (
        connection.scalar(sa.select(jobs.c.id).where(_OPEN, jobs.c.process_id == process_id, jobs.c.kind == kind))
        is not None
    )


def join_queued(connection: sa.Connection, process_id: int, kind: str) -> int | None:
    """A job of this kind that has not begun. It is locked, so it cannot begin before this transaction ends."""
    query = sa.select(jobs.c.id).where(jobs.c.status == "queued", jobs.c.process_id == process_id, jobs.c.kind == kind)
    job_id: int | None = connection.scalar(query.with_for_update())
    return job_id


def _update_if_open(connection: sa.Connection, job_id: int, **values: Any) -> bool:
    release_if_frozen(connection)
    return connection.execute(jobs.update().where(jobs.c.id == job_id, _OPEN).values(**values)).rowcount == 1


def mark_running(connection: sa.Connection, job_id: int, progress: float) -> bool:
    """False if the job has ended. A resumed job's progress holds until it has caught up."""
    highest = sa.case((jobs.c.progress > progress, jobs.c.progress), else_=progress)
    return _update_if_open(connection, job_id, status="running", progress=highest)


def end(connection: sa.Connection, job_id: int, status: JobStatus, **values: Any) -> bool:
    """False if it had ended already, in which case nothing changes."""
    return _update_if_open(connection, job_id, status=status, ended_at=now(), **values)


def beat(connection: sa.Connection, worker_id: str, patience: timedelta) -> set[str]:
    """Record a heartbeat, forget the workers silent for longer than `patience`, and name the rest."""
    # The database's clock, since the workers' machines may disagree.
    moment = connection.execute(sa.select(sa.type_coerce(sa.func.current_timestamp(), UtcTime()))).scalar_one()
    silent = workers.c.seen_at < moment - patience
    release_if_frozen(connection)
    retire(connection, worker_id)
    connection.execute(workers.insert().values(id=worker_id, seen_at=moment))
    # A worker that froze in its own beat holds its row.
    unlocked = sa.select(workers.c.id).where(silent).with_for_update(skip_locked=True)
    connection.execute(workers.delete().where(workers.c.id.in_(unlocked)))
    return set(connection.scalars(sa.select(workers.c.id).where(~silent)))


def retire(connection: sa.Connection, worker_id: str) -> None:
    connection.execute(workers.delete().where(workers.c.id == worker_id))
