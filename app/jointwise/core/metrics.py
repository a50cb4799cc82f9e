"""How well predictions match the truth."""

import numpy as np

from jointwise.contract.training import GOOD_MEMBERSHIP, Metrics
from jointwise.core.arrays import Floats, deviation
from jointwise.core.surrogates.protocol import Estimate

# Errors relative to a mean this small, in deviations, would say nothing.
_NEAR_ZERO_MEAN = 0.1


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def beyond_chance(excess: Floats, standard_errors: float) -> bool:
    """Whether paired differences are positive on average, by so many standard errors."""
    return bool(excess.mean() > standard_errors * excess.std() / np.sqrt(len(excess)))


def measurably_worse(squares: Floats, others: Floats, margin: float, standard_errors: float) -> bool:
    """Whether paired squared errors give an RMSE over the others' by both a share and so many standard errors."""
    if not len(squares):
        return False
    return bool(beyond_chance(squares - others, standard_errors) and squares.mean() > (1 + margin) ** 2 * others.mean())


def score(truth: Floats, estimate: Estimate, coverage: float | None) -> Metrics:
    if not len(truth):
        return Metrics(**dict.fromkeys(Metrics.model_fields))
    errors = estimate.value - truth
    spread, mean = float(deviation(truth)), float(truth.mean())
    me, mae = float(errors.mean()), float(np.abs(errors).mean())
    relative = abs(mean) > _NEAR_ZERO_MEAN * spread
    cop = None
    if spread:
        cop = float(np.corrcoef(truth, estimate.value)[0, 1] ** 2) if deviation(estimate.value) else 0.0
    return Metrics(
        r2=1 - (rmse(errors) / spread) ** 2 if spread else None,
        cop=cop,
        rmse=rmse(errors),
        me=me,
        mae=mae,
        me_percent=100 * me / mean if relative else None,
        mae_percent=100 * mae / abs(mean) if relative else None,
        max_error=float(np.abs(errors).max()),
        coverage=coverage,
        mean_max_membership=None if estimate.membership is None else float(estimate.membership.mean()),
    )


def judge(metrics: Metrics, threshold: float) -> tuple[bool, list[str]]:
    """Whether CoP and R² both pass the threshold, with warnings in words."""
    if metrics.rmse is None:
        return False, ["No row has a value to compare with."]
    if metrics.r2 is None or metrics.cop is None:
        return False, ["The output is constant: it has the same value in every row, so R² is undefined."]
    warnings = []
    sufficient = min(metrics.r2, metrics.cop) > threshold
    if not sufficient:
        warnings.append(
            f"R² is {metrics.r2:.3f} and CoP is {metrics.cop:.3f}; a sufficient model has both above "
            f"{threshold:g}. Rely on the interval, not the value."
        )
    if metrics.mean_max_membership is not None and metrics.mean_max_membership <= GOOD_MEMBERSHIP:
        warnings.append(
            f"Mean maximum membership is {metrics.mean_max_membership:.2f}: the classes represent these rows "
            f"poorly. It should be above {GOOD_MEMBERSHIP}."
        )
    return sufficient, warnings
