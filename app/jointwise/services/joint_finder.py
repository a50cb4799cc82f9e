"""Matching a table's `reference` and `joint` to the latest decisions."""

from collections.abc import Sequence
from uuid import UUID

import sqlalchemy as sa

from jointwise.contract.errors import InvalidInput
from jointwise.services.asked_joints import AskedJoints
from jointwise.store import decisions, named_joints

Names = Sequence[str | None]


class JointFinder:
    """Each part is looked up once, and each decision opened once, however many rows name it."""

    def __init__(self, connection: sa.Connection, process_id: int, references: Names, joints: Names | None) -> None:
        self._connection, self._process_id = connection, process_id
        self._rows = [(own or "", (joints[row] if joints else None) or "") for row, own in enumerate(references)]
        self._wanted: dict[str, set[str]] = {}
        for reference, joint in self._rows:
            self._wanted.setdefault(reference, set()).add(joint)
        self._parts: dict[str, named_joints.Latest] = {}
        self._opened: dict[UUID, AskedJoints] = {}

    def find(self, index: int) -> tuple[AskedJoints, int | None]:
        """The decision that the table's row is about, and its row there."""
        reference, joint = self._rows[index]
        if not reference:
            raise InvalidInput("it has no reference.")
        named = f"reference '{reference}'" + (f" and joint '{joint}'" if joint else "")
        part = self._part(reference)
        if not joint and len(part) > 1:
            raise InvalidInput(f"{named} has several joints. Say which in a column `joint`.")
        if (found := part.get(joint) if joint else next(iter(part.values()), None)) is None:
            raise InvalidInput(f"no decision has {named}.")
        decision_id, named_rows = found
        if decision_id not in self._opened:
            self._opened[decision_id] = AskedJoints(self._connection, decisions.get(self._connection, decision_id))
        asked = self._opened[decision_id]
        rows = asked.rows if named_rows == [decisions.EVERY_ROW] else named_rows
        if len(rows) > 1:
            raise InvalidInput(f"{named} matches {len(rows)} rows of decision {decision_id}. Observe them by row.")
        return asked, asked.checked_row(rows[0])

    def _part(self, reference: str) -> named_joints.Latest:
        if reference not in self._parts:
            joints = None if "" in self._wanted[reference] else self._wanted[reference]
            self._parts[reference] = named_joints.latest(self._connection, self._process_id, reference, joints)
        return self._parts[reference]
