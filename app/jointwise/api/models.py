import asyncio
from typing import Annotated

from fastapi import APIRouter

from jointwise.api.bodies import json_body
from jointwise.api.openapi import takes
from jointwise.api.parameters import Before, KeyName, Limit, ProcessName, Serial, Service
from jointwise.contract.errors import NotFound
from jointwise.contract.paging import Page
from jointwise.contract.training import (
    Ancestor,
    Evaluation,
    EvaluationRequest,
    Job,
    ModelCard,
    Promotion,
    PromotionRequest,
    TrainingRequest,
)
from jointwise.services import evaluation, training, versions

router = APIRouter(tags=["Models"])


@router.post("/processes/{name}/models", status_code=202, openapi_extra=takes(TrainingRequest, {"method": "fuzzy"}))
async def train_model(
    service: Service,
    key: KeyName,
    name: ProcessName,
    body: Annotated[TrainingRequest, json_body(TrainingRequest)],
) -> Job:
    """Starts a job. A process's first version goes live by itself."""
    if body.method == "anfis":
        # The one method that an ordinary table can be too small for.
        await service.pool.run(training.require_trainable, name, body)
    return await asyncio.to_thread(training.request_training, service.database, service.enqueue, name, body, key)


@router.get("/processes/{name}/models")
def list_models(service: Service, name: ProcessName, before: Before = None, limit: Limit = 20) -> Page[ModelCard]:
    return versions.cards(service.database, name, before, limit)


@router.get("/processes/{name}/models/{version}")
def get_model_card(service: Service, name: ProcessName, version: Serial) -> ModelCard:
    """Its metrics are cross-validated."""
    return versions.card(service.database, name, version)


@router.post("/processes/{name}/models/{version}/evaluate", openapi_extra=takes(EvaluationRequest, {"dataset": 1}))
async def evaluate_model(
    service: Service,
    name: ProcessName,
    version: Serial,
    body: Annotated[EvaluationRequest, json_body(EvaluationRequest)],
) -> Evaluation:
    """Scores the version on a dataset's runs that did not fail."""
    return await service.pool.run(evaluation.evaluate, name, version, body.dataset)


@router.put(
    "/processes/{name}/live",
    openapi_extra=takes(PromotionRequest, {"version": 1, "reason": "Back to the first"}),
)
def set_live_version(
    service: Service,
    key: KeyName,
    name: ProcessName,
    body: Annotated[PromotionRequest, json_body(PromotionRequest)],
) -> Promotion:
    """Promotes or rolls back. Every request sent after the reply uses that version."""
    return versions.promote(service.database, name, body, key)


@router.get("/processes/{name}/models/{version}/lineage")
def get_lineage(service: Service, name: ProcessName, version: Serial) -> Page[Ancestor]:
    """The version and its ancestors, each with the datasets that it learned from."""
    return Page(items=versions.lineage(service.database, name, version))


@router.get("/processes/{name}/live")
def get_live_version(service: Service, name: ProcessName) -> Promotion:
    if not (history := versions.promotions(service.database, name)):
        raise NotFound(f"Process '{name}' has no live version. Train a model first.")
    return history[0]


@router.get("/processes/{name}/promotions")
def list_promotions(service: Service, name: ProcessName) -> Page[Promotion]:
    """Who made which version live, when and why, newest first."""
    return Page(items=versions.promotions(service.database, name))
