from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from jointwise.api.bodies import json_body
from jointwise.api.openapi import takes
from jointwise.api.parameters import KeyName, ProcessName, Serial, Service
from jointwise.api.uploads import attachment, saved_table, takes_a_table
from jointwise.contract.datasets import (
    MAX_ROWS_PER_PAGE,
    ROWS_PER_PAGE,
    ArchiveRequest,
    Dataset,
    DatasetSummary,
    RowsPage,
    UploadOptions,
)
from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.examples import clinching
from jointwise.services import datasets
from jointwise.store.database import Database

router = APIRouter(tags=["Datasets"])
_UPLOAD = takes_a_table(clinching.simulate(30, "steel", 3))


@router.post("/processes/{name}/datasets", status_code=201, response_model=Dataset, openapi_extra=_UPLOAD)
async def upload_dataset(
    service: Service,
    key: KeyName,
    name: ProcessName,
    options: Annotated[UploadOptions, Query()],
    request: Request,
) -> Response:
    """JSON rows, or a CSV file or workbook as the multipart field `file`."""
    async with saved_table(request) as (path, filename):
        reply = await service.pool.run(_upload, name, path, filename, options, key)
    return Response(reply, 201, media_type="application/json")


def _upload(database: Database, name: str, path: Path, filename: str | None, options: UploadOptions, key: str) -> str:
    """As JSON already, since a report may have a million entries."""
    return datasets.upload(database, name, path.read_bytes(), filename, options, key).model_dump_json()


@router.get("/processes/{name}/datasets")
def list_datasets(service: Service, name: ProcessName) -> Page[DatasetSummary]:
    return Page(items=datasets.of_process(service.database, name))


@router.get("/datasets/{id}")
def get_dataset(service: Service, id: Serial) -> Dataset:
    """With the report made at its upload."""
    return datasets.get(service.database, id)


@router.get("/datasets/{id}/rows", response_model=RowsPage)
async def get_rows(
    service: Service,
    id: Serial,
    page: Annotated[int, Query(ge=1, le=MAX_ID)] = 1,
    page_size: Annotated[int, Query(ge=1, le=MAX_ROWS_PER_PAGE)] = ROWS_PER_PAGE,
) -> Response:
    """By the process's current variables, in file order. Each page opens the whole table, so large ones are quicker."""
    return Response(await service.pool.run(_rows, id, page, page_size), media_type="application/json")


def _rows(database: Database, dataset_id: int, page: int, page_size: int) -> str:
    return datasets.rows_page(database, dataset_id, page, page_size).model_dump_json()


@router.get(
    "/datasets/{id}/file",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download_original(service: Service, id: Serial) -> Response:
    filename, data = datasets.original(service.database, id)
    return Response(data, media_type="application/octet-stream", headers=attachment(filename))


@router.put("/datasets/{id}/archived", openapi_extra=takes(ArchiveRequest, {"archived": False}))
def archive_dataset(
    service: Service, id: Serial, body: Annotated[ArchiveRequest, json_body(ArchiveRequest)]
) -> DatasetSummary:
    """An archived dataset is kept, but trains only models that name it."""
    return datasets.set_archived(service.database, id, body.archived)
