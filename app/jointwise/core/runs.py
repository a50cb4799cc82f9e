"""Simulations or tests, with what was measured on each."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, Labels, Mask
from jointwise.core.folds import merge_groups
from jointwise.core.parts import Part, columns_of, columns_part
from jointwise.core.points import Points
from jointwise.core.surrogates.protocol import Sample

_COLUMN_KINDS = ("outputs", "labels", "measures")


@dataclass(frozen=True)
class Runs:
    """An output is NaN where it was not measured. `failed` marks runs that broke down or broke a filter.

    Runs with equal `groups` ids stay together in cross-validation, as replicates always do. Runs `in_time`
    are a time series in the order given. `origins` (n, 2) gives each run's dataset and row.
    `labels` are the class outputs, "" where unknown, and `measures` the numbers that classes are derived from.
    """

    points: Points
    outputs: dict[str, Floats]
    failed: Mask
    groups: Ints | None = None
    in_time: bool = False
    origins: Ints | None = None
    labels: dict[str, Labels] = field(default_factory=dict)
    measures: dict[str, Floats] = field(default_factory=dict)

    @classmethod
    def passing(cls, points: Points, outputs: dict[str, Floats], groups: Ints | None = None) -> "Runs":
        return cls(points, outputs, np.zeros(len(points), dtype=bool), groups)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def _columns(self) -> list[dict[str, Any]]:
        return [self.outputs, self.labels, self.measures]

    def take(self, rows: Mask | Ints) -> "Runs":
        outputs, labels, measures = ({name: values[rows] for name, values in own.items()} for own in self._columns)
        groups, origins = (None if each is None else each[rows] for each in (self.groups, self.origins))
        return Runs(self.points.take(rows), outputs, self.failed[rows], groups, self.in_time, origins, labels, measures)

    def then(self, later: "Runs") -> "Runs":
        """Both sets, whose groups are taken to be different ones."""
        groups = origins = None
        if self.groups is not None and later.groups is not None:
            groups = np.concatenate([self.groups, later.groups + self.groups.max(initial=0) + 1])
        if self.origins is not None and later.origins is not None:
            origins = np.concatenate([self.origins, later.origins])
        outputs, labels, measures = (
            {name: np.concatenate([values, theirs[name]]) for name, values in ours.items()}
            for ours, theirs in zip(self._columns, later._columns, strict=True)
        )
        points, failed = self.points.then(later.points), np.concatenate([self.failed, later.failed])
        return Runs(points, outputs, failed, groups, self.in_time, origins, labels, measures)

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
        arrays = {"failed": self.failed, "groups": self.groups, "origins": self.origins}
        present = {name: array for name, array in arrays.items() if array is not None}
        columns = {kind: columns_part(own) for kind, own in zip(_COLUMN_KINDS, self._columns, strict=True)}
        return Part("runs", 1, {"in_time": self.in_time}, present, {"points": self.points.to_part(), **columns})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("runs", 1)
        columns: dict[str, Any] = {kind: columns_of(part.children[kind]) for kind in _COLUMN_KINDS}
        return cls(Points.from_part(part.children["points"]), **columns, **part.arrays, **part.settings)


def repeated_rows(runs: Runs, origins: Ints) -> Mask:
    """Rows that one of an earlier origin holds too, as when a grown table is uploaded again."""
    repeated = np.zeros(len(runs), dtype=bool)
    if origins[0] == origins[-1]:
        return repeated
    classes = [np.unique(labels, return_inverse=True)[1] for labels in runs.labels.values()]
    table = np.column_stack([runs.points.setting_ids(), runs.failed, *runs.outputs.values(), *classes]) + 0.0
    earlier: Counter[bytes] = Counter()
    for origin in np.unique(origins):
        own: Counter[bytes] = Counter()
        for row in np.flatnonzero(origins == origin):
            content = table[row].tobytes()
            own[content] += 1
            repeated[row] = own[content] <= earlier[content]
        earlier |= own
    return repeated
