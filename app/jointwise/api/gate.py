"""What every request passes before a route sees it: the key and its role, the size limit and the load limit."""

import asyncio
import re
from time import perf_counter

from fastapi import FastAPI, Request
from starlette.types import Message, Receive, Scope, Send

from jointwise.api import predictions, trail
from jointwise.api.access import role_needed, suffices
from jointwise.api.desk import PATIENCE_SECONDS
from jointwise.api.parameters import Resources
from jointwise.api.problems import as_problem
from jointwise.contract.errors import DatabaseDown, Forbidden, InvalidInput, NotFound, Overloaded, TooLarge
from jointwise.contract.keys import Caller
from jointwise.contract.limits import BODY_BYTES, MEGABYTE
from jointwise.services import logs

Headers = dict[bytes, bytes]
_PREDICT_ROUTE = "/api/v1/processes/{name}/predict"
_PREDICT = re.compile(_PREDICT_ROUTE.format(name="([^/\0]+)"))
_JSON = (b"content-type", b"application/json")
_MOST_REQUESTS = 256
_MOST_BODY_BYTES = 2 * max(BODY_BYTES.values())


class Gate:
    """Closed by default, so that a new route cannot be left open by mistake."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._requests = self._body_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        start, headers = perf_counter(), dict(scope["headers"])
        logs.request_id.set(request_id := trail.request_id(headers.get(b"x-request-id")))
        id_header, status = (b"x-request-id", request_id.encode()), 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], id_header]
            await send(message)

        predicting = scope["method"] == "POST" and _PREDICT.fullmatch(scope["path"])
        try:
            if predicting:
                scope["path_params"] = {"name": predicting[1]}
                reply = await _predict(scope, headers, receive)
                status, described = 200, [_JSON, (b"content-length", b"%d" % len(reply)), id_header]
                await send({"type": "http.response.start", "status": status, "headers": described})
                await send({"type": "http.response.body", "body": reply})
            else:
                await self._route(scope, headers, receive, send_with_id)
        except Exception as error:
            refusal = as_problem(scope, error)
            if status:
                # The reply had begun; the server now cuts it off, so that it cannot pass as whole.
                status = refusal.status_code
            else:
                await refusal(scope, receive, send_with_id)
        trail.leave(scope, _PREDICT_ROUTE if predicting else _template(scope), status, perf_counter() - start)

    async def _route(self, scope: Scope, headers: Headers, receive: Receive, send: Send) -> None:
        if (needed := role_needed(scope["method"], scope["path"])) is None:
            return await self._app(scope, _limited(scope, headers, receive)[0], send)
        if self._requests >= _MOST_REQUESTS:
            raise Overloaded
        self._requests, size = self._requests + 1, 0
        try:
            scope["caller"] = caller = await _identify(scope, headers)
            if not suffices(caller.role, needed):
                raise Forbidden(f"This needs a key with the role {needed}; '{caller.name}' has the role {caller.role}.")
            if "\0" in scope["path"]:
                raise NotFound("No path holds a NUL character.")
            receive, size = _limited(scope, headers, receive)
            self._body_bytes += size
            if size > MEGABYTE and self._body_bytes > _MOST_BODY_BYTES:
                raise Overloaded
            await self._app(scope, receive, send)
        finally:
            self._requests -= 1
            self._body_bytes -= size


async def _predict(scope: Scope, headers: Headers, receive: Receive) -> bytes:
    """Straight to the route's work, past the framework. Any role may predict, and the desk confirms the key."""
    service: Resources = scope["state"]["resources"]
    scope["caller"] = service.keyring.remembered(_offered(headers)) or await _identify(scope, headers)
    try:
        receive = _limited(scope, headers, receive)[0]
        body = (first := await receive()).get("body", b"")
        if first.get("more_body", True):
            body += await Request(scope, receive).body()
        return await predictions.single_reply(scope, body)
    except InvalidInput:
        # It may not have reached the desk.
        await _identify(scope, headers)
        raise


def _offered(headers: Headers) -> list[bytes]:
    offered = [headers[b"x-api-key"]] if b"x-api-key" in headers else []
    if authorization := headers.get(b"authorization"):
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() == b"bearer":
            offered.append(token.strip())
    return offered


async def _identify(scope: Scope, headers: Headers) -> Caller:
    service: Resources = scope["state"]["resources"]
    if caller := service.keyring.confirmed(service.database, _offered(headers)):
        return caller
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await asyncio.to_thread(service.keyring.identify, service.database, _offered(headers))
    except TimeoutError:
        raise DatabaseDown from None


def _limited(scope: Scope, headers: Headers, receive: Receive) -> tuple[Receive, int]:
    """With the most bytes that the body may turn out to have."""
    limit = BODY_BYTES.get(scope["path"].rpartition("/")[2], MEGABYTE)
    if b"transfer-encoding" not in headers:
        if (size := int(headers.get(b"content-length", 0))) > limit:
            raise _too_large(limit)
        return receive, size
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    return receive_within_limit, limit


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"The body is larger than this route's limit of {limit // MEGABYTE} MB.")


def _template(scope: Scope) -> str:
    """The path with its parameters' names, so that callers cannot multiply the metrics' labels."""
    template: str = getattr(scope.get("route"), "path", "other")
    return f"/api/v1{template}" if template != "other" and scope["path"].startswith("/api/v1/") else template
