"""Decisions by time, a page at a time. Their ids begin with the time, so a span is a range of keys."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from jointwise.store.decisions import OWN_BLOBS, SHARED_BLOBS
from jointwise.store.exports import EPOCH
from jointwise.store.locks import release_if_frozen
from jointwise.store.tables import IN_SHARED_BLOBS, blobs, decision_parts, decisions, observations

# A page is also what a prune deletes in one transaction, during which SQLite records no prediction.
_PAGE_DECISIONS = 100
_PAGE_JOINTS = 2000


class KeyRange(NamedTuple):
    """Both ends are left out."""

    after: bytes
    before: bytes
    process_id: int | None
    reference: str | None = None

    def ids(self) -> sa.Select[bytes]:
        query = sa.select(decisions.c.id).where(decisions.c.id > self.after, decisions.c.id < self.before)
        if self.process_id is not None:
            query = query.where(decisions.c.process_id == self.process_id)
        if self.reference is not None:
            named = sa.select(decision_parts.c.decision_id).where(decision_parts.c.reference == self.reference)
            query = query.where(decisions.c.id.in_(named))
        return query.order_by(decisions.c.id)


def key_at(moment: datetime) -> bytes:
    """Above the ids made earlier, and below the rest."""
    milliseconds, microseconds = divmod((moment - EPOCH) // timedelta(microseconds=1), 1000)
    return (milliseconds << 16 | 7 << 12 | microseconds * 4096 // 1000).to_bytes(8)


def first_page(connection: sa.Connection, span: KeyRange) -> list[bytes]:
    ids, joints = list[bytes](), 0
    for row in connection.execute(span.ids().add_columns(decisions.c.joints).limit(_PAGE_DECISIONS)).all():
        if (joints := joints + row.joints) > _PAGE_JOINTS and ids:
            break
        ids.append(row.id)
    return ids


def lock(connection: sa.Connection, span: KeyRange) -> list[bytes]:
    """No observation can be attached to these decisions until the transaction ends."""
    release_if_frozen(connection)
    return list(connection.scalars(span.ids().with_for_update()))


def observed(connection: sa.Connection, span: KeyRange) -> set[bytes]:
    own = observations.c.decision_id
    return set(connection.scalars(sa.select(own).where(own > span.after, own < span.before).distinct()))


def delete(connection: sa.Connection, ids: Sequence[bytes]) -> None:
    """With the blobs that no other decision names."""
    chosen = decisions.c.id.in_(ids)
    in_blobs = sa.select(decisions.c.format, decisions.c.request, decisions.c.reply).where(
        chosen, decisions.c.format.in_([OWN_BLOBS, SHARED_BLOBS])
    )
    large = connection.execute(in_blobs).all()
    connection.execute(decision_parts.delete().where(decision_parts.c.decision_id.in_(ids)))
    connection.execute(decisions.delete().where(chosen))
    for format, request, reply in large:
        # A reply holds its decision's id, so only a request can be shared.
        sharers = sa.select(decisions.c.id).where(sa.text(IN_SHARED_BLOBS), decisions.c.request == request).limit(1)
        unused = [reply] if format == SHARED_BLOBS and connection.scalar(sharers) else [request, reply]
        connection.execute(blobs.delete().where(blobs.c.digest.in_([digest.decode() for digest in unused])))
