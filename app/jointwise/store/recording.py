"""Writing decisions: one append-only row for each answer, many to a commit."""

import os
import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from jointwise.store import blobs
from jointwise.store.database import Database
from jointwise.store.decisions import OWN_BLOBS, PACKED
from jointwise.store.packing import pack
from jointwise.store.tables import DECISION_COUNTS, decision_parts, decisions

# The row, the reference and the joint.
PartName = tuple[int, str | None, str | None]
# One commit of this size holds other writers up for a few milliseconds at most.
_MOST_INLINE_BYTES = 2 * blobs.CHUNK_BYTES


class NewDecision(NamedTuple):
    """`counts` follows DECISION_COUNTS."""

    id: UUID
    process_id: int
    revision: int
    version: int
    key_name: str
    request_id: str | None
    batch: bool
    counts: Sequence[int]
    request: bytes
    reply: bytes
    parts: Sequence[PartName]


_COLUMNS = (*NewDecision._fields[:7], *DECISION_COUNTS, "created_at", "format", "request", "reply")


def new_id() -> UUID:
    """A UUIDv7 (RFC 9562), with the fraction of the millisecond in its next 12 bits."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 1_000_000)
    fraction = nanoseconds * 4096 // 1_000_000
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | int.from_bytes(os.urandom(8)) >> 2)


def commit(database: Database, new: Sequence[NewDecision]) -> set[UUID]:
    """Durably, in one transaction. Gives the ids left out because their request id was already taken."""
    connection = database.direct()
    sql, now = _statements(connection.placeholder), connection.now()
    # Replicas that took the same request ids in different orders would deadlock.
    new = sorted(new, key=lambda own: (own.request_id or "", own.key_name, own.process_id))
    rows = [(own.id.bytes, *own[1:7], *own.counts, now, *_contents(database, own)) for own in new]

    def write(cursor: Any) -> set[UUID]:
        # A lone statement is a transaction by itself.
        if several := len(new) > 1 or new[0].parts:
            cursor.execute(connection.begin)
        cursor.executemany(sql["decision"], rows)
        taken = set()
        if cursor.rowcount != len(rows):
            taken = {own.id for own in new if not cursor.execute(sql["stored"], [own.id.bytes]).fetchall()}
        parts = [
            (row[0], *part)
            for own, row in zip(new, rows, strict=True)
            if own.parts and own.id not in taken
            for part in own.parts
        ]
        if parts:
            cursor.executemany(sql["part"], parts)
        if several:
            cursor.execute("COMMIT")
        return taken

    return connection.run(write)


def _contents(database: Database, decision: NewDecision) -> tuple[int, bytes, bytes]:
    request, reply = pack(decision.request), pack(decision.reply)
    if len(request) + len(reply) <= _MOST_INLINE_BYTES:
        return PACKED, request, reply
    request, reply = decision.id.bytes + request, decision.id.bytes + reply
    blobs.save(database, [request, reply])
    return OWN_BLOBS, blobs.digest_of(request).encode(), blobs.digest_of(reply).encode()


@cache
def _statements(placeholder: str) -> Mapping[str, str]:
    def insert(table: str, columns: Sequence[str]) -> str:
        names = ", ".join(f'"{name}"' for name in columns)
        return f"INSERT INTO {table} ({names}) VALUES ({', '.join([placeholder] * len(columns))})"

    return {
        "decision": f"{insert(decisions.name, _COLUMNS)} ON CONFLICT DO NOTHING",
        "part": insert(decision_parts.name, decision_parts.c.keys()),
        "stored": f"SELECT 1 FROM {decisions.name} WHERE id = {placeholder}",
    }
