"""Which decision last answered each joint of a part."""

from collections.abc import Collection
from uuid import UUID

import sqlalchemy as sa

from jointwise.store.tables import decision_parts, decisions

_OF_A_PART = (
    sa.select(decision_parts.c.joint, decision_parts.c.decision_id, decision_parts.c.row)
    .join_from(decision_parts, decisions)
    .where(decision_parts.c.reference == sa.bindparam("reference"), decisions.c.process_id == sa.bindparam("process"))
    .order_by(decision_parts.c.decision_id.desc())
)
_OF_SOME_JOINTS = _OF_A_PART.where(decision_parts.c.joint.in_(sa.bindparam("joints", expanding=True)))
Latest = dict[str | None, tuple[UUID, list[int]]]


def latest(connection: sa.Connection, process_id: int, reference: str, joints: Collection[str] | None) -> Latest:
    """By joint, the decision and its rows that name it. `joints` None means all of the part's."""
    named = {"reference": reference, "process": process_id, "joints": list(joints or ())}
    found: Latest = {}
    for joint, decision_id, row in connection.execute(_OF_A_PART if joints is None else _OF_SOME_JOINTS, named):
        newest, rows = found.get(joint) or found.setdefault(joint, (UUID(bytes=decision_id), []))
        if newest.bytes == decision_id:
            rows.append(row)
    return found
