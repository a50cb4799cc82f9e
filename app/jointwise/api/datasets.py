from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from jointwise.api.bodies import json_body
from jointwise.api.openapi import takes
from jointwise.api.parameters import KeyName, ProcessName, Serial, Service
from jointwise.api.uploads import takes_a_table, uploaded_table
from jointwise.contract.datasets import (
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

router = APIRouter(tags=["Datasets"])
_UPLOAD = takes_a_table(clinching.simulate(30, "steel", 3))


@router.post("/processes/{name}/datasets", status_code=201, openapi_extra=_UPLOAD)
async def upload_dataset(
    service: Service,
    key: KeyName,
    name: ProcessName,
    options: Annotated[UploadOptions, Query()],
    request: Request,
) -> Dataset:
    """JSON rows, or a CSV file or workbook as the multipart field `file`."""
    data, filename = await uploaded_table(request)
    return await service.pool.run(datasets.upload, name, data, filename, options, key)


@router.get("/processes/{name}/datasets")
def list_datasets(service: Service, name: ProcessName) -> Page[DatasetSummary]:
    return Page(items=datasets.of_process(service.database, name))


@router.get("/datasets/{id}")
def get_dataset(service: Service, id: Serial) -> Dataset:
    """With the report made at its upload."""
    return datasets.get(service.database, id)


@router.get("/datasets/{id}/rows")
async def get_rows(service: Service, id: Serial, page: Annotated[int, Query(ge=1, le=MAX_ID)] = 1) -> RowsPage:
    """By the process's current variables, in file order, 1,000 a page."""
    return await service.pool.run(datasets.rows_page, id, page)


@router.get(
    "/datasets/{id}/file",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download_original(service: Service, id: Serial) -> Response:
    filename, data = datasets.original(service.database, id)
    disposition = f"attachment; filename*=UTF-8''{quote(filename, safe='')}"
    return Response(data, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


@router.put("/datasets/{id}/archived", openapi_extra=takes(ArchiveRequest, {"archived": False}))
def archive_dataset(
    service: Service, id: Serial, body: Annotated[ArchiveRequest, json_body(ArchiveRequest)]
) -> DatasetSummary:
    """An archived dataset is kept, but trains only models that name it."""
    return datasets.set_archived(service.database, id, body.archived)
