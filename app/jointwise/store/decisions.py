"""Decisions: one append-only row for each answer."""

import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import sqlalchemy as sa

from jointwise.contract.errors import Conflict, NotFound
from jointwise.contract.prediction import DecisionRecord, DecisionSearch
from jointwise.store import blobs
from jointwise.store.database import Database, insert_if_new
from jointwise.store.tables import DECISION_COUNTS, DOUBTED, decision_parts, decisions, processes

# The row holds the request and the reply as JSON, or the digests of blobs that do.
_INLINE, _IN_BLOBS = 1, 2
EVERY_ROW = -1
_NAMED = sa.select(decisions, processes.c.name).join_from(decisions, processes)
_BY_REQUEST_ID = sa.select(decisions.c.request_digest, decisions.c.format, decisions.c.reply).where(
    *(decisions.c[name] == sa.bindparam(name) for name in ("process_id", "key_name", "request_id"))
)
_INSERT = decisions.insert()
_INSERT_PARTS = decision_parts.insert()


class PartName(NamedTuple):
    row: int
    reference: str | None
    joint: str | None


class RetryKey(NamedTuple):
    process_id: int
    key_name: str
    request_id: str


@dataclass(frozen=True)
class NewDecision:
    id: UUID
    process_id: int
    revision: int
    version: int
    key_name: str
    request_id: str | None
    request_digest: bytes | None
    batch: bool
    counts: dict[str, int]
    request: bytes
    reply: bytes
    parts: Sequence[PartName]


class StoredDecision(NamedTuple):
    record: DecisionRecord
    format: int
    request: bytes
    reply: bytes


def new_id() -> UUID:
    """A UUIDv7 (RFC 9562), with the fraction of the millisecond in its next 12 bits."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 1_000_000)
    fraction = nanoseconds * 4096 // 1_000_000
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | secrets.randbits(62))


def commit(database: Database, new: Sequence[NewDecision]) -> set[UUID]:
    """Durably, in one transaction. Gives the ids left out because their request id was already taken."""
    rows = [_row(database, decision) for decision in new]
    with database.writing() as connection:
        taken = set()
        if any(decision.request_id is not None for decision in new):
            stored = set(connection.scalars(insert_if_new(connection, decisions).returning(decisions.c.id), rows))
            taken = {decision.id for decision in new if decision.id.bytes not in stored}
        else:
            connection.execute(_INSERT, rows)
        parts = [
            {"decision_id": row["id"], **part._asdict()}
            for decision, row in zip(new, rows, strict=True)
            if decision.id not in taken
            for part in decision.parts
        ]
        if parts:
            connection.execute(_INSERT_PARTS, parts)
    return taken


def _row(database: Database, decision: NewDecision) -> dict[str, Any]:
    row = {**vars(decision), **dict.fromkeys(DECISION_COUNTS, 0), **decision.counts}
    del row["counts"], row["parts"]
    row.update(id=decision.id.bytes, format=_INLINE)
    if len(decision.request) + len(decision.reply) > blobs.CHUNK_BYTES:
        blobs.save(database, [decision.request, decision.reply])
        digests = {name: blobs.digest_of(row[name]).encode() for name in ("request", "reply")}
        row.update(digests, format=_IN_BLOBS)
    return row


def content(connection: sa.Connection, format: int, stored: bytes) -> bytes:
    """The JSON of a stored request or reply."""
    if format not in (_INLINE, _IN_BLOBS):
        raise Conflict(f"This decision is in format {format}, which a newer release wrote. Upgrade Jointwise.")
    return stored if format == _INLINE else blobs.load(connection, stored.decode())


def first_reply(connection: sa.Connection, retry: RetryKey, request_digest: bytes) -> bytes | None:
    row = connection.execute(_BY_REQUEST_ID, retry._asdict()).first()
    if row is None:
        return None
    if row.request_digest != request_digest:
        raise Conflict(f"request_id '{retry.request_id}' was used for a different request. Give this one a new id.")
    return content(connection, row.format, row.reply)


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


def _naming(search: DecisionSearch) -> list[sa.ColumnElement[bool]]:
    given = {"reference": search.reference, "joint": search.joint}
    return [decision_parts.c[column] == text for column, text in given.items() if text is not None]


def newest(
    connection: sa.Connection, process_id: int | None, search: DecisionSearch, only_key: str | None = None
) -> list[StoredDecision]:
    """One more than the search's limit, if there are that many."""
    query = _NAMED.order_by(decisions.c.id.desc()).limit(search.limit + 1)
    parts = sa.select(decision_parts.c.decision_id).where(*_naming(search))
    if search.reference is not None:
        query = query.where(decisions.c.id.in_(parts))
    elif search.joint is not None:
        query = query.where(parts.where(decision_parts.c.decision_id == decisions.c.id).exists())
    if process_id is not None:
        query = query.where(decisions.c.process_id == process_id)
    if only_key is not None:
        query = query.where(decisions.c.key_name == only_key)
    if search.before is not None:
        query = query.where(decisions.c.id < search.before.bytes)
    return [_stored(row) for row in connection.execute(query)]


def matching_rows(connection: sa.Connection, decision_id: UUID, search: DecisionSearch) -> list[int] | None:
    """None where every row matches."""
    if not (naming := _naming(search)):
        return None
    query = sa.select(decision_parts.c.row).where(decision_parts.c.decision_id == decision_id.bytes, *naming)
    rows = sorted(connection.scalars(query))
    return None if rows == [EVERY_ROW] else rows


def joints_of(connection: sa.Connection, process_id: int, reference: str) -> list[str | None]:
    """Two at most of the different joints asked about on a part."""
    query = sa.select(decision_parts.c.joint).distinct().join_from(decision_parts, decisions)
    return list(
        connection.scalars(
            query.where(decision_parts.c.reference == reference, decisions.c.process_id == process_id).limit(2)
        )
    )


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
