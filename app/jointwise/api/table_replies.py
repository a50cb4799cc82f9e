"""Replies that may be asked for as a table in place of JSON."""

from typing import Annotated, Any, Literal

from fastapi import Depends, Request, Response

from jointwise.api.uploads import attachment
from jointwise.contract.batch_files import TableFormat

ReplyFormat = Literal["json", TableFormat]
_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
TABLES: dict[str, Any] = {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}


async def table_format(request: Request, format: ReplyFormat | None = None) -> TableFormat | None:
    """None for JSON."""
    if format is None:
        return "csv" if request.headers.get("accept", "").startswith("text/csv") else None
    return None if format == "json" else format


AsTable = Annotated[TableFormat | None, Depends(table_format)]


def table_reply(table: bytes, name: str, format: TableFormat) -> Response:
    # Given in full, so that no charset is added: a CSV file may go back in the encoding that it came in.
    return Response(table, headers={"Content-Type": _MEDIA_TYPES[format]} | attachment(f"{name}.{format}"))
