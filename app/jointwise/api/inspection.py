from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request

from jointwise.api.parameters import Service
from jointwise.api.uploads import TAKES_A_FILE, saved_file
from jointwise.contract.inspection import Inspection, InspectOptions
from jointwise.services import inspection
from jointwise.store.database import Database

router = APIRouter(tags=["Datasets"])


@router.post("/inspect", openapi_extra=TAKES_A_FILE)
async def inspect_file(service: Service, options: Annotated[InspectOptions, Query()], request: Request) -> Inspection:
    """Proposes a process for a CSV file or workbook, and says why each column has its role. Nothing is stored."""
    async with saved_file(request) as (path, _):
        return await service.pool.run(_inspect, path, options)


def _inspect(_: Database, path: Path, options: InspectOptions) -> Inspection:
    return inspection.inspect(path.read_bytes(), options)
