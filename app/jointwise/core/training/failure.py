"""Learning where runs fail."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.neural_network import MLPClassifier

from jointwise.contract.training import FailureCard
from jointwise.core.arrays import Floats, Ints, Mask, evenly_spaced
from jointwise.core.folds import assign_folds, splits
from jointwise.core.points import Points
from jointwise.core.scaling import InputScaling
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.trust.failure import FailureModel, LogOdds

HIGHEST_THRESHOLD = 0.2
_FAILED_LET_THROUGH = 0.01
_PASSING_LET_THROUGH = 0.65
_INFORMATIVE_AUC = 0.75
_HIDDEN_UNITS = 24
_MOST_ROWS = 10_000

Learner = Callable[[Floats, Mask], LogOdds]


def fit_failure_model(points: Points, failed: Mask, groups: Ints, fitting: Fitting) -> tuple[FailureModel, FailureCard]:
    failed_runs = int(failed.sum())
    # Thinning within each kind keeps the rate, and keeps a lone failure.
    rows = np.argsort(~failed, kind="stable")[evenly_spaced(len(failed), _MOST_ROWS)]
    scaling = InputScaling.fit(points)
    x, failed = scaling.apply(points.take(rows)), failed[rows]
    folds = assign_folds(groups[rows], fitting.options.folds or 5, fitting.seed, failed)
    learners: list[Learner] = [partial(_logistic, stretch) for stretch in (0.03**0.5, 1.0, 10.0)]
    learners += [partial(_network, penalty, fitting.seed) for penalty in (1.0, 0.1)]
    trials = []
    for learner in learners:
        held_out = np.empty(len(x))
        for fitted, held in splits(folds):
            fitting.pulse()
            held_out[held] = _learn(learner, x[fitted], failed[fitted])(x[held])
        slope, shift = _platt(held_out, failed)
        probability = expit(slope * held_out + shift)
        trials.append((log_loss(failed, probability), learner, slope, shift, probability))
    _, learner, slope, shift, probability = min(trials, key=lambda trial: trial[0])
    raw = _learn(learner, x, failed)
    log_odds = replace(raw, bias=slope * raw.bias + shift, linear=slope * raw.linear, outer=slope * raw.outer)
    auc = float(roc_auc_score(failed, probability))
    threshold = _threshold(probability, failed) if auc > _INFORMATIVE_AUC else HIGHEST_THRESHOLD
    card = FailureCard(
        failed_runs=failed_runs,
        threshold=threshold,
        auc=auc,
        failed_let_through=float(np.mean(probability[failed] <= threshold)),
        passing_let_through=float(np.mean(probability[~failed] <= threshold)),
    )
    return FailureModel(scaling, log_odds, threshold), card


def _threshold(held_out: Floats, failed: Mask) -> float:
    """Low enough to stop nearly all failed runs, as long as most passing ones still get through."""
    stops_failed = np.quantile(held_out[failed], _FAILED_LET_THROUGH)
    keeps_passing = np.quantile(held_out[~failed], _PASSING_LET_THROUGH)
    return min(HIGHEST_THRESHOLD, max(float(stops_failed), float(keeps_passing)))


def _learn(learner: Learner, x: Floats, failed: Mask) -> LogOdds:
    if failed.all() or not failed.any() or not x.shape[1]:
        return _plane(logit((failed.sum() + 0.5) / (len(failed) + 1)), np.zeros(x.shape[1]))
    with warnings.catch_warnings():
        # Held-out log loss judges each fit, converged or not.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return learner(x, failed)


def _plane(bias: float, linear: Floats) -> LogOdds:
    return LogOdds(np.array([bias]), linear, np.zeros((len(linear), 0)), np.zeros(0), np.zeros(0))


def _logistic(stretch: float, x: Floats, failed: Mask) -> LogOdds:
    """Stretching the inputs weakens the penalty, whose own parameter scikit-learn 1.10 renamed."""
    fitted = LogisticRegression(max_iter=300).fit(x * stretch, failed)
    return _plane(fitted.intercept_[0], fitted.coef_[0] * stretch)


def _network(penalty: float, seed: int, x: Floats, failed: Mask) -> LogOdds:
    fitted = MLPClassifier(
        (_HIDDEN_UNITS,), activation="tanh", solver="lbfgs", alpha=penalty, max_iter=200, random_state=seed
    ).fit(x, failed)
    (hidden, outer), (offsets, bias) = fitted.coefs_, fitted.intercepts_
    return LogOdds(bias, np.zeros(x.shape[1]), hidden, offsets, outer[:, 0])


def _platt(held_out: Floats, failed: Mask) -> tuple[float, float]:
    """A slope and shift that make log-odds honest. With few failures they stay near 1 and 0."""

    def loss(theta: Floats) -> float:
        z = theta[0] * held_out + theta[1]
        return float(np.sum(np.logaddexp(0, z) - failed * z) + 2 * (theta[0] - 1) ** 2 + theta[1] ** 2 / 2)

    slope, shift = minimize(loss, np.array([1.0, 0.0]), bounds=[(0.05, 2), (None, None)]).x
    return float(slope), float(shift)
