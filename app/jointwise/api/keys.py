from typing import Annotated

from fastapi import APIRouter, Path

from jointwise.api.bodies import json_body
from jointwise.api.openapi import example, takes
from jointwise.api.parameters import KeyName, Service, Who
from jointwise.contract.keys import Caller, IssuedKey, Key, KeyRequest
from jointwise.contract.paging import Page
from jointwise.services import keys

router = APIRouter(tags=["Keys"])


@router.get("/me")
async def get_caller(caller: Who) -> Caller:
    """The name and role of the key that was sent."""
    return caller


@router.post("/keys", status_code=201, openapi_extra=takes(KeyRequest, {"name": "press-3", "role": "line"}))
def issue_key(service: Service, key: KeyName, body: Annotated[KeyRequest, json_body(KeyRequest)]) -> IssuedKey:
    return keys.issue(service.database, body, key)


@router.get("/keys")
def list_keys(service: Service) -> Page[Key]:
    return Page(items=keys.every(service.database))


@router.delete("/keys/{name}")
def revoke_key(service: Service, key: KeyName, name: Annotated[str, Path(openapi_examples=example("press-3"))]) -> Key:
    """For good, and at once on every replica. The records made with it keep its name."""
    return keys.revoke(service.database, name, key)
