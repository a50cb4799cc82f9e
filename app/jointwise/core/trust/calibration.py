"""Normalised conformal prediction: held-out residuals become an interval and a probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np
from scipy.optimize import minimize

from jointwise.core.arrays import Floats, Ints, column, deviation, evenly_spaced
from jointwise.core.folds import group_weights, splits
from jointwise.core.parts import Part
from jointwise.core.surrogates.protocol import Estimate

_KNOTS = 600
# In groups' worth of evidence: how firmly the scale is held to a constant.
_PRIOR_STRENGTH = 20.0
# A scale is a mean absolute error, which for a normal error is this many deviations.
_NORMAL_MEAN_SIZE = (2 / np.pi) ** 0.5
_TAIL_STEPS = np.arange(1.0, 25.0)


def groups_needed(confidence: float) -> int:
    """With n groups the largest residual bounds a new one with probability n / (n + 1)."""
    return ceil(confidence / (1 - confidence) - 1e-9)


@dataclass(frozen=True)
class ResidualScale:
    """The size of error to expect: log-linear in the model's uncertainty and in the predicted value.

    Both features are held to what training saw. Uncertainty beyond that is added at its face value.
    """

    size: float
    weights: Floats
    centre: Floats
    low: Floats
    high: Floats

    @classmethod
    def fit(cls, estimate: Estimate, residuals: Floats, weights: Floats) -> Self:
        size = float(np.average(np.abs(residuals), weights=weights))
        features = _features(estimate).T
        low, high = np.quantile(features, [0.02, 0.98], axis=0)
        features = np.clip(features, low, high)
        centre = np.average(features, axis=0, weights=weights)
        if not size:
            return cls(0.0, np.zeros(2), centre, low, high)
        unit = np.array([1.0, float(deviation(features[:, 1])) or 1.0])
        x = np.column_stack([np.ones(len(features)), (features - centre) / unit])
        penalty = _PRIOR_STRENGTH * np.array([0.0, 0.1, 1.0])

        def laplace_loss(theta: Floats) -> tuple[float, Floats]:
            ratio = np.abs(residuals) / size * np.exp(-x @ theta)
            loss = weights @ (ratio + x @ theta) + penalty @ theta**2 / 2
            return loss / weights.sum(), (x.T @ (weights * (1 - ratio)) + penalty * theta) / weights.sum()

        theta = minimize(laplace_loss, np.zeros(3), jac=True, bounds=[(-5, 5), (0, 1), (-1, 1)]).x
        return cls(size * float(np.exp(theta[0])), theta[1:] / unit, centre, low, high)

    @classmethod
    def stack(cls, scales: Sequence[Self]) -> Self:
        """For estimates (outputs, rows)."""
        arrays = (np.array([getattr(own, name) for own in scales]).T for name in ("weights", "centre", "low", "high"))
        return cls(column([own.size for own in scales]), *arrays)

    @cached_property
    def _over_rows(self) -> tuple[Floats, ...]:
        weights, centre, low, high = (own[..., None] for own in (self.weights, self.centre, self.low, self.high))
        return weights, centre, low, high, np.exp(2 * high[0])

    def __call__(self, estimate: Estimate) -> Floats:
        weights, centre, low, high, most_variance = self._over_rows
        terms = (np.minimum(np.maximum(_features(estimate), low), high) - centre) * weights
        usual = self.size * np.exp(terms[0] + terms[1])
        excess = np.maximum(np.square(estimate.uncertainty) - most_variance, 0.0)
        return np.sqrt(usual * usual + _NORMAL_MEAN_SIZE**2 * excess)


def _features(estimate: Estimate) -> Floats:
    return np.array([np.log(estimate.uncertainty + 1e-300), estimate.value])


@dataclass(frozen=True)
class Calibration:
    """The distribution of (truth - value) / scale: `levels[i]` of it lies below `scores[i]`."""

    scale: ResidualScale
    scores: Floats
    levels: Floats
    groups: int

    @classmethod
    def fit(cls, held_out: Estimate, truth: Floats, groups: Ints, spent: float = 0.0) -> Self:
        """`spent` groups' worth of evidence is discounted, and less where there are few groups."""
        residuals, weights = truth - held_out.value, group_weights(groups)
        scale = ResidualScale.fit(held_out, residuals, weights)
        scores = np.abs(residuals) / scale(held_out) if scale.size else np.zeros(len(truth))
        order = np.argsort(scores)
        count = round(weights.sum())
        # Counting a new group among the old is what makes the coverage hold for few groups.
        within = np.cumsum(weights[order]) / (count + 1 + min(spent, count / 20))
        knots = evenly_spaced(len(order), _KNOTS)
        scores, within = scores[order][knots], within[knots]
        return cls(scale, np.r_[-scores[::-1], scores], np.r_[1 - within[::-1], 1 + within] / 2, count)

    @staticmethod
    def widened(scale: Floats, deviation: Floats) -> Floats:
        """With a further, independent error."""
        return np.hypot(scale, _NORMAL_MEAN_SIZE * deviation)

    def supports(self, confidence: float) -> bool:
        return self.groups >= groups_needed(confidence)

    def reach(self, confidence: float) -> Floats:
        """An interval's two ends, in scales from the value. NaN where the rows cannot support the confidence level."""
        if not self.supports(confidence):
            return np.full(2, np.nan)
        return np.interp([(1 - confidence) / 2, (1 + confidence) / 2], self.levels, self.scores)

    def interval(self, value: Floats, scale: Floats, confidence: float) -> tuple[Floats, Floats]:
        low, high = self.reach(confidence)
        return value + low * scale, value + high * scale

    def probability(self, value: Floats, scale: Floats, low: Floats, high: Floats) -> Floats:
        """That the truth lies within the bounds, which may be infinite."""
        within: Floats = probabilities([self], value[None], scale[None], np.array([[low], [high]]))[0]
        return within

    @cached_property
    def spread(self) -> float:
        """The scores' standard deviation, winsorised at 1% on each side."""
        return float(np.interp(np.linspace(0, 1, 1001).clip(0.01, 0.99), self.levels, self.scores).std())

    @cached_property
    def _with_tails(self) -> tuple[Floats, Floats]:
        """Beyond the largest residual seen, the remaining probability decays exponentially."""
        reach = _TAIL_STEPS * max(self.scores[-1] / np.log(self.groups + 1), 1)
        decay = np.r_[np.exp(-_TAIL_STEPS[:-1]), 0]
        scores = np.r_[self.scores[0] - reach[::-1], self.scores, self.scores[-1] + reach]
        return scores, np.r_[self.levels[0] * decay[::-1], self.levels, 1 - (1 - self.levels[-1]) * decay]

    def to_part(self) -> Part:
        scale = self.scale
        arrays = {"weights": scale.weights, "centre": scale.centre, "low": scale.low, "high": scale.high}
        return Part(
            "calibration",
            1,
            {"groups": self.groups},
            {"scores": self.scores, "levels": self.levels},
            {"scale": Part("residual_scale", 1, {"size": scale.size}, arrays)},
        )

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("calibration", 1)
        scale = part.children["scale"]
        scale.expect("residual_scale", 1)
        return cls(ResidualScale(**scale.settings, **scale.arrays), **part.arrays, **part.settings)


def probabilities(calibrations: Sequence[Calibration], value: Floats, scale: Floats, bounds: Floats) -> Floats:
    """Of several outputs at once: `bounds` is (low and high, ..., outputs, rows)."""
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        below = (bounds - value) / scale
    for index, own in enumerate(calibrations):
        if own.scale.size:
            below[..., index, :] = np.interp(below[..., index, :], *own._with_tails)
        else:
            below[..., index, :] = value[index] < bounds[0, ..., index, :], value[index] <= bounds[1, ..., index, :]
    return np.maximum(below[1] - below[0], 0.0)


def held_out_coverage(held_out: Estimate, truth: Floats, groups: Ints, folds: Ints, confidence: float) -> float | None:
    """Each fold is checked against intervals calibrated on the others. None if they cannot support it."""
    covered = []
    for others, own in splits(folds):
        calibration = Calibration.fit(held_out.take(others), truth[others], groups[others])
        if calibration.supports(confidence):
            estimate = held_out.take(own)
            lower, upper = calibration.interval(estimate.value, calibration.scale(estimate), confidence)
            covered.append((lower <= truth[own]) & (truth[own] <= upper))
    return float(np.concatenate(covered).mean()) if covered else None
