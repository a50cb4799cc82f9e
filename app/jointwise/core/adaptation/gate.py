"""Whether a candidate may go live by itself."""

import numpy as np

from jointwise.contract.training import Metrics
from jointwise.core.arrays import Floats, deviation
from jointwise.core.metrics import measurably_worse, rmse
from jointwise.core.training.requirements import MIN_ROWS

# A parent with an R² above the first has shown that the output can be predicted; the candidate then needs the second.
_PREDICTABLE, _BEATS_THE_MEAN = 0.3, 0.1


def objections(
    truth: Floats, before: Floats, after: Floats, old: list[tuple[Floats, Floats]], parents_own: Metrics
) -> list[str]:
    """`before` and `after` are the parent's and the candidate's residuals on new runs that neither was fitted to."""
    said = []
    if measurably_worse(after**2, before**2, margin=0.02, standard_errors=1):
        said.append(f"worse than its parent on the new rows (RMSE {rmse(after):.3g} against {rmse(before):.3g})")
    for was, now in old:
        known = ~np.isnan(was) & ~np.isnan(now)
        # Noise alone moves a cross-validated error by some percent, but does not double it.
        if measurably_worse(now[known] ** 2, was[known] ** 2, margin=0.05, standard_errors=2) or (
            measurably_worse(now[known] ** 2, was[known] ** 2, margin=1, standard_errors=0)
        ):
            said.append(f"has not kept the old domain (RMSE {rmse(now[known]):.3g} against {rmse(was[known]):.3g})")
    # A line that repeats one setting shows only scatter, which nothing can predict.
    settings_differ = len(truth) >= MIN_ROWS and np.std(truth - before) > (parents_own.rmse or 0)
    if settings_differ and deviation(truth) and (parents_own.r2 or 0) > _PREDICTABLE:
        r2 = 1 - (rmse(after) / float(deviation(truth))) ** 2
        if r2 < _BEATS_THE_MEAN:
            said.append(f"no better than the mean on the new rows (R² {r2:.2f})")
    return said
