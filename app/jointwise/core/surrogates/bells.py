"""A grid of generalised bells, 1 / (1 + |(x - c) / a|^2b), and the firing strength of its rules."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from scipy.special import expit

from jointwise.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Bells:
    """`shape` is (3, inputs, bells): the centres c, then log a, then log b."""

    shape: Floats

    @classmethod
    def spread_over(cls, x: Floats, count: int) -> Self:
        """Jang's start: evenly from end to end, neighbours crossing at one half."""
        centres = np.linspace(x.min(axis=0), x.max(axis=0), count).T
        half_widths = np.ptp(x, axis=0)[:, None] / (2 * (count - 1)) + np.zeros(count)
        return cls(np.array([centres, np.log(half_widths), np.full_like(centres, np.log(2))]))

    @cached_property
    def grid(self) -> Ints:
        """(rules, inputs): which bell of each input a rule uses."""
        _, inputs, count = self.shape.shape
        return np.array(list(product(range(count), repeat=inputs)), dtype=np.intp)

    @cached_property
    def uses(self) -> Floats:
        """(rules, inputs × bells), 1 where a rule uses a bell."""
        return np.eye(self.shape.shape[2])[self.grid].reshape(len(self.grid), -1)

    def _exponents(self, x: Floats) -> tuple[Floats, Floats]:
        """x - c, and log |(x - c) / a|^2b. In logarithms, no rule's strength underflows however far x lies."""
        centres, log_widths, log_slopes = self.shape
        offsets = x[:, :, None] - centres
        offsets[offsets == 0] = 1e-12
        return offsets, 2 * np.exp(log_slopes) * (np.log(np.abs(offsets)) - log_widths)

    def shares(self, x: Floats) -> Floats:
        """(n, rules): the product of each rule's memberships, normalised."""
        strength = -np.logaddexp(0, self._exponents(x)[1]).reshape(len(x), -1) @ self.uses.T
        strength = np.exp(np.maximum(strength - strength.max(axis=1, keepdims=True), -200))
        shares: Floats = strength / strength.sum(axis=1, keepdims=True)
        return shares

    def jacobian(self, x: Floats, shares: Floats, consequents: Floats) -> Floats:
        """Of the output by `shape`, flattened, given each rule's consequent at each row."""
        offsets, exponents = self._exponents(x)
        departures = consequents - np.sum(shares * consequents, axis=1, keepdims=True)
        by_exponent = -((shares * departures) @ self.uses).reshape(offsets.shape) * expit(exponents)
        steepness = 2 * np.exp(self.shape[2])
        columns = [-by_exponent * steepness / offsets, -by_exponent * steepness, by_exponent * exponents]
        return np.stack(columns, axis=1).reshape(len(x), -1)
