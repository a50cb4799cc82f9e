import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from hashlib import sha256
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from jointwise.api.bodies import json_body
from jointwise.api.openapi import takes
from jointwise.api.parameters import Before, KeyName, Limit, Resources, Serial, Service
from jointwise.contract.archive import DecisionExport, DownloadOptions, ExportRequest, Pruned, PruneRequest
from jointwise.contract.paging import Page
from jointwise.services import decision_exports, pruning
from jointwise.services.decision_exports import Download, WrittenPage

router = APIRouter(prefix="/decision-exports")
_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
_RANGE = {"from": "2026-01-01T00:00:00Z", "to": "2026-02-01T00:00:00Z"}


@router.post("", status_code=201, openapi_extra=takes(ExportRequest, _RANGE))
def create_export(
    service: Service, key: KeyName, body: Annotated[ExportRequest, json_body(ExportRequest)]
) -> DecisionExport:
    """Names a range of time. Its decisions are read when its file is downloaded."""
    return decision_exports.create(service.database, body, key)


@router.get("")
def list_exports(service: Service, before: Before = None, limit: Limit = 100) -> Page[DecisionExport]:
    """Newest first. It says which ranges have been pruned, and the hash of the file that holds each."""
    return decision_exports.newest(service.database, before, limit)


@router.get("/{id}")
def get_export(service: Service, id: Serial) -> DecisionExport:
    return decision_exports.get(service.database, id)


@router.get(
    "/{id}/file",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
def download_export(
    service: Service, key: KeyName, id: Serial, options: Annotated[DownloadOptions, Query()]
) -> StreamingResponse:
    """Oldest first. `jsonl` holds each decision whole, with its observations, and ends with a line that seals it."""
    download = decision_exports.begin_download(service.database, id, options)
    return StreamingResponse(
        _table(service, download, download.titles) if download.titles else _sealed_lines(service, download, key),
        media_type=_MEDIA_TYPES[options.format],
        headers={"Content-Disposition": f'attachment; filename="decisions-{id}.{options.format}"'},
    )


async def _pages(service: Resources, download: Download) -> AsyncIterator[WrittenPage]:
    while page := await service.pool.run(decision_exports.write_page, download):
        yield page
        download = download._replace(span=download.span._replace(after=page.mark.last_id))


async def _table(service: Resources, download: Download, titles: list[str]) -> AsyncIterator[bytes]:
    yield decision_exports.table_head(titles)
    async for page in _pages(service, download):
        yield page.data


async def _sealed_lines(service: Resources, download: Download, key: str) -> AsyncIterator[bytes]:
    digest, count, marks = sha256(), 0, bytearray()
    async for page in _pages(service, download):
        await asyncio.to_thread(digest.update, page.data)
        count += page.decisions
        marks += b"".join(page.mark)
        yield page.data
    seal = await asyncio.to_thread(decision_exports.seal, service.database, download, count, digest.hexdigest())
    digest.update(seal)
    if download.span.reference is None:
        await asyncio.to_thread(
            decision_exports.record_download,
            service.database,
            download.export.id,
            digest.hexdigest(),
            bytes(marks),
            key,
        )
    yield seal


@router.post("/{id}/prune", openapi_extra=takes(PruneRequest, {"sha256": "0" * 64}))
async def prune_export(
    service: Service, key: KeyName, id: Serial, body: Annotated[PruneRequest, json_body(PruneRequest)]
) -> Pruned:
    """Deletes for good the decisions that your copy of the `jsonl` file holds. If it breaks off, send it again."""
    counts = Counter[str]()
    for step in await service.pool.run(pruning.plan, id, body.sha256.lower()):
        counts += await service.pool.run(pruning.carry_out, step, key)
    return Pruned(**{name: counts[name] for name in Pruned.model_fields})
