"""Choosing one output's method, and whether failed runs' values help it, by cross-validation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from jointwise.contract.training import Candidate
from jointwise.core.arrays import Ints, Mask
from jointwise.core.folds import splits
from jointwise.core.metrics import rmse
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate
from jointwise.core.training.progress import Progress

Treatment = Literal["keep", "drop"] | None


@dataclass(frozen=True)
class Trial:
    """A method fitted to the `used` rows, with a held-out estimate for every row."""

    method: type[Surrogate]
    treatment: Treatment
    used: Mask
    held_out: Estimate


def treatments(failed: Mask, fitting: Fitting) -> list[Treatment]:
    """What may be done with the values of failed runs."""
    if not failed.any():
        return [None]
    wanted = fitting.options.filtered_values
    return ["keep", "drop"] if wanted == "auto" else [wanted]


def select(
    methods: list[type[Surrogate]],
    sample: Sample,
    failed: Mask,
    folds: Ints,
    fitting: Fitting,
    progress: Progress,
) -> tuple[Trial, list[Candidate]]:
    def squared_errors(trial: Trial) -> np.ndarray:
        return np.square(trial.held_out.value - sample.values)[~failed]

    def cross_validate(method: type[Surrogate], treatment: Treatment) -> Trial:
        used = ~failed if treatment == "drop" else np.ones(len(failed), dtype=bool)
        pieces, rows = [], []
        for fitted, held in splits(folds):
            pieces.append(method.fit(sample.take(fitted & used), fitting).predict(sample.points.take(held)))
            rows.append(np.flatnonzero(held))
            progress.advance(method.cost)
        return Trial(method, treatment, used, Estimate.join(pieces).take(np.argsort(np.concatenate(rows))))

    tried, finalists = [], []
    for method in methods:
        trials = [cross_validate(method, treatment) for treatment in treatments(failed, fitting)]
        tried += trials
        # Real values teach where the filter's edge lies, so they go only if they measurably harm.
        harm = squared_errors(trials[0]) - squared_errors(trials[-1])
        finalists.append(trials[-1] if harm.mean() > harm.std() / np.sqrt(len(harm)) else trials[0])
    best = min(finalists, key=lambda trial: squared_errors(trial).mean())
    candidates = [
        Candidate(
            method=trial.method.kind,
            filtered_values=trial.treatment,
            rmse=rmse((trial.held_out.value - sample.values)[~failed]),
            chosen=trial is best,
        )
        for trial in tried
    ]
    return best, candidates
