"""Training one output: its surrogate, calibration, uncertainty threshold and card."""

from typing import NamedTuple

import numpy as np

from jointwise.contract.training import OutputCard
from jointwise.core.arrays import Floats, deviation, evenly_spaced
from jointwise.core.metrics import judge, score
from jointwise.core.model import OutputModel
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.training.progress import Progress
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.validation import Design, select
from jointwise.core.trust.calibration import Calibration, groups_needed, held_out_coverage

_THRESHOLD_SAMPLE = 2000


class TrainedOutput(NamedTuple):
    """`residuals` are held-out truth minus prediction for the design's rows, NaN where one was not fitted."""

    model: OutputModel
    card: OutputCard
    residuals: Floats


def planned_work(design: Design, recipe: Recipe) -> float:
    costs = [method.cost for method in recipe.methods]
    return design.fits * sum(costs) + max(costs)


def train_output(design: Design, recipe: Recipe, grouping: str, progress: Progress) -> TrainedOutput:
    """`grouping` says in words which rows share a group."""
    fitting = Fitting(recipe.options, recipe.seed, progress.pulse)
    trial, candidates = select(recipe.methods, design, fitting, progress)
    fitted = design.sample.take(trial.used)
    surrogate = trial.method.fit(fitted, fitting)
    progress.advance(max(method.cost for method in recipe.methods))

    repeats, fold_count = len(design.folds), len(np.unique(design.folds))
    truth, groups = np.tile(fitted.values, repeats), np.tile(fitted.groups, repeats)
    folds = np.tile(design.folds[0, trial.used], repeats)
    held_out = trial.held_out.take(np.tile(trial.used, repeats))
    own = surrogate.predict(fitted.points.take(evenly_spaced(len(fitted.values), _THRESHOLD_SAMPLE)))
    # An exact fit leaves only rounding noise, which must not ask for simulations.
    threshold = max(float(np.quantile(own.uncertainty, 0.95)), 1e-6 * float(deviation(fitted.values)))
    if surrogate.surer_of_own_rows:
        # Such an uncertainty falls with the root of the row count, and the folds' models had fewer rows.
        held_out = held_out._replace(uncertainty=held_out.uncertainty * (1 - 1 / fold_count) ** 0.5)
        threshold = max(threshold, float(np.quantile(held_out.uncertainty, 0.95)))
    calibration = Calibration.fit(held_out, truth, groups)

    metrics = score(truth, held_out, held_out_coverage(held_out, truth, groups, folds, recipe.confidence))
    sufficient, warnings = judge(metrics, recipe.sufficiency)
    if not calibration.supports(recipe.confidence):
        warnings.append(
            f"{calibration.groups} distinct settings or groups cannot support {recipe.confidence:g} confidence, "
            f"which needs {groups_needed(recipe.confidence)}. Every limit on this output is not_decidable."
        )
    details = surrogate.describe()
    repeated = f", dealt {repeats} times" if repeats > 1 else ""
    card = OutputCard(
        method=surrogate.kind,
        rows=len(fitted.values),
        sufficient=sufficient,
        warnings=warnings,
        metrics=metrics,
        folds=f"{fold_count} shuffled folds of {calibration.groups} groups{repeated}: {grouping} stay together.",
        uncertainty_threshold=threshold,
        candidates=candidates,
        rules=details.pop("rules", None),
        details=details,
    )
    residuals = design.sample.values - trial.held_out.value[: len(trial.used)]
    return TrainedOutput(OutputModel(surrogate, calibration, threshold), card, np.where(trial.used, residuals, np.nan))
