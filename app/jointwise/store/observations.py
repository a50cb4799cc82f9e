"""Observations, which are append-only: a withdrawal is a further record."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from jointwise.contract.adaptation import Observation, Withdrawal
from jointwise.contract.errors import NotFound
from jointwise.store.database import insert_if_new
from jointwise.store.tables import frozen_observations, observations, withdrawals

_WITH_WITHDRAWALS = (
    sa.select(
        observations,
        withdrawals.c.reason,
        withdrawals.c.key_name.label("withdrawn_by"),
        withdrawals.c.created_at.label("withdrawn_at"),
    )
    .outerjoin_from(observations, withdrawals)
    .order_by(observations.c.id)
)
_STANDING = _WITH_WITHDRAWALS.where(withdrawals.c.observation_id.is_(None))


class StoredObservation(NamedTuple):
    record: Observation
    process_id: int
    inputs: dict[str, Any]


def _read(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> list[StoredObservation]:
    found = []
    for row in connection.execute(query):
        withdrawn = row.withdrawn_at and Withdrawal(
            reason=row.reason, key=row.withdrawn_by, created_at=row.withdrawn_at
        )
        renamed = {"decision_id": str(UUID(bytes=row.decision_id)), "key": row.key_name, "withdrawn": withdrawn}
        found.append(StoredObservation(Observation.model_validate(row._asdict() | renamed), row.process_id, row.inputs))
    return found


def add(connection: sa.Connection, **values: Any) -> int:
    try:
        added = connection.execute(observations.insert().returning(observations.c.id), values)
    except IntegrityError as error:
        raise NotFound(f"Decision {UUID(bytes=values['decision_id'])} has just been pruned.") from error
    observation_id: int = added.scalar_one()
    return observation_id


def get(connection: sa.Connection, observation_id: int) -> StoredObservation:
    if not (found := _read(connection, _WITH_WITHDRAWALS.where(observations.c.id == observation_id))):
        raise NotFound(f"There is no observation {observation_id}.")
    return found[0]


def of_decisions(connection: sa.Connection, decision_ids: Sequence[UUID]) -> defaultdict[str, list[Observation]]:
    """By each decision's id."""
    query = _WITH_WITHDRAWALS.where(observations.c.decision_id.in_([each.bytes for each in decision_ids]))
    found: defaultdict[str, list[Observation]] = defaultdict(list)
    for stored in _read(connection, query):
        found[stored.record.decision_id].append(stored.record)
    return found


def standing_at(connection: sa.Connection, decision_id: UUID, row: int | None) -> list[Observation]:
    query = _STANDING.where(observations.c.decision_id == decision_id.bytes, observations.c.row == row)
    return [stored.record for stored in _read(connection, query)]


def unlearned(connection: sa.Connection, process_id: int, datasets: Sequence[int]) -> list[StoredObservation]:
    """Simulations and experiments within the domain that none of these datasets holds."""
    frozen = sa.select(frozen_observations.c.observation_id).where(frozen_observations.c.dataset_id.in_(datasets))
    query = _STANDING.where(
        observations.c.process_id == process_id,
        observations.c.source.in_(["simulation", "experiment"]),
        observations.c.action != "collect_data",
        observations.c.id.not_in(frozen),
    )
    return _read(connection, query)


def production_since(connection: sa.Connection, process_id: int, first_id: int, limit: int) -> list[StoredObservation]:
    query = _STANDING.where(
        observations.c.process_id == process_id, observations.c.source == "production", observations.c.id >= first_id
    )
    return _read(connection, query.limit(limit))


def latest_production(connection: sa.Connection, process_id: int, limit: int) -> list[StoredObservation]:
    """Oldest first."""
    query = _STANDING.where(observations.c.process_id == process_id, observations.c.source == "production")
    return _read(connection, query.order_by(None).order_by(observations.c.id.desc()).limit(limit))[::-1]


def latest_time(connection: sa.Connection, process_id: int) -> datetime | None:
    """Of a simulation or an experiment."""
    query = sa.select(sa.func.max(observations.c.created_at)).where(
        observations.c.process_id == process_id, observations.c.source.in_(["simulation", "experiment"])
    )
    latest: datetime | None = connection.scalar(query)
    return latest


def mark_frozen(connection: sa.Connection, observation_ids: Sequence[int], dataset_id: int) -> None:
    rows = [{"observation_id": each, "dataset_id": dataset_id} for each in observation_ids]
    connection.execute(insert_if_new(connection, frozen_observations), rows)


def datasets_holding(connection: sa.Connection, observation_id: int) -> list[int]:
    query = sa.select(frozen_observations.c.dataset_id).where(frozen_observations.c.observation_id == observation_id)
    return list(connection.scalars(query))


def withdraw(connection: sa.Connection, observation_id: int, reason: str, key: str) -> None:
    connection.execute(
        insert_if_new(connection, withdrawals).values(observation_id=observation_id, reason=reason, key_name=key)
    )


def any_withdrawn(connection: sa.Connection, dataset_id: int) -> bool:
    held = sa.select(frozen_observations.c.observation_id).where(frozen_observations.c.dataset_id == dataset_id)
    return connection.execute(withdrawals.select().where(withdrawals.c.observation_id.in_(held))).first() is not None
