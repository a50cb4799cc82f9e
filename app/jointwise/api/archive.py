from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from jointwise.api import decision_exports
from jointwise.api.parameters import KeyName, ProcessName, Serial, Service
from jointwise.api.uploads import TAKES_A_FILE, uploaded_file
from jointwise.contract.archive import ImportedModel, ImportOptions
from jointwise.services import model_transfer

router = APIRouter(tags=["Archive"])


@router.get(
    "/processes/{name}/models/{version}/export",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
async def export_model(service: Service, name: ProcessName, version: Serial) -> Response:
    """One file with the version, its card, its process and the runs that it learned from."""
    data = await service.pool.run(model_transfer.export_model, name, version)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}-{version}.jwmodel"
    return Response(data, media_type="application/zip", headers={"Content-Disposition": disposition})


@router.post("/models/import", status_code=201, openapi_extra=TAKES_A_FILE)
async def import_model(
    service: Service, key: KeyName, options: Annotated[ImportOptions, Query()], request: Request
) -> ImportedModel:
    """Stores an exported model as the process's next version, once it has given the answers recorded in the file."""
    data, _ = await uploaded_file(request)
    return await service.pool.run(model_transfer.import_model, data, options, key)


router.include_router(decision_exports.router)
