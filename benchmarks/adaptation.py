"""Adapting to a new material, fusing sources, and what plans gain over random runs.

Name `material`, `fusion` or `plans` to run a part.
"""

import sys
from collections.abc import Callable

import numpy as np
from scipy.stats import gmean

from benchmarks.functions import FUNCTIONS, Function
from benchmarks.public_data import indentation, shear_cutting
from jointwise.contract.datasets import Source
from jointwise.core.adaptation.adapt import adapt, train_on_sources
from jointwise.core.adaptation.plans import Space, latin_hypercube, most_uncertain
from jointwise.core.adaptation.zone_changes import Task
from jointwise.core.arrays import Floats
from jointwise.core.knowledge import Knowledge
from jointwise.core.metrics import rmse
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.region import OUTSIDE
from jointwise.examples import riveting
from jointwise.examples.example import Row


def trained(runs: Runs, method: str = "auto") -> Knowledge:
    return Knowledge([train(runs, Recipe(method))])


def errors(knowledge: Knowledge, test: Runs) -> Floats:
    model = knowledge.model
    return np.array([rmse(model.estimate(test.points, name).value - y) for name, y in test.outputs.items()])


def material() -> None:
    table = shear_cutting().only(["KEA", "GSA"])
    runs, rows = Runs.passing(table.points, table.outputs), table.points.combinations(["WS"])
    dp600, dp800, dc03 = (np.random.default_rng(0).permutation(rows[name,]) for name in ("DP600", "DP800", "DC03"))
    parent, old_test, test = trained(runs.take(dp600[70:])), runs.take(dp600[:70]), runs.take(dc03[80:])
    for name, own in (("DP800", dp800), ("DC03", dc03)):
        for output, found in adapt(parent, runs.take(own), Task(Recipe(), "classic")).outputs.items():
            print(f"{name} {output}: CoP {found.cop:.2f}, R² {found.r2:.2f}, {found.recommendation}")
    print(f"DC03 before: {np.mean(parent.model.check(test.points, {}).domain.status == OUTSIDE):.0%} outside")
    for count in (20, 40, 80):
        adapted = adapt(parent, runs.take(dc03[:count]), Task(Recipe()))
        check = adapted.knowledge.model.check(test.points, {})
        covered = [
            np.mean((o.lower <= y) & (y <= o.upper))
            for o, y in zip(check.outputs.values(), test.outputs.values(), strict=True)
        ]
        growth = errors(adapted.knowledge, old_test) / errors(parent, old_test) - 1
        print(
            f"DC03 after {count} rows: passed {adapted.passed}, {np.mean(check.domain.status == OUTSIDE):.0%} outside, "
            f"coverage {covered[0]:.0%} and {covered[1]:.0%}; DP600's error grew by {growth.max():.1%}"
        )


def fused_against_single(title: str, sources: dict[Source, Runs], test: Runs) -> None:
    fused = errors(train_on_sources(sources, Recipe(), lambda _: None)[0], test)
    simulation, experiment = (errors(trained(runs), test) for runs in sources.values())
    print(title)
    for row in zip(test.outputs, simulation, experiment, fused, strict=True):
        print(
            "  {:14} simulations {:9.4g}   experiments {:9.4g}   fused {:9.4g}".format(*row),
            f"  {row[3] / min(row[1:3]) - 1:+.0%}",
        )
    print(
        f"  geometric mean against the better of the two: {gmean(fused / np.minimum(simulation, experiment)) - 1:+.0%}"
    )


def riveted(rows: list[Row]) -> Runs:
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    points = Points.from_columns({name: columns.pop(name) for name in riveting.RANGES})
    return Runs.passing(points, columns)


def fusion() -> None:
    tables = {source: riveted(rows) for source, rows in riveting.RIVETING.tables().items()}
    test = riveted(riveting.experiment(2000, 77))
    exact = riveting.experimental_truth(dict(zip(test.points.number_names, test.points.numbers.T, strict=True)))
    print(
        "The held-out experiments' own scatter:", *(f"{rmse(exact[name] - y):.4g}" for name, y in test.outputs.items())
    )
    for experiments in (tables["experiment"], riveted(riveting.experiment(125, 2))):
        title = f"Synthetic riveting with {len(experiments)} experiments: RMSE on 2,000 further ones"
        fused_against_single(title, tables | {"experiment": experiments}, test)
    cheap, dear = (Runs.passing(table.points, table.outputs) for table in (indentation(), indentation("Berkovich")))
    even = np.arange(len(dear)) % 2 == 0
    for half in (even, ~even):
        sources: dict[Source, Runs] = {"simulation": cheap, "experiment": dear.take(half)}
        fused_against_single("Indentation: the 2D runs and 7 of the 3D runs, on the other 7", sources, dear.take(~half))


def plan_gains(function: Function, seed: int) -> tuple[float, float]:
    """Against random runs: 40 runs of a first plan, and 20 more that a model of 40 random ones chose."""
    names = [f"x{index}" for index in range(len(function.ranges))]
    space, random = Space(dict(zip(names, function.ranges, strict=True)), []), np.random.default_rng(seed)

    def run(unit: Floats) -> Runs:
        points = Points.from_columns(space.columns(unit))
        return Runs.passing(points, {"y": function.formula(*points.numbers.T)})

    def error(runs: Runs) -> float:
        return float(errors(trained(runs, "gp"), test)[0])

    test, first, further = (run(random.random((count, len(names)))) for count in (2000, 40, 20))
    chosen = run(most_uncertain(trained(first, "gp").model, space, 20, seed, inside_only=True))
    return error(run(latin_hypercube(len(names), 40, seed))) / error(first), error(first.then(chosen)) / error(
        first.then(further)
    )


def plans() -> None:
    print("Error with planned runs ÷ error with random ones (gp, 10 seeds): first plan, further plan")
    gains = [gmean([plan_gains(function, seed) for seed in range(10)]) for function in FUNCTIONS.values()]
    for name, (first, further) in [*zip(FUNCTIONS, gains, strict=True), ("geometric mean", gmean(gains))]:
        print(f"  {name:16} {first:.2f}  {further:.2f}")


def main() -> None:
    parts: dict[str, Callable[[], None]] = {"material": material, "fusion": fusion, "plans": plans}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
