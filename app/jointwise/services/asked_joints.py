"""The joints of a recorded decision, one by one."""

from typing import Any
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import from_json

from jointwise.contract.errors import InvalidInput
from jointwise.store import decisions
from jointwise.store.decisions import StoredDecision


class AskedJoints:
    """A single decision has one joint, whose row is None."""

    def __init__(self, connection: sa.Connection, stored: StoredDecision) -> None:
        self.record = stored.record
        self.id = UUID(stored.record.decision_id)
        self._inputs = from_json(decisions.content(connection, stored.format, stored.request))["inputs"]
        self._actions = from_json(decisions.content(connection, stored.format, stored.reply))["action"]

    @property
    def rows(self) -> list[int | None]:
        return list(range(len(self._actions))) if self.record.batch else [None]

    def action(self, row: int | None) -> str | None:
        """None for a row that was not answered."""
        action: str | None = self._actions if row is None else self._actions[row]
        return action

    def inputs(self, row: int | None) -> dict[str, Any]:
        return {name: given if row is None else given[row] for name, given in self._inputs.items()}

    def checked_row(self, row: int | None) -> int | None:
        count = self.record.counts["joints"]
        if row is None and count > 1:
            raise InvalidInput(f"Decision {self.id} is a batch of {count} joints. Say which with `row`, from 0.")
        if (row or 0) >= count:
            raise InvalidInput(f"row {row} is beyond decision {self.id}, whose last row is {count - 1}.")
        row = (row or 0) if self.record.batch else None
        if self.action(row) is None:
            raise InvalidInput(f"row {row} of decision {self.id} had bad inputs, and was not answered.")
        return row
