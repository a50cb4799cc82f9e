"""Cross-validating one output's method, and settling whether failed runs' values help it."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np

from jointwise.contract.training import Candidate
from jointwise.core.arrays import Floats, Ints, Mask
from jointwise.core.folds import assign_folds, splits
from jointwise.core.metrics import rmse
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate
from jointwise.core.training.progress import Progress

Treatment = Literal["keep", "drop"] | None
# With few groups one split is mostly luck, so splits are repeated until about this many were held out.
_GROUPS_HELD_OUT = 75
_MOST_REPEATS = 5


@dataclass(frozen=True)
class Design:
    """`folds` is (repeats, rows)."""

    sample: Sample
    failed: Mask
    folds: Ints
    treatments: list[Treatment]

    @classmethod
    def of(cls, sample: Sample, failed: Mask, fitting: Fitting) -> "Design":
        repeats = min(ceil(_GROUPS_HELD_OUT / len(np.unique(sample.groups))), _MOST_REPEATS)
        count, wanted = fitting.options.folds, fitting.options.filtered_values
        folds = [assign_folds(sample.groups, count, fitting.seed + repeat, ~failed) for repeat in range(repeats)]
        treatments: list[Treatment] = [None] if not failed.any() else ["keep", "drop"] if wanted == "auto" else [wanted]
        return cls(sample, failed, np.array(folds), treatments)

    @property
    def fits(self) -> int:
        """For each method."""
        return len(self.treatments) * len(self.folds) * len(np.unique(self.folds))


@dataclass(frozen=True)
class Trial:
    """A method fitted to the `used` rows. `held_out` has every row's estimate, once for each repeat."""

    method: type[Surrogate]
    treatment: Treatment
    used: Mask
    held_out: Estimate
    # For each run that did not fail, its mean squared error over the repeats.
    squared_errors: Floats


def cross_validate(
    method: type[Surrogate], treatment: Treatment, design: Design, fitting: Fitting, progress: Progress
) -> Trial:
    sample, failed = design.sample, design.failed
    used = ~failed if treatment == "drop" else np.ones(len(failed), dtype=bool)
    pieces, rows = [], []
    for repeat, folds in enumerate(design.folds):
        for fitted, held in splits(folds):
            pieces.append(method.fit(sample.take(fitted & used), fitting).predict(sample.points.take(held)))
            rows.append(repeat * len(failed) + np.flatnonzero(held))
            progress.advance(method.cost)
    held_out = Estimate.join(pieces).take(np.argsort(np.concatenate(rows)))
    squared_errors = np.square(held_out.value.reshape(design.folds.shape) - sample.values).mean(axis=0)
    return Trial(method, treatment, used, held_out, squared_errors[~failed])


def select(
    methods: list[type[Surrogate]], design: Design, fitting: Fitting, progress: Progress
) -> tuple[Trial, list[Candidate]]:
    tried, finalists = [], []
    for method in methods:
        trials = [cross_validate(method, treatment, design, fitting, progress) for treatment in design.treatments]
        tried += trials
        # Real values teach where the filter's edge lies, so they go only if they measurably harm.
        harm = trials[0].squared_errors - trials[-1].squared_errors
        finalists.append(trials[-1] if harm.mean() > harm.std() / np.sqrt(len(harm)) else trials[0])
    best = min(finalists, key=lambda trial: trial.squared_errors.mean())
    candidates = [
        Candidate(
            method=trial.method.kind,
            filtered_values=trial.treatment,
            rmse=rmse(np.sqrt(trial.squared_errors)),
            chosen=trial is best,
        )
        for trial in tried
    ]
    return best, candidates
