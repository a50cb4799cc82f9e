"""The ways in which new runs change one zone, or found one."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from jointwise.contract.adaptation import Strategy
from jointwise.contract.datasets import Source, rank
from jointwise.core.adaptation import assimilation
from jointwise.core.adaptation.fine_tuning import recommend
from jointwise.core.adaptation.transfer import transfer_contest
from jointwise.core.arrays import Floats, Mask
from jointwise.core.knowledge import Base, Zone
from jointwise.core.metrics import measurably_worse, score
from jointwise.core.runs import Runs
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.training.joint import train, train_zone
from jointwise.core.training.progress import Report
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import MIN_ROWS, enough_for
from jointwise.core.trust.calibration import groups_needed
from jointwise.core.trust.region import OUTSIDE

# Twice the median size of a standard normal error.
_CONTRADICTION = 2 * 0.6745
_MOST_SINGLE_SETTINGS = 30


@dataclass(frozen=True)
class Task:
    """`one_by_one` marks runs that each answer a request of their own."""

    recipe: Recipe
    strategy: Strategy = "auto"
    source: Source = "simulation"
    one_by_one: bool = False


class Change(NamedTuple):
    """`zones` take the old zone's place. `residuals` are held out, for the new runs.

    `old_residuals` pairs the zone's earlier runs before and after, where those must be served as well as they were.
    """

    zones: list[Zone]
    residuals: dict[str, Floats]
    applied: dict[str, str]
    old_residuals: dict[str, tuple[Floats, Floats]]


def found_zone(root: Zone, new: Runs, task: Task, report: Report) -> Change:
    """For a material or a range that no zone holds."""
    zone = _transfer(root, root.as_base(), new, task, report, superseded=None)
    return Change([zone], zone.residuals, _applied(zone, new), {})


def change_zone(zone: Zone, new: Runs, task: Task, report: Report) -> Change:
    if not new.outputs:
        # With only class outputs, a zone is just the domain and the failure model.
        return _pool(zone, new, task, report, must_refit=True)
    settings = len(np.unique(new.points.setting_ids()))
    outranks = rank(task.source) > rank(zone.source) or task.source == "production"
    if rank(task.source) < rank(zone.source):
        unscored = {name: np.full(len(new), np.nan) for name in new.outputs}
        return Change([zone], unscored, dict.fromkeys(new.outputs, "reuse"), {})
    crowded = not outranks and assimilation.corrections(zone) + settings > assimilation.MOST_CORRECTIONS
    # A line that runs a handful of settings needs those put right, and has too few to calibrate a new model.
    least = max(MIN_ROWS, groups_needed(task.recipe.confidence)) if task.source == "production" else MIN_ROWS
    few = settings < least or not any(enough_for(new, name) for name in new.outputs)
    if not crowded and (few or (task.one_by_one and settings <= _MOST_SINGLE_SETTINGS)):
        return _assimilate(zone, new, task, report, outranks)
    as_the_paper = task.strategy == "classic" and zone.base is None
    if outranks or (not few and (as_the_paper or _contradicts(zone, new))):
        return _supersede(zone, new, task, report, outranks)
    return _pool(zone, new, task, report, must_refit=crowded)


def _contradicts(zone: Zone, new: Runs) -> bool:
    """Whether the new runs cannot be more of the same truth."""
    for name, output in zone.model.check(new.points, {}).outputs.items():
        rows = new.usable(name) & (output.domain.status != OUTSIDE)
        beyond = np.abs(new.outputs[name] - output.estimate.value)[rows] > _CONTRADICTION * output.deviation[rows]
        # A majority by two standard errors, which chance seldom gives to errors of the usual size.
        if len(beyond) >= MIN_ROWS and beyond.mean() > 0.3 + 1 / len(beyond) ** 0.5:
            return True
    return False


def _assimilate(zone: Zone, new: Runs, task: Task, report: Report, outranks: bool) -> Change:
    fitting = Fitting(task.recipe.options, task.recipe.seed, lambda: report(0.5))
    changed, residuals = assimilation.assimilate(zone, new, task.strategy, fitting)
    applied = {name: "reuse" if np.isnan(own).all() else "assimilate" for name, own in residuals.items()}
    if outranks:
        return Change([changed], residuals, applied, {})
    every = {name: np.append(zone.residuals[name], residuals[name]) for name in residuals}
    changed = changed._replace(runs=zone.runs.then(new), residuals=every)
    return Change([changed], residuals, applied, _moved(zone, changed, np.ones(len(zone.runs), dtype=bool)))


def _supersede(zone: Zone, new: Runs, task: Task, report: Report, outranks: bool) -> Change:
    """The new runs become the truth for their combinations of categories. Other combinations stay as they are."""
    names = zone.model.domain.category_names
    taken = new.points.combinations(names).keys()

    def within(runs: Runs) -> Mask:
        rows = np.zeros(len(runs), dtype=bool)
        for labels, members in runs.points.combinations(names).items():
            rows[members] = labels in taken
        return rows

    base = zone.base if zone.base and rank(task.source) == rank(zone.source) else zone.as_base()
    successor = _transfer(zone, base, new, task, report, superseded=zone.all_runs.take(within(zone.all_runs)))
    zones = [successor]
    if regions := {labels: region for labels, region in zone.model.domain.regions.items() if labels not in taken}:
        domain = replace(zone.model.domain, regions=regions)
        findings = zone.findings.model_copy(update={"inputs": domain.describe()})
        zones.insert(0, zone._replace(model=replace(zone.model, domain=domain), findings=findings))
    harm = {} if outranks else _moved(zone, successor, within(zone.runs))
    return Change(zones, successor.residuals, _applied(successor, new), harm)


def _pool(zone: Zone, new: Runs, task: Task, report: Report, must_refit: bool) -> Change:
    """More of the same truth: learn from all of it, but change only the outputs that gain."""
    runs, earlier = zone.runs.then(new), len(zone.runs)
    if zone.base:
        refitted = _transfer(zone, zone.base, runs, task, report, zone.superseded)
        applied = _applied(refitted, runs)
    else:
        refitted = train(runs, task.recipe, report)._replace(source=zone.source)
        applied = dict.fromkeys(runs.outputs, "retrain")
    outputs, cards, residuals = dict(refitted.model.outputs), dict(refitted.findings.outputs), dict(refitted.residuals)
    for name, old in zone.model.outputs.items():
        usable, estimate = new.usable(name), old.predictor.predict(new.points)
        before, after = np.where(usable, new.outputs[name] - estimate.value, np.nan), residuals[name][earlier:]
        if task.strategy == "classic":
            metrics = score(new.outputs[name][usable], estimate.take(usable), None)
            gains = recommend(metrics, task.recipe.sufficiency) != "reuse"
        else:
            gains = measurably_worse(before[usable] ** 2, after[usable] ** 2, margin=0.05, standard_errors=1)
        if not (gains or must_refit):
            outputs[name], cards[name] = replace(old, domain=outputs[name].domain), zone.findings.outputs[name]
            residuals[name], applied[name] = np.append(zone.residuals[name], before), "reuse"
    changed = refitted._replace(
        model=replace(refitted.model, outputs=outputs),
        findings=refitted.findings.model_copy(update={"outputs": cards}),
        residuals=residuals,
    )
    harm = {name: (zone.residuals[name], own[:earlier]) for name, own in residuals.items()}
    return Change([changed], {name: own[earlier:] for name, own in residuals.items()}, applied, harm)


def _transfer(origin: Zone, base: Base, runs: Runs, task: Task, report: Report, superseded: Runs | None) -> Zone:
    """An output that the runs hardly measured stays `origin`'s, with the domain that it had there."""
    contests = {
        name: transfer_contest(base, name, runs, task.strategy, task.recipe.sufficiency)
        for name in runs.outputs
        if enough_for(runs, name)
    }
    zone = train_zone(runs, contests, task.recipe, report, superseded, None if superseded else base.runs)
    outputs, cards, residuals = {}, {}, {}
    for name, old in origin.model.outputs.items():
        outputs[name] = zone.model.outputs.get(name) or replace(old, domain=old.domain or origin.model.domain)
        cards[name] = zone.findings.outputs.get(name) or origin.findings.outputs[name]
        residuals[name] = zone.residuals.get(name, np.full(len(runs), np.nan))
    findings = zone.findings.model_copy(update={"outputs": cards})
    return Zone(replace(zone.model, outputs=outputs), findings, runs, residuals, task.source, base, superseded)


def _applied(zone: Zone, runs: Runs) -> dict[str, str]:
    applied = {}
    for name, card in zone.findings.outputs.items():
        winners = [candidate.method for candidate in card.candidates if candidate.weight]
        applied[name] = "reuse" if not enough_for(runs, name) else winners[0] if len(winners) == 1 else "blend"
    return applied


def _moved(before: Zone, after: Zone, rows: Mask) -> dict[str, tuple[Floats, Floats]]:
    """The old runs' held-out residuals, and what they become when the predictions there move."""
    points, pairs = before.runs.points.take(rows), dict[str, tuple[Floats, Floats]]()
    for name, residuals in before.residuals.items() if len(points) else ():
        move = after.model.outputs[name].predictor.value(points) - before.model.outputs[name].predictor.value(points)
        pairs[name] = residuals[rows], residuals[rows] - move
    return pairs
