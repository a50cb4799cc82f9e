"""A table sent as JSON rows, or as the multipart field `file`."""

from typing import Any

from fastapi import Request
from starlette.datastructures import UploadFile

from jointwise.api.openapi import takes
from jointwise.contract.datasets import JsonRows
from jointwise.contract.errors import InvalidInput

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
    if not is_form(request):
        raise InvalidInput("Send the file as the multipart field `file`, as `curl -F file=@runs.xlsx` does.")
    async with request.form(max_files=1) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile) or len(form) > 1:
            raise InvalidInput("The form must have one field, `file`, holding the table. Options go in the query.")
        return await file.read(), file.filename or "upload"
