"""JSON bodies, read whatever their Content-Type says: controllers and `curl -d` send none, or a wrong one."""

from typing import Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError

from jointwise.api.problems import describe
from jointwise.contract.errors import InvalidInput, TooLarge
from jointwise.contract.limits import MAX_JSON_FIELDS, MEGABYTE, require_modest_json
from jointwise.contract.prediction import MAX_BATCH_ROWS

# Merely listing more would take seconds.
_MOST_FAULTS = 100_000
Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], body: bytes) -> Model:
    if len(body) > MEGABYTE:
        _require_a_possible_shape(body)
    try:
        return model.model_validate_json(body.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS:
            raise InvalidInput(f"The body has {error.error_count():,} faults. Send a part to see which.") from None
        raise InvalidInput(describe(error.errors(include_input=False, include_url=False))) from None


def _require_a_possible_shape(body: bytes) -> None:
    """Counting is nearly free, while parsing what must be refused anyway takes hundreds of megabytes."""
    require_modest_json(body)
    fields = body.count(b'":')
    if fields > MAX_JSON_FIELDS:
        raise TooLarge(f"This body may have {MAX_JSON_FIELDS:,} named fields at most. Send a catalogue as a file.")
    # With room for the commas within texts.
    if body.count(b",") - fields > MAX_BATCH_ROWS * (body.count(b"[") + 20):
        raise TooLarge(f"A list may have {MAX_BATCH_ROWS:,} items at most. Split the request.")


def json_body(model: type[Model]) -> Any:
    """A route parameter's annotation. Describe it for /docs with `openapi.takes`."""

    async def read(request: Request) -> Model:
        return parse(model, await request.body())

    return Depends(read)
