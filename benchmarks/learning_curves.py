"""Learning curves of adaptation: `auto` with n new rows against the paper's route with n and with 2n.

The paper's route is `neural`, then `classic`. Name `shear` or `clinching` to run a part.
"""

import sys
from collections.abc import Iterator

import numpy as np
from scipy.stats import gmean

from benchmarks.public_data import CLINCHING_MAIN_OUTPUTS, clinching, shear_cutting
from jointwise.contract.adaptation import Strategy
from jointwise.core.adaptation.adapt import adapt
from jointwise.core.adaptation.zone_changes import Task
from jointwise.core.arrays import Floats
from jointwise.core.knowledge import Knowledge
from jointwise.core.metrics import rmse
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe

SIZES = (10, 20, 40, 80)
SEEDS = range(5)
LEAST_TEST_ROWS = 20


def cases(name: str) -> tuple[Runs, Iterator[tuple[str, Runs]]]:
    """The runs to train on, and each set to adapt to."""
    table = shear_cutting().only(["KEA", "GSA"]) if name == "shear" else clinching().only(CLINCHING_MAIN_OUTPUTS)
    runs, rows = Runs.passing(table.points, table.outputs), table.points.combinations(table.points.category_names)
    old, new = (("DP600",), [("DC03",)]) if name == "shear" else (("1", "1"), [("1", "2"), ("2", "1"), ("2", "2")])
    return runs.take(rows[old]), ((" on ".join(labels), runs.take(rows[labels])) for labels in new)


def errors(parent: Knowledge, method: str, strategy: Strategy, new: Runs, test: Runs) -> Floats:
    model = adapt(parent, new, Task(Recipe(method), strategy)).knowledge.model
    return np.array([rmse(model.estimate(test.points, name).value - y) / y.std() for name, y in test.outputs.items()])


def curves(name: str) -> Floats:
    """For each size and seed: auto at n, the paper's route at n and at 2n, each by output."""
    old, targets = cases(name)
    ours, papers = (Knowledge([train(old, Recipe(method))]) for method in ("auto", "neural"))
    results = []
    for label, runs in targets:
        for size in (size for size in SIZES if len(runs) - 2 * size >= LEAST_TEST_ROWS):
            for seed in SEEDS:
                order = np.random.default_rng(seed).permutation(len(runs))
                few, double, test = (runs.take(rows) for rows in (order[:size], order[: 2 * size], order[2 * size :]))
                classic = [errors(papers, "neural", "classic", new, test) for new in (few, double)]
                results.append([errors(ours, "auto", "auto", few, test), *classic])
            auto, equal, doubled = gmean(results[-len(SEEDS) :], axis=(0, 2))
            print(
                f"{name} {label:7} n = {size:2}: auto {auto:.3f}   paper {equal:.3f}   paper with 2n {doubled:.3f}",
                flush=True,
            )
    return gmean(results, axis=(0, 2))


def main() -> None:
    ratios = []
    for name in sys.argv[1:] or ["shear", "clinching"]:
        auto, equal, doubled = curves(name)
        ratios.append(auto / doubled)
        print(f"{name}: auto has {auto / equal:.2f}× the paper's error at n, and {ratios[-1]:.2f}× its error at 2n\n")
    print(f"Over the tables: {gmean(ratios):.2f}× the paper's error at 2n")


if __name__ == "__main__":
    main()
