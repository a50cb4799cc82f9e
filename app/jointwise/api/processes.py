from typing import Annotated

from fastapi import APIRouter

from jointwise.api.bodies import json_body
from jointwise.api.openapi import takes
from jointwise.api.parameters import KeyName, ProcessName, Serial, Service
from jointwise.contract.paging import Page
from jointwise.contract.process import Process, ProcessSpec
from jointwise.examples.clinching import CLINCHING
from jointwise.services import processes

router = APIRouter(tags=["Processes"])


@router.put("/processes/{name}", openapi_extra=takes(ProcessSpec, CLINCHING.spec.model_dump(exclude_defaults=True)))
def define_process(
    service: Service, key: KeyName, name: ProcessName, spec: Annotated[ProcessSpec, json_body(ProcessSpec)]
) -> Process:
    """Creates or revises it. Limits and `confidence` apply at once; the rest from the next training."""
    return processes.define(service.database, name, spec, key)


@router.get("/processes")
def list_processes(service: Service) -> Page[Process]:
    return Page(items=processes.every(service.database))


@router.get("/processes/{name}")
def get_process(service: Service, name: ProcessName) -> Process:
    return processes.get(service.database, name)


@router.get("/processes/{name}/revisions/{revision}")
def get_revision(service: Service, name: ProcessName, revision: Serial) -> Process:
    return processes.get(service.database, name, revision)
