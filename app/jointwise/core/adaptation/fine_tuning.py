"""The papers' adaptations: recalibrating a model, and training it further from its own parameters."""

from dataclasses import replace

import numpy as np

from jointwise.contract.adaptation import Recommendation
from jointwise.contract.training import Metrics
from jointwise.core.arrays import Floats, deviation
from jointwise.core.metrics import score
from jointwise.core.surrogates.anfis import Anfis
from jointwise.core.surrogates.blend import Blend
from jointwise.core.surrogates.fuzzy import Fuzzy
from jointwise.core.surrogates.gp import GaussianProcess
from jointwise.core.surrogates.linear import Linear
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.protocol import Estimate, Fitting, Predictor, Sample
from jointwise.core.surrogates.transferred import Corrected, Scaled

# The prior's deviation of a base's slope around 1.
_SLOPE_FREEDOM = 0.5


def recommend(metrics: Metrics, threshold: float) -> Recommendation:
    """From a model's figures on new data."""
    if metrics.r2 is None or metrics.cop is None:
        return "recalibrate" if metrics.rmse else "reuse"
    if metrics.cop <= threshold:
        return "fine_tune"
    return "reuse" if metrics.r2 > threshold else "recalibrate"


def scaled_to(base: Predictor, sample: Sample, predicted: Floats) -> Scaled:
    """Least squares, with the slope drawn towards 1 where the rows say little about it."""
    x, errors = predicted - predicted.mean(), sample.values - predicted
    errors = errors - errors.mean()
    slope = 1.0
    if deviation(predicted):
        noise = (errors @ errors - (x @ errors) ** 2 / (x @ x)) / max(len(x) - 2, 1)
        slope += float(x @ errors / (x @ x + noise / _SLOPE_FREEDOM**2))
    return Scaled(base, slope, float(sample.values.mean() - slope * predicted.mean()))


def recalibrated(base: Predictor, threshold: float, sample: Sample, fitting: Fitting) -> Predictor:
    """Shifted by the mean error, and scaled too where the shift is not enough."""
    predicted = base.value(sample.points)
    shift = float(np.mean(sample.values - predicted))
    r2 = score(sample.values, Estimate(predicted + shift, predicted), None).r2
    return Scaled(base, 1.0, shift) if r2 is None or r2 > threshold else scaled_to(base, sample, predicted)


def with_discrepancy(base: Predictor, sample: Sample, fitting: Fitting) -> Predictor:
    """The scaled base, plus a Gaussian process on what is left (Kennedy and O'Hagan, 2000)."""
    predicted = base.value(sample.points)
    scaled = scaled_to(base, sample, predicted)
    left = replace(sample, values=sample.values - scaled.slope * predicted - scaled.shift)
    return replace(scaled, discrepancy=GaussianProcess.fit(left, fitting))


def tunable_part(base: Predictor) -> Neural | Fuzzy | Anfis | Linear | None:
    """The model itself, or the network within it."""
    if isinstance(base, Corrected):
        return tunable_part(base.base)
    if isinstance(base, Blend):
        return next((member for member in base.members.values() if isinstance(member, Neural)), None)
    return base if isinstance(base, Neural | Fuzzy | Anfis | Linear) and base.scaling.scale else None


def fine_tuned(base: Predictor, sample: Sample, fitting: Fitting) -> Predictor:
    """Processes and blends have no weights to train further, so they learn a discrepancy instead."""
    part = None if isinstance(base, Blend) else tunable_part(base)
    return part.tuned(sample, fitting) if part else with_discrepancy(base, sample, fitting)
