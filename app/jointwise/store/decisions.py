"""Reading recorded decisions."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import sqlalchemy as sa

from jointwise.contract.errors import Conflict, NotFound
from jointwise.contract.prediction import DecisionRecord, DecisionSearch
from jointwise.store import blobs
from jointwise.store.packing import unpack
from jointwise.store.tables import DECISION_COUNTS, DOUBTED, decision_parts, decisions, processes

# The row holds the request and the reply as JSON, or the digests of blobs that do; in formats 3 and 4, compressed.
# Format 4's blobs begin with the decision's id, so that no two decisions share one.
INLINE, SHARED_BLOBS, PACKED, OWN_BLOBS = range(1, 5)
_ID_BYTES = 16
EVERY_ROW = -1
_NAMED = sa.select(decisions, processes.c.name).join_from(decisions, processes)
_BY_REQUEST_ID = sa.select(decisions.c.format, decisions.c.request, decisions.c.reply).where(
    *(decisions.c[name] == sa.bindparam(name) for name in ("process_id", "key_name", "request_id"))
)


class RetryKey(NamedTuple):
    process_id: int
    key_name: str
    request_id: str


class StoredDecision(NamedTuple):
    record: DecisionRecord
    format: int
    request: bytes
    reply: bytes


def content(connection: sa.Connection, format: int, stored: bytes) -> bytes:
    """The JSON of a stored request or reply."""
    if format > OWN_BLOBS:
        raise Conflict(f"This decision is in format {format}, which a newer release wrote. Upgrade Jointwise.")
    if format in (INLINE, PACKED):
        return stored if format == INLINE else unpack(stored)
    blob = blobs.load(connection, stored.decode())
    return blob if format == SHARED_BLOBS else unpack(blob[_ID_BYTES:])


def first_exchange(connection: sa.Connection, retry: RetryKey) -> tuple[bytes, bytes] | None:
    """The request that took this request id, and its reply."""
    if (row := connection.execute(_BY_REQUEST_ID, retry._asdict()).first()) is None:
        return None
    return content(connection, row.format, row.request), content(connection, row.format, row.reply)


def _stored(row: sa.Row[*tuple[Any, ...]]) -> StoredDecision:
    fields = row._asdict()
    derived = {
        "decision_id": str(UUID(bytes=row.id)),
        "process": row.name,
        "key": row.key_name,
        "counts": {name: fields[name] for name in DECISION_COUNTS},
    }
    return StoredDecision(DecisionRecord.model_validate(fields | derived), row.format, row.request, row.reply)


def get(connection: sa.Connection, decision_id: UUID, only_key: str | None = None) -> StoredDecision:
    row = connection.execute(_NAMED.where(decisions.c.id == decision_id.bytes)).first()
    if row is None or only_key not in (None, row.key_name):
        raise NotFound(f"There is no decision {decision_id}.")
    return _stored(row)


def these(connection: sa.Connection, ids: Sequence[bytes]) -> list[StoredDecision]:
    """Oldest first."""
    return [_stored(row) for row in connection.execute(_NAMED.where(decisions.c.id.in_(ids)).order_by(decisions.c.id))]


def _naming(search: DecisionSearch) -> list[sa.ColumnElement[bool]]:
    given = {"reference": search.reference, "joint": search.joint}
    return [decision_parts.c[column] == text for column, text in given.items() if text is not None]


def newest(
    connection: sa.Connection, process_id: int | None, search: DecisionSearch, only_key: str | None = None
) -> list[StoredDecision]:
    """One more than the search's limit, if there are that many."""
    query = sa.select(decisions.c.id).order_by(decisions.c.id.desc()).limit(search.limit + 1)
    parts = sa.select(decision_parts.c.decision_id).where(*_naming(search))
    if search.reference is not None:
        query = query.where(decisions.c.id.in_(parts))
    elif search.joint is not None:
        query = query.where(parts.where(decision_parts.c.decision_id == decisions.c.id).exists())
    if only_key is not None:
        query = query.where(decisions.c.key_name == only_key)
    if search.before is not None:
        query = query.where(decisions.c.id < search.before.bytes)
    if process_id is not None:
        queries = [query.where(decisions.c.process_id == process_id)]
    elif only_key is not None:
        # A key's decisions are indexed within each process.
        queries = [query.where(decisions.c.process_id == own) for own in connection.scalars(sa.select(processes.c.id))]
    else:
        queries = [query]
    ids = [each for own in queries for each in connection.scalars(own)]
    return these(connection, sorted(ids)[-search.limit - 1 :])[::-1]


def matching_rows(connection: sa.Connection, decision_id: UUID, search: DecisionSearch) -> list[int] | None:
    """None where every row matches."""
    if not (naming := _naming(search)):
        return None
    query = sa.select(decision_parts.c.row).where(decision_parts.c.decision_id == decision_id.bytes, *naming)
    rows = sorted(connection.scalars(query))
    return None if rows == [EVERY_ROW] else rows


def newest_doubted(connection: sa.Connection, process_id: int, limit: int) -> Iterator[StoredDecision]:
    """Those with an action other than `reuse`."""
    query = _NAMED.where(decisions.c.process_id == process_id, sa.text(DOUBTED)).order_by(decisions.c.id.desc())
    with connection.execute(query.limit(limit)) as rows:
        yield from map(_stored, rows)


def recently_outside(
    connection: sa.Connection, process_id: int, version: int, since: datetime | None, limit: int
) -> tuple[int, int]:
    """Among the latest decisions: how many joints that version answered after `since`, and how many were outside."""
    columns = (decisions.c[name] for name in ("version", "created_at", "joints", "outside"))
    latest = (
        sa.select(*columns).where(decisions.c.process_id == process_id).order_by(decisions.c.id.desc()).limit(limit)
    )
    rows = [
        row for row in connection.execute(latest) if row.version == version and (not since or row.created_at > since)
    ]
    return sum(row.joints for row in rows), sum(row.outside for row in rows)
