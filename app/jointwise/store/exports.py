"""Exports of decisions: their ranges, and the files that were made of them."""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

import sqlalchemy as sa

from jointwise.contract.archive import DecisionExport
from jointwise.contract.errors import NotFound
from jointwise.store.database import insert_if_new
from jointwise.store.tables import export_files, exports, now, processes

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAMED = sa.select(exports, processes.c.name).outerjoin_from(exports, processes).order_by(exports.c.id.desc())


class StoredExport(NamedTuple):
    record: DecisionExport
    process_id: int | None


def _stored(row: sa.Row[*tuple[Any, ...]]) -> StoredExport:
    renamed = {"from": row.starts_at, "to": row.ends_at, "process": row.name, "key": row.key_name}
    return StoredExport(DecisionExport.model_validate(row._asdict() | renamed), row.process_id)


def add(connection: sa.Connection, **values: Any) -> int:
    export_id: int = connection.execute(
        exports.insert().values(pruned=0, **values).returning(exports.c.id)
    ).scalar_one()
    return export_id


def get(connection: sa.Connection, export_id: int) -> StoredExport:
    if (row := connection.execute(_NAMED.where(exports.c.id == export_id)).first()) is None:
        raise NotFound(f"There is no export {export_id}.")
    return _stored(row)


def newest(connection: sa.Connection, before: int, limit: int) -> list[DecisionExport]:
    return [_stored(row).record for row in connection.execute(_NAMED.where(exports.c.id < before).limit(limit))]


def pruned_within(
    connection: sa.Connection, start: datetime, end: datetime, process_id: int | None, since: datetime = EPOCH
) -> list[int]:
    """The exports that may have taken decisions out of this range."""
    query = sa.select(exports.c.id).where(
        exports.c.pruned_at > since,
        exports.c.ends_at > start,
        exports.c.starts_at.is_(None) | (exports.c.starts_at < end),
    )
    if process_id is not None:
        query = query.where(exports.c.process_id.is_(None) | (exports.c.process_id == process_id))
    return list(connection.scalars(query.order_by(exports.c.id)))


def require_unpruned(connection: sa.Connection, decision_id: UUID) -> None:
    """For a decision that was not found."""
    made = EPOCH + min(timedelta(milliseconds=decision_id.int >> 80), now() - EPOCH)
    if holders := pruned_within(connection, made, made + timedelta(milliseconds=1), None):
        raise NotFound(
            f"There is no decision {decision_id}. Its time has been pruned: "
            f"look in the file of export {' or '.join(map(str, holders))}."
        )


def add_file(connection: sa.Connection, export_id: int, sha256: str, pages: str, key: str) -> None:
    values = {"export_id": export_id, "sha256": sha256, "pages": pages, "key_name": key}
    connection.execute(insert_if_new(connection, export_files).values(values))


def pages_of_file(connection: sa.Connection, export_id: int, sha256: str) -> str | None:
    """A blob's digest, if a download with this hash was completed."""
    query = sa.select(export_files.c.pages)
    pages: str | None = connection.scalar(query.filter_by(export_id=export_id, sha256=sha256))
    return pages


def count_pruned(connection: sa.Connection, export_id: int, count: int, sha256: str, key: str) -> bool:
    """False if another of its files has been pruned by, since the record can name only one."""
    same_file = exports.c.pruned_sha256.is_(None) | (exports.c.pruned_sha256 == sha256)
    update = exports.update().where(exports.c.id == export_id, same_file)
    values = {"pruned": exports.c.pruned + count, "pruned_sha256": sha256, "pruned_by": key, "pruned_at": now()}
    return connection.execute(update.values(values)).rowcount == 1
