"""Read-only views of a model and a line, in the shape that a chart needs."""

from typing import Annotated

from fastapi import APIRouter, Query

from jointwise.api.parameters import Limit, ProcessName, Serial, Service
from jointwise.contract.diagnostics import HeldOut, TrainedDomain
from jointwise.contract.trends import ProductionResults, TrendQuery, VerdictTrend
from jointwise.services import diagnostics, trends

router = APIRouter()


@router.get("/processes/{name}/models/{version}/held-out", tags=["Models"])
async def get_held_out_points(service: Service, name: ProcessName, version: Serial) -> HeldOut:
    """Predicted against actual for the training runs, each predicted without itself. 2,000 an output at most."""
    return await service.pool.run(diagnostics.held_out, name, version, against_parent=False)


@router.get("/processes/{name}/models/{version}/before-after", tags=["Adaptation"])
async def get_before_and_after(service: Service, name: ProcessName, version: Serial) -> HeldOut:
    """The runs that an adapted version added, with its held-out predictions and its parent's. 404 for any other."""
    return await service.pool.run(diagnostics.held_out, name, version, against_parent=True)


@router.get("/processes/{name}/models/{version}/domain", tags=["Models"])
async def get_trained_domain(service: Service, name: ProcessName, version: Serial) -> TrainedDomain:
    """For each combination of categories: the ranges trained on, and a setting to start from."""
    return await service.pool.run_with_models(diagnostics.trained_domain, name, version)


@router.get("/processes/{name}/verdict-trend", tags=["Decisions"])
async def get_verdict_trend(service: Service, name: ProcessName, query: Annotated[TrendQuery, Query()]) -> VerdictTrend:
    """Joints by period. It reads 50,000 decisions at most, and marks the periods that it had to estimate."""
    return await service.pool.run(trends.verdict_trend, name, query)


@router.get("/processes/{name}/production-results", tags=["Adaptation"])
async def get_production_results(service: Service, name: ProcessName, limit: Limit = 500) -> ProductionResults:
    """The latest `production` observations that stand, beside what the live version predicts for them."""
    return await service.pool.run_with_models(trends.production_results, name, limit)
