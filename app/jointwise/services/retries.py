"""A request id that comes again gets the reply that was recorded for it."""

from typing import Any

from pydantic_core import from_json

from jointwise.contract.errors import Conflict
from jointwise.contract.fields import ACCEPTS, label_key
from jointwise.store import decisions
from jointwise.store.database import Database
from jointwise.store.decisions import RetryKey


def first_reply(database: Database, retry: RetryKey, request: bytes) -> bytes | None:
    """`request` is as it would be recorded."""
    with database.reading() as connection:
        if (exchange := decisions.first_exchange(connection, retry)) is None:
            return None
    if exchange[0] != request and _meaning(exchange[0]) != _meaning(request):
        raise Conflict(f"request_id '{retry.request_id}' was used for a different request. Give this one a new id.")
    return exchange[1]


def _meaning(request: bytes) -> dict[str, Any]:
    """Key order, 5 for 5.0 and a default spelt out make no difference."""
    fields = from_json(request)
    inputs = {name: _canonical(value) for name, value in fields["inputs"].items()}
    return {name: value for name, value in fields.items() if value} | {
        "inputs": inputs,
        "on_error": fields.get("on_error", "reject"),
    }


def _canonical(value: Any) -> Any:
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return label_key(value) if ACCEPTS["category"](value) else (value,)
