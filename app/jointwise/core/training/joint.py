"""Training a whole model: every output, the domain and the failure model, with its card."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from jointwise.contract.training import Findings
from jointwise.core.arrays import Floats, Ints, Mask, deviation
from jointwise.core.model import JointModel
from jointwise.core.runs import Runs
from jointwise.core.surrogates.protocol import Fitting, Sample
from jointwise.core.training.failure import fit_failure_model
from jointwise.core.training.output import planned_work, train_output
from jointwise.core.training.progress import Progress
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import require_enough
from jointwise.core.training.validation import Design
from jointwise.core.trust.domain import Domain

_FAILURE_COST = 1.0


class Trained(NamedTuple):
    """`residuals` are held-out truth minus prediction for each run, NaN where it was not fitted."""

    model: JointModel
    findings: Findings
    groups: Ints
    residuals: dict[str, Floats]


def train(runs: Runs, recipe: Recipe, report: Callable[[float], None] = lambda fraction: None) -> Trained:
    """`report` is called often with the fraction done, and may raise to cancel."""
    groups = runs.independent_groups()
    require_enough(runs, groups, recipe)
    fitting = Fitting(recipe.options, recipe.seed)
    measured = {name: ~np.isnan(values) for name, values in runs.outputs.items()}
    designs = {
        name: Design.of(
            Sample(runs.points, runs.outputs[name], groups, runs.in_time).take(rows), runs.failed[rows], fitting
        )
        for name, rows in measured.items()
    }
    work = sum(planned_work(design, recipe) for design in designs.values())
    progress = Progress(work + _FAILURE_COST * bool(runs.failed.any()), report)
    domain = Domain.fit(runs.points, progress.pulse)
    failure = failure_card = None
    if runs.failed.any():
        failure, failure_card = fit_failure_model(
            runs.points, runs.failed, groups, replace(fitting, pulse=progress.pulse)
        )
        progress.advance(_FAILURE_COST)
    grouping = "replicates of one setting" + ("" if runs.groups is None else " and rows equal in the group_by columns")
    outputs, cards, residuals = {}, {}, {}
    for name, design in designs.items():
        residuals[name] = np.full(len(runs), np.nan)
        output, cards[name], residuals[name][measured[name]] = train_output(design, recipe, grouping, progress)
        known = _known_rows(runs, ~np.isnan(residuals[name]))
        own_domain = None if known.all() else Domain.fit(runs.points.take(known), progress.pulse)
        outputs[name] = replace(output, valid=recipe.filters.get(name, (None, None)), domain=own_domain)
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
