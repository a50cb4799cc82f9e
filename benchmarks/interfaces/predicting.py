"""Predictions and decisions, three ways."""

import orjson

from benchmarks.interfaces.bench import Bench
from benchmarks.interfaces.features import Case, feature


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
