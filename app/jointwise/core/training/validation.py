"""Cross-validating one output's method, and settling whether failed runs' values help it."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np

from jointwise.core.arrays import Floats, Ints, Mask
from jointwise.core.folds import splits
from jointwise.core.metrics import measurably_worse
from jointwise.core.surrogates.protocol import Estimate, Fitting, Predictor, Sample, Surrogate, predict_in_blocks
from jointwise.core.training.progress import Progress

Treatment = Literal["keep", "drop"] | None
# With few groups one split is mostly luck, so splits are repeated until about this many were held out.
_GROUPS_HELD_OUT = 75
_MOST_REPEATS = 5


@dataclass(frozen=True)
class Learner:
    """A way to fit a sample. `Surrogate` explains the last two fields."""

    kind: str
    fit: Callable[[Sample, Fitting], Predictor]
    cost: float
    surer_of_own_rows: bool

    @classmethod
    def of(cls, method: type[Surrogate]) -> "Learner":
        return cls(method.kind, method.fit, method.cost, method.surer_of_own_rows)


@dataclass(frozen=True)
class Design:
    """`folds` is (repeats, rows)."""

    sample: Sample
    failed: Mask
    folds: Ints
    treatments: list[Treatment]

    @classmethod
    def of(cls, sample: Sample, failed: Mask, fitting: Fitting) -> "Design":
        rows, wanted = len(failed), fitting.options.filtered_values
        # On a large table fewer folds tell as much, and each costs more.
        count = fitting.options.folds or (5 if rows <= 3000 else 3 if rows <= 20_000 else 2)
        repeats = 1 if sample.in_time else min(ceil(_GROUPS_HELD_OUT / len(np.unique(sample.groups))), _MOST_REPEATS)
        folds = [sample.folds(count, fitting.seed + repeat, ~failed) for repeat in range(repeats)]
        treatments: list[Treatment] = [None] if not failed.any() else ["keep", "drop"] if wanted == "auto" else [wanted]
        return cls(sample, failed, np.array(folds), treatments)

    @property
    def fits(self) -> int:
        """For each method and treatment."""
        return len(self.folds) * len(np.unique(self.folds))


@dataclass(frozen=True)
class Trial:
    """A method fitted to the `used` rows. `held_out` has every row's estimate, once for each repeat."""

    method: Learner
    treatment: Treatment
    used: Mask
    held_out: Estimate
    # (repeats, runs that did not fail)
    errors: Floats

    @property
    def squared_errors(self) -> Floats:
        squares: Floats = np.square(self.errors).mean(axis=0)
        return squares


def cross_validate(
    method: Learner, treatment: Treatment, design: Design, fitting: Fitting, progress: Progress
) -> Trial:
    sample, failed = design.sample, design.failed
    used = ~failed if treatment == "drop" else np.ones(len(failed), dtype=bool)
    pieces, rows = [], []
    for repeat, folds in enumerate(design.folds):
        for fitted, held in splits(folds):
            model = method.fit(sample.take(fitted & used), fitting)
            pieces.append(predict_in_blocks(model, sample.points.take(held)))
            rows.append(repeat * len(failed) + np.flatnonzero(held))
            progress.advance(method.cost)
    held_out = Estimate.join(pieces).take(np.argsort(np.concatenate(rows)))
    errors = held_out.value.reshape(design.folds.shape) - sample.values
    return Trial(method, treatment, used, held_out, errors[:, ~failed])


def settle_treatment(trials: list[Trial]) -> Trial:
    """Real values teach where the filter's edge lies, so they go only if they measurably harm the passing runs."""
    keep, drop = trials[0], trials[-1]
    return drop if measurably_worse(keep.squared_errors, drop.squared_errors, margin=0, standard_errors=1) else keep
