"""Fitting a Gaussian process's hyperparameters by their posterior, with damped Newton steps.

The curvature is the average information matrix (Gilmour, Thompson and Cullis, Biometrics 51, 1995). It costs
little more than the gradient, and needs a fraction of the steps that a quasi-Newton method takes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from jointwise.core.arrays import Floats, squared_distances
from jointwise.core.surrogates import warps
from jointwise.core.surrogates.kernels import KERNELS

# A range of 0-1 spans about this many standard deviations.
_RANGE = 3.5
_FIRST_LENGTH = 3.0
_MOST_STEPS = 40
_REWEIGHTINGS = 2
_STEPS_AFTER_REWEIGHTING = 3
_SMALL_GAIN = 0.1
_LONGEST_STEP = 1.5
_STUDENT_DEGREES = 4


@dataclass(frozen=True)
class Form:
    """The kernels are summed, each with its own length scales. `robust` gives outlying rows more noise."""

    kernels: tuple[str, ...] = ("matern_52",)
    warped: bool = False
    robust: bool = False


class Hyperparameters(NamedTuple):
    """`lengths` is (kernels, inputs). `amplitudes` and `noise` are variances relative to the first kernel's."""

    lengths: Floats
    amplitudes: Floats
    input_bends: Floats
    output_bend: Floats
    noise: Floats

    def positions(self, unit: Floats) -> Floats:
        """(kernels, rows, inputs): where rows lie for each kernel, in length scales."""
        return _RANGE * (warps.warp(unit, self.input_bends) - 0.5) / self.lengths[..., None, :]


class Fit(NamedTuple):
    """`noise` has an entry for each row. `weights` solve the rows' system for the warped output less `mean`."""

    hyperparameters: Hyperparameters
    noise: Floats
    mean: float
    variance: float
    weights: Floats


class _Point(NamedTuple):
    theta: Floats
    loss: float
    fit: Fit
    target: Floats
    factor: Floats
    kernels: list[tuple[Floats, Floats, Floats]]


class Evidence:
    """The negative log posterior for inputs and an output scaled to 0-1, the signal variance profiled out."""

    def __init__(self, form: Form, unit: Floats, output: Floats) -> None:
        self._form, self._unit, self._output = form, unit, output
        self._inflation: Floats = np.ones(len(unit))
        kernels, inputs = len(form.kernels), unit.shape[1]
        bends = int(form.warped)
        # For each block of theta: its size, the prior's mean and deviation, and its bounds.
        blocks = [
            (inputs, np.log(_FIRST_LENGTH), 1.5, -3, 8),
            ((kernels - 1) * inputs, np.log(_FIRST_LENGTH / 2), 1.5, -3, 8),
            (kernels - 1, -3, 4, -20, 5),
            (bends * inputs, 0, 1.5, -7, 7),
            (bends, 0, 2, -6, 6),
            (1, np.log(1e-2), 10, np.log(1e-12), 5),
        ]
        sizes = [block[0] for block in blocks]
        self._prior, deviations, self._low, self._high = np.repeat(np.array(blocks)[:, 1:], sizes, axis=0).T
        self._precision = deviations**-2.0
        self._cuts = np.cumsum(sizes)[1:-1]

    def fit(self, pulse: Callable[[], None]) -> Fit:
        point = self._descend(self.start(), _MOST_STEPS, pulse)
        for _ in range(_REWEIGHTINGS * self._form.robust):
            self._reweigh(point)
            point = self._descend(self.at(point.theta) or self.start(), _STEPS_AFTER_REWEIGHTING, pulse)
        return point.fit

    def start(self) -> _Point:
        point = self.at(self._prior)
        assert point, "the prior's noise makes the matrix positive definite"
        return point

    def at(self, theta: Floats) -> _Point | None:
        """None where the covariance is not positive definite in floating point."""
        lengths, amplitudes, input_bends, output_bend, noise = np.split(theta, self._cuts)
        count, inputs = self._unit.shape
        if not self._form.warped:
            input_bends, output_bend = np.zeros(inputs), np.zeros(1)
        hyper = Hyperparameters(
            np.exp(lengths).reshape(len(self._form.kernels), inputs),
            np.exp(np.append(0, amplitudes)),
            input_bends,
            output_bend,
            np.exp(noise),
        )
        kernels = []
        for name, z in zip(self._form.kernels, hyper.positions(self._unit), strict=True):
            values, slopes = KERNELS[name](squared_distances(z, z), True)
            assert slopes is not None
            kernels.append((z, values, slopes))
        covariance = kernels[0][1].copy()
        for amplitude, (_, values, _) in zip(hyper.amplitudes[1:], kernels[1:], strict=True):
            covariance += amplitude * values
        row_noise = hyper.noise * self._inflation
        covariance.flat[:: count + 1] += row_noise
        factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            return None
        warped = warps.warp(self._output, output_bend)
        target = warped - warped.mean()
        weights = lapack.dpotrs(factor, target, lower=True)[0]
        variance = float(target @ weights) / count
        loss = count / 2 * np.log(variance) + np.log(factor.diagonal()).sum()
        loss += self._precision @ (theta - self._prior) ** 2 / 2
        if self._form.warped:
            loss -= warps.log_slope(self._output, output_bend)[0]
        return _Point(theta, loss, Fit(hyper, row_noise, warped.mean(), variance, weights), target, factor, kernels)

    def slope_and_curvature(self, point: _Point) -> tuple[Floats, Floats]:
        """For each parameter, from tr(K⁻¹ dK) and from dK times the weights."""
        hyper, noise, _, variance, weights = point.fit
        lower = _inverse(point.factor)
        inverse = lower + lower.T
        inverse.flat[:: len(inverse) + 1] = lower.diagonal()
        inputs = self._unit.shape[1]
        by_bend = _RANGE * warps.warp_by_bend(self._unit, hyper.input_bends) if self._form.warped else None
        of_lengths, of_amplitudes, of_bends = [], [], []
        for (z, values, slopes), amplitude, lengths in zip(point.kernels, hyper.amplitudes, hyper.lengths, strict=True):
            moves = [-z] if by_bend is None else [-z, by_bend / lengths]
            effects = amplitude * _effect_of_moving(z, np.hstack(moves), slopes, inverse, weights)
            of_lengths.append(effects[:, :inputs])
            of_bends.append(effects[:, inputs:])
            if len(of_lengths) > 1:
                of_amplitudes.append(amplitude * np.append(np.vdot(inverse, values), values @ weights))
        columns = [*of_lengths, *of_amplitudes, np.sum(of_bends, axis=0)]
        if self._form.warped:
            # Bending the output acts on the loss as this change of the covariance would.
            shift = warps.warp_by_bend(self._output, hyper.output_bend)
            columns.append(-2 * np.append(warps.log_slope(self._output, hyper.output_bend)[1], shift - shift.mean()))
        columns.append(np.append(lower.diagonal() @ noise, noise * weights))
        stacked = np.column_stack(columns)
        traces, products = stacked[0], stacked[1:]
        along = weights @ products
        slope = (traces - along / variance) / 2 + self._precision * (point.theta - self._prior)
        whitened = blas.dtrsm(1.0, point.factor, products, lower=True)
        information = whitened.T @ whitened - np.outer(along, along) / (variance * len(weights))
        return slope, information / (2 * variance) + np.diag(self._precision)

    def _descend(self, point: _Point, steps: int, pulse: Callable[[], None]) -> _Point:
        damping = 1.0
        for _ in range(steps):
            pulse()
            slope, curvature = self.slope_and_curvature(point)
            free = ~(((point.theta <= self._low) & (slope > 0)) | ((point.theta >= self._high) & (slope < 0)))
            scales, axes = np.linalg.eigh(curvature[np.ix_(free, free)])
            pull = axes.T @ slope[free]
            while True:
                while np.abs(move := axes @ (pull / (np.abs(scales) + damping))).max(initial=0) > _LONGEST_STEP:
                    damping *= 2
                promised = pull @ (pull / (np.abs(scales) + damping))
                if promised < _SMALL_GAIN:
                    return point
                theta = point.theta.copy()
                theta[free] -= move
                trial = self.at(np.clip(theta, self._low, self._high))
                if trial and trial.loss < point.loss:
                    break
                damping = max(4 * damping, 1.0)
            gain, point = point.loss - trial.loss, trial
            if gain < _SMALL_GAIN:
                break
            damping = max(damping / 4, 0.01) if gain > promised / 4 else 2 * damping
        return point

    def _reweigh(self, point: _Point) -> None:
        """Give each row the noise that a Student's t would, judged by its residual when left out."""
        hyper, noise, _, variance, weights = point.fit
        precision = _inverse(point.factor).diagonal()
        usual = np.maximum(1 / precision - noise, 0) + hyper.noise
        surprise = (weights / precision) ** 2 / (variance * usual)
        self._inflation = 1 + np.maximum(surprise - 1, 0) / (_STUDENT_DEGREES + 1) * usual / hyper.noise


def _inverse(factor: Floats) -> Floats:
    """Its lower triangle."""
    lower: Floats = lapack.dpotri(factor, lower=True)[0]
    return lower


def _effect_of_moving(z: Floats, moves: Floats, slopes: Floats, inverse: Floats, weights: Floats) -> Floats:
    """For each column of `moves`, which shifts one input of every row: tr(K⁻¹ dK), then dK times the weights.

    dK is 2 × slopes × (z - z') × (move - move'). Multiplied out, it never has to be formed.
    """
    count, inputs = z.shape
    repeats = moves.shape[1] // max(inputs, 1)
    tiled = np.tile(z, repeats)
    summed = (inverse * slopes) @ np.column_stack([np.ones(count), z])
    traces = 4 * np.sum(moves * np.tile(z * summed[:, :1] - summed[:, 1:], repeats), axis=0)
    spread = slopes @ (weights[:, None] * np.column_stack([np.ones(count), z, moves, tiled * moves]))
    of_ones, of_z, of_moves, of_both = np.split(spread, np.cumsum([1, inputs, moves.shape[1]]), axis=1)
    return np.vstack(
        [traces, 2 * (tiled * moves * of_ones - tiled * of_moves - moves * np.tile(of_z, repeats) + of_both)]
    )
