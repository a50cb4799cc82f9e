import json
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response

from jointwise.api.parameters import KeyName, ProcessName, Service
from jointwise.api.table_replies import TABLES, table_reply
from jointwise.api.uploads import TAKES_A_FILE, uploaded_file
from jointwise.contract.batch_files import COUNTS_HEADER, DECISION_HEADER, VERSION_HEADER, BatchFileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import Text
from jointwise.services import batch_files

router = APIRouter(tags=["Predictions"])
_HEADERS = {
    DECISION_HEADER: "The decision that records every row.",
    VERSION_HEADER: "The model version that answered.",
    COUNTS_HEADER: "JSON: the rows by verdict, and `errors` for the bad rows among the `not_decidable`.",
}
_REPLY = TABLES | {
    "headers": {name: {"description": about, "schema": {"type": "string"}} for name, about in _HEADERS.items()},
}


@router.post(
    "/processes/{name}/predict-file", response_class=Response, responses={200: _REPLY}, openapi_extra=TAKES_A_FILE
)
async def predict_file(
    service: Service,
    key: KeyName,
    name: ProcessName,
    options: Annotated[BatchFileOptions, Query()],
    request: Request,
    idempotency_key: Annotated[Text | None, Header(description="The same as `request_id`.")] = None,
) -> Response:
    """The same table back, with the results beside it, recorded as one decision.

    Besides the inputs, it may have columns `reference` and `joint`, and limits such as `interlock min`.
    """
    if idempotency_key:
        if options.request_id not in (None, idempotency_key):
            raise InvalidInput("Idempotency-Key must equal request_id if both are sent.")
        options = options.model_copy(update={"request_id": idempotency_key})
    data, filename = await uploaded_file(request)
    answered = await service.pool.run_with_models(batch_files.predict_file, name, data, options, key)
    reply = table_reply(answered.content, f"{PurePath(filename).stem}-predicted", answered.format)
    reply.headers[DECISION_HEADER] = answered.decision_id
    reply.headers[VERSION_HEADER] = str(answered.version)
    reply.headers[COUNTS_HEADER] = json.dumps(answered.counts)
    return reply
