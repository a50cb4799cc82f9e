"""Training one output: its model, calibration, uncertainty threshold and card."""

from typing import NamedTuple

import numpy as np

from jointwise.contract.training import Candidate, OutputCard
from jointwise.core.arrays import Floats, deviation, evenly_spaced
from jointwise.core.metrics import judge, rmse, score
from jointwise.core.outputs import OutputModel
from jointwise.core.scatter import replicate_scatter
from jointwise.core.surrogates.blend import Blend
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample
from jointwise.core.training.blending import Choice
from jointwise.core.training.contest import Contest
from jointwise.core.training.progress import Progress
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.validation import Design, Trial, cross_validate, settle_treatment
from jointwise.core.trust.calibration import Calibration, groups_needed, held_out_coverage

_THRESHOLD_SAMPLE = 1000


class TrainedOutput(NamedTuple):
    """`residuals` are held-out truth minus prediction for the design's rows, NaN where one was not fitted.

    `held_out` has the fitted rows' estimates.
    """

    model: OutputModel
    card: OutputCard
    residuals: Floats
    held_out: Estimate


def train_output(design: Design, contest: Contest, recipe: Recipe, grouping: str, progress: Progress) -> TrainedOutput:
    """`grouping` says in words which rows share a group."""
    fitting = Fitting(recipe.options, recipe.seed, progress.pulse)
    first, *others = contest.learners
    tried = [cross_validate(first, treatment, design, fitting, progress) for treatment in design.treatments]
    settled = settle_treatment(tried)
    further = [cross_validate(learner, settled.treatment, design, fitting, progress) for learner in others]
    choice = contest.decide([settled, *further], design)
    guide = choice.members[0]
    fitted = design.sample.take(guide.used)
    members = {trial.method.kind: trial.method.fit(fitted, fitting) for trial in choice.members}
    predictor = Blend(members, choice.weights) if choice.blended else members[guide.method.kind]
    progress.advance(sum(learner.cost for learner in contest.learners))

    repeats, fold_count = len(design.folds), len(np.unique(design.folds))
    truth, groups = np.tile(fitted.values, repeats), np.tile(fitted.groups, repeats)
    folds = np.tile(design.folds[0, guide.used], repeats)
    held_out = choice.held_out.take(np.tile(guide.used, repeats))
    scatter, scatter_basis = _scatter(fitted, truth, held_out, guide.method.surer_of_own_rows)
    own = predictor.predict(fitted.points.take(evenly_spaced(len(fitted.values), _THRESHOLD_SAMPLE)))
    # An exact fit leaves only rounding noise, which must not ask for simulations.
    threshold = max(float(np.quantile(own.uncertainty, 0.95)), 1e-6 * float(deviation(fitted.values)))
    if guide.method.surer_of_own_rows:
        # Such an uncertainty falls with the root of the row count, and the folds' models had fewer rows.
        held_out = held_out._replace(uncertainty=held_out.uncertainty * (1 - 1 / fold_count) ** 0.5)
        threshold = max(threshold, float(np.quantile(held_out.uncertainty, 0.95)))
    calibration = Calibration.fit(held_out, truth, groups, contest.spent)

    metrics = score(truth, held_out, held_out_coverage(held_out, truth, groups, folds, recipe.confidence))
    sufficient, warnings = judge(metrics, recipe.sufficiency)
    if not calibration.supports(recipe.confidence):
        warnings.append(
            f"{calibration.groups} distinct settings or groups cannot support {recipe.confidence:g} confidence, "
            f"which needs {groups_needed(recipe.confidence)}. Every limit on this output is not_decidable."
        )
    details = predictor.describe()
    formed = "consecutive stretches of time" if fitted.in_time else "shuffled folds"
    repeated = f", dealt {repeats} times" if repeats > 1 else ""
    card = OutputCard(
        method=predictor.kind,
        rows=len(fitted.values),
        sufficient=sufficient,
        warnings=warnings,
        metrics=metrics,
        folds=f"{fold_count} {formed}, from {calibration.groups} groups{repeated}: {grouping} stay together.",
        uncertainty_threshold=threshold,
        scatter=scatter,
        scatter_basis=scatter_basis,
        candidates=[_candidate(trial, choice) for trial in tried + further],
        rules=details.pop("rules", None),
        details=details,
    )
    model = OutputModel(predictor, calibration, threshold, scatter)
    residuals = design.sample.values - choice.held_out.value[: len(guide.used)]
    return TrainedOutput(
        model, card, np.where(guide.used, residuals, np.nan), held_out.take(np.arange(len(fitted.values)))
    )


def _candidate(trial: Trial, choice: Choice) -> Candidate:
    weights = [weight for member, weight in zip(choice.members, choice.weights, strict=True) if member is trial]
    return Candidate(
        method=trial.method.kind,
        filtered_values=trial.treatment,
        rmse=rmse(trial.errors),
        mae=np.abs(trial.errors).mean(),
        max_error=np.abs(trial.errors).max(),
        weight=sum(weights),
    )


def _scatter(fitted: Sample, truth: Floats, held_out: Estimate, uncertainty_is_calibrated: bool) -> tuple[float, str]:
    """The deviation of repeated measurements at one setting, and what it was taken from."""
    if (scatter := replicate_scatter(fitted)) is not None:
        return scatter, "replicates"
    explained = rmse(held_out.uncertainty) ** 2 if uncertainty_is_calibrated else 0.0
    return float(np.sqrt(max(rmse(held_out.value - truth) ** 2 - explained, 0))), "residuals"
