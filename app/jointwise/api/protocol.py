"""Uvicorn's quick HTTP/1 protocol, fitted to a line's clients."""

import asyncio
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_HEAD_BYTES = 64 * 1024
_SHORT_BYTES = 512


class _OnePacket:
    """A transport that sends a reply's head with its body. That saves a system call, and some controllers read once."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._held = transport, b""
        self._soon = asyncio.get_running_loop().call_soon
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if held := self._held:
            self._held = b""
            self._transport.writelines((held, data))
        elif len(data) < _SHORT_BYTES:
            self._held = data
            self._soon(self._flush)
        else:
            self._transport.write(data)

    def _flush(self) -> None:
        if self._held and not self.is_closing():
            self.write(b"")

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class PlainHttp(HttpToolsProtocol):
    """Declines upgrades without losing the body, and limits a request's head.

    Java's default client offers `Upgrade: h2c`, at which the parser stops. The request is then parsed again without it.
    """

    _in_head = False
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, _OnePacket(transport))
        self.app_state["open_requests"] = self.tasks

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            if self._in_head:
                self._head_bytes += len(data)
            try:
                self.parser.feed_data(data)
                break
            except httptools.HttpParserUpgrade as offer:
                if self.scope["method"] == "CONNECT":
                    self.send_400_response("This is no proxy.")
                    return
                data = self._head_without_upgrade() + data[offer.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
            except httptools.HttpParserError:
                self.send_400_response("Invalid HTTP request received.")
                return
        if self._in_head and self._head_bytes > _MOST_HEAD_BYTES:
            self.send_400_response("The request's address and headers are too long.")

    def _head_without_upgrade(self) -> bytes:
        start = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        return b"\r\n".join([start, *(b"%s: %s" % each for each in self.headers if each[0] != b"upgrade"), b"", b""])

    def _should_upgrade(self) -> bool:
        """Asked only where an upgrade is offered. A yes keeps the first parse from starting the request."""
        return True

    def on_message_begin(self) -> None:
        self._in_head, self._head_bytes = True, 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._in_head = False
        super().on_headers_complete()
