"""Training time beside scikit-learn's GP, and time and memory on large synthetic tables. Linux only.

Name `peer` or `large` to run a part.
"""

import resource
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks.functions import friedman
from benchmarks.peers import as_sample, scikit, scikit_gp
from benchmarks.public_data import clinching, indentation, shear_cutting
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.surrogates import METHODS
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.services.background import SPAWN


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def beside_the_peer() -> None:
    for name, table in [
        ("indentation", indentation()),
        ("shear-cutting", shear_cutting().only(["GSA"])),
        ("clinching", clinching()),
    ]:
        samples = [as_sample(table, output) for output in table.outputs]
        peer = sum(seconds(partial(scikit, scikit_gp, sample, sample.points.take(slice(1)))) for sample in samples)
        gp = sum(seconds(partial(METHODS["gp"].fit, sample, Fitting())) for sample in samples)
        auto = seconds(partial(train, Runs.passing(table.points, table.outputs), Recipe()))
        print(
            f"{name}, {len(table.points)} rows, {len(samples)} outputs: scikit-learn's GP {peer:.2f} s; "
            f"gp {gp:.2f} s ({peer / gp:.1f}× quicker); auto with validation {auto:.1f} s ({auto / peer:.2f}× as long)",
            flush=True,
        )


def large(method: str, rows: int, inputs: int) -> str:
    random = np.random.default_rng(0)
    x = random.random((inputs, rows))
    y = friedman(*np.resize(x, (5, rows))) + x.sum(axis=0) + random.normal(0, 0.5, rows)
    runs = Runs.passing(Points.from_columns({f"x{index}": column for index, column in enumerate(x)}), {"y": y})
    started = time.perf_counter()
    error = train(runs, Recipe(method)).findings.outputs["y"].metrics.rmse
    return (
        f"{method}, {rows:,} rows × {inputs} inputs: {time.perf_counter() - started:.0f} s, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB, RMSE {error:.3f} on noise of 0.5"
    )


def main() -> None:
    warnings.simplefilter("ignore")
    parts = sys.argv[1:] or ["peer", "large"]
    if "peer" in parts:
        beside_the_peer()
    if "large" in parts:
        cases = [
            ("auto", 50_000, 12),
            *((method, 100_000, 5 if method == "anfis" else 12) for method in [*METHODS, "auto"]),
        ]
        # A new process for each, so that its peak memory is its own.
        with ProcessPoolExecutor(1, SPAWN, max_tasks_per_child=1) as pool:
            for case in cases:
                print(pool.submit(large, *case).result(), flush=True)


if __name__ == "__main__":
    main()
