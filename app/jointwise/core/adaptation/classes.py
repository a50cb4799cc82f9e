"""Adapting class outputs: a refit on old and new rows, gated on log loss."""

from dataclasses import replace

import numpy as np

from jointwise.contract.adaptation import ClassAdaptation
from jointwise.core.arrays import Floats
from jointwise.core.class_model import ClassModel
from jointwise.core.classifiers.scores import log_losses
from jointwise.core.knowledge import Classes, ClassOutput
from jointwise.core.metrics import beyond_chance
from jointwise.core.runs import Runs
from jointwise.core.training.classes import train_class
from jointwise.core.training.progress import Report, share_of
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import MIN_ROWS
from jointwise.core.trust.domain import Domain

_MARGIN = 1.05


def train_classes(runs: Runs, recipe: Recipe, report: Report) -> Classes | None:
    names = list(runs.labels)
    outputs = {name: train_class(runs, name, recipe, share_of(report, i, len(names))) for i, name in enumerate(names)}
    return Classes(runs, outputs) if names else None


def refit_classes(
    parent: Classes, new: Runs, recipe: Recipe, report: Report
) -> tuple[Classes, dict[str, ClassAdaptation]]:
    runs, outputs = parent.runs.then(new), {}
    for done, (name, old) in enumerate(parent.outputs.items()):
        if (new.labels[name] != "").any():
            outputs[name] = train_class(runs, name, recipe, share_of(report, done, len(parent.outputs)))
        else:
            # It has learned nothing of where the new runs lie, so its domain must not follow them.
            pinned = replace(old.model, domain=old.model.domain or Domain.fit(parent.runs.points))
            outputs[name] = ClassOutput(pinned, old.card, np.append(old.losses, np.full(len(new), np.nan)))
    return Classes(runs, outputs), {name: _compare(parent, name, outputs[name], new) for name in outputs}


def _losses(model: ClassModel, runs: Runs, name: str) -> Floats:
    """A class that the model never saw has probability 0."""
    probabilities = np.nan_to_num(np.column_stack([model.source.probabilities(runs.points), np.zeros(len(runs))]))
    index = {label: position for position, label in enumerate(model.labels)}
    return log_losses(probabilities, np.array([index.get(label, -1) for label in runs.labels[name].tolist()]))


def _higher(losses: Floats, others: Floats, standard_errors: float) -> bool:
    known = ~np.isnan(losses) & ~np.isnan(others)
    if known.sum() < MIN_ROWS:
        return False
    excess = (losses - others)[known]
    return bool(beyond_chance(excess, standard_errors) and losses[known].mean() > _MARGIN * others[known].mean() + 0.01)


def _guessing(runs: Runs, name: str) -> float:
    """The log loss of always giving the classes' shares."""
    counts = np.unique(runs.labels[name][runs.labels[name] != ""], return_counts=True)[1]
    return float(-np.sum(counts / counts.sum() * np.log(counts / counts.sum())))


def _compare(parent: Classes, name: str, child: ClassOutput, new: Runs) -> ClassAdaptation:
    old, earlier = parent.outputs[name], len(parent.runs)
    after = child.losses[earlier:]
    scored = ~np.isnan(after)
    before = _losses(old.model, new, name)
    said = []
    if _higher(after, before, 1):
        said.append("a higher log loss than its parent on the new rows")
    if _higher(child.losses[:earlier], old.losses, 2):
        said.append("a higher log loss than its parent on the old rows")
    had_skill = old.card.metrics.log_loss < 0.8 * _guessing(parent.runs, name)
    # With nearly one class among the new rows, guessing is hard to beat and says nothing.
    if (
        had_skill
        and scored.sum() >= MIN_ROWS
        and (guess := _guessing(new, name)) > 0.3
        and after[scored].mean() > 0.95 * guess
    ):
        said.append("no better than guessing on the new rows")
    return ClassAdaptation(
        applied="refit" if scored.any() else "reuse",
        rows=scored.sum(),
        parent_cross_validated_log_loss=old.card.metrics.log_loss,
        log_loss_before=before[scored].mean() if scored.any() else None,
        log_loss_after=after[scored].mean() if scored.any() else None,
        objections=said,
    )
