from typing import Annotated

from fastapi import APIRouter, Query, Request

from jointwise.api.parameters import Service
from jointwise.api.uploads import TAKES_A_FILE, uploaded_file
from jointwise.contract.inspection import Inspection, InspectOptions
from jointwise.services import inspection

router = APIRouter(tags=["Datasets"])


@router.post("/inspect", openapi_extra=TAKES_A_FILE)
async def inspect_file(service: Service, options: Annotated[InspectOptions, Query()], request: Request) -> Inspection:
    """Proposes a process for a CSV file or workbook, and says why each column has its role. Nothing is stored."""
    data, _ = await uploaded_file(request)
    return await service.pool.run(inspection.inspect, data, options)
