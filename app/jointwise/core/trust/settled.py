"""Settings that have been run on the model's own advice, so that they stop asking for themselves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from jointwise.core.arrays import Floats, Mask, blocks, squared_distances
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.scaling import InputScaling

_MOST_RUNS = 2000
# In deviations: what rounding a setting for a simulation's input file may change.
_SAME_SETTING = 0.01


@dataclass(frozen=True)
class Settled:
    scaling: InputScaling
    runs: Runs

    @classmethod
    def of(cls, runs: Runs, domain_points: Points) -> Self:
        return cls(InputScaling.fit(domain_points.then(runs.points)), runs.take(np.arange(len(runs))[-_MOST_RUNS:]))

    @cached_property
    def _placed(self) -> Floats:
        return self.scaling.apply(self.runs.points)

    @cached_property
    def _known(self) -> Floats:
        """For each run: whether it failed, then whether it settles each output."""
        failed, measured = self.runs.failed, [~np.isnan(values) for values in self.runs.outputs.values()]
        measured += [labels != "" for labels in self.runs.labels.values()]
        return np.column_stack([failed, *(failed | own for own in measured)]) * 1.0

    def at(self, points: Points) -> tuple[Mask, dict[str, Mask]]:
        """Which of the points have failed when run, and at which each output is known."""
        x, known = self.scaling.apply(points), np.empty((len(points), self._known.shape[1]), dtype=bool)
        for rows in blocks(len(x), 256):
            known[rows] = (squared_distances(x[rows], self._placed) < _SAME_SETTING**2) @ self._known > 0
        return known[:, 0], dict(zip([*self.runs.outputs, *self.runs.labels], known[:, 1:].T, strict=True))

    def to_part(self) -> Part:
        return Part("settled", 1, children={"scaling": self.scaling.to_part(), "runs": self.runs.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("settled", 1)
        return cls(InputScaling.from_part(part.children["scaling"]), Runs.from_part(part.children["runs"]))
