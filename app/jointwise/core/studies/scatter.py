"""Scatter of the inputs around a setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from scipy.special import ndtr, ndtri

from jointwise.contract.errors import InvalidInput
from jointwise.contract.studies import Correlation, Spread
from jointwise.core.arrays import Floats
from jointwise.core.points import Points


def sobol_points(dimensions: int, count: int, seed: int) -> Floats:
    if not dimensions:
        return np.empty((count, 0))
    return scipy.stats.qmc.Sobol(dimensions, rng=seed).random_base2(int(np.ceil(np.log2(count))))[:count]


@dataclass(frozen=True)
class Scatter:
    """`offsets` (samples, names) are added to a setting."""

    names: list[str]
    offsets: Floats

    @classmethod
    def drawn(cls, spreads: Mapping[str, Spread], correlations: Sequence[Correlation], count: int, seed: int) -> Self:
        """Through a Gaussian copula, from a scrambled Sobol sequence."""
        names, matrix = list(spreads), np.eye(len(spreads))
        for correlation in correlations:
            if len(set(correlation.between) & spreads.keys()) != 2:
                raise InvalidInput(
                    f"correlations: {' and '.join(correlation.between)} must be two inputs that scatter."
                )
            first, second = (names.index(name) for name in correlation.between)
            matrix[first, second] = matrix[second, first] = correlation.r
        sizes, axes = np.linalg.eigh(matrix)
        if sizes.min(initial=0) < -1e-9:
            raise InvalidInput("The correlations contradict each other: no scatter can have them all.")
        normal = ndtri(sobol_points(len(names), count, seed).clip(1e-12, 1 - 1e-12))
        normal = normal @ (axes * np.sqrt(np.maximum(sizes, 0))) @ axes.T
        uniform = np.array([spread.distribution == "uniform" for spread in spreads.values()], dtype=bool)
        standard = np.where(uniform, 12**0.5 * (ndtr(normal) - 0.5), normal)
        return cls(names, standard * [spread.deviation for spread in spreads.values()])

    def around(self, settings: Points) -> Points:
        """Every sample of the first setting, then of the next."""
        points = settings.take(np.repeat(np.arange(len(settings)), len(self.offsets)))
        points.numbers[:, [points.number_names.index(name) for name in self.names]] += np.tile(
            self.offsets, (len(settings), 1)
        )
        return points
