"""Adapting, archiving and keys, three ways."""

from typing import Any

import orjson
import pandas as pd

from benchmarks.interfaces.bench import Bench
from benchmarks.interfaces.features import Case, feature


@feature
def backlog(b: Bench) -> Case:
    name, joints = b.trained_process("linear"), b.joints(count := b.pick(20, 20_000))
    b.client.predict_batch(name, joints.assign(x1=joints.x1 + 0.6))
    return Case(
        f"{count:,} joints asked",
        lambda _: b.http("GET", f"/processes/{name}/backlog", limit=20),
        lambda _: b.client.backlog(name, limit=20),
        lambda _: ["backlog", name],
    )


@feature
def plan(b: Bench) -> Case:
    count = b.pick(20, 2000)
    return Case(
        f"{count:,} runs",
        lambda name: b.http("POST", f"/processes/{name}/plans", {"count": count}),
        lambda name: b.client.plan(name, count=count),
        lambda name: ["plan", name, "--count", count],
        lambda: b.process,
    )


@feature
def observe(b: Bench) -> Case:
    name, count = b.trained_process("linear"), b.pick(10, 3000)

    def prepare() -> Any:
        runs, part = b.runs(count), b.name()
        b.client.predict_batch(name, runs, columns=list(b.joint), reference=part, joint=range(count))
        return b.file(pd.concat([pd.DataFrame({"reference": part, "joint": range(count)}), runs[b.results]], axis=1))

    return Case(
        f"{count:,} results",
        lambda file: b.http("POST", f"/processes/{name}/observations", file=file, source="production"),
        lambda file: b.client.observe_table(name, file, source="production"),
        lambda file: ["observe", name, file, "--source", "production"],
        prepare,
    )


@feature
def adapt(b: Bench) -> Case:
    name, count = b.process, b.pick(15, 100)

    def over_http(file: Any) -> None:
        dataset = orjson.loads(b.http("POST", f"/processes/{name}/datasets", file=file))["id"]
        b.http_job(f"/processes/{name}/adaptations", {"datasets": [dataset]})

    return Case(
        f"{count} new rows",
        over_http,
        lambda file: b.client.adapt(name, [b.client.upload(name, file).id]),
        lambda file: ["adapt", name, file],
        lambda: b.file(b.runs(count, alloys="C", seed=2)),
    )


@feature
def promote(b: Bench) -> Case:
    return Case(
        b.model_size,
        lambda name: b.http("PUT", f"/processes/{name}/live", {"version": 1}),
        lambda name: b.client.promote(name, 1),
        lambda name: ["promote", name, 1],
        lambda: b.process,
    )


@feature
def export_model(b: Bench) -> Case:
    return Case(
        b.model_size,
        lambda name: b.http("GET", f"/processes/{name}/models/1/export"),
        lambda name: b.client.export_model(name, 1),
        lambda name: ["export-model", name, b.service.directory / "saved.jwmodel", "--version", 1, "--overwrite"],
        lambda: b.process,
    )


@feature
def import_model(b: Bench) -> Case:
    (file := b.service.directory / "carried.jwmodel").write_bytes(b.client.export_model(b.process, 1))
    return Case(
        b.model_size,
        lambda name: b.http("POST", "/models/import", file=file, name=name),
        lambda name: b.client.import_model(file, name=name),
        lambda name: ["import-model", file, "--name", name],
        b.name,
    )


@feature
def export_decisions(b: Bench) -> Case:
    name, count = b.trained_process("linear"), b.pick(10, 1000)
    for _ in range(count // 10):
        b.client.predict_batch(name, b.joints(100))

    def over_http(_: object) -> None:
        export = orjson.loads(b.http("POST", "/decision-exports", {"process": name}))["id"]
        b.http("GET", f"/decision-exports/{export}/file")

    return Case(
        f"{10 * count:,} joints",
        over_http,
        lambda file: b.client.download_export(b.client.create_export(process=name).id, file),
        lambda file: ["export-decisions", file, "--process", name],
        lambda: b.service.directory / f"{b.name()}.jsonl",
    )


@feature
def keys(b: Bench) -> Case:
    for _ in range(count := b.pick(3, 500)):
        b.client.create_key(b.name(), "line")
    return Case(
        f"{count} listed", lambda _: b.http("GET", "/keys"), lambda _: b.client.keys(), lambda _: ["keys", "list"]
    )
