"""Large bytes, stored once by their SHA-256."""

from collections.abc import Iterable
from hashlib import sha256
from operator import itemgetter

import sqlalchemy as sa

from jointwise.contract.errors import Unavailable
from jointwise.store.database import Database, insert_if_new
from jointwise.store.locks import release_if_frozen
from jointwise.store.tables import blobs

CHUNK_BYTES = 256 * 1024


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def save(database: Database, contents: Iterable[bytes]) -> None:
    """In many small commits, so that predictions are not held up. A later row that names them publishes them."""
    pending: list[dict[str, object]] = []
    size = 0

    def commit() -> None:
        # In one order, or two writers of the same blobs could each wait for the other.
        pending.sort(key=itemgetter("digest", "position"))
        with database.writing() as connection:
            release_if_frozen(connection)
            connection.execute(insert_if_new(connection, blobs), pending)
        pending.clear()

    for data in contents:
        digest = digest_of(data)
        for position, start in enumerate(range(0, len(data), CHUNK_BYTES)):
            chunk = data[start : start + CHUNK_BYTES]
            pending.append({"digest": digest, "position": position, "data": chunk})
            size += len(chunk)
            if size >= CHUNK_BYTES:
                commit()
                size = 0
    if pending:
        commit()


def load(connection: sa.Connection, digest: str) -> bytes:
    chunks = sa.select(blobs.c.data).where(blobs.c.digest == digest).order_by(blobs.c.position)
    data = b"".join(connection.scalars(chunks))
    if digest_of(data) != digest:
        raise Unavailable(f"Stored data {digest[:12]} is damaged. Restore the database from a backup.")
    return data
