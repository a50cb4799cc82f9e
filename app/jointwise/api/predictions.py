"""The routes that lines call. They take the bare request: FastAPI's parameter handling costs more than a model."""

from typing import Any

from fastapi import APIRouter, Request, Response

from jointwise.api.bodies import parse
from jointwise.api.openapi import example, takes
from jointwise.api.parameters import caller_of, resources_of
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT
from jointwise.contract.prediction import BatchReply, BatchRequest, PredictReply, PredictRequest
from jointwise.examples.clinching import CLINCHING
from jointwise.services.catalogue import Catalogue
from jointwise.services.prediction import Ask, answer
from jointwise.store.database import Database

router = APIRouter(tags=["Predictions"])
# A batch up to this size, about 100 rows, joins the single requests; a larger one would hold them up.
_SMALL_BATCH_BYTES = 8192
_PARAMETERS: dict[str, Any] = {
    "parameters": [
        {
            "name": "name",
            "in": "path",
            "required": True,
            "schema": {"type": "string"},
            "examples": example(CLINCHING.name),
        },
        {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "The same as `request_id`.",
            "schema": {"type": "string", "minLength": 1, "maxLength": MAX_TEXT},
        },
    ]
}
_SINGLE_EXAMPLE = {"inputs": CLINCHING.good_joint, "reference": "BODY-0001", "joint": "B-pillar 12"}
_BATCH_EXAMPLE = {
    "inputs": {name: [value, value] for name, value in CLINCHING.good_joint.items()},
    "limits": {"interlock": {"min": [0.1, 0.3]}},
    "reference": "BODY-0002",
    "joint": ["sill 1", "sill 2"],
}


@router.post(
    "/processes/{name}/predict",
    response_model=PredictReply,
    openapi_extra=takes(PredictRequest, _SINGLE_EXAMPLE) | _PARAMETERS,
)
async def predict(request: Request) -> Response:
    """Whether a joint will be good, and whether the model can be trusted there. Recorded before it is sent."""
    ask = _read(PredictRequest, await request.body(), *_envelope(request))
    return Response(await resources_of(request).desk.ask(ask), media_type="application/json")


@router.post(
    "/processes/{name}/predict-batch",
    response_model=BatchReply,
    openapi_extra=takes(BatchRequest, _BATCH_EXAMPLE) | _PARAMETERS,
)
async def predict_batch(request: Request) -> Response:
    """Many joints as columns, recorded as one decision."""
    body, service = await request.body(), resources_of(request)
    if len(body) <= _SMALL_BATCH_BYTES:
        reply = await service.desk.ask(_read(BatchRequest, body, *_envelope(request)))
    else:
        reply = await service.pool.run_with_models(_answer_large_batch, body, *_envelope(request))
    return Response(reply, media_type="application/json")


def _envelope(request: Request) -> tuple[str, str, str | None]:
    if request.scope["query_string"]:
        # `?version=2` or `?reference=...` must not be dropped in silence.
        raise InvalidInput(
            f"This route takes no query parameter ({', '.join(request.query_params)[:200]}). Use the body."
        )
    return request.path_params["name"], caller_of(request).name, request.headers.get("idempotency-key")


def _read(
    model: type[PredictRequest | BatchRequest], body: bytes, process: str, key: str, header_id: str | None
) -> Ask:
    request = parse(model, body)
    if header_id is not None:
        if not 0 < len(header_id) <= MAX_TEXT or request.request_id not in (None, header_id):
            raise InvalidInput(
                f"Idempotency-Key must have 1 to {MAX_TEXT} characters, and equal request_id if both are sent."
            )
        request = request.model_copy(update={"request_id": header_id})
    return Ask(process, key, request)


def _answer_large_batch(
    database: Database, catalogue: Catalogue, body: bytes, process: str, key: str, header_id: str | None
) -> bytes:
    (outcome,) = answer(database, catalogue, [_read(BatchRequest, body, process, key, header_id)])
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
