"""Alerts, and the running state of the drift watch."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from jointwise.contract.adaptation import Alert
from jointwise.store.database import insert_if_new
from jointwise.store.tables import alerts, now, processes, watch_states

_NAMED = sa.select(alerts, processes.c.name).join_from(alerts, processes).order_by(alerts.c.id.desc())
_OPEN = alerts.c.closed_at.is_(None)
# Built once: they run for every production observation, and building one takes longer than running it.
_ONE_STATE = watch_states.c.process_id == sa.bindparam("process"), watch_states.c.key == sa.bindparam("name")
_READ_STATE = sa.select(watch_states.c.state).where(*_ONE_STATE)
_UPDATE_STATE = watch_states.update().where(*_ONE_STATE)
_ADD_STATE = watch_states.insert()


class OpenAlert(NamedTuple):
    """`onset` is the first observation after the drift began."""

    id: int
    kind: str
    onset: int | None
    job_id: int | None


def _alert(row: sa.Row[*tuple[Any, ...]]) -> Alert:
    return Alert.model_validate(row._asdict() | {"process": row.name, "job": row.job_id, "open": row.closed_at is None})


def newest(connection: sa.Connection, process_id: int, before: int, limit: int) -> list[Alert]:
    query = _NAMED.where(alerts.c.process_id == process_id, alerts.c.id < before).limit(limit)
    return [_alert(row) for row in connection.execute(query)]


def open_one(connection: sa.Connection, process_id: int) -> OpenAlert | None:
    query = sa.select(*(alerts.c[name] for name in OpenAlert._fields)).where(alerts.c.process_id == process_id, _OPEN)
    row = connection.execute(query).first()
    return OpenAlert(*row) if row else None


def last_closed_at(connection: sa.Connection, process_id: int) -> datetime | None:
    closed = sa.select(sa.func.max(alerts.c.closed_at))
    last: datetime | None = connection.scalar(
        closed.where(alerts.c.process_id == process_id, alerts.c.kind == "outside")
    )
    return last


def add(connection: sa.Connection, process_id: int, **values: Any) -> None:
    """Nothing happens if it is open and the process has an open one already."""
    connection.execute(insert_if_new(connection, alerts).values(process_id=process_id, **values))


def set_job(connection: sa.Connection, alert_id: int, job_id: int) -> None:
    connection.execute(alerts.update().where(alerts.c.id == alert_id).values(job_id=job_id))


def close(connection: sa.Connection, process_id: int, because: str) -> list[Alert]:
    """The open one, if there was any."""
    closing = (
        alerts.update().where(alerts.c.process_id == process_id, _OPEN).values(closed_at=now(), closed_because=because)
    )
    closed = connection.scalars(closing.returning(alerts.c.id)).all()
    return [_alert(row) for row in connection.execute(_NAMED.where(alerts.c.id.in_(closed)))]


def start_afresh(connection: sa.Connection, process_id: int, because: str) -> None:
    """Another model has other errors, so nothing that was watched still holds."""
    close(connection, process_id, because)
    connection.execute(watch_states.delete().where(watch_states.c.process_id == process_id))


def state(connection: sa.Connection, process_id: int, key: str) -> dict[str, Any]:
    return connection.scalar(_READ_STATE, {"process": process_id, "name": key}) or {}


def set_state(connection: sa.Connection, process_id: int, key: str, value: dict[str, Any]) -> None:
    """The process must be locked."""
    if not connection.execute(_UPDATE_STATE, {"process": process_id, "name": key, "state": value}).rowcount:
        connection.execute(_ADD_STATE, {"process_id": process_id, "key": key, "state": value})
