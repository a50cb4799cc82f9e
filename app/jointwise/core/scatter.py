"""Measurement scatter: the deviation of repeated results at one setting."""

import numpy as np

from jointwise.core.surrogates.gp import GaussianProcess
from jointwise.core.surrogates.protocol import Fitting, Sample

_LEAST_FREEDOM = 10


def replicate_scatter(sample: Sample) -> float | None:
    """None with too few replicates."""
    settings = sample.points.setting_ids()
    freedom = len(settings) - len(np.unique(settings))
    if freedom < _LEAST_FREEDOM:
        return None
    means = np.bincount(settings, sample.values) / np.bincount(settings)
    return float(np.sqrt(np.sum((sample.values - means[settings]) ** 2) / freedom))


def scatter_of(sample: Sample) -> float | None:
    """From replicates, or else as the noise that a Gaussian process finds. None with too few rows for either."""
    if len(sample.values) <= _LEAST_FREEDOM:
        return None
    if (scatter := replicate_scatter(sample)) is not None:
        return scatter
    process = GaussianProcess.fit(sample, Fitting())
    return process.output_span * float(np.sqrt(process.solved.variance * process.solved.hyperparameters.noise[0]))
