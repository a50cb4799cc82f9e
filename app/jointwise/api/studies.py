from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from jointwise.api.bodies import json_body, parse
from jointwise.api.openapi import example, takes
from jointwise.api.parameters import (
    Before,
    KeyName,
    Limit,
    ProcessName,
    Serial,
    Service,
)
from jointwise.api.table_replies import TABLES, AsTable, ReplyFormat, table_format, table_reply
from jointwise.api.uploads import is_form
from jointwise.contract.batch_files import TableFormat
from jointwise.contract.comparison import ComparisonRequest
from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.paging import Page
from jointwise.contract.studies import (
    Grid,
    MapRequest,
    Search,
    SearchRequest,
    Sensitivity,
    SensitivityRequest,
    Study,
    StudyKind,
    StudyRequest,
    SweepRequest,
    Tolerance,
    ToleranceRequest,
)
from jointwise.contract.training import Job
from jointwise.examples.clinching import CLINCHING
from jointwise.examples.forming import U_CHANNEL
from jointwise.services import comparison, studies
from jointwise.services.catalogue import Catalogue
from jointwise.services.studies.tool_tables import Upload
from jointwise.store.database import Database

router = APIRouter(tags=["Studies"])
_JOINT = CLINCHING.good_joint
_OR_TABLE: dict[int | str, dict[str, Any]] = {200: TABLES}
_TOOL_INPUTS = ("die_depth", "punch_diameter")
_SEARCH_EXAMPLE = {
    "fixed": {name: value for name, value in _JOINT.items() if name not in _TOOL_INPUTS},
    "free": {"die_depth": {"min": 1.0, "max": 1.8}, "punch_diameter": {"choices": [5, 5.5, 6]}},
    "count": 3,
}
_SEARCH_FORM = {
    "type": "object",
    "required": ["file", "request"],
    "properties": {"file": {"type": "string", "format": "binary"}, "request": {"type": "string"}},
}


class _SearchOptions(FileOptions):
    format: ReplyFormat | None = None


def _reply(content: bytes, as_table: TableFormat | None) -> Response:
    return table_reply(content, "study", as_table) if as_table else Response(content, media_type="application/json")


def _add_study(kind: StudyKind, asks: type[StudyRequest], answers: type[BaseModel], sample: object, about: str) -> None:
    async def run(service: Service, key: KeyName, name: ProcessName, as_table: AsTable, request: Request) -> Response:
        body = parse(asks, await request.body())
        return _reply(await service.pool.run_with_models(studies.run, name, kind, body, None, as_table, key), as_table)

    path, extra = f"/processes/{{name}}/studies/{kind}", takes(asks, sample)
    router.post(path, name=kind, description=about, response_model=answers, responses=_OR_TABLE, openapi_extra=extra)(
        run
    )


_add_study(
    "tolerance",
    ToleranceRequest,
    Tolerance,
    {"inputs": _JOINT, "scatter": {"top_thickness": {"tolerance": 0.1}, "penetration": {"sd": 0.01}}},
    "What the inputs' scatter does to the outputs: Cpk, ppm and which input matters most.",
)
_add_study("sensitivity", SensitivityRequest, Sensitivity, {"fixed": {"material": "steel"}}, "Sobol indices.")
_add_study(
    "sweep", SweepRequest, Grid, {"inputs": _JOINT, "x": {"input": "die_depth", "steps": 9}}, "One input varied."
)
_add_study(
    "map",
    MapRequest,
    Grid,
    {"inputs": _JOINT, "x": {"input": "die_depth", "steps": 5}, "y": {"input": "penetration", "steps": 5}},
    "The process window over two inputs.",
)


@router.post(
    "/processes/{name}/studies/search",
    response_model=Search,
    responses=_OR_TABLE,
    openapi_extra=takes(SearchRequest, _SEARCH_EXAMPLE, **{"multipart/form-data": {"schema": _SEARCH_FORM}}),
)
async def search(
    service: Service, key: KeyName, name: ProcessName, options: Annotated[_SearchOptions, Query()], request: Request
) -> Response:
    """The best settings or tools. As a form, it takes a catalogue table in `file` and the JSON in `request`."""
    tools, as_table = None, await table_format(request, options.format)
    if is_form(request):
        async with request.form(max_files=1) as form:
            file, text = form.get("file"), form.get("request", "{}")
            if not isinstance(file, UploadFile) or not isinstance(text, str) or form.keys() - {"file", "request"}:
                raise InvalidInput("The form must have the table in `file`, and the rest as JSON text in `request`.")
            body, tools = text.encode(), Upload(await file.read(), options)
    else:
        body = await request.body()
    return _reply(await service.pool.run_with_models(_search, name, body, tools, as_table, key), as_table)


def _search(
    database: Database,
    catalogue: Catalogue,
    name: str,
    body: bytes,
    tools: Upload | None,
    as_table: TableFormat | None,
    key: str,
) -> bytes:
    """Parsed in the pool, since a catalogue may be megabytes."""
    return studies.run(database, catalogue, name, "search", parse(SearchRequest, body), tools, as_table, key)


@router.get("/processes/{name}/studies")
def list_studies(service: Service, name: ProcessName, before: Before = None, limit: Limit = 100) -> Page[Study]:
    return studies.newest(service.database, name, before, limit)


@router.get("/studies/{id}", response_model=Tolerance | Sensitivity | Search | Grid, responses=_OR_TABLE)
async def get_study(service: Service, id: Serial, as_table: AsTable) -> Response:
    """As it was answered. Sending its `request` again repeats it."""
    return _reply(await service.pool.run(studies.get, id, as_table), as_table)


@router.post(
    "/processes/{name}/comparisons",
    status_code=202,
    openapi_extra=takes(ComparisonRequest, {"outputs": ["springback"], "repeats": 1}),
)
def compare_classifiers(
    service: Service,
    key: KeyName,
    name: Annotated[str, Path(openapi_examples=example(U_CHANNEL.name))],
    body: Annotated[ComparisonRequest, json_body(ComparisonRequest)],
) -> Job:
    """Starts a job that scores all 455 classifiers, votes and stacks on the class outputs."""
    return comparison.request_comparison(service.database, service.enqueue, name, body, key)
