"""Extra doubt between an input's few levels, such as a material between two known ones.

Cross-validation only ever tests at the levels, so it cannot see what happens between them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from jointwise.core.arrays import Floats, evenly_spaced
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.surrogates.protocol import Predictor
from jointwise.core.trust.factors import Factors, Position

# Midway, a monotone response could lie anywhere between its two ends: a uniform's deviation.
_MIDWAY = 12**-0.5
_PROBES = 60


@dataclass(frozen=True)
class LevelGaps:
    """`rates` (factors, levels, levels) is the deviation for each unit of distance from one level towards another."""

    factors: Factors
    rates: Floats

    @classmethod
    def fit(cls, points: Points, model: Predictor) -> Self | None:
        if (factors := Factors.find(points)) is None:
            return None
        columns = np.array([points.number_names.index(name) for name in factors.names])
        rates = []
        for index, apart in enumerate(factors.apart):
            values = []
            for level in factors.levels:
                probes = points.take(evenly_spaced(len(points), _PROBES))
                probes.numbers[:, columns[factors.factor == index]] = level[factors.factor == index]
                values.append(model.value(probes))
            effects = np.sqrt(np.mean((np.array(values)[:, None] - values) ** 2, axis=2))
            # A gap that is a smaller part of the range hides less of the curve.
            rates.append(2 * _MIDWAY * effects / apart.max())
        return cls(factors, np.array(rates))

    def deviation(self, position: Position) -> Floats:
        doubts = self.factors.between(position, self.rates) * position.distance
        return np.sqrt(np.vecdot(doubts, doubts))

    def to_part(self) -> Part:
        return Part("level_gaps", 1, arrays={"rates": self.rates}, children={"factors": self.factors.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("level_gaps", 1)
        return cls(Factors.from_part(part.children["factors"]), part.arrays["rates"])
