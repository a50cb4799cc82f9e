"""Weighing `auto`'s members by their held-out errors (stacking; Breiman, 1996)."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from jointwise.core.arrays import Floats
from jointwise.core.folds import splits
from jointwise.core.surrogates.blend import mix
from jointwise.core.surrogates.protocol import Estimate
from jointwise.core.training.validation import Design, Trial

# In rows' worth of evidence: how firmly weights are drawn towards an even share.
_EVENNESS = 10.0
# A member with less gains nothing measurable, and costs serving time.
_LEAST_WEIGHT = 0.1


class Choice(NamedTuple):
    """The members to fit, the one that gives the uncertainty first."""

    members: list[Trial]
    weights: Floats
    held_out: Estimate
    blended: bool = True


def choose(trials: list[Trial], design: Design) -> Choice:
    """The held-out estimate weighs each fold by the other folds alone, so that choosing flatters no metric."""
    repeats = len(design.folds)
    values = np.array([trial.held_out.value for trial in trials])
    errors = values - np.tile(design.sample.values, repeats)
    passing = np.tile(~design.failed, repeats)
    weights = _weights(errors[:, passing], repeats)
    guides = [index for index, trial in enumerate(trials) if trial.method.surer_of_own_rows]
    guide = min(guides, key=lambda index: (-weights[index], trials[index].squared_errors.mean()))
    value, uncertainty = np.empty((2, values.shape[1]))
    for others, own in splits(np.tile(design.folds[0], repeats)):
        fold_weights = _weights(errors[:, others & passing], repeats)
        value[own], uncertainty[own], _ = mix(values[:, own], fold_weights, trials[guide].held_out.uncertainty[own])
    kept = [guide, *(index for index in np.flatnonzero(weights).tolist() if index != guide)]
    return Choice([trials[index] for index in kept], weights[kept], Estimate(value, uncertainty))


def _weights(errors: Floats, repeats: int) -> Floats:
    """Non-negative, summing to 1, from errors (members, rows)."""
    sizes = np.sqrt(np.mean(errors**2, axis=1))
    if not sizes.min():
        return np.eye(len(sizes))[sizes.argmin()].astype(float)
    system = np.vstack([errors.T / repeats**0.5, np.diag(_EVENNESS**0.5 * sizes)]) / sizes.min()
    weights, active = np.zeros(len(sizes)), np.ones(len(sizes), dtype=bool)
    while True:
        # Scaling this solution to sum to 1 solves the problem with that sum as a constraint.
        solution = nnls(
            np.vstack([system[:, active], np.ones(active.sum())]), np.eye(1, len(system) + 1, len(system))[0]
        )[0]
        weights[active] = solution / solution.sum()
        if weights[active].min() >= _LEAST_WEIGHT:
            return weights
        weakest = np.flatnonzero(active)[weights[active].argmin()]
        weights[weakest], active[weakest] = 0, False
