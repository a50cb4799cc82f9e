"""`auto` against the published MC-dropout errors (Gal and Ghahramani's repository, 2018), on their 20 splits.

Name tables to run only those.
"""

import sys

import numpy as np

from benchmarks.public_data import dropout_benchmark, public_path
from jointwise.core.metrics import rmse
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe

PUBLISHED = {"concrete": 4.82, "energy": 0.54, "power-plant": 4.01}
SPLITS = 20


def main() -> None:
    for name in sys.argv[1:] or PUBLISHED:
        table = dropout_benchmark(name)
        runs, errors, covered = Runs.passing(table.points, table.outputs), [], []
        for split in range(SPLITS):
            held = np.isin(
                np.arange(len(runs)), np.loadtxt(public_path(f"dropout-benchmark/{name}/index_test_{split}.txt"))
            )
            output = train(runs.take(~held), Recipe()).model.check(runs.points.take(held), {}).outputs["y"]
            truth = runs.outputs["y"][held]
            errors.append(rmse(output.estimate.value - truth))
            covered.append(np.mean((output.lower <= truth) & (truth <= output.upper)))
        print(
            f"{name}: RMSE {np.mean(errors):.2f} ± {np.std(errors, ddof=1) / SPLITS**0.5:.2f} "
            f"(published {PUBLISHED[name]}), coverage {np.mean(covered):.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
