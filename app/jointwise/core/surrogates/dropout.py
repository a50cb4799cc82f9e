"""The mean and variance of a network's output under dropout, in closed form and by sampling."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from jointwise.core.arrays import Floats, blocks
from jointwise.core.surrogates.network import Layer, dropout_mask, forward, normal_cdf

_NORMAL_PEAK = (2 * np.pi) ** -0.5


class DropoutNetwork:
    def __init__(self, layers: Sequence[Layer], rate: float) -> None:
        self.layers = layers
        self.rate = rate

    @cached_property
    def _squared_weights(self) -> list[Floats]:
        return [np.square(weights) for weights, _ in self.layers]

    def closed_form(self, x: Floats) -> tuple[Floats, Floats]:
        mean, variance = np.empty((2, len(x)), dtype=np.float32)
        # Blocks this small stay in the processor's cache.
        for rows in blocks(len(x), 128):
            mean[rows], variance[rows] = self._propagate(x[rows].astype(np.float32))
        return mean, variance

    def sampled(self, x: Floats, passes: int, seed: int) -> tuple[Floats, Floats]:
        """Every row meets the same masks, so its answer does not depend on its neighbours in a batch."""
        random = np.random.default_rng(seed)
        masks = [dropout_mask((passes, len(bias)), self.rate, random) for _, bias in self.layers[:-1]]
        mean, variance = np.empty((2, len(x)))
        for index, row in enumerate(x.astype(np.float32)):
            outputs = forward(self.layers, row[None], masks)
            mean[index], variance[index] = outputs.mean(dtype=float), outputs.var(dtype=float)
        return mean, variance

    def _propagate(self, mean: Floats) -> tuple[Floats, Floats]:
        """Carry moments forward, then weigh the noise each unit injects by its squared gradient.

        Carrying variances forward alone would drop the correlations between units.
        """
        odds = self.rate / (1 - self.rate)
        slopes, injections = [], []
        variance: Floats | None = None
        for (weights, bias), squared in zip(self.layers[:-1], self._squared_weights, strict=False):
            z = mean @ weights + bias
            if variance is None:
                mean = z * normal_cdf(z)
                variance = injected = odds * mean * mean
            else:
                spread = variance @ squared
                mean, slope, unexplained = _gelu_moments(z, spread)
                variance = slope * slope * spread
                injected = odds * (mean * mean + variance + unexplained) + unexplained
                variance += injected
                slopes.append(slope)
            injections.append(injected)
        gradient = self.layers[-1].weights.T
        total = injections[-1] @ self._squared_weights[-1][:, 0]
        for index in reversed(range(len(slopes))):
            gradient = (gradient * slopes[index]) @ self.layers[index + 1].weights.T
            total += np.einsum("ij,ij->i", gradient * gradient, injections[index])
        return (mean @ self.layers[-1].weights + self.layers[-1].bias)[:, 0], total


def _gelu_moments(mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """For a normal input: GELU's expectation, its expected slope, and the variance that slope leaves.

    The last is the second-order Hermite term, (variance × expected curvature)² / 2.
    """
    shrink = 1 / (1 + variance)
    root = np.sqrt(shrink)
    a = mean * root
    a_squared = a * a
    cdf = normal_cdf(a)
    # The cap keeps the density and its square clear of slow subnormal numbers.
    density = _NORMAL_PEAK * np.exp(-0.5 * np.minimum(a_squared, 40))
    lift = variance * root * density
    bend = lift * (1 + (1 - a_squared) * shrink)
    return mean * cdf + lift, cdf + a * density * shrink, 0.5 * bend * bend
