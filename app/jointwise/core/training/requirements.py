"""What a table must have before training starts."""

import numpy as np

from jointwise.contract.errors import InvalidInput
from jointwise.core.arrays import Ints
from jointwise.core.runs import Runs
from jointwise.core.surrogates.protocol import Fitting, Sample
from jointwise.core.training.recipe import Recipe

MIN_ROWS = 5
MIN_GROUPS = 3
MAX_COMBINATIONS = 500


def require_enough(runs: Runs, groups: Ints, recipe: Recipe) -> None:
    for name, values in runs.outputs.items():
        usable = ~np.isnan(values) & ~runs.failed
        rows, independent = usable.sum(), len(np.unique(groups[usable]))
        if rows < MIN_ROWS or independent < MIN_GROUPS:
            raise InvalidInput(
                f"Output '{name}' has a value in {rows} rows that did not fail, from {independent} distinct "
                f"settings or groups. Training needs at least {MIN_ROWS} rows from {MIN_GROUPS}; upload more."
            )
        for method in recipe.methods:
            method.require_rows(Sample(runs.points, values, groups).take(usable), Fitting(recipe.options))
    if (count := len(runs.points.combinations(runs.points.category_names))) > MAX_COMBINATIONS:
        raise InvalidInput(
            f"The categories {', '.join(runs.points.category_names)} form {count} combinations; at most "
            f"{MAX_COMBINATIONS} can be trained. Check that none of them is an id or a number."
        )
