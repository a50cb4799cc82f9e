"""Finding recorded decisions."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from jointwise.contract.adaptation import Observation
from jointwise.contract.errors import NotFound
from jointwise.contract.keys import Caller
from jointwise.contract.paging import Page
from jointwise.contract.prediction import DecisionSearch
from jointwise.store import decisions, exports, observations, processes
from jointwise.store.database import Database
from jointwise.store.decisions import StoredDecision


def get(database: Database, decision_id: UUID, caller: Caller) -> bytes:
    """As JSON, since a batch's columns are too large to validate again."""
    with database.reading() as connection:
        try:
            stored = decisions.get(connection, decision_id, _only_key(caller))
        except NotFound:
            exports.require_unpruned(connection, decision_id)
            raise
        observed = observations.of_decisions(connection, [decision_id])
        return to_json(whole(connection, stored, observed[stored.record.decision_id]))


def find(database: Database, search: DecisionSearch, caller: Caller) -> Page[dict[str, Any]]:
    """Newest first. A batch is listed by its record and the rows that match."""
    with database.reading() as connection:
        process_id = None if search.process is None else processes.get(connection, search.process).id
        found, items = decisions.newest(connection, process_id, search, _only_key(caller)), []
        singles = [UUID(stored.record.decision_id) for stored in found if not stored.record.batch]
        observed = observations.of_decisions(connection, singles)
        for stored in found:
            if stored.record.batch:
                rows = decisions.matching_rows(connection, UUID(stored.record.decision_id), search)
                items.append(stored.record.model_dump(mode="json") | {"rows": rows})
            else:
                items.append(whole(connection, stored, observed[stored.record.decision_id]))
    return Page[dict[str, Any]].of(items, search.limit, lambda item: item["decision_id"])


def _only_key(caller: Caller) -> str | None:
    return caller.name if caller.role == "line" else None


def whole(connection: sa.Connection, stored: StoredDecision, observed: Sequence[Observation]) -> dict[str, Any]:
    request = from_json(decisions.content(connection, stored.format, stored.request))
    return {
        **from_json(decisions.content(connection, stored.format, stored.reply)),
        **stored.record.model_dump(mode="json"),
        **{name: request.get(name) for name in ("inputs", "limits", "reference", "joint")},
        "observations": observed,
    }
