"""Training a whole model: every output, the domain and the failure model, with its card."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from jointwise.contract.errors import InvalidInput
from jointwise.contract.training import Findings, OutputCard, TrainingOptions
from jointwise.core.arrays import Floats, Ints, Mask, deviation, evenly_spaced
from jointwise.core.folds import assign_folds
from jointwise.core.metrics import judge, score
from jointwise.core.model import JointModel, OutputModel
from jointwise.core.runs import Runs
from jointwise.core.surrogates import METHODS
from jointwise.core.surrogates.protocol import Fitting, Sample, Surrogate
from jointwise.core.training.failure import fit_failure_model
from jointwise.core.training.progress import Progress
from jointwise.core.training.selection import select, treatments
from jointwise.core.trust.calibration import Calibration, groups_needed, held_out_coverage
from jointwise.core.trust.domain import Domain

MIN_ROWS = 5
MIN_GROUPS = 3
MAX_COMBINATIONS = 500
_FAILURE_COST = 1.0
_THRESHOLD_SAMPLE = 2000


@dataclass(frozen=True)
class Recipe:
    """`filters` gives each filtered output's (min, max); either may be None."""

    method: str = "auto"
    options: TrainingOptions = field(default_factory=TrainingOptions)
    seed: int = 0
    filters: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)
    confidence: float = 0.9
    sufficiency: float = 0.95

    @property
    def methods(self) -> list[type[Surrogate]]:
        return list(METHODS.values()) if self.method == "auto" else [METHODS[self.method]]


class Trained(NamedTuple):
    """`residuals` are held-out truth minus prediction for each run, NaN where it was not fitted."""

    model: JointModel
    findings: Findings
    groups: Ints
    residuals: dict[str, Floats]


def train(runs: Runs, recipe: Recipe, report: Callable[[float], None] = lambda fraction: None) -> Trained:
    """`report` is called often with the fraction done, and may raise to cancel."""
    groups = runs.independent_groups()
    _require_enough(runs, groups)
    progress = Progress(_planned_work(runs, recipe), report)
    fitting = Fitting(recipe.options, recipe.seed, progress.pulse)
    domain = Domain.fit(runs.points, progress.pulse)
    failure = failure_card = None
    if runs.failed.any():
        failure, failure_card = fit_failure_model(runs.points, runs.failed, groups, fitting)
        progress.advance(_FAILURE_COST)
    outputs, cards, residuals = {}, {}, {}
    for name in runs.outputs:
        outputs[name], cards[name], residuals[name] = _train_output(name, runs, groups, recipe, fitting, progress)
    findings = Findings(
        rows=len(runs),
        confidence=recipe.confidence,
        inputs=domain.describe(),
        failure=failure_card,
        warnings=[
            f"{name} is {runs.points.numbers[0, index]:g} in every row, so any other value will be outside."
            for index, name in enumerate(runs.points.number_names)
            if not deviation(runs.points.numbers[:, index])
        ],
        outputs=cards,
    )
    return Trained(JointModel(domain, outputs, failure), findings, groups, residuals)


def _require_enough(runs: Runs, groups: Ints) -> None:
    for name, values in runs.outputs.items():
        usable = ~np.isnan(values) & ~runs.failed
        rows, independent = usable.sum(), len(np.unique(groups[usable]))
        if rows < MIN_ROWS or independent < MIN_GROUPS:
            raise InvalidInput(
                f"Output '{name}' has a value in {rows} rows that did not fail, from {independent} distinct "
                f"settings or groups. Training needs at least {MIN_ROWS} rows from {MIN_GROUPS}; upload more."
            )
    if (count := len(runs.points.combinations(runs.points.category_names))) > MAX_COMBINATIONS:
        raise InvalidInput(
            f"The categories {', '.join(runs.points.category_names)} form {count} combinations; at most "
            f"{MAX_COMBINATIONS} can be trained. Check that none of them is an id or a number."
        )


def _planned_work(runs: Runs, recipe: Recipe) -> float:
    costs = [method.cost for method in recipe.methods]
    work = _FAILURE_COST * runs.failed.any()
    for values in runs.outputs.values():
        variants = len(treatments(runs.failed[~np.isnan(values)], Fitting(recipe.options)))
        work += variants * recipe.options.folds * sum(costs) + max(costs)
    return float(work)


def _train_output(
    name: str, runs: Runs, groups: Ints, recipe: Recipe, fitting: Fitting, progress: Progress
) -> tuple[OutputModel, OutputCard, Floats]:
    measured = np.flatnonzero(~np.isnan(runs.outputs[name]))
    sample = Sample(runs.points, runs.outputs[name], groups).take(measured)
    failed = runs.failed[measured]
    folds = assign_folds(sample.groups, recipe.options.folds, recipe.seed, ~failed)
    trial, candidates = select(recipe.methods, sample, failed, folds, fitting, progress)
    sample, held_out, folds = sample.take(trial.used), trial.held_out.take(trial.used), folds[trial.used]
    surrogate = trial.method.fit(sample, fitting)
    progress.advance(max(method.cost for method in recipe.methods))

    if surrogate.surer_of_own_rows:
        # Such an uncertainty falls with the root of the row count, and the folds' models had fewer rows.
        fitted_share = 1 - 1 / len(np.unique(folds))
        typical = held_out = held_out._replace(uncertainty=held_out.uncertainty * fitted_share**0.5)
    else:
        typical = surrogate.predict(sample.points.take(evenly_spaced(len(sample.values), _THRESHOLD_SAMPLE)))
    # An exact fit leaves only rounding noise, which must not ask for simulations.
    threshold = max(float(np.quantile(typical.uncertainty, 0.95)), 1e-6 * float(deviation(sample.values)))
    calibration = Calibration.fit(held_out, sample.values, sample.groups)
    residuals = np.full(len(runs), np.nan)
    residuals[measured[trial.used]] = sample.values - held_out.value
    known = _known_rows(runs, ~np.isnan(residuals))
    domain = None if known.all() else Domain.fit(runs.points.take(known), progress.pulse)

    coverage = held_out_coverage(held_out, sample.values, sample.groups, folds, recipe.confidence)
    metrics = score(sample.values, held_out, coverage)
    sufficient, warnings = judge(metrics, recipe.sufficiency)
    if not calibration.supports(recipe.confidence):
        warnings.append(
            f"{calibration.groups} distinct settings or groups cannot support {recipe.confidence:g} confidence, "
            f"which needs {groups_needed(recipe.confidence)}. Every limit on this output is not_decidable."
        )
    details = surrogate.describe()
    card = OutputCard(
        method=surrogate.kind,
        rows=len(sample.values),
        sufficient=sufficient,
        warnings=warnings,
        metrics=metrics,
        folds=(
            f"{len(np.unique(folds))} shuffled folds of {calibration.groups} groups: replicates of one setting"
            f"{'' if runs.groups is None else ' and rows equal in the group_by columns'} stay together."
        ),
        uncertainty_threshold=threshold,
        candidates=candidates,
        rules=details.pop("rules", None),
        details=details,
    )
    valid = recipe.filters.get(name, (None, None))
    return OutputModel(surrogate, calibration, threshold, valid, domain), card, residuals


def _known_rows(runs: Runs, fitted: Mask) -> Mask:
    """The rows that make an output's domain: those fitted, and the failed runs among them.

    A failed run counts where the nearest passing run of its categories was fitted.
    """
    known = fitted.copy()
    spread = deviation(runs.points.numbers)
    x = runs.points.numbers / np.where(spread > 0, spread, np.inf)
    for rows in runs.points.combinations(runs.points.category_names).values():
        passing, lost = rows[~runs.failed[rows]], rows[runs.failed[rows] & ~fitted[rows]]
        if fitted[passing].all() or not x.shape[1]:
            known[lost] = fitted[passing].any()
        elif len(lost):
            known[lost] = fitted[passing[KDTree(x[passing]).query(x[lost])[1]]]
    return known
