from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path, Query, Request, Response

from jointwise.api.bodies import json_body
from jointwise.api.openapi import takes
from jointwise.api.parameters import Before, KeyName, Limit, ProcessName, Serial, Service
from jointwise.api.table_replies import TABLES, AsTable, table_reply
from jointwise.api.uploads import takes_a_table, uploaded_table
from jointwise.contract.adaptation import (
    AdaptationRequest,
    Alert,
    BacklogEntry,
    ObservationFileOptions,
    ObservationRequest,
    Observed,
    ObservedFile,
    Plan,
    PlanRequest,
    ReasonRequest,
    Withdrawn,
)
from jointwise.contract.paging import Page
from jointwise.contract.training import Job
from jointwise.services import adaptation, backlog, drift, observations, plans

router = APIRouter(tags=["Adaptation"])
Reason = Annotated[ReasonRequest, json_body(ReasonRequest)]


@router.get("/processes/{name}/backlog")
async def get_backlog(service: Service, name: ProcessName, limit: Limit = 100) -> Page[BacklogEntry]:
    """The open `simulate_point` and `collect_data` requests, merged when alike, the most asked first."""
    return Page(items=await service.pool.run_with_models(backlog.backlog, name, limit))


@router.post(
    "/processes/{name}/plans",
    response_model=Plan,
    responses={200: TABLES},
    openapi_extra=takes(PlanRequest, {"count": 10, "fixed": {"material": "steel"}}),
)
async def plan_runs(
    service: Service,
    name: ProcessName,
    body: Annotated[PlanRequest, json_body(PlanRequest)],
    as_table: AsTable,
) -> Plan | Response:
    """The runs to simulate or test next. As a table, it uploads as a dataset once the results are filled in."""
    if as_table:
        return table_reply(
            await service.pool.run_with_models(plans.plan_as_table, name, body, as_table), "plan", as_table
        )
    return await service.pool.run_with_models(plans.plan, name, body)


@router.post(
    "/decisions/{id}/observations",
    status_code=201,
    openapi_extra=takes(ObservationRequest, {"outputs": {"interlock": 0.175}, "source": "production", "row": 0}),
)
async def observe(
    service: Service,
    key: KeyName,
    id: Annotated[UUID, Path(description="A prediction's `decision_id`.")],
    body: Annotated[ObservationRequest, json_body(ObservationRequest)],
) -> Observed:
    """A joint's true result. One that answers a `simulate_point` starts assimilation; production feeds drift."""
    return await service.line_pool.run_with_jobs(observations.observe, id, body, key)


@router.post(
    "/processes/{name}/observations",
    status_code=201,
    openapi_extra=takes_a_table([{"reference": "BODY-0001", "joint": "B-pillar 12", "neck": 0.33}]),
)
async def observe_file(
    service: Service,
    key: KeyName,
    name: ProcessName,
    options: Annotated[ObservationFileOptions, Query()],
    request: Request,
) -> ObservedFile:
    """Many results, each matched by `reference` and `joint` to the latest decision. Try `predict` first."""
    data, filename = await uploaded_table(request)
    return await service.pool.run_with_jobs(observations.observe_file, name, data, filename is not None, options, key)


@router.post("/observations/{id}/withdrawal", openapi_extra=takes(ReasonRequest, {"reason": "Typed in the wrong row"}))
def withdraw_observation(service: Service, key: KeyName, id: Serial, body: Reason) -> Withdrawn:
    """It stays on the record, and teaches nothing further."""
    return observations.withdraw(service.database, id, body.reason, key)


@router.post(
    "/processes/{name}/adaptations", status_code=202, openapi_extra=takes(AdaptationRequest, {"datasets": [1]})
)
def adapt_model(
    service: Service, key: KeyName, name: ProcessName, body: Annotated[AdaptationRequest, json_body(AdaptationRequest)]
) -> Job:
    """Starts a job that makes a child of a version from new datasets, and puts it to the gate."""
    return adaptation.request_adaptation(service.database, service.enqueue, name, body, key)


@router.get("/processes/{name}/alerts")
def list_alerts(service: Service, name: ProcessName, before: Before = None, limit: Limit = 100) -> Page[Alert]:
    """Newest first. One at most is open."""
    return drift.list_alerts(service.database, name, before, limit)


@router.post("/processes/{name}/alerts/close", openapi_extra=takes(ReasonRequest, {"reason": "The die was replaced"}))
def close_alert(service: Service, key: KeyName, name: ProcessName, body: Reason) -> Page[Alert]:
    """Closes the open alert, if there is one, and gives it. A promotion closes it too."""
    return Page(items=drift.close_alert(service.database, name, body.reason, key))
