"""How many joints that would fail are called `ok`, on clinching with a third of the runs failed."""

from dataclasses import replace

import numpy as np

from benchmarks.held_out import GENERAL_METHODS, folds_of
from benchmarks.public_data import clinching
from jointwise.core.runs import Runs
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.verdict import OK, Band

LEAST_INTERLOCK = 0.05
SEEDS = (1, 2)


def measure(title: str, runs: Runs, recipe: Recipe) -> None:
    print(f"\n{title}: called ok, when only the force is limited (to 200 kN)")
    for method in GENERAL_METHODS:
        called_ok, failed = [], []
        for seed in SEEDS:
            for fold in folds_of(runs, replace(recipe, method=method), 5, seed):
                limits = {"Joining_force": Band.of(len(fold.fresh), high=200)}
                called_ok.append(fold.model.check(fold.fresh.points, limits).verdict == OK)
                failed.append(fold.fresh.failed)
        ok, fails = np.concatenate(called_ok), np.concatenate(failed)
        print(
            f"  {method:7} {ok[fails].mean():.1%} of failing joints, {ok[~fails].mean():.1%} of passing ones",
            flush=True,
        )


def main() -> None:
    table = clinching().only(["Interlock", "Joining_force"])
    failed = table.outputs["Interlock"] < LEAST_INTERLOCK
    filtered = Recipe(filters={"Interlock": (LEAST_INTERLOCK, None)})
    measure(
        f"A filter of {LEAST_INTERLOCK} mm on the interlock",
        Runs(table.points, table.outputs, failed),
        filtered,
    )
    blank = {name: np.where(failed, np.nan, values) for name, values in table.outputs.items()}
    measure(
        "The same runs marked failed, with no outputs and no filter",
        Runs(table.points, blank, failed),
        Recipe(),
    )


if __name__ == "__main__":
    main()
