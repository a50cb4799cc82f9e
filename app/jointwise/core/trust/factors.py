"""Inputs that were set to a few levels only."""

from typing import NamedTuple

import numpy as np

from jointwise.core.arrays import deviation
from jointwise.core.points import Points

MAX_LEVELS = 7


class Factor(NamedTuple):
    """One input, or several that only vary together, as a material's descriptors do; and a row at each level."""

    columns: list[int]
    rows: list[int]


def few_level_factors(points: Points) -> list[Factor]:
    factors: dict[bytes, Factor] = {}
    spread = deviation(points.numbers)
    for column in np.flatnonzero(spread).tolist():
        rounded = (points.numbers[:, column] / spread[column]).round(7)
        _, first_rows, level = np.unique(rounded, return_index=True, return_inverse=True)
        # Values that hardly repeat are a sample, not levels.
        if len(first_rows) <= min(MAX_LEVELS, len(points) // 2):
            factors.setdefault(first_rows[level].tobytes(), Factor([], first_rows.tolist())).columns.append(column)
    return list(factors.values())
