"""Adapting a whole model to new runs, and fusing sources in training."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from jointwise.contract.adaptation import ClassAdaptation, OutputAdaptation
from jointwise.contract.datasets import Source, rank
from jointwise.contract.errors import InvalidInput
from jointwise.contract.training import Metrics
from jointwise.core.adaptation.classes import refit_classes, train_classes
from jointwise.core.adaptation.fine_tuning import recommend
from jointwise.core.adaptation.gate import objections
from jointwise.core.adaptation.zone_changes import Change, Task, change_zone, found_zone
from jointwise.core.arrays import Ints
from jointwise.core.knowledge import Knowledge
from jointwise.core.metrics import score
from jointwise.core.runs import Runs, repeated_rows
from jointwise.core.summary import summarise
from jointwise.core.surrogates.protocol import Estimate
from jointwise.core.training.joint import train
from jointwise.core.training.progress import Report, share_of
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import MIN_GROUPS, MIN_ROWS, enough_for
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.zoned import ZonedModel

MAX_ZONES = 40
_ROWS_FOR_A_ZONE_ALONE = 10
_MOST_NEW_ZONES = 8


class Adapted(NamedTuple):
    knowledge: Knowledge
    outputs: dict[str, OutputAdaptation]
    classes: dict[str, ClassAdaptation]
    warnings: list[str]
    # Every new row was left out; the first warning says why.
    unusable: bool

    @property
    def passed(self) -> bool:
        return not any(output.objections for output in self.every_output.values())

    @property
    def every_output(self) -> dict[str, OutputAdaptation | ClassAdaptation]:
        return {**self.outputs, **self.classes}


def adapt(parent: Knowledge, new: Runs, task: Task, report: Report = lambda fraction: None) -> Adapted:
    known = reduce(Runs.then, [zone.runs for zone in parent.zones])
    fresh = np.flatnonzero(~repeated_rows(known.then(new), np.repeat([0, 1], [len(known), len(new)]))[len(known) :])
    pieces, warnings = _pieces(parent, new.take(fresh)) if len(fresh) else ([], [])
    pieces = [(index, fresh[rows]) for index, rows in pieces]
    unusable = bool(warnings) and not pieces
    if len(fresh) < len(new):
        warnings.append(f"The parent has learned from {len(new) - len(fresh)} of these rows already; they count once.")
    replaced, founded, changes = [[zone] for zone in parent.zones], [], []
    steps = len(pieces) + bool(parent.classes)
    for done, (index, rows) in enumerate(pieces):
        within = share_of(report, done, steps)
        if index is None:
            change = found_zone(parent.zones[0], new.take(rows), task, within)
            founded += change.zones
        else:
            change = change_zone(parent.zones[index], new.take(rows), task, within)
            replaced[index] = change.zones
            if rank(task.source) < rank(source := parent.zones[index].source):
                warnings.append(
                    f"{len(rows)} {task.source} rows cannot correct a model of {source}. Train anew to fuse them."
                )
        changes.append((change, rows))
    zones = [zone for successors in replaced for zone in successors] + founded
    if len(zones) > MAX_ZONES:
        raise InvalidInput(f"A model holds {MAX_ZONES} adapted zones at most. Train anew on all the datasets.")
    classes, of_classes = parent.classes, dict[str, ClassAdaptation]()
    if parent.classes and pieces:
        learned = new.take(np.sort(np.concatenate([rows for _, rows in pieces])))
        classes, of_classes = refit_classes(parent.classes, learned, task.recipe, share_of(report, len(pieces), steps))
    knowledge = Knowledge(zones, parent.settled, classes)
    if task.source != "production":
        knowledge = knowledge.settling(new)
    model, cards, threshold = parent.model, summarise(parent).outputs, task.recipe.sufficiency
    outputs = {name: _compare(model, cards[name].metrics, name, new, changes, threshold) for name in new.outputs}
    for name, output in outputs.items():
        had, has = (
            all(zone.model.outputs[name].calibration.supports(task.recipe.confidence) for zone in own)
            for own in (parent.zones, [zone for successors in replaced for zone in successors])
        )
        if had and not has:
            output.objections.append("too few rows for an interval, where its parent had one")
    return Adapted(knowledge, outputs, of_classes, warnings, unusable)


def train_on_sources(runs: Mapping[Source, Runs], recipe: Recipe, report: Report) -> tuple[Knowledge, list[str]]:
    """A model of the lowest source, carried over to each higher one, which is what it then predicts."""
    lowest, *higher = sorted(runs, key=rank)
    first, warnings = runs[lowest], []
    while higher and not all(enough_for(first, name) for name in first.outputs):
        warnings.append(f"There are too few {lowest} rows to build on, so they were pooled with the {higher[0]} rows.")
        first = first.then(runs[lowest := higher.pop(0)])
    steps = len(higher) + 1 + bool(first.labels)
    knowledge = Knowledge([train(first, recipe, share_of(report, 0, steps))._replace(source=lowest)])
    for done, source in enumerate(higher, 1):
        adapted = adapt(knowledge, runs[source], Task(recipe, source=source), share_of(report, done, steps))
        knowledge = adapted.knowledge
        warnings += adapted.warnings
        if any("assimilate" in output.applied for output in adapted.outputs.values()):
            warnings.append(f"The {source} rows are too few to fuse, so they correct only their own settings.")
    if first.labels and len(runs) > 1:
        warnings.append(f"Class outputs learn from the {' and '.join(runs)} rows alike; only numbers are fused.")
    classes = train_classes(reduce(Runs.then, runs.values()), recipe, share_of(report, steps - 1, steps))
    return replace(knowledge, classes=classes), warnings


def _pieces(parent: Knowledge, new: Runs) -> tuple[list[tuple[int | None, Ints]], list[str]]:
    """The rows for each existing zone, by its index, and for each zone to be founded."""
    model = parent.model
    chosen, outside = model.route(new.points), model.check(new.points, {}).domain.status == OUTSIDE
    strangers = []
    for labels, rows in new.points.combinations(model.domain.category_names).items():
        # A material that was adapted to before keeps its zone, however thinly that was sampled.
        adapted_before = labels in model.domain.regions and labels not in model.zones[0].domain.regions
        if outside[rows].mean() > 0.5 and not adapted_before:
            chosen[rows] = -1
            strangers.append(rows)
    pieces: list[tuple[int | None, Ints]] = [
        (i, np.flatnonzero(chosen == i)) for i in sorted(set(chosen.tolist()) - {-1})
    ]
    if len(strangers) > _MOST_NEW_ZONES or any(len(rows) < _ROWS_FOR_A_ZONE_ALONE for rows in strangers):
        strangers = [np.flatnonzero(chosen < 0)]
    warnings = []
    for rows in strangers:
        if any(enough_for(new.take(rows), name) for name in new.outputs):
            pieces.append((None, rows))
        elif not new.outputs and len(rows) >= MIN_ROWS:
            pieces = [(0, np.sort(np.concatenate([rows, *(own for _, own in pieces)])))]
        else:
            warnings.append(
                f"{len(rows)} rows lie outside the domain and were left out: a new material or range needs "
                f"{MIN_ROWS} rows that did not fail, from {MIN_GROUPS} settings or groups."
            )
    return pieces, warnings


def _compare(
    parent: ZonedModel, own: Metrics, name: str, new: Runs, changes: list[tuple[Change, Ints]], threshold: float
) -> OutputAdaptation:
    truth, estimate, usable = new.outputs[name], parent.estimate(new.points, name), new.usable(name)
    residuals = np.full(len(new), np.nan)
    for change, rows in changes:
        residuals[rows] = change.residuals[name]
    scored = usable & ~np.isnan(residuals)
    before = score(truth[usable], estimate.take(usable), None)
    old = [change.old_residuals[name] for change, _ in changes if name in change.old_residuals]
    applied = sorted({change.applied[name] for change, _ in changes} - {"reuse"})
    return OutputAdaptation(
        cop=before.cop,
        r2=before.r2,
        recommendation=recommend(before, threshold),
        applied=", ".join(applied) or "reuse",
        rows=usable.sum(),
        parent_cross_validated=own,
        before=before,
        after=score(truth[scored], Estimate((truth - residuals)[scored], estimate.uncertainty[scored]), None),
        objections=objections(truth[scored], (truth - estimate.value)[scored], residuals[scored], old, own),
    )
