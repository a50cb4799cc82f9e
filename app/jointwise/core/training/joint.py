"""Training one zone of a model: every output, the domain and the failure model, with its card."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from jointwise.contract.training import Findings
from jointwise.core.arrays import Mask, deviation
from jointwise.core.knowledge import Zone
from jointwise.core.model import JointModel
from jointwise.core.runs import Runs
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.training.contest import Contest
from jointwise.core.training.failure import fit_failure_model
from jointwise.core.training.output import train_output
from jointwise.core.training.progress import Progress, Report
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import require_enough
from jointwise.core.training.validation import Design
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.level_gaps import LevelGaps

_FAILURE_COST = 1.0


def train(runs: Runs, recipe: Recipe, report: Report = lambda fraction: None) -> Zone:
    """`report` is called often with the fraction done, and may raise to cancel."""
    require_enough(runs, recipe)
    return train_zone(runs, dict.fromkeys(runs.outputs, Contest.of_method(recipe.method)), recipe, report)


def train_zone(
    runs: Runs,
    contests: Mapping[str, Contest],
    recipe: Recipe,
    report: Report,
    superseded: Runs | None = None,
    elsewhere: Runs | None = None,
) -> Zone:
    """Of the outputs in `contests`. `superseded` runs add to the domain; they and those `elsewhere` teach failure."""
    measured = {name: ~np.isnan(runs.outputs[name]) for name in contests}
    designs = {
        name: Design.of(runs.sample(name).take(rows), runs.failed[rows], Fitting(recipe.options, recipe.seed))
        for name, rows in measured.items()
    }
    around = superseded.then(runs) if superseded else runs
    lessons = elsewhere.then(around) if elsewhere else around
    work = sum(contests[name].planned_work(design) for name, design in designs.items())
    progress = Progress(work + _FAILURE_COST, report)
    domain = Domain.fit(around.points, progress.pulse)
    failure = failure_card = None
    if lessons.failed.any():
        fitting = Fitting(recipe.options, recipe.seed, progress.pulse)
        failure, failure_card = fit_failure_model(lessons.points, lessons.failed, lessons.independent_groups(), fitting)
    progress.advance(_FAILURE_COST)
    grouping = "replicates of one setting" + ("" if runs.groups is None else " and rows equal in the group_by columns")
    outputs, cards, residuals = {}, {}, {}
    for name, design in designs.items():
        residuals[name] = np.full(len(runs), np.nan)
        trained = train_output(design, contests[name], recipe, grouping, progress)
        output, cards[name], residuals[name][measured[name]], _ = trained
        fitted = np.append(superseded.usable(name) if superseded else [], ~np.isnan(residuals[name])).astype(bool)
        known = known_rows(around, fitted)
        outputs[name] = replace(
            output,
            valid=recipe.filters.get(name, (None, None)),
            level_gaps=LevelGaps.fit(around.points.take(fitted), output.predictor),
            domain=None if known.all() else Domain.fit(around.points.take(known), progress.pulse),
        )
    findings = Findings(
        rows=len(runs),
        confidence=recipe.confidence,
        inputs=domain.describe(),
        failure=failure_card,
        warnings=[
            f"{name} is {around.points.numbers[0, index]:g} in every row, so any other value will be outside."
            for index, name in enumerate(around.points.number_names)
            if not deviation(around.points.numbers[:, index])
        ],
        outputs=cards,
    )
    return Zone(JointModel(domain, outputs, failure), findings, runs, residuals, superseded=superseded)


def known_rows(runs: Runs, fitted: Mask) -> Mask:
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
