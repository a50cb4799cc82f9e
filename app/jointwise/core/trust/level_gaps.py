"""Extra doubt between an input's few levels, such as a material between two known ones.

Cross-validation only ever tests at the levels, so it cannot see what happens between them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from jointwise.core.arrays import Floats, deviation, evenly_spaced
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import standardise
from jointwise.core.surrogates.protocol import Predictor
from jointwise.core.trust.factors import MAX_LEVELS, few_level_factors

# Midway, a monotone response could lie anywhere between its two ends: a uniform's deviation.
_MIDWAY = 12**-0.5
_PROBES = 60
_AT_A_LEVEL = 1e-6


@dataclass(frozen=True)
class LevelGaps:
    """For each factor, how much a request away from its levels may differ.

    `members` is (inputs, factors); `levels` is (most levels, inputs), standardised and padded with distant ones;
    `rates` (factors, levels, levels) is the deviation for each unit of distance from one level towards another.
    """

    names: tuple[str, ...]
    centre: Floats
    scale: Floats
    members: Floats
    levels: Floats
    rates: Floats

    @classmethod
    def fit(cls, points: Points, model: Predictor) -> Self | None:
        factors, spread = few_level_factors(points), deviation(points.numbers)
        if not factors:
            return None
        columns = [column for own, _ in factors for column in own]
        centre, scale = points.numbers[:, columns].mean(axis=0), spread[columns]
        members = np.array([[column in own for own, _ in factors] for column in columns], float)
        levels = np.full((MAX_LEVELS, len(columns)), 1e9)
        rates = np.zeros((len(factors), MAX_LEVELS, MAX_LEVELS))
        for index, (own, rows) in enumerate(factors):
            count, mine = len(rows), members[:, index] > 0
            levels[:count, mine] = placed = (points.numbers[rows][:, own] - centre[mine]) / scale[mine]
            values = []
            for row in rows:
                probes = points.take(evenly_spaced(len(points), _PROBES))
                probes.numbers[:, own] = points.numbers[row, own]
                values.append(model.value(probes))
            effects = np.sqrt(np.mean((np.array(values)[:, None] - values) ** 2, axis=2))
            apart = np.linalg.norm(placed[:, None] - placed, axis=2) + np.eye(count)
            # Each further level shows more of the curve.
            rates[index, :count, :count] = _MIDWAY / (count - 1) * effects / (apart / 2)
        return cls(tuple(points.number_names[column] for column in columns), centre, scale, members, levels, rates)

    def deviation(self, points: Points) -> Floats:
        x = standardise(points.numbers_of(self.names), self.centre, self.scale)
        squares = (x[:, None, :] - self.levels) ** 2 @ self.members
        order = squares.argsort(axis=1)
        rates = self.rates[np.arange(len(self.rates)), order[:, 0], order[:, 1]]
        nearest = squares.min(axis=1)
        return np.sqrt(np.sum(rates**2 * nearest, axis=1, where=nearest > _AT_A_LEVEL**2))

    def to_part(self) -> Part:
        arrays = {name: value for name, value in vars(self).items() if name != "names"}
        return Part("level_gaps", 1, {"names": self.names}, arrays)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("level_gaps", 1)
        return cls(tuple(part.settings["names"]), **part.arrays)
