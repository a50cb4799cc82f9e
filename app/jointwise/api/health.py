from fastapi import APIRouter

from jointwise.api.parameters import Service
from jointwise.store.processes import change_count

router = APIRouter(tags=["Health"])


@router.get("/health/live")
async def live() -> dict[str, str]:
    return {"status": "live"}


@router.get("/health/ready")
def ready(service: Service) -> dict[str, str]:
    """503 while the database cannot be read."""
    with service.database.reading() as connection:
        change_count(connection)
    return {"status": "ready"}
