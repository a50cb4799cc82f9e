"""From a file to a model, three ways."""

from typing import Any

import orjson

from benchmarks.interfaces.bench import Bench
from benchmarks.interfaces.features import Case, feature


@feature
def inspect(b: Bench) -> Case:
    file = b.file(b.runs(count := b.pick(60, 100_000)))
    return Case(
        f"{count:,} rows",
        lambda _: b.http("POST", "/inspect", file=file),
        lambda _: b.client.inspect(file),
        lambda _: ["inspect", file],
    )


@feature
def upload(b: Bench) -> Case:
    file = b.file(b.runs(count := b.pick(60, 100_000)))
    return Case(
        f"{count:,} rows",
        lambda name: b.http("POST", f"/processes/{name}/datasets", file=file),
        lambda name: b.client.upload(name, file),
        lambda name: ["upload", name, file],
        b.empty_process,
    )


@feature
def upload_frame(b: Bench) -> Case:
    frame = b.runs(count := b.pick(60, 100_000))
    body = orjson.dumps({"rows": frame.to_dict("records")})
    return Case(
        f"{count:,} rows",
        lambda name: b.http("POST", f"/processes/{name}/datasets", body),
        lambda name: b.client.upload(name, frame),
        None,
        b.empty_process,
    )


@feature
def upload_grown(b: Bench) -> Case:
    frame = b.runs(count := b.pick(60, 50_000))

    def prepare() -> tuple[str, int, Any]:
        name = b.empty_process()
        return name, b.client.upload(name, b.file(frame[:-10], "grown.csv")).id, b.file(frame, "grown.csv")

    return Case(
        f"{count:,} rows",
        lambda own: b.http("POST", f"/processes/{own[0]}/datasets", file=own[2], replaces=own[1]),
        lambda own: b.client.upload(own[0], own[2], replaces=own[1]),
        lambda own: ["upload", own[0], own[2]],
        prepare,
    )


@feature
def rows(b: Bench) -> Case:
    dataset = b.client.upload(b.empty_process(), b.runs(count := b.pick(60, 50_000))).id
    return Case(
        f"{count:,} rows",
        lambda _: [b.http("GET", f"/datasets/{dataset}/rows", page=page + 1) for page in range(-(-count // 1000))],
        lambda _: b.client.rows(dataset),
        None,
    )


@feature
def train(b: Bench) -> Case:
    file = b.file(b.runs(b.training_rows, seed=1))

    def over_http(name: str) -> None:
        proposal = orjson.loads(b.http("POST", "/inspect", file=file, outputs=b.results))["process"]
        b.http("PUT", f"/processes/{name}", proposal)
        b.http("POST", f"/processes/{name}/datasets", file=file)
        b.http_job(f"/processes/{name}/models", {})

    def with_the_client(name: str) -> None:
        b.client.define(name, b.client.inspect(file, outputs=b.results).process)
        b.client.upload(name, file)
        b.client.train(name)

    # The worker has then loaded its libraries.
    assert b.process
    outputs = ",".join(b.results)
    return Case(
        b.model_size, over_http, with_the_client, lambda n: ["train", file, "-p", n, "--outputs", outputs], b.name
    )


@feature
def card(b: Bench) -> Case:
    return Case(
        b.model_size,
        lambda _: b.http("GET", f"/processes/{b.process}/models/1"),
        lambda _: b.client.model(b.process, 1),
        lambda _: ["models", b.process, 1],
        lambda: b.process,
    )


@feature
def evaluate(b: Bench) -> Case:
    dataset = b.client.upload(b.process, b.runs(count := b.pick(30, 10_000))).id
    return Case(
        f"{count:,} rows",
        lambda _: b.http("POST", f"/processes/{b.process}/models/1/evaluate", {"dataset": dataset}),
        lambda _: b.client.evaluate(b.process, 1, dataset),
        lambda _: ["evaluate", b.process, dataset],
    )
