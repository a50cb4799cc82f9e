"""What every request passes before a route sees it: the key check and the size limit."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jointwise.api.access import role_needed, suffices
from jointwise.api.parameters import Resources
from jointwise.api.problems import problem
from jointwise.contract.limits import BODY_BYTES, MEGABYTE


class Gate:
    """Closed by default, so that a new route cannot be left open by mistake."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        path, headers = scope["path"], dict(scope["headers"])
        if needed := role_needed(scope["method"], path):
            service: Resources = scope["state"]["resources"]
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            offered = [headers.get(b"x-api-key", b""), token.strip() if scheme.lower() == b"bearer" else b""]
            caller = await asyncio.to_thread(service.keyring.identify, service.database, offered)
            if caller is None:
                detail = "Send a valid key as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'."
                return await problem(401, detail, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
            if not suffices(caller.role, needed):
                detail = f"This needs a key with the role {needed}; '{caller.name}' has the role {caller.role}."
                return await problem(403, detail)(scope, receive, send)
            scope["caller"] = caller
        if "\0" in path:
            return await problem(404, "No path holds a NUL character.")(scope, receive, send)
        limit = BODY_BYTES.get(path.rpartition("/")[2], MEGABYTE)
        too_large = f"The body is larger than this route's limit of {limit // MEGABYTE} MB"
        if int(headers.get(b"content-length", 0)) > limit:
            return await problem(413, f"{too_large}.")(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        return await self._app(scope, receive_within_limit, send)
