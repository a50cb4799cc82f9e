"""Sending a request: the key, retries, errors and typed replies."""

import os
import random
import ssl
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from jointwise.client.errors import BY_STATUS, InvalidInput, JointwiseError, ServiceFault, Unavailable, Unreachable
from jointwise.client.values import File, as_json
from jointwise.contract.paging import Page

Reply = TypeVar("Reply", bound=BaseModel)
Item = TypeVar("Item")
API = "/api/v1"
_CONNECT_SECONDS = 5.0
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 30.0
_PAGE_ITEMS = 1000
# Under the 5 s after which the service closes an idle connection, so that no request is sent into a closing one.
_IDLE_SECONDS = 4.0


def route(*steps: object) -> str:
    """A path under the API. A name is one step of it, whatever it holds."""
    texts = [str(step) for step in steps]
    if strays := [text for text in texts if "/" in text or not text.strip(".")]:
        raise InvalidInput(f"{strays[0]!r} is not a name: it is empty, all dots, or holds a slash.")
    return "/".join([API, *(quote(text, safe="") for text in texts)])


def address_of(url: str) -> httpx.URL:
    """The service's root, from any of the links that it prints."""
    with suppress(httpx.InvalidURL):
        given = httpx.URL(url.strip())
        if given.scheme in ("http", "https") and given.host and not given.userinfo and (given.port or 0) < 2**16:
            path = given.path.rstrip("/").removesuffix(API).removesuffix("/docs")
            return given.copy_with(path=path, query=None, fragment=None)
    raise InvalidInput("The service's address must look like http://127.0.0.1:8000 or https://HOST.")


class Connection:
    def __init__(
        self,
        url: str,
        key: str,
        *,
        timeout: float = 300.0,
        retries: int = 4,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        address, key = address_of(url), key.strip()
        if not key or not key.isprintable():
            raise InvalidInput("The key is blank, or holds a line break or another control character.")
        self.url = str(address)
        self._timeout, self._retries = timeout, retries
        self._headers = [(b"x-api-key", key.encode())]
        self._extensions = {"timeout": httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)).as_dict()}
        # The transport alone: an httpx.Client's cookies, redirects and proxies are unwanted, and slow every call.
        self._transport = transport or httpx.HTTPTransport(
            # Plain HTTP need not wait for the certificates to load.
            verify=address.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            limits=httpx.Limits(keepalive_expiry=_IDLE_SECONDS),
        )

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _get(self, model: type[Reply], path: str, **query: Any) -> Reply:
        return self._read(model, self._send("GET", path, query=query))

    def _post(self, model: type[Reply], path: str, /, **body: Any) -> Reply:
        return self._read(model, self._send("POST", path, body))

    def _put(self, model: type[Reply], path: str, /, **body: Any) -> Reply:
        return self._read(model, self._send("PUT", path, body))

    def _list(self, model: type[Page[Item]], path: str, limit: int | None = None, **query: Any) -> list[Item]:
        """Follows the pages, up to `limit` items."""
        items: list[Item] = []
        before = None
        while limit is None or len(items) < limit:
            count = None if limit is None else min(limit - len(items), _PAGE_ITEMS)
            page = self._get(model, path, limit=count, before=before, **query)
            items += page.items
            if (before := page.next) is None:
                break
        return items

    def _send_file(
        self,
        path: str,
        file: File,
        query: Mapping[str, Any],
        form: Mapping[str, str] | None = None,
        repeatable: bool = False,
    ) -> httpx.Response:
        with Path(file).open("rb") as opened:
            name = os.fsencode(Path(file).name).decode(errors="replace")
            request = self._request("POST", path, query, files={"file": (name, opened)}, data=form)
            return self._exchange(request, repeatable)

    def _send(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
        repeatable: bool = False,
    ) -> httpx.Response:
        request = self._request(method, path, query, content=None if body is None else as_json(body))
        return self._exchange(request, repeatable or method == "GET")

    def _request(self, method: str, path: str, query: Mapping[str, Any] | None, **content: Any) -> httpx.Request:
        params = {name: value for name, value in (query or {}).items() if value is not None}
        headers = [*self._headers, (b"content-type", b"application/json")] if content.get("content") else self._headers
        return httpx.Request(
            method, self.url + path, params=params or None, headers=headers, extensions=self._extensions, **content
        )

    def _exchange(self, request: httpx.Request, repeatable: bool) -> httpx.Response:
        """What is not `repeatable` is sent once at most: only a connection that was never made is tried again."""
        attempt = 0
        while True:
            pause = 0.0
            try:
                with closing(self._transport.handle_request(request)) as response:
                    response.read()
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                fault: JointwiseError = Unreachable(f"Cannot connect to {self.url}: {error}.")
            except httpx.RequestError as error:
                fault = Unreachable(f"{self.url} gave no answer ({error}). The request may have been carried out.")
                if not repeatable:
                    raise fault from error
            else:
                if response.is_success:
                    return response
                fault, pause = self._fault(response), _asked_pause(response)
                if not (repeatable and isinstance(fault, Unavailable)) or pause > _LONGEST_PAUSE_SECONDS:
                    raise fault
            if attempt >= self._retries:
                raise fault
            # Spread, so that a line's stations do not all come back at once.
            backoff = min(_FIRST_PAUSE_SECONDS * 2**attempt, _LONGEST_PAUSE_SECONDS) * random.uniform(0.75, 1.25)
            time.sleep(max(pause, backoff))
            attempt += 1

    def _fault(self, response: httpx.Response) -> JointwiseError:
        detail = f"{self.url} answered {response.status_code} {response.reason_phrase}. Is that the service's address?"
        with suppress(ValueError, KeyError, TypeError):
            detail = str(response.json()["detail"])
        return BY_STATUS.get(response.status_code, ServiceFault)(detail)

    def _read(self, model: type[Reply], response: httpx.Response) -> Reply:
        try:
            return model.model_validate_json(response.content)
        except ValidationError as error:
            raise ServiceFault(
                f"The reply of {self.url} is no {model.__name__}. Is that the service, and of this client's release?"
            ) from error


def _asked_pause(response: httpx.Response) -> float:
    """Retry-After is a number of seconds, or a date."""
    asked = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return float(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
    return 0.0
