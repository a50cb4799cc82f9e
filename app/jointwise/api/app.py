"""The routes, put together."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from jointwise.api import (
    adaptation,
    archive,
    batch_files,
    datasets,
    decisions,
    diagnostics,
    health,
    inspection,
    jobs,
    keys,
    metrics,
    models,
    predictions,
    processes,
    studies,
)
from jointwise.api.access import DOCS_FILES
from jointwise.api.gate import Gate
from jointwise.api.openapi import complete_openapi
from jointwise.api.parameters import Resources
from jointwise.api.problems import answer_errors_as_problems
from jointwise.api.workbench import serve_workbench

_DESCRIPTION = """\
Predicts a joint's quality, checks whether the model can be trusted there, and records the answer.

Press **Authorize** and paste your key. The examples use the synthetic process that `jointwise demo` loads.
On an empty service, first try Processes, Datasets and Models, in that order.
"""


def build_app(lifespan: Callable[[FastAPI], AbstractAsyncContextManager[dict[str, Resources]]]) -> Gate:
    app: FastAPI = FastAPIOffline(
        title="Jointwise",
        version=version("jointwise"),
        description=_DESCRIPTION,
        openapi_tags=[
            {"name": name}
            for name in ("Processes", "Datasets", "Models", "Jobs", "Predictions", "Decisions", "Adaptation", "Studies")
        ],
        lifespan=lifespan,
        redoc_url=None,
        static_url=DOCS_FILES,
        # Swagger UI would otherwise ask a public validator about the schema.
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
    )
    # Predictions first: routes are tried in order.
    for module in (
        predictions,
        batch_files,
        archive,
        processes,
        inspection,
        datasets,
        models,
        jobs,
        decisions,
        adaptation,
        studies,
        diagnostics,
        keys,
    ):
        app.include_router(module.router, prefix="/api/v1")
    app.include_router(health.router)
    app.include_router(metrics.router)
    serve_workbench(app)
    answer_errors_as_problems(app)
    complete_openapi(app)
    return Gate(app)
