"""What a table must have before training starts."""

import numpy as np

from jointwise.contract.errors import InvalidInput
from jointwise.core.runs import Runs
from jointwise.core.surrogates import METHODS
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.training.recipe import Recipe

MIN_ROWS = 5
MIN_GROUPS = 3
MAX_COMBINATIONS = 500


def _rows_and_groups(runs: Runs, output: str) -> tuple[int, int]:
    usable = runs.usable(output)
    return int(usable.sum()), len(np.unique(runs.independent_groups()[usable]))


def enough_for(runs: Runs, output: str) -> bool:
    rows, groups = _rows_and_groups(runs, output)
    return rows >= MIN_ROWS and groups >= MIN_GROUPS


def require_enough(runs: Runs, recipe: Recipe) -> None:
    for name in runs.outputs:
        if not enough_for(runs, name):
            rows, groups = _rows_and_groups(runs, name)
            raise InvalidInput(
                f"Output '{name}' has a value in {rows} rows that did not fail, from {groups} distinct "
                f"settings or groups. Training needs at least {MIN_ROWS} rows from {MIN_GROUPS}; upload more."
            )
        if recipe.method in METHODS:
            METHODS[recipe.method].require_rows(runs.sample(name).take(runs.usable(name)), Fitting(recipe.options))
    if (count := len(runs.points.combinations(runs.points.category_names))) > MAX_COMBINATIONS:
        raise InvalidInput(
            f"The categories {', '.join(runs.points.category_names)} form {count} combinations; at most "
            f"{MAX_COMBINATIONS} can be trained. Check that none of them is an id or a number."
        )
