"""The OpenAPI document: request bodies with examples that work on the demo, keys and problem documents."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from jointwise.api.access import OPEN_PATHS
from jointwise.api.problems import MEDIA_TYPE, Problem

_SCHEMAS = "#/components/schemas/{model}"
_described: set[type[BaseModel]] = {Problem}


def takes(model: type[BaseModel], example: object, **other_content: object) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    _described.add(model)
    json = {
        "schema": {"$ref": _SCHEMAS.format(model=model.__name__)},
        "examples": {"example": {"value": example}},
    }
    return {"requestBody": {"required": True, "content": {"application/json": json, **other_content}}}


def example(value: object) -> dict[str, Any]:
    """A parameter's `openapi_examples`."""
    return {"example": {"value": value}}


def complete_openapi(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        if app.openapi_schema:
            return app.openapi_schema
        document = generate()
        models = sorted(_described, key=lambda model: model.__name__)
        _, requests = models_json_schema([(model, "validation") for model in models], ref_template=_SCHEMAS)
        components = document["components"]
        components["schemas"] |= requests["$defs"]
        components["securitySchemes"] = {
            "bearer": {"type": "http", "scheme": "bearer"},
            "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
        }
        fault = {
            "description": "A problem document whose `detail` names the cause.",
            "content": {MEDIA_TYPE: {"schema": {"$ref": _SCHEMAS.format(model="Problem")}}},
        }
        for path, operations in document["paths"].items():
            for operation in operations.values():
                operation["responses"].pop("422", None)
                operation["responses"]["default"] = fault
                if path not in OPEN_PATHS:
                    operation["security"] = [{scheme: []} for scheme in components["securitySchemes"]]
        for unused in ("HTTPValidationError", "ValidationError"):
            del components["schemas"][unused]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
