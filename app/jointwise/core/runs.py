"""Simulations or tests, with what was measured on each."""

from dataclasses import dataclass

import numpy as np

from jointwise.core.arrays import Floats, Ints, Mask
from jointwise.core.folds import merge_groups
from jointwise.core.points import Points


@dataclass(frozen=True)
class Runs:
    """An output is NaN where it was not measured. `failed` marks runs that broke down or broke a filter.

    Runs with equal `groups` ids stay together in cross-validation, as replicates always do. Runs `in_time`
    are a time series in the order given.
    """

    points: Points
    outputs: dict[str, Floats]
    failed: Mask
    groups: Ints | None = None
    in_time: bool = False

    @classmethod
    def passing(cls, points: Points, outputs: dict[str, Floats], groups: Ints | None = None) -> "Runs":
        return cls(points, outputs, np.zeros(len(points), dtype=bool), groups)

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Mask | Ints) -> "Runs":
        outputs = {name: values[rows] for name, values in self.outputs.items()}
        groups = None if self.groups is None else self.groups[rows]
        return Runs(self.points.take(rows), outputs, self.failed[rows], groups, self.in_time)

    def independent_groups(self) -> Ints:
        settings = self.points.setting_ids()
        return settings if self.groups is None else merge_groups(settings, self.groups)
