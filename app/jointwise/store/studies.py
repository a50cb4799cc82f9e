"""Studies, whose request and findings are JSON blobs."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from jointwise.contract.errors import NotFound
from jointwise.contract.studies import Study
from jointwise.store.tables import processes, studies

_NAMED = sa.select(studies, processes.c.name).join_from(studies, processes).order_by(studies.c.id.desc())


class StoredStudy(NamedTuple):
    record: Study
    request: str
    findings: str


def _stored(row: sa.Row[*tuple[Any, ...]]) -> StoredStudy:
    record = Study.model_validate(row._asdict() | {"study_id": row.id, "process": row.name, "key": row.key_name})
    return StoredStudy(record, row.request, row.findings)


def add(connection: sa.Connection, **values: Any) -> int:
    study_id: int = connection.execute(studies.insert().returning(studies.c.id), values).scalar_one()
    return study_id


def get(connection: sa.Connection, study_id: int) -> StoredStudy:
    if (row := connection.execute(_NAMED.where(studies.c.id == study_id)).first()) is None:
        raise NotFound(f"There is no study {study_id}.")
    return _stored(row)


def newest(connection: sa.Connection, process_id: int, before: int, limit: int) -> list[Study]:
    query = _NAMED.where(studies.c.process_id == process_id, studies.c.id < before).limit(limit)
    return [_stored(row).record for row in connection.execute(query)]
