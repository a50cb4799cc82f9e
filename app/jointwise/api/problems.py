"""Every error as an RFC 9457 problem document."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from sqlalchemy import exc as sql
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Scope

from jointwise.contract import errors

MEDIA_TYPE = "application/problem+json"
_STATUSES: dict[type, int] = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.Unavailable: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_DATABASE_FAULTS = (sql.OperationalError, sql.InterfaceError, sql.InternalError, sql.TimeoutError)
_EXPECTED = (errors.JointwiseError, RequestValidationError, HTTPException, ClientDisconnect, *_DATABASE_FAULTS)
_FAULTS_LISTED = 5


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(document.model_dump_json(), status, {**_HEADERS.get(status, {}), **(headers or {})}, MEDIA_TYPE)


def describe(faults: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's errors in words. The values are not echoed: one may be NaN, or huge."""
    said = []
    for fault in faults[:_FAULTS_LISTED]:
        # Pydantic names the member of a union that it tried, which means nothing to a caller.
        steps = [str(step)[:200] for step in fault["loc"] if not str(step).startswith(("function-", "list[", "float"))]
        message = "is not a known field" if fault["type"] == "extra_forbidden" else fault["msg"]
        said.append(f"{'.'.join(steps) or 'body'}: {message.removeprefix('Value error, ')}")
    return "; ".join(dict.fromkeys(said)) + "."


def as_problem(scope: Scope, error: Exception) -> Response:
    """Also leaves the fault in the scope, for the request's line in the log."""
    scope["fault"] = error
    if isinstance(error, _DATABASE_FAULTS):
        error = errors.DatabaseDown()
    if isinstance(error, errors.JointwiseError):
        return problem(next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), str(error))
    if isinstance(error, RequestValidationError):
        faults = error.errors()
        if faults[0]["loc"][0] == "path":
            return problem(404, f"There is nothing at {scope['path']}: {describe(faults[:1])}")
        return problem(422, describe(faults))
    if isinstance(error, HTTPException):
        return problem(error.status_code, f"{scope['method']} {scope['path']}: {error.detail}.", error.headers)
    if isinstance(error, ClientDisconnect):
        return problem(400, "The connection closed before the body was whole.")
    return problem(500, "An unexpected fault. The service's log has the details, under this reply's X-Request-Id.")


def answer_errors_as_problems(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return as_problem(request.scope, error)

    for kind in (*_EXPECTED, Exception):
        app.add_exception_handler(kind, handle)
