"""A table sent as JSON rows, or as the multipart field `file`."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from fastapi import Request
from starlette.datastructures import UploadFile

from jointwise.api.openapi import takes
from jointwise.contract.datasets import JsonRows
from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import MEGABYTE

_FILE = {"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}}
TAKES_A_FILE = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FILE}}}}


def takes_a_table(example_rows: object) -> dict[str, Any]:
    return takes(JsonRows, {"rows": example_rows}, **{"multipart/form-data": {"schema": _FILE}})


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/")


async def uploaded_table(request: Request) -> tuple[bytes, str | None]:
    """The bytes, and the file's name or None for JSON."""
    return await uploaded_file(request) if is_form(request) else (await request.body(), None)


async def uploaded_file(request: Request) -> tuple[bytes, str]:
    async with _form_file(request) as file:
        return await file.read(), file.filename or "upload"


@asynccontextmanager
async def saved_table(request: Request) -> AsyncIterator[tuple[Path, str | None]]:
    """As `uploaded_table`, but on disk: handing hundreds of megabytes to another process would stall predictions."""
    if is_form(request):
        async with saved_file(request) as saved:
            yield saved
        return
    async with _scratch_path() as path:
        with path.open("wb") as copy:
            async for piece in request.stream():
                await asyncio.to_thread(copy.write, piece)
        yield path, None


@asynccontextmanager
async def saved_file(request: Request) -> AsyncIterator[tuple[Path, str]]:
    async with _scratch_path() as path:
        async with _form_file(request) as file:
            with path.open("wb") as copy:
                await asyncio.to_thread(copyfileobj, file.file, copy, MEGABYTE)
        yield path, file.filename or "upload"


@asynccontextmanager
async def _scratch_path() -> AsyncIterator[Path]:
    folder = TemporaryDirectory(prefix="jointwise-upload-", ignore_cleanup_errors=True)
    try:
        yield Path(folder.name) / "table"
    finally:
        await asyncio.to_thread(folder.cleanup)


@asynccontextmanager
async def _form_file(request: Request) -> AsyncIterator[UploadFile]:
    if not is_form(request):
        raise InvalidInput("Send the file as the multipart field `file`, as `curl -F file=@runs.xlsx` does.")
    async with request.form(max_files=1, max_fields=10) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile) or len(form) > 1:
            raise InvalidInput("The form must have one field, `file`, holding the table. Options go in the query.")
        yield file


def attachment(filename: str) -> dict[str, str]:
    """The header that offers a download under a name which a user gave, less any folders and control characters."""
    name = re.sub(r'[\x00-\x1f\x7f"*:<>?|]', "_", re.split(r"[/\\]", filename)[-1]).lstrip(". ")[-200:] or "table"
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}
