"""Gaussian process regression: exact for the usual table, and sparse for a large one."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, cholesky, lapack

from jointwise.core.arrays import Floats, blocks, column, deviation, distances_to
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import InputScaling
from jointwise.core.surrogates import warps
from jointwise.core.surrogates.gp_evidence import Evidence, Fit, Form, Hyperparameters
from jointwise.core.surrogates.kernels import KERNELS
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate

MOST_EXACT_ROWS = 1500
_INDUCING_ROWS = 1000
_JITTER = 1e-10
_BLOCK_ENTRIES = 100_000


@dataclass(frozen=True)
class GaussianProcess(Surrogate):
    """`rows` are the inputs that it keeps, scaled to 0-1 by `low` and `span`; the output has its own two."""

    kind: ClassVar[str] = "gp"
    surer_of_own_rows: ClassVar[bool] = True
    cost: ClassVar[float] = 0.2
    form: ClassVar[Form] = Form()

    scaling: InputScaling
    low: Floats
    span: Floats
    output_low: float
    output_span: float
    kernels: tuple[str, ...]
    rows: Floats
    solved: Fit

    @classmethod
    def fit(cls, sample: Sample, fitting: Fitting) -> Self:
        scaling = InputScaling.fit(sample.points)
        x, y = scaling.apply(sample.points), sample.values
        low, span = x.min(axis=0), np.ptp(x, axis=0)
        unit = (x - low) / span
        output_span = float(np.ptp(y)) if deviation(y) else 0.0
        # A constant output has no span, so whatever stands in for it here is multiplied away.
        output = ((y - y.min()) / output_span).round(9) if output_span else np.arange(len(y)) % 2.0
        kept = np.arange(len(y))
        if len(y) > MOST_EXACT_ROWS:
            kept = np.random.default_rng(fitting.seed).permutation(len(y))[:_INDUCING_ROWS]
            kept[:2] = output.argmin(), output.argmax()
        solved = Evidence(cls.form, unit[kept], output[kept]).fit(fitting.pulse)
        model = cls(scaling, low, span, float(y.min()), output_span, cls.form.kernels, unit[kept], solved)
        return model if len(kept) == len(y) else model._fitted_to_all(unit, output, fitting)

    def _fitted_to_all(self, unit: Floats, output: Floats, fitting: Fitting) -> Self:
        """The kept rows become the inducing points of Snelson and Ghahramani's (2006) approximation."""
        hyper, count = self.solved.hyperparameters, len(self.rows)
        root = self._inverse_root(np.zeros(count))
        target = warps.warp(output, hyper.output_bend) - self.solved.mean
        gram, moments = np.eye(count), np.zeros(count)
        for rows in blocks(len(unit), 1000):
            fitting.pulse()
            features = blas.dtrmm(1.0, root, self._covariance(unit[rows]).T, lower=True).T
            missed = np.maximum(hyper.amplitudes.sum() - np.einsum("ij,ij->i", features, features), 0)
            spread = np.sqrt(missed + hyper.noise + _JITTER)
            features /= spread[:, None]
            gram += features.T @ features
            moments += (target[rows] / spread) @ features
        weights = root.T @ cho_solve(cho_factor(gram), moments)
        # For the uncertainty, each kept row stands for its share of all rows.
        noise = np.full(count, hyper.noise[0] * count / len(unit))
        return replace(self, solved=self.solved._replace(weights=weights, noise=noise))

    @cached_property
    def _distances_to_rows(self) -> Callable[[Floats], Floats]:
        return distances_to(self.solved.hyperparameters.positions(self.rows))

    @cached_property
    def _prior_variance(self) -> Floats:
        total: Floats = self.solved.hyperparameters.amplitudes.sum(axis=0)
        return total[..., 0] if total.ndim else total

    @cached_property
    def _roots(self) -> list[Floats]:
        """One for each model of a stack."""
        return [self._inverse_root(self.solved.noise)]

    def _inverse_root(self, noise: Floats) -> Floats:
        # The floor is far above rounding, so that a stored model factorises on any machine.
        floor = _JITTER * self.solved.hyperparameters.amplitudes.sum()
        covariance = self._covariance(self.rows) + np.diag(np.maximum(noise, floor))
        root: Floats = lapack.dtrtri(cholesky(covariance, lower=True), lower=True, overwrite_c=True)[0]
        return root

    def _covariance(self, unit: Floats) -> Floats:
        hyper = self.solved.hyperparameters
        squares = self._distances_to_rows(hyper.positions(unit))
        first, *others = (KERNELS[name](own, False)[0] for name, own in zip(self.kernels, squares, strict=True))
        for amplitude, values in zip(hyper.amplitudes[1:], others, strict=True):
            first += amplitude * values
        return first

    def _posterior(self, points: Points, with_variance: bool) -> Estimate:
        hyper, _, mean, variance, weights = self.solved
        unit = (self.scaling.apply(points) - self.low) / self.span
        warped, explained = np.zeros((2, *weights.shape[:-1], len(unit)))
        for rows in blocks(len(unit), _BLOCK_ENTRIES // weights.size):
            covariance = self._covariance(unit[rows])
            warped[..., rows] = mean + np.matvec(covariance, weights)
            if with_variance:
                each = zip(self._roots, covariance.reshape(-1, *covariance.shape[-2:]), strict=True)
                explained[..., rows] = np.array([_explained(root, own) for root, own in each])
        output, slope = warps.unwarp(warped, hyper.output_bend)
        spread = np.sqrt(variance * np.maximum(self._prior_variance - explained, 1e-14))
        return Estimate(self.output_low + self.output_span * output, self.output_span * slope * spread)

    def predict(self, points: Points) -> Estimate:
        return self._posterior(points, with_variance=True)

    def value(self, points: Points) -> Floats:
        return self._posterior(points, with_variance=False).value

    @property
    def likeness(self) -> Hashable:
        return self.kernels, self.scaling.likeness, self.rows.shape, self.low.tobytes(), self.span.tobytes()

    def stack(self, models: Sequence[Self], with_uncertainty: bool) -> Self:
        """Each array gains an axis of models, behind that of the kernels."""
        hypers, noises, means, variances, weights = zip(*(model.solved for model in models), strict=True)
        lengths, amplitudes, input_bends, output_bends, noise = map(np.array, zip(*hypers, strict=True))
        hyper = Hyperparameters(
            lengths.swapaxes(0, 1), amplitudes.T[..., None, None], input_bends[:, None], output_bends, noise
        )
        stacked = replace(
            self,
            output_low=column([model.output_low for model in models]),
            output_span=column([model.output_span for model in models]),
            rows=np.array([model.rows for model in models]),
            solved=Fit(hyper, np.array(noises), column(means), column(variances), np.array(weights)),
        )
        if with_uncertainty:
            vars(stacked)["_roots"] = [model._roots[0] for model in models]
        return stacked

    @property
    def rebuilt_bytes(self) -> int:
        return 8 * len(self.rows) ** 2

    def describe(self) -> dict[str, Any]:
        hyper, names = self.solved.hyperparameters, self.scaling.feature_names
        shares = hyper.amplitudes / hyper.amplitudes.sum()
        return {
            "kept_rows": len(self.rows),
            "kernels": [
                {"kernel": kernel, "variance_share": share, "length_scales": dict(zip(names, lengths, strict=True))}
                for kernel, share, lengths in zip(self.kernels, shares.tolist(), hyper.lengths.tolist(), strict=True)
            ],
            "input_bends": dict(zip(names, hyper.input_bends.tolist(), strict=True)),
            "output_bend": float(hyper.output_bend[0]),
        }

    def to_part(self) -> Part:
        hyper, noise, mean, variance, weights = self.solved
        settings = {
            "kernels": self.kernels,
            "output_low": self.output_low,
            "output_span": self.output_span,
            "mean": float(mean),
            "variance": variance,
        }
        arrays = {"low": self.low, "span": self.span, "rows": self.rows, "row_noise": noise, "weights": weights}
        return Part(GaussianProcess.kind, 1, settings, arrays | hyper._asdict(), {"scaling": self.scaling.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect(GaussianProcess.kind, 1)
        settings, arrays = part.settings, part.arrays
        hyper = Hyperparameters(*(arrays[name] for name in Hyperparameters._fields))
        return cls(
            InputScaling.from_part(part.children["scaling"]),
            arrays["low"],
            arrays["span"],
            settings["output_low"],
            settings["output_span"],
            tuple(settings["kernels"]),
            arrays["rows"],
            Fit(hyper, arrays["row_noise"], settings["mean"], settings["variance"], arrays["weights"]),
        )


def _explained(root: Floats, covariance: Floats) -> Floats:
    """For each row, the prior variance that the kept rows account for."""
    # The product with a matrix pays for its set-up only on several rows.
    if len(covariance) < 4:
        whitened = np.array([blas.dtrmv(root, row, lower=True) for row in covariance])
    else:
        whitened = blas.dtrmm(1.0, root, covariance.T, lower=True).T
    return np.vecdot(whitened, whitened)


class RobustProcess(GaussianProcess):
    """For tables with half-failed runs."""

    kind = "robust_gp"
    cost = 0.4
    form = Form(("matern_52",), warped=True, robust=True)


class TwoScaleProcess(GaussianProcess):
    """Two smooth parts with their own length scales: a trend and its detail, or effects that add up."""

    kind = "two_scale_gp"
    cost = 0.6
    form = Form(("gaussian", "gaussian"), warped=True)
