from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path, Query, Response

from jointwise.api.parameters import Service, Who
from jointwise.contract.paging import Page
from jointwise.contract.prediction import BatchDecision, BatchMatch, Decision, DecisionSearch
from jointwise.services import decisions

router = APIRouter(tags=["Decisions"])


@router.get("/decisions", response_model=Page[Decision | BatchMatch])
def find_decisions(service: Service, caller: Who, search: Annotated[DecisionSearch, Query()]) -> Response:
    """Newest first. A `line` key sees its own alone."""
    return Response(decisions.find(service.database, search, caller).model_dump_json(), media_type="application/json")


@router.get("/decisions/{id}", response_model=Decision | BatchDecision)
def get_decision(
    service: Service, caller: Who, id: Annotated[UUID, Path(description="A prediction's `decision_id`.")]
) -> Response:
    """The reply as it was given, with what was asked, when and by whom."""
    return Response(decisions.get(service.database, id, caller), media_type="application/json")
