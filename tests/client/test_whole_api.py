"""The client against the OpenAPI schema: one tour makes every call, and notes which method reached which route."""

import hashlib
import inspect
import re
from typing import get_args, get_type_hints

import httpx
import pandas as pd
import pytest

from benchmarks.service import KEY
from jointwise import Client
from tests import plate
from tests.plate import GOOD

# For supervisors, which need no client.
UNCALLED = {("GET", "/health/live")}
# Fields that a method sets itself, or takes under another name.
OTHERWISE = {"before", "format", "view", "wait", "page_size", "rows", "from", "to"}


class Recorder(httpx.HTTPTransport):
    def __init__(self):
        super().__init__()
        self.calls = []

    def handle_request(self, request):
        frame, names = inspect.currentframe(), []
        while frame := frame.f_back:
            names += [frame.f_code.co_name] * isinstance(frame.f_locals.get("self"), Client)
        self.calls.append((request.method, request.url.path, next(name for name in names if name[0] != "_")))
        return super().handle_request(request)


def from_a_file_to_a_model(client, name, folder):
    pd.DataFrame(plate.rows(60)).to_csv(file := folder / "Läufe.csv", index=False)
    proposal = client.inspect(file, outputs=["interlock", "force"], decimal=".").process
    assert client.define(name, proposal).outputs == proposal.outputs
    assert client.define(name, plate.SPEC) in client.processes()
    assert (client.process(name).revision, client.process(name, 1).outputs) == (2, proposal.outputs)
    dataset = client.upload(name, file)
    assert client.dataset(dataset.id) == dataset and dataset.filename == "Läufe.csv"
    assert client.original_file(dataset.id) == file.read_bytes() and len(client.rows(dataset.id)) == 60
    assert client.archive_dataset(dataset.id, False) in client.datasets(name)
    job = client.train(name, method="linear")
    assert [client.job(job.id)] == client.jobs(name) == [client.cancel(job.id)]
    assert [client.model(name)] == client.models(name) and client.lineage(name, 1)[0].datasets == [dataset.id]
    assert client.evaluate(name, 1, dataset.id).outputs["interlock"].metrics.r2 > 0.98
    assert set(client.held_out(name, 1).outputs) == {"interlock", "force"} and len(client.domain(name, 1).regions) == 2


def along_the_line(client, name, folder):
    reply = client.predict(name, GOOD, reference=name)
    assert client.predict_batch(name, [GOOD]).verdict == ["ok"]
    assert client.predict_file(name, folder / "Läufe.csv", format="xlsx").content.startswith(b"PK")
    observed = client.observe(reply.decision_id, {"interlock": 0.45}, source="production")
    assert len(client.observe_table(name, [{"reference": name, "force": 51}], source="production").ids) == 1
    assert client.production_results(name).outputs["interlock"].measured == [0.45]
    assert client.withdraw(observed.id, "Mistyped").withdrawn.reason == "Mistyped"
    assert [client.decision(reply.decision_id)] == client.decisions(name, reference=name)
    assert sum(period.counts["joints"] for period in client.verdict_trend(name).periods) == 62
    assert client.alerts(name) == [] and client.close_alert(name) is None


def to_another_material(client, name):
    client.predict(name, GOOD | {"material": "copper"})
    (asked,) = [entry.plan.body for entry in client.backlog(name) if entry.action == "collect_data"]
    rows = [row | plate.truth(**row) for row in client.plan(name, **asked).rows]
    assert len(client.plan_table(name, **asked).splitlines()) == len(rows) + 1
    assert client.adapt(name, [client.upload(name, rows).id], strategy="classic").result["version"] == 2
    assert client.before_after(name, 2).version == 2
    assert client.promote(name, 1, "Again") == client.live(name) == client.promotions(name)[0]


def through_the_studies(client, name):
    free = {"depth": {"min": 1, "max": 2}}
    made = [
        client.tolerance(name, GOOD, scatter={"depth": {"sd": 0.01}}, samples=100),
        client.search(name, free=free, catalogue=pd.DataFrame({"width": [4.5, 5]}), stacks=[{"material": "alu"}]),
        client.sensitivity(name, samples=64),
        client.sweep(name, GOOD, "depth"),
        client.map(name, GOOD, {"input": "depth", "steps": 2}, "material"),
    ]
    assert [client.study(each.study_id) for each in client.studies(name)] == made[::-1]
    assert len(client.study_table(made[-1].study_id).splitlines()) == 5
    defect = {"name": "weak", "kind": "class", "column": "interlock", "defect_below": 0.3}
    client.define(name, plate.SPEC | {"outputs": [defect]})
    assert client.cancel(client.compare_classifiers(name, repeats=100, wait=False).id).kind == "comparison"


def into_the_archive(client, name, folder):
    (folder / "model").write_bytes(client.export_model(name, 1))
    assert client.import_model(folder / "model", name=f"{name}-copy").live
    client.predict(f"{name}-copy", GOOD)
    export = client.create_export(process=f"{name}-copy")
    client.download_export(export.id, saved := folder / "decisions.jsonl")
    assert client.export(export.id) in client.exports()
    client.prune(export.id, hashlib.sha256(saved.read_bytes()).hexdigest())
    assert client.decisions(f"{name}-copy") == []
    issued, revoked, listed = client.create_key(name, "line"), client.revoke_key(name), client.keys()
    assert issued.role == "line" and revoked.revoked_by == "admin" and revoked in listed
    assert client.me().role == "admin" and client.ready() and "# TYPE" in client.metrics()


@pytest.fixture(scope="module")
def routes(service, tmp_path_factory):
    """Each operation of the schema, with the methods that called it."""
    name, folder, recorder = "tour", tmp_path_factory.mktemp("tour"), Recorder()
    with Client(service.url, KEY, transport=recorder) as client:
        from_a_file_to_a_model(client, name, folder)
        along_the_line(client, name, folder)
        to_another_material(client, name)
        through_the_studies(client, name)
        into_the_archive(client, name, folder)
    schema, found = service.call("GET", f"{service.url}/openapi.json"), {}
    for template, operations in schema["paths"].items():
        pattern = re.sub(r"\{\w+\}", "[^/]+", template)
        for verb, operation in operations.items():
            callers = {by for sent, path, by in recorder.calls if sent == verb.upper() and re.fullmatch(pattern, path)}
            found[verb.upper(), template] = fields_of(operation, schema), callers
    return found


def fields_of(operation, schema):
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    body = schema["components"]["schemas"][body["$ref"].rpartition("/")[2]] if "$ref" in body else body
    return {
        *body.get("properties", {}),
        *(own["name"] for own in operation.get("parameters", []) if own["in"] == "query"),
    }


def keywords_of(method):
    hints = get_type_hints(getattr(Client, method))
    return {*hints, *(key for hint in hints.values() for own in get_args(hint) for key in get_keys(own))}


def get_keys(hint):
    """Of a TypedDict or a contract type."""
    return getattr(hint, "__optional_keys__", None) or getattr(hint, "model_fields", ())


def test_every_route_has_a_method(routes):
    assert {route for route, (_, callers) in routes.items() if not callers} == UNCALLED


def test_every_field_of_a_request_can_be_given(routes):
    assert routes["POST", "/api/v1/processes/{name}/models"][0] >= {"method", "seed"}
    lacking = {
        route: fields - OTHERWISE - {keyword for method in callers for keyword in keywords_of(method)}
        for route, (fields, callers) in routes.items()
    }
    assert not {route: fields for route, fields in lacking.items() if fields}
