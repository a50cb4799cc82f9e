"""Each stated limit, passed by a request: how soon it is refused, with every process capped at 1 GB. Linux only."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
import psutil

from benchmarks import awkward_workbooks
from benchmarks.service import Service
from benchmarks.watch import JOINT, SERVED, memory_of, processes_of, serve_a_model, watching
from jointwise.contract import limits
from jointwise.contract.limits import MEGABYTE
from jointwise.contract.prediction import MAX_BATCH_ROWS
from jointwise.contract.studies import MAX_OPTIONS

_CAP = 1024 * MEGABYTE
_AT = f"/processes/{SERVED}"
_HEADER, _ROW = b"material,Die depth,offset,force", b"AlMg3,1.25,0,900"
# A title, the method and path, and the request's other parts.
Case = tuple[str, str, dict[str, Any]]


def _table(rows: int, further_columns: int = 0) -> dict[str, Any]:
    titles = b"".join(b",c%d" % index for index in range(further_columns))
    return _file(_HEADER + titles + b"\n" + (_ROW + b",1" * further_columns + b"\n") * rows)


def _file(content: bytes) -> dict[str, Any]:
    return {"files": {"file": BytesIO(content)}}


def _json(**body: object) -> dict[str, Any]:
    return {"content": orjson.dumps(body)}


def file_cases() -> Iterator[Case]:
    upload = f"POST {_AT}/datasets"
    yield "Upload size", upload, _file(bytes(limits.BODY_BYTES["datasets"] + 1))
    yield "Upload size, unannounced", f"POST {_AT}/predict-batch", {"content": iter([b" " * MEGABYTE] * 100)}
    yield "Rows", upload, _table(limits.MAX_ROWS, 26)
    yield "Rows, in /inspect", "POST /inspect", _table(limits.MAX_ROWS, 26)
    yield "Columns", upload, _table(1000, limits.MAX_COLUMNS)
    yield "Cells", upload, _table(limits.MAX_CELLS // 100, 97)
    yield "Row length", upload, _file(_HEADER + b"\n" + b"," * 100 * MEGABYTE)
    yield "Label length", upload, _file(_HEADER + b"\n" + b"a" * 200 + _ROW)
    yield "Unpacked size", upload, _file(awkward_workbooks.xlsx_with(b" " * limits.MAX_UNPACKED_BYTES))
    for title, content in awkward_workbooks.too_large().items():
        yield title, upload, _file(content)
    yield "Rows to predict", f"POST {_AT}/predict-file", _table(MAX_BATCH_ROWS + 1, 26)
    observed = b"reference,force\n" + b"B1,900\n" * (limits.MAX_OBSERVATION_ROWS + 1)
    yield "Rows of observations", f"POST {_AT}/observations", _file(observed)
    yield "Rows of a catalogue", f"POST {_AT}/studies/search", _table(MAX_OPTIONS + 1) | {"data": {"request": "{}"}}


def json_cases() -> Iterator[Case]:
    batch, predict, search = (f"POST {_AT}/{step}" for step in ("predict-batch", "predict", "studies/search"))
    yield "Body size", predict, {"content": b" " * (MEGABYTE + 1)}
    yield "Batch length", batch, _json(inputs={name: [value] * (MAX_BATCH_ROWS + 1) for name, value in JOINT.items()})
    yield "Batch length, a hundred times", batch, _json(inputs={"depth": [0] * 100 * MAX_BATCH_ROWS})
    yield "JSON values", batch, {"content": b'{"inputs":{"depth":[' + b"0," * 30 * MEGABYTE + b"0]}}"}
    yield "JSON values, in rows", f"POST {_AT}/datasets", {"content": b'{"rows":[' + b"{}," * 30 * MEGABYTE + b"{}]}"}
    yield "JSON depth", predict, {"content": b'{"inputs":{"depth":' + b"[" * 500_000}
    yield "JSON depth, in rows", f"POST {_AT}/datasets", {"content": b'{"rows":' + b"[" * 500_000}
    yield "Unknown fields", batch, _json(**{f"f{index}": 0 for index in range(1_000_000)})
    yield "Text length", predict, _json(inputs=JOINT, reference="x" * 500_000)
    variables = [{"name": f"x{index}"} for index in range(10_000)]
    yield "Inputs of a process", "PUT /processes/wide", _json(inputs=variables, outputs=[{"name": "y"}])
    yield "Tolerance samples", f"POST {_AT}/studies/tolerance", _json(inputs=JOINT, samples=10**9)
    yield "Sensitivity samples", f"POST {_AT}/studies/sensitivity", _json(samples=10**9)
    axes = {"x": {"input": "depth", "steps": 10**5}, "y": {"input": "offset", "steps": 10**5}}
    yield "Map steps", f"POST {_AT}/studies/map", _json(inputs=JOINT, **axes)
    yield "Catalogue length", search, _json(catalogue=[JOINT] * (MAX_OPTIONS + 1))
    free = {name: {"choices": list(range(500))} for name in ("depth", "offset")}
    yield "Search combinations", search, _json(fixed={"material": "AlMg3"}, free=free, limits={"force": {"min": 1}})
    yield "Plan length", f"POST {_AT}/plans", _json(count=10**9)
    for option in ({"hidden": [10**6] * 3}, {"epochs": 10**9}, {"passes": 10**9}, {"folds": 10**6}):
        yield f"Training option {next(iter(option))}", f"POST {_AT}/models", _json(method="neural", options=option)


def main() -> None:
    with TemporaryDirectory() as folder, Service(Path(folder)) as service:
        serve_a_model(service)
        for process in processes_of(service):
            process.rlimit(psutil.RLIMIT_DATA, (_CAP, _CAP))
        slowest, most, count, wrong, started = 0.0, 0, 0, 0, processes_of(service)
        idle = memory_of(started)
        for cases in (file_cases, json_cases):
            for title, route, parts in cases():
                request = service.api.build_request(*route.split(), **parts)
                with watching(service) as seen:
                    reply = service.api.send(request)
                service.predict(SERVED, JOINT)
                slowest, most, count = max(slowest, seen.seconds), max(most, *seen.memory), count + 1
                wrong += reply.status_code not in (413, 422) or seen.unanswered > 0
                added, said = (max(seen.memory) - seen.memory[0]) / MEGABYTE, reply.json().get("detail", "")[:90]
                print(f"{title:42}{reply.status_code} {seen.seconds:5.2f} s {added:4.0f} MB  {said}")
        lost = sum(not process.is_running() for process in started)
        print(f"\n{count - wrong} of {count} refused while `predict` answered, the slowest in {slowest:.2f} s.")
        print(f"{lost} of {len(started)} processes died.")
        print(f"Together they held {idle / MEGABYTE:.0f} MB before, {most / MEGABYTE:.0f} MB at most.")


if __name__ == "__main__":
    main()
