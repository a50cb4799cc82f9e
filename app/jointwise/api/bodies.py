"""JSON bodies, read whatever their Content-Type says: controllers and `curl -d` send none, or a wrong one."""

from typing import Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError

from jointwise.api.problems import describe
from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import require_modest_json

# Merely listing more would take seconds.
_MOST_FAULTS = 100_000
Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], body: bytes) -> Model:
    require_modest_json(body)
    try:
        return model.model_validate_json(body.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS:
            raise InvalidInput(f"The body has {error.error_count():,} faults. Send a part to see which.") from None
        raise InvalidInput(describe(error.errors(include_input=False, include_url=False))) from None


def json_body(model: type[Model]) -> Any:
    """A route parameter's annotation. Describe it for /docs with `openapi.takes`."""

    async def read(request: Request) -> Model:
        return parse(model, await request.body())

    return Depends(read)
