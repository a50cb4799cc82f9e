"""The routes that lines call. They take the bare request: FastAPI's parameter handling costs more than a model."""

from typing import Any, NamedTuple

import orjson
from fastapi import APIRouter, Request, Response
from starlette.datastructures import QueryParams
from starlette.types import Scope

from jointwise.api.bodies import parse
from jointwise.api.openapi import example, takes
from jointwise.api.parameters import resources_of
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT
from jointwise.contract.flat import FlatReply, flatten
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
        {
            "name": "view",
            "in": "query",
            "description": "`flat` gives one level, with integer codes.",
            "schema": {"type": "string", "enum": ["flat"]},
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
    response_model=PredictReply | FlatReply,
    openapi_extra=takes(PredictRequest, _SINGLE_EXAMPLE) | _PARAMETERS,
)
async def predict(request: Request) -> Response:
    """Whether a joint will be good, and whether the model can be trusted there. Recorded before it is sent."""
    return Response(await single_reply(request.scope, await request.body()), media_type="application/json")


async def single_reply(scope: Scope, body: bytes) -> bytes:
    envelope, state = _envelope(scope), scope["state"]
    ask = _read(PredictRequest, body, envelope)
    return _in_view(await state["resources"].desk.ask(ask, alone=len(state["open_requests"]) == 1), envelope)


@router.post(
    "/processes/{name}/predict-batch",
    response_model=BatchReply | FlatReply,
    openapi_extra=takes(BatchRequest, _BATCH_EXAMPLE) | _PARAMETERS,
)
async def predict_batch(request: Request) -> Response:
    """Many joints as columns, recorded as one decision."""
    envelope, body, service = _envelope(request.scope), await request.body(), resources_of(request)
    if len(body) <= _SMALL_BATCH_BYTES:
        reply = _in_view(await service.desk.ask(_read(BatchRequest, body, envelope)), envelope)
    else:
        reply = await service.line_pool.run_with_models(_answer_large_batch, body, envelope)
    return Response(reply, media_type="application/json")


class _Envelope(NamedTuple):
    process: str
    key: str
    request_id: str | None
    flat: bool


def _envelope(scope: Scope) -> _Envelope:
    if scope["query_string"] not in (b"", b"view=flat"):
        # `?version=2` or `?reference=...` must not be dropped in silence.
        given = ", ".join(QueryParams(scope["query_string"]))[:200]
        raise InvalidInput(f"This route's only query parameter is view=flat (given: {given}). Use the body.")
    request_id = dict(scope["headers"]).get(b"idempotency-key")
    return _Envelope(
        scope["path_params"]["name"],
        scope["caller"].name,
        None if request_id is None else request_id.decode("latin-1"),
        bool(scope["query_string"]),
    )


def _read(model: type[PredictRequest | BatchRequest], body: bytes, envelope: _Envelope) -> Ask:
    request = parse(model, body)
    if (header_id := envelope.request_id) is not None:
        if not 0 < len(header_id) <= MAX_TEXT or request.request_id not in (None, header_id):
            raise InvalidInput(
                f"Idempotency-Key must have 1 to {MAX_TEXT} characters, and equal request_id if both are sent."
            )
        request = request.model_copy(update={"request_id": header_id})
    return Ask(envelope.process, envelope.key, request)


def _in_view(reply: bytes, envelope: _Envelope) -> bytes:
    """The record keeps the whole reply either way."""
    return orjson.dumps(flatten(orjson.loads(reply))) if envelope.flat else reply


def _answer_large_batch(database: Database, catalogue: Catalogue, body: bytes, envelope: _Envelope) -> bytes:
    (outcome,) = answer(database, catalogue, [_read(BatchRequest, body, envelope)])
    if isinstance(outcome, Exception):
        raise outcome
    return _in_view(outcome, envelope)
