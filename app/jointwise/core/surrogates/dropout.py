"""The mean and variance of a network's output under dropout, in closed form and by sampling."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from jointwise.core.arrays import Floats, blocks
from jointwise.core.surrogates.network import Layer, dropout_mask, forward, normal_cdf

_BLOCK_ROWS = 128
# As arrays, which NumPy need not convert on every call.
_ONE, _HALF, _MINUS_HALF, _NORMAL_PEAK, _TINY = (
    np.array(number, np.float32) for number in (1, 0.5, -0.5, (2 * np.pi) ** -0.5, 1e-9)
)


class DropoutNetwork:
    """The layers may have a leading axis of networks, which are then asked together in closed form."""

    def __init__(self, layers: Sequence[Layer], rate: float) -> None:
        self.layers = layers
        self.rate = rate
        self._odds = np.array(rate / (1 - rate), np.float32)

    @classmethod
    def stack(cls, networks: Sequence[Self]) -> Self:
        layers = [
            Layer(np.array([own.weights for own in alike]), np.array([own.bias[None] for own in alike]))
            for alike in zip(*(network.layers for network in networks), strict=True)
        ]
        return cls(layers, networks[0].rate)

    @cached_property
    def _squared_weights(self) -> list[Floats]:
        return [np.square(weights) for weights, _ in self.layers]

    def closed_form(self, x: Floats, with_variance: bool = True) -> tuple[Floats, Floats]:
        x = x.astype(np.float32)
        # Blocks this small stay in the processor's cache.
        if len(x) <= _BLOCK_ROWS:
            return self._propagate(x, with_variance)
        means, variances = zip(
            *(self._propagate(x[rows], with_variance) for rows in blocks(len(x), _BLOCK_ROWS)), strict=True
        )
        return np.concatenate(means, axis=-1), np.concatenate(variances, axis=-1)

    def sampled(self, x: Floats, passes: int, seed: int) -> tuple[Floats, Floats]:
        """Every row meets the same masks, so its answer does not depend on its neighbours in a batch."""
        random = np.random.default_rng(seed)
        masks = [dropout_mask((passes, len(bias)), self.rate, random) for _, bias in self.layers[:-1]]
        mean, variance = np.empty((2, len(x)))
        for index, row in enumerate(x.astype(np.float32)):
            outputs = forward(self.layers, row[None], masks)
            mean[index], variance[index] = outputs.mean(dtype=float), outputs.var(dtype=float)
        return mean, variance

    def _propagate(self, mean: Floats, with_variance: bool) -> tuple[Floats, Floats]:
        """Carry moments forward, then weigh the noise each unit injects by its squared gradient.

        Carrying variances forward alone would drop the correlations between units.
        """
        slopes, injections = [], []
        variance: Floats | None = None
        for (weights, bias), squared in zip(self.layers[:-1], self._squared_weights, strict=False):
            z = mean @ weights
            z += bias
            if variance is None:
                mean = normal_cdf(z)
                mean *= z
                variance = injected = np.square(mean, out=z)
                injected *= self._odds
            else:
                spread = variance @ squared
                mean, slope, unexplained = _gelu_moments(z, spread)
                # injected = odds × (mean² + variance + unexplained) + unexplained
                variance = spread
                variance *= slope
                variance *= slope
                injected = mean * mean
                injected += variance
                injected += unexplained
                injected *= self._odds
                injected += unexplained
                variance += injected
                slopes.append(slope)
            injections.append(injected)
        weights, bias = self.layers[-1]
        mean, total = (mean @ weights + bias)[..., 0], (injections[-1] @ self._squared_weights[-1])[..., 0]
        gradient = weights.mT
        for index in reversed(range(len(slopes) if with_variance else 0)):
            slopes[index] *= gradient
            gradient = slopes[index] @ self.layers[index + 1].weights.mT
            injections[index] *= gradient
            total += np.vecdot(injections[index], gradient)
        return mean, total


def _gelu_moments(mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """For a normal input: GELU's expectation, its expected slope, and the variance that slope leaves.

    With s = 1 / (1 + variance), a = mean √s and lift = variance √s φ(a), they are mean Φ(a) + lift,
    Φ(a) + a φ(a) s, and the second-order Hermite term (lift (1 + (1 - a²) s))² / 2. `mean` is overwritten.
    """
    shrink = variance + _ONE
    np.divide(_ONE, shrink, out=shrink)
    lift = np.sqrt(shrink)
    a = mean * lift
    cdf = normal_cdf(a)
    bend = a * a
    density = bend * _MINUS_HALF
    np.exp(density, out=density)
    # Keeps the products below clear of slow subnormal numbers.
    density += _TINY
    density *= _NORMAL_PEAK
    lift *= variance
    lift *= density
    mean *= cdf
    mean += lift
    a *= density
    a *= shrink
    a += cdf
    np.subtract(_ONE, bend, out=bend)
    bend *= shrink
    bend += _ONE
    bend *= lift
    bend *= bend
    bend *= _HALF
    return mean, a, bend
