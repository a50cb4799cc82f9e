"""`auto` beside its peers, on the same splits. Install them with the `benchmarks` extra.

Name `tables`, `unseen` or `functions` to run a part. `auto`'s members and settings were not tuned on `unseen`.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.stats import gmean
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from benchmarks import public_data
from benchmarks.functions import FUNCTIONS
from benchmarks.public_data import PublicTable
from jointwise.core.arrays import Floats
from jointwise.core.folds import assign_folds, splits
from jointwise.core.metrics import rmse
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.scaling import InputScaling
from jointwise.core.surrogates import METHODS
from jointwise.core.surrogates.protocol import Fitting, Sample
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe

Split = tuple[Sample, Sample]
Peer = Callable[[Sample, Points], Floats]
# Not the seed that `auto` was developed on.
SPLIT_SEED = 11


def scikit_gp(inputs: int) -> GaussianProcessRegressor:
    return GaussianProcessRegressor(
        ConstantKernel() * Matern(np.full(inputs, 3.0), nu=2.5) + WhiteKernel(), normalize_y=True
    )


def scikit(make: Callable[[int], object], sample: Sample, asked: Points) -> Floats:
    scaling = InputScaling.fit(sample.points)
    x = scaling.apply(sample.points)
    return make(x.shape[1]).fit(x, sample.values).predict(scaling.apply(asked))


def kriging(noisy: bool, sample: Sample, asked: Points) -> Floats:
    from smt.surrogate_models import KRG

    scaling = InputScaling.fit(sample.points)
    # Its ten starts take minutes on a table of 500 rows.
    model = KRG(print_global=False, **({"eval_noise": True, "n_start": 1, "hyper_opt": "Cobyla"} if noisy else {}))
    model.set_training_values(scaling.apply(sample.points), sample.values)
    model.train()
    return model.predict_values(scaling.apply(asked))[:, 0]


def ours(method: str, sample: Sample, asked: Points) -> Floats:
    return METHODS[method].fit(sample, Fitting()).value(asked)


def peers(noisy: bool) -> dict[str, Peer]:
    return {
        "sklearn GP": partial(scikit, scikit_gp),
        "boosting": partial(scikit, lambda _: GradientBoostingRegressor(random_state=0)),
        "hist. boost": partial(scikit, lambda _: HistGradientBoostingRegressor(random_state=0)),
        "SMT Kriging": partial(kriging, noisy),
        "neural": partial(ours, "neural"),
        "fuzzy": partial(ours, "fuzzy"),
    }


def as_sample(table: PublicTable, output: str) -> Sample:
    return Sample(table.points, table.outputs[output], table.points.setting_ids()).take(
        ~np.isnan(table.outputs[output])
    )


def three_folds(title: str, table: PublicTable, outputs: list[str]) -> Iterator[tuple[str, list[Split]]]:
    for output in outputs:
        sample = as_sample(table, output)
        folds = splits(assign_folds(sample.groups, 3, SPLIT_SEED))
        yield f"{title} {output}", [(sample.take(fitted), sample.take(held)) for fitted, held in folds]


def tables() -> Iterator[tuple[str, list[Split]]]:
    yield from three_folds("clinching", public_data.clinching(), public_data.CLINCHING_MAIN_OUTPUTS)
    yield from three_folds("shear", public_data.shear_cutting(), ["KEA", "GSA"])
    yield from three_folds("70°", table := public_data.indentation(), list(table.outputs))
    yield from three_folds("energy", public_data.dropout_benchmark("energy"), ["y"])


def unseen() -> Iterator[tuple[str, list[Split]]]:
    yield from three_folds("clinching", table := public_data.clinching(), list(table.outputs)[3:])
    yield from three_folds("shear", public_data.shear_cutting(), ["BFA", "Grat"])
    for angle in (50, 60, 80):
        yield from three_folds(
            f"{angle}°", table := public_data.indentation(f"FEM_{angle}deg"), list(table.outputs)[:2]
        )


def functions() -> Iterator[tuple[str, list[Split]]]:
    for name, function in FUNCTIONS.items():
        test = as_sample(function.runs(1000, SPLIT_SEED), "y")
        yield name, [(as_sample(function.runs(170, SPLIT_SEED + seed), "y"), test) for seed in (1, 2)]


def compare(tasks: Iterator[tuple[str, list[Split]]], rivals: dict[str, Peer]) -> None:
    print(f"{'RMSE / deviation':44}", *(f"{name:>11}" for name in ["auto", *rivals, "÷ best", "coverage"]))
    table, covered = [], []
    for name, pairs in tasks:
        truth = np.concatenate([held.values for _, held in pairs])
        checks = [
            train(Runs.passing(fitted.points, {"y": fitted.values}), Recipe()).model.check(held.points, {}).outputs["y"]
            for fitted, held in pairs
        ]
        value, lower, upper = np.hstack([(check.estimate.value, check.lower, check.upper) for check in checks])
        predictions = [
            np.concatenate([rival(fitted, held.points) for fitted, held in pairs]) for rival in rivals.values()
        ]
        table.append(errors := [rmse(each - truth) / truth.std() for each in [value, *predictions]])
        covered.append((lower <= truth) & (truth <= upper))
        cells = [f"{error:11.3g}" for error in errors]
        print(f"{name:44}", *cells, f"{errors[0] / min(errors[1:]):11.2f} {covered[-1].mean():11.1%}", flush=True)
    ratios = gmean(np.array(table)[:, :1] / np.array(table))
    print(
        f"{'auto ÷ peer, geometric mean':44}",
        *(f"{ratio:11.3g}" for ratio in ratios),
        f"{np.concatenate(covered).mean():23.1%}\n",
    )


def main() -> None:
    warnings.simplefilter("ignore")
    parts = {"tables": tables, "unseen": unseen, "functions": functions}
    for name in sys.argv[1:] or parts:
        compare(parts[name](), peers(noisy=name != "functions"))


if __name__ == "__main__":
    main()
