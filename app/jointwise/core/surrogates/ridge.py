"""Ridge regression read as a Bayesian linear model, which gives it an uncertainty."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import blas, cho_solve, cholesky, solve_triangular

from jointwise.core.arrays import Floats
from jointwise.core.parts import Part

_PENALTIES = np.logspace(-9, 3, 25)
_FEW_ROWS = 16


def with_intercept(x: Floats) -> Floats:
    return np.concatenate([np.ones((len(x), 1), x.dtype), x], axis=1)


def _solve(features: Floats, target: Floats, penalty: float | Floats) -> tuple[Floats, Floats]:
    gram = features.T @ features
    gram[np.diag_indices_from(gram)] += penalty
    factor = cholesky(gram, lower=True, check_finite=False)
    return cho_solve((factor, True), features.T @ target, check_finite=False), factor


def ridge_weights(features: Floats, target: Floats, penalty: float | Floats) -> Floats:
    return _solve(features, target, penalty)[0]


@dataclass(frozen=True)
class Ridge:
    """Weights (p,) whose covariance is `root @ root.T`; `root` is upper triangular."""

    weights: Floats
    root: Floats

    @classmethod
    def fit(cls, features: Floats, target: Floats, penalty: float | Floats) -> Self:
        weights, factor = _solve(features, target, penalty)
        root = solve_triangular(factor, np.eye(len(factor)), lower=True, check_finite=False).T
        used = len(weights) - np.sum(penalty * np.einsum("ij,ij->i", root, root))
        noise = np.sum((target - features @ weights) ** 2) / max(len(target) - used, 1)
        return cls(weights, np.ascontiguousarray(np.sqrt(noise) * root))

    @classmethod
    def fit_plane(cls, x: Floats, target: Floats) -> Self:
        """A plane over [1, x]: close to least squares with enough rows, and shrunk with too few."""
        count, width = x.shape
        left, singular, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
        centred = target - target.mean()
        kept = singular[:, None] ** 2 / (singular[:, None] ** 2 + _PENALTIES)
        residuals = centred[:, None] - left @ (kept * (left.T @ centred)[:, None])
        leverage = 1 / count + left**2 @ kept
        left_out_error = np.mean((residuals / np.maximum(1 - leverage, 1e-12)) ** 2, axis=0)
        if count >= 3 * (width + 1):
            # The noise variance as penalty is a unit prior on standardised slopes.
            penalty = max(left_out_error.min(), 1e-11 * count)
        else:
            penalty = _PENALTIES[left_out_error.argmin()]
        return cls.fit(with_intercept(x), target, np.r_[0.0, np.full(width, penalty)])

    def plus(self, correction: "Ridge") -> "Ridge":
        return Ridge(self.weights + correction.weights, correction.root)

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """The mean and its variance."""
        spread = features @ self.root
        return features @ self.weights, np.vecdot(spread, spread)

    def to_part(self) -> Part:
        return Part("ridge", 1, arrays={"weights": self.weights, "root": self.root})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("ridge", 1)
        return cls(part.arrays["weights"], part.arrays["root"])


def local_features(x: Floats, shares: Floats) -> Floats:
    """Each local plane's share of a row times [1, x], so that blending the planes is one product."""
    products = np.ascontiguousarray(shares.T)[:, None] * np.ascontiguousarray(with_intercept(x).T)
    return products.reshape(-1, len(x)).T


@dataclass(frozen=True)
class LocalPlanes:
    """Planes fitted together, as `local` corrections to one global `plane`."""

    plane: Ridge
    local: Ridge

    @property
    def weights(self) -> Floats:
        """(planes, 1 + inputs)."""
        return self.plane.weights + self.local.weights.reshape(-1, len(self.plane.weights))

    @cached_property
    def _single_root(self) -> Floats:
        return np.asfortranarray(self.local.root, np.float32)

    def predict(self, x: Floats, shares: Floats, well_conditioned: bool = False) -> tuple[Floats, Floats]:
        """Under a firm penalty, single precision will do for the variance, which is most of the work."""
        terms = with_intercept(x)
        mean, variance = self.plane.predict(terms)
        corrections = terms @ self.local.weights.reshape(-1, terms.shape[1]).T
        if well_conditioned and len(x) > _FEW_ROWS:
            features = local_features(x.astype(np.float32), shares.astype(np.float32))
            spread = blas.strmm(1.0, self._single_root, features, side=1, overwrite_b=True)
        else:
            spread = local_features(x, shares) @ self.local.root
        return mean + np.vecdot(shares, corrections), variance + np.einsum("ij,ij->i", spread, spread)

    def corrected(self, x: Floats, shares: Floats, target: Floats, penalty: float) -> "LocalPlanes":
        """Refitted to new rows, drawn towards the present planes. Further planes start as the global one."""
        features = local_features(x, shares)
        present = np.pad(self.local.weights, (0, features.shape[1] - len(self.local.weights)))
        errors = target - with_intercept(x) @ self.plane.weights - features @ present
        plane = Ridge.fit_plane(x, errors)
        local = Ridge.fit(features, errors - with_intercept(x) @ plane.weights, penalty)
        return LocalPlanes(self.plane.plus(plane), Ridge(present + local.weights, local.root))

    def to_part(self) -> Part:
        return Part("local_planes", 1, children={"plane": self.plane.to_part(), "local": self.local.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("local_planes", 1)
        return cls(Ridge.from_part(part.children["plane"]), Ridge.from_part(part.children["local"]))
