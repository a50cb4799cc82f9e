"""Error, interval coverage and the share of `reuse` for each method, on rows that training never saw."""

import numpy as np

from benchmarks.held_out import GENERAL_METHODS, coverage, folds_of, pooled, relative_rmse
from benchmarks.public_data import (
    CLINCHING_MAIN_OUTPUTS,
    clinching,
    clinching_stacks,
    laser_welding,
    shear_cutting,
)
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.verdict import REUSE


def compare(title: str, runs: Runs, count: int = 3) -> None:
    print(f"\n{title}: RMSE / standard deviation (coverage of the 90% interval)")
    for method in GENERAL_METHODS:
        folds = list(folds_of(runs, Recipe(method), count))
        cells = [f"{name} {relative_rmse(folds, name):.3f} ({coverage(folds, name):.1%})" for name in runs.outputs]
        cells.append(f"reuse {pooled(folds, lambda fold: fold.check.action == REUSE):.1%}")
        if method == "fuzzy":
            membership = [output.estimate.membership.mean() for f in folds for output in f.check.outputs.values()]
            cells.append(f"membership {np.mean(membership):.2f}")
        print(f"  {method:7}", "  ".join(cells), flush=True)


def replicates() -> None:
    print("\nLaser-welding depth, from the card")
    table = laser_welding()
    runs = Runs.passing(table.points, table.outputs)
    for method in GENERAL_METHODS:
        (card,) = train(runs, Recipe(method)).findings.outputs.values()
        print(f"  {method:7} R² {card.metrics.r2:.3f}  sufficient {card.sufficient}")


def main() -> None:
    main_outputs, every_output, shear = clinching().only(CLINCHING_MAIN_OUTPUTS), clinching(), shear_cutting()
    compare("Clinching, 3-fold", Runs.passing(main_outputs.points, main_outputs.outputs))
    compare("Shear-cutting, 3-fold", Runs.passing(shear.points, shear.outputs))
    stacks = clinching_stacks(every_output.points)
    compare(
        "Clinching, whole stacks held out, 5-fold",
        Runs.passing(every_output.points, every_output.outputs, stacks),
        5,
    )
    replicates()


if __name__ == "__main__":
    main()
