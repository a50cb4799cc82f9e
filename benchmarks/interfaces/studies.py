"""The studies, three ways."""

from typing import Any

from benchmarks.interfaces.bench import Bench
from benchmarks.interfaces.features import Case, feature


def _study(b: Bench, size: str, kind: str, request: dict[str, Any], words: list[Any]) -> Case:
    return Case(
        size,
        lambda name: b.http("POST", f"/processes/{name}/studies/{kind}", request),
        lambda name: getattr(b.client, kind)(name, **request),
        lambda name: [kind, name, *words],
        lambda: b.process,
    )


@feature
def tolerance(b: Bench) -> Case:
    samples = b.pick(2000, 100_000)
    request = {"inputs": b.joint, "scatter": {name: {"sd": 0.02} for name in b.settings}, "samples": samples}
    words = [*b.words(), *(f"--sd={name}=0.02" for name in b.settings), "--samples", samples]
    return _study(b, f"{samples:,} samples", "tolerance", request, words)


@feature
def search(b: Bench) -> Case:
    free = b.settings[: b.pick(2, 10)]
    request = {
        "fixed": {name: value for name, value in b.joint.items() if name not in free},
        "free": {name: {"min": 1, "max": 2} for name in free},
    }
    words = [f"{word}=1..2" if word in free else word for word in b.words(*free)]
    return _study(b, f"{len(free)} inputs free", "search", request, words)


@feature
def sensitivity(b: Bench) -> Case:
    return _study(b, b.model_size, "sensitivity", {}, [])


@feature
def sweep(b: Bench) -> Case:
    steps = b.pick(11, 200)
    request = {"inputs": b.joint, "x": {"input": "x1", "steps": steps}}
    return _study(b, f"{steps} steps", "sweep", request, [*b.words("x1"), "--steps", steps])


@feature
def map_(b: Bench) -> Case:
    steps = b.pick(21, 120)
    request = {"inputs": b.joint, "x": {"input": "x1", "steps": steps}, "y": {"input": "x2", "steps": steps}}
    return _study(b, f"{steps} × {steps}", "map", request, [*b.words("x1", "x2"), "--steps", steps])


@feature
def compare(b: Bench) -> Case:
    defect = {"name": "defect", "kind": "class", "column": "y1", "defect_below": 2}
    name = b.client.define(b.name(), b.spec | {"outputs": [defect]}).name
    b.client.upload(name, b.runs(b.training_rows, seed=1))
    return Case(
        f"{b.training_rows} rows, 1 split",
        lambda _: b.http_job(f"/processes/{name}/comparisons", {"repeats": 1}),
        lambda _: b.client.compare_classifiers(name, repeats=1),
        lambda _: ["compare", name, "--repeats", 1],
    )
