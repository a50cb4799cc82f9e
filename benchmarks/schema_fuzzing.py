"""Schemathesis over the whole OpenAPI schema, against a service on loopback: no 5xx, and no reply off its schema.

Names drawn at random seldom get past a 404, so a second run narrows the requests to a process that has a model.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.service import KEY, Service
from jointwise.examples import clinching
from jointwise.examples.clinching import CLINCHING
from jointwise.files.exports import as_csv

_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance"
_ROWS = clinching.simulate(40, "steel", 3)
_TABLE = as_csv(["reference", *_ROWS[0]], [["BODY-1", *row.values()] for row in _ROWS[:12]]).decode("utf-8-sig")
_INPUT_NAME = {"enum": [variable.name for variable in CLINCHING.spec.inputs]}
_OUTPUT_NAME = {"enum": [variable.name for variable in CLINCHING.spec.outputs]}
_NAMES = dict.fromkeys(["fixed", "free", "ranges", "choices", "scatter"], _INPUT_NAME)
_NAMES |= dict.fromkeys(["limits", "outputs"], _OUTPUT_NAME)
_SELDOM_RIGHT = {"sheet", "encoding", "header_row", "decimal", "reference", "request_id", "idempotency-key", "version"}
Schema = dict[str, Any]


@contextmanager
def service_to_fuzz(folder: Path) -> Iterator[tuple[Service, str]]:
    """With a model, and the id of a decision. It has no worker, so the jobs that are asked for only queue."""
    with Service(folder) as service:
        service.call("PUT", f"/processes/{CLINCHING.name}", CLINCHING.spec.model_dump(mode="json"))
        service.upload(CLINCHING.name, _ROWS)
        service.train(CLINCHING.name, method="linear")
        decision = service.predict(CLINCHING.name, dict(CLINCHING.good_joint), reference="BODY-1")["decision_id"]
    with Service(folder, ("serve", "--no-worker")) as service:
        yield service, decision


def published(service: Service) -> Schema:
    document = service.api.get(f"{service.url}/openapi.json").json()
    for _, parameter in _parameters(document):
        # No job would end, so a long wait would pass for a hang.
        if parameter["name"] == "wait":
            parameter["schema"]["maximum"] = 0.01
    return document


def narrowed(document: Schema, decision: str) -> Schema:
    """Only requests are changed, so replies are held to the published schema."""
    for (method, path), parameter in _parameters(document):
        if parameter["in"] == "path" and (method, path.rpartition("/")[2]) not in (
            ("put", "{name}"),
            ("delete", "{name}"),
        ):
            is_decision = "/decisions/" in path
            known = {"name": CLINCHING.name, "id": decision if is_decision else 1, "version": 1, "revision": 1}
            if parameter["name"] in known:
                parameter["schema"] = {"enum": [known[parameter["name"]]]}
                parameter.pop("examples", None)
        elif parameter["in"] == "path":
            parameter.pop("examples", None)
    for name, schema in document["components"]["schemas"].items():
        if name.endswith("Request") or name == "Axis":
            _narrow_fields(schema["properties"], name == "BatchRequest")
    for operations in document["paths"].values():
        if "parameters" in (post := operations.get("post", {})):
            post["parameters"] = [
                own for own in post["parameters"] if own["in"] == "path" or own["name"].lower() not in _SELDOM_RIGHT
            ]
        form = post.get("requestBody", {}).get("content", {}).get("multipart/form-data")
        if form:
            form["schema"]["properties"]["file"] = {"type": "string", "format": "binary", "enum": [_TABLE]}
    return document


def _narrow_fields(fields: Schema, as_columns: bool) -> None:
    joint = {
        name: {"anyOf": [{"const": usual}, {"type": "string" if isinstance(usual, str) else "number"}]}
        for name, usual in CLINCHING.good_joint.items()
    }
    if as_columns:
        joint = {name: {"type": "array", "items": own, "minItems": 2, "maxItems": 2} for name, own in joint.items()}
    for name, field in fields.items():
        if name == "inputs":
            fields[name] = {"type": "object", "properties": joint, "required": [*joint], "additionalProperties": False}
        elif name in ("input", "version"):
            fields[name] = _INPUT_NAME if name == "input" else {"const": 1}
        elif name == "request_id":
            fields[name] = {"type": "null"}
        elif name in _NAMES:
            for option in field.get("anyOf", [field]):
                option |= {"propertyNames": _NAMES[name]} if option.get("type") == "object" else {}


def _parameters(document: Schema) -> Iterator[tuple[tuple[str, str], Schema]]:
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield from (((method, path), parameter) for parameter in operation.get("parameters", ()))


def fuzz(service: Service, document: Schema, *options: str) -> subprocess.CompletedProcess[str]:
    (schema := service.directory / "openapi.json").write_text(json.dumps(document))
    command = [sys.executable, "-m", "schemathesis.cli", "run", str(schema), "--url", service.url]
    command += ["--header", f"X-API-Key: {KEY}", "--checks", f"{_CHECKS},response_schema_conformance"]
    command += ["--max-redirects", "0", "--request-timeout", "60", "--no-shrink", "--generation-database", "none"]
    command += ["--suppress-health-check", "all", "--warnings", "off", "--no-color", *options]
    environment = service.environment | {"NO_PROXY": "127.0.0.1"}
    return subprocess.run(command, cwd=service.directory, env=environment, capture_output=True, text=True, check=False)


def main() -> None:
    """A seed may be given."""
    seed = ("--seed", sys.argv[1] if sys.argv[1:] else "0")
    with TemporaryDirectory() as folder, service_to_fuzz(Path(folder)) as (service, decision):
        real = narrowed(published(service), decision)
        runs = {
            "Narrowed to a real process": (real, "--phases", "examples,fuzzing", "--mode", "positive", "-n", "30"),
            "As published": (published(service), "--phases", "examples,coverage,fuzzing", "-n", "15"),
        }
        for title, (document, *options) in runs.items():
            result = fuzz(service, document, *seed, *options)
            summary = result.stdout[result.stdout.rfind("API Operations:") :]
            print(title, result.stdout + result.stderr if result.returncode else summary, sep="\n")
        print(f"{service.log.read_text().count('Traceback')} tracebacks in the service's log")


if __name__ == "__main__":
    main()
