"""Training on part of a table and checking the rest, as a user's fresh requests would be."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from jointwise.core.arrays import Floats, Ints
from jointwise.core.checks import JointCheck
from jointwise.core.folds import assign_folds, splits
from jointwise.core.model import JointModel
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe

# ANFIS refuses tables with this many inputs.
GENERAL_METHODS = ("linear", "fuzzy", "neural", "gp", "auto")


class Fold(NamedTuple):
    model: JointModel
    rows: Ints
    fresh: Runs
    check: JointCheck


def folds_of(runs: Runs, recipe: Recipe, count: int = 3, seed: int = 1) -> Iterator[Fold]:
    for fitted, held in splits(assign_folds(runs.independent_groups(), count, seed)):
        model = train(runs.take(fitted), recipe).model
        fresh = runs.take(held)
        yield Fold(model, np.flatnonzero(held), fresh, model.check(fresh.points, {}))


def pooled(folds: list[Fold], column: Callable[[Fold], Floats]) -> float:
    return float(np.mean(np.concatenate([column(fold) for fold in folds])))


def relative_rmse(folds: list[Fold], name: str) -> float:
    spread = np.concatenate([fold.fresh.outputs[name] for fold in folds]).std()
    squares = pooled(folds, lambda f: (f.check.outputs[name].estimate.value - f.fresh.outputs[name]) ** 2)
    return float(squares**0.5 / spread)


def coverage(folds: list[Fold], name: str) -> float:
    def covered(fold: Fold) -> Floats:
        output, truth = fold.check.outputs[name], fold.fresh.outputs[name]
        return ((output.lower <= truth) & (truth <= output.upper)).astype(float)

    return pooled(folds, covered)
