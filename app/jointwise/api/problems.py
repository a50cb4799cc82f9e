"""Every error as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from jointwise.contract.errors import Conflict, InvalidInput, JointwiseError, NotFound, Unavailable

MEDIA_TYPE = "application/problem+json"
_STATUSES: dict[type[Exception], int] = {InvalidInput: 422, NotFound: 404, Conflict: 409, Unavailable: 503}
_FAULTS_LISTED = 5
_log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    retry = {"Retry-After": "1"} if status == 503 else {}
    return Response(document.model_dump_json(), status, {**retry, **(headers or {})}, MEDIA_TYPE)


def describe(faults: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's errors in words. The values are not echoed: one may be NaN, or huge."""
    said = []
    for fault in faults[:_FAULTS_LISTED]:
        # Pydantic names the member of a union that it tried, which means nothing to a caller.
        steps = [str(step)[:200] for step in fault["loc"] if not str(step).startswith(("function-", "list[", "float"))]
        message = "is not a known field" if fault["type"] == "extra_forbidden" else fault["msg"]
        said.append(f"{'.'.join(steps) or 'body'}: {message.removeprefix('Value error, ')}")
    return "; ".join(dict.fromkeys(said)) + "."


def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, JointwiseError):
        return problem(_STATUSES[type(error)], str(error))
    if isinstance(error, RequestValidationError):
        faults = error.errors()
        if faults[0]["loc"][0] == "path":
            return problem(404, f"There is nothing at {request.url.path}: {describe(faults[:1])}")
        return problem(422, describe(faults))
    if isinstance(error, HTTPException):
        return problem(error.status_code, f"{request.method} {request.url.path}: {error.detail}.", error.headers)
    if isinstance(error, OperationalError):
        _log.error("The database failed: %s", error.orig)
        return problem(503, "The database cannot be reached or written to. Try again.")
    return problem(500, "An unexpected fault. The service's log has the details.")


def answer_errors_as_problems(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return _answer(request, error)

    for kind in (JointwiseError, RequestValidationError, HTTPException, OperationalError, Exception):
        app.add_exception_handler(kind, handle)
