"""Simulations or tests, with what was measured on each."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, Mask
from jointwise.core.folds import merge_groups
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.surrogates.protocol import Sample


@dataclass(frozen=True)
class Runs:
    """An output is NaN where it was not measured. `failed` marks runs that broke down or broke a filter.

    Runs with equal `groups` ids stay together in cross-validation, as replicates always do. Runs `in_time`
    are a time series in the order given. `origins` (n, 2) gives each run's dataset and row.
    """

    points: Points
    outputs: dict[str, Floats]
    failed: Mask
    groups: Ints | None = None
    in_time: bool = False
    origins: Ints | None = None

    @classmethod
    def passing(cls, points: Points, outputs: dict[str, Floats], groups: Ints | None = None) -> "Runs":
        return cls(points, outputs, np.zeros(len(points), dtype=bool), groups)

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Mask | Ints) -> "Runs":
        outputs = {name: values[rows] for name, values in self.outputs.items()}
        groups, origins = (None if each is None else each[rows] for each in (self.groups, self.origins))
        return Runs(self.points.take(rows), outputs, self.failed[rows], groups, self.in_time, origins)

    def then(self, later: "Runs") -> "Runs":
        """Both sets, whose groups are taken to be different ones."""
        groups = origins = None
        if self.groups is not None and later.groups is not None:
            groups = np.concatenate([self.groups, later.groups + self.groups.max(initial=0) + 1])
        if self.origins is not None and later.origins is not None:
            origins = np.concatenate([self.origins, later.origins])
        outputs = {name: np.concatenate([values, later.outputs[name]]) for name, values in self.outputs.items()}
        failed = np.concatenate([self.failed, later.failed])
        return replace(
            self, points=self.points.then(later.points), outputs=outputs, failed=failed, groups=groups, origins=origins
        )

    def independent_groups(self) -> Ints:
        return self._independent_groups

    @cached_property
    def _independent_groups(self) -> Ints:
        settings = self.points.setting_ids()
        return settings if self.groups is None else merge_groups(settings, self.groups)

    def usable(self, output: str) -> Mask:
        """The runs that did not fail and measured it."""
        return ~np.isnan(self.outputs[output]) & ~self.failed

    def sample(self, output: str) -> Sample:
        """Of every run, measured or not."""
        return Sample(self.points, self.outputs[output], self.independent_groups(), self.in_time)

    def to_part(self) -> Part:
        arrays = {
            "outputs": np.column_stack(list(self.outputs.values())),
            "failed": self.failed,
            "groups": self.groups,
            "origins": self.origins,
        }
        present = {name: array for name, array in arrays.items() if array is not None}
        settings = {"outputs": list(self.outputs), "in_time": self.in_time}
        return Part("runs", 1, settings, present, {"points": self.points.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("runs", 1)
        return cls(
            Points.from_part(part.children["points"]),
            dict(zip(part.settings["outputs"], part.arrays["outputs"].T, strict=True)),
            part.arrays["failed"],
            part.arrays.get("groups"),
            part.settings["in_time"],
            part.arrays.get("origins"),
        )


def repeated_rows(runs: Runs, origins: Ints) -> Mask:
    """Rows that one of an earlier origin holds too, as when a grown table is uploaded again."""
    repeated = np.zeros(len(runs), dtype=bool)
    if origins[0] == origins[-1]:
        return repeated
    table = np.column_stack([runs.points.setting_ids(), runs.failed, *runs.outputs.values()]) + 0.0
    earlier: Counter[bytes] = Counter()
    for origin in np.unique(origins):
        own: Counter[bytes] = Counter()
        for row in np.flatnonzero(origins == origin):
            content = table[row].tobytes()
            own[content] += 1
            repeated[row] = own[content] <= earlier[content]
        earlier |= own
    return repeated
