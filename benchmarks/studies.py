"""Design studies over HTTP: against exact answers, against the synthetic formulas, and their time on clinching.

Name `exact`, `truth` or `time` to run a part.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import qmc

from benchmarks import public_data
from benchmarks.interfaces.bench import seconds
from benchmarks.service import Service
from jointwise.examples import clinching, riveting
from jointwise.examples.example import Example, hypercube

ISHIGAMI = [(0.3139, 0.5576), (0.4424, 0.4424), (0, 0.2437)]
STACKS = 30


def live(service: Service, name: str, spec: object, table: Any, **training: Any) -> None:
    service.call("PUT", f"/processes/{name}", spec)
    service.upload(name, table)
    service.train(name, **training)


def exact(service: Service) -> None:
    spec = {"inputs": [{"name": key} for key in "abc"], "outputs": [{"name": "y", "limits": {"min": -1.5}}]}
    x = np.pi * (2 * qmc.LatinHypercube(3, rng=4).random(400) - 1)
    live(
        service,
        "ishigami",
        spec,
        [{"a": a, "b": b, "c": c, "y": np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2} for a, b, c in x],
    )
    effects = service.study("ishigami", "sensitivity")["outputs"]["y"].values()
    worst = np.abs(np.subtract([(effect["first"], effect["total"]) for effect in effects], ISHIGAMI)).max()
    print(f"Ishigami, 400 runs: Sobol indices within {worst:.4f}")
    noise = np.random.default_rng(0).normal(0, 0.05, len(x))
    live(
        service,
        "plane",
        spec,
        [{"a": a, "b": b, "c": c, "y": 2 * a - b + e} for (a, b, c), e in zip(x, noise, strict=True)],
    )
    scatter = {"a": {"sd": 0.15}, "b": {"tolerance": 0.6}}
    cpk = service.study("plane", "tolerance", inputs=dict.fromkeys("abc", 0), scatter=scatter)["outputs"]["y"]["cpk"]
    print(f"A linear process: Cpk {cpk:.4f}, exactly {1.5 / (3 * np.hypot(0.3, 0.2)):.4f}")


def search_against_the_formula(
    service: Service,
    example: Example,
    ranges: dict[str, tuple[float, float]],
    given: list[str],
    formula: Callable[..., Any],
    limits: dict[str, Any],
) -> None:
    live(service, example.name, example.spec.model_dump(), example.tables()["simulation"])
    stacks, within = hypercube({name: ranges[name] for name in given}, STACKS, np.random.default_rng(9)), []
    free = {name: {"min": low, "max": high} for name, (low, high) in ranges.items() if name not in given}
    for row in range(STACKS):
        fixed = {name: own[row] for name, own in stacks.items()} | (
            {"material": "steel"} if "material" in example.good_joint else {}
        )
        for found in service.study(example.name, "search", fixed=fixed, free=free, limits=limits, seed=row)[
            "candidates"
        ]:
            if found["verdict"] == "ok":
                bounds = {name: own["limits"] for name, own in found["outputs"].items()}
                truth = formula(found["inputs"])
                within.append(
                    all(
                        (own["min"] is None or truth[name] >= own["min"])
                        and (own["max"] is None or truth[name] <= own["max"])
                        for name, own in bounds.items()
                    )
                )
    print(f"{example.name}: {np.mean(within):.1%} of {len(within)} candidates called ok are within limits")


def truth(service: Service) -> None:
    """With limits so tight that the best settings lie near them."""
    tight = {"interlock": {"min": 0.15, "max": 0.19}, "neck": {"min": 0.27}}
    given = ["top_thickness", "bottom_sheet_thickness"]
    search_against_the_formula(
        service, clinching.CLINCHING, clinching.RANGES, given, partial(clinching.truth, hardness=1.0), tight
    )
    tight = {"interlock": {"min": 0.35, "max": 0.4}, "min_thickness": {"min": 0.5}, "force": {"max": 55}}
    search_against_the_formula(
        service, riveting.RIVETING, riveting.RANGES, list(riveting.RANGES)[:4], riveting.simulated_truth, tight
    )


def times(service: Service) -> None:
    table, spec = public_data.clinching(), public_data.clinching_process()
    every = spec | {"outputs": [*spec["outputs"], *({"name": name} for name in list(table.outputs)[3:])]}
    joint = public_data.request_inputs(table.points, 19)
    tool = public_data.CLINCHING_NUMBERS[4:]
    stack = {name: value for name, value in joint.items() if name not in tool}
    low, high = table.points.numbers.min(axis=0)[4:], table.points.numbers.max(axis=0)[4:]
    free = {name: {"min": least, "max": most} for name, least, most in zip(tool, low, high, strict=True)}
    scatter = {name: {"sd": 0.01 * joint[name]} for name in public_data.CLINCHING_NUMBERS}
    for name, own in (("3 outputs", spec), ("7 outputs", every)):
        live(service, name, own, public_data.public_path(public_data.CLINCHING_FILE).read_bytes())
        for label, kind, request in [
            ("tolerance, 100,000 samples", "tolerance", {"inputs": joint, "scatter": scatter, "samples": 100_000}),
            ("search over 7 tool inputs", "search", {"fixed": stack, "free": free}),
            ("map, 50 × 50", "map", {"inputs": joint, "x": {"input": "Die_depth"}, "y": {"input": "Punch_diameter"}}),
            ("sweep", "sweep", {"inputs": joint, "x": {"input": "Die_depth"}}),
            ("sensitivity", "sensitivity", {"fixed": stack}),
        ]:
            path = f"/processes/{name}/studies/{kind}"
            took = seconds(lambda _, path=path, body=request: service.api.post(path, json=body).raise_for_status())
            print(f"{f'clinching, {name}: {label}':48} {took * 1e3:10.1f} ms", flush=True)


def main() -> None:
    parts = {"exact": exact, "truth": truth, "time": times}
    with tempfile.TemporaryDirectory() as scratch, Service(Path(scratch)) as service:
        for name in sys.argv[1:] or parts:
            parts[name](service)


if __name__ == "__main__":
    main()
