"""The same piece of work, three ways. Each way is handed what `prepare` gave, which is not timed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import orjson
import pandas as pd

from benchmarks.interfaces.bench import Bench

Way = Callable[[Any], Any]


class Case(NamedTuple):
    """`command` gives the command line's arguments."""

    size: str
    http: Way
    client: Way
    command: Way | None
    prepare: Callable[[], Any] = lambda: None


FEATURES: dict[str, Callable[[Bench], Case]] = {}


def feature(make: Callable[[Bench], Case]) -> Callable[[Bench], Case]:
    FEATURES[make.__name__.strip("_").replace("_", "-")] = make
    return make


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


@feature
def predict(b: Bench) -> Case:
    return Case(
        b.model_size,
        lambda name: b.http("POST", f"/processes/{name}/predict", {"inputs": b.joint}),
        lambda name: b.client.predict(name, b.joint),
        lambda name: ["predict", name, *b.words()],
        lambda: b.process,
    )


@feature
def predict_batch(b: Bench) -> Case:
    frame = b.joints(count := b.pick(100, 20_000))
    body = orjson.dumps({"inputs": frame.to_dict("list")})
    return Case(
        f"{count:,} joints",
        lambda name: b.http("POST", f"/processes/{name}/predict-batch", body),
        lambda name: b.client.predict_batch(name, frame),
        None,
        lambda: b.process,
    )


def _predict_file(b: Bench, count: int, format: str) -> Case:
    file = b.file(b.joints(count), f"joints.{format}")
    return Case(
        f"{count:,} joints",
        lambda name: b.http("POST", f"/processes/{name}/predict-file", file=file),
        lambda name: b.client.predict_file(name, file),
        lambda name: ["predict", name, file, "--overwrite"],
        lambda: b.process,
    )


@feature
def predict_csv(b: Bench) -> Case:
    return _predict_file(b, b.pick(100, 20_000), "csv")


@feature
def predict_xlsx(b: Bench) -> Case:
    return _predict_file(b, b.pick(100, 5000), "xlsx")


@feature
def decision(b: Bench) -> Case:
    id = b.client.predict_batch(b.process, b.joints(count := b.pick(10, 3000))).decision_id
    return Case(
        f"{count:,} joints",
        lambda _: b.http("GET", f"/decisions/{id}"),
        lambda _: b.client.decision(id),
        lambda _: ["decisions", id],
    )


@feature
def decisions(b: Bench) -> Case:
    for joint in b.joints(count := b.pick(20, 1000)).to_dict("records"):
        b.client.predict(b.process, joint)
    return Case(
        f"{count:,} listed",
        lambda _: b.http("GET", "/decisions", process=b.process, limit=count),
        lambda _: b.client.decisions(b.process, limit=count),
        lambda _: ["decisions", "-p", b.process, "--last", count],
    )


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
def keys(b: Bench) -> Case:
    for _ in range(count := b.pick(3, 500)):
        b.client.create_key(b.name(), "line")
    return Case(
        f"{count} listed", lambda _: b.http("GET", "/keys"), lambda _: b.client.keys(), lambda _: ["keys", "list"]
    )
