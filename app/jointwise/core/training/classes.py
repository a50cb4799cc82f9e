"""Training a class output: cross-validating the candidates, calibrating them and choosing."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import label_key
from jointwise.contract.process import DEFECT_LABELS
from jointwise.contract.training import SINGLE_CLASSIFIERS, ClassCandidate, ClassCard, SingleClassifier
from jointwise.core.arrays import Floats, Ints, evenly_spaced
from jointwise.core.class_model import Classified, ClassModel, Thresholded, classifier_inputs
from jointwise.core.classifiers import scores
from jointwise.core.classifiers.ensembles import Mixture, Stack, Vote, recalibrate, vote_shares
from jointwise.core.classifiers.fitting import fit_single
from jointwise.core.classifiers.singles import Classifier
from jointwise.core.folds import group_weights, splits
from jointwise.core.knowledge import ClassOutput
from jointwise.core.runs import Runs
from jointwise.core.scaling import InputScaling
from jointwise.core.surrogates.protocol import Fitting, Sample
from jointwise.core.training.contest import Contest
from jointwise.core.training.joint import known_rows
from jointwise.core.training.output import train_output
from jointwise.core.training.progress import Progress, Report
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import MIN_GROUPS, MIN_ROWS
from jointwise.core.training.validation import Design
from jointwise.core.trust.calibration import groups_needed
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.level_gaps import LevelGaps

MAX_CLASSES = 20
_MOST_ROWS = 6000
_LEAST_WEIGHT = 0.15
_LEAST_DOUBT = 0.1
_FIT_COST = 0.15
# A vote's or a neighbourhood's share of 0 means far less than a network's.
_SOFTENINGS = (1e-6, 1e-2, 0.2)


class _Contender(NamedTuple):
    """`held_out` is calibrated. `shares` gives each candidate's weight in it."""

    held_out: Floats
    shares: dict[str, float]
    build: Callable[[], Classified | Thresholded]


def train_class(runs: Runs, name: str, recipe: Recipe, report: Report) -> ClassOutput:
    rows, labels, truth = labelled_rows(runs, name, recipe)
    own, wanted = runs.take(rows), recipe.options.classifier
    sample = Sample(own.points, own.measures.get(name, np.zeros(len(own))), own.independent_groups(), own.in_time)
    design = Design.of(sample, np.zeros(len(own), dtype=bool), Fitting(recipe.options, recipe.seed))
    contest, singles = Contest.of_method(recipe.method), _singles_needed(recipe)
    regress = wanted in ("auto", "regress") and name in recipe.defect_rules and not np.isnan(sample.values).any()
    if wanted == "regress" and not regress:
        raise InvalidInput(f"Class output '{name}' has no number to regress in every row. Use another classifier.")
    folds = sample.folds(
        len(np.unique(design.folds)), recipe.seed, np.bincount(truth)[truth] < len(truth) / len(labels)
    )
    progress = Progress(
        _FIT_COST * len(singles) * len(np.unique(folds)) + regress * contest.planned_work(design), report
    )
    tried: dict[str, Floats] = {}
    contenders = [_classified(sample, truth, folds, len(labels), recipe, progress, tried)] if singles else []
    if regress:
        number, _, _, estimate = train_output(design, contest, recipe, "", progress)
        model = Thresholded(
            replace(number, level_gaps=LevelGaps.fit(own.points, number.predictor)), recipe.defect_rules[name]
        )
        tried["regress"] = model.of_estimate(own.points, estimate.value, number.calibration.scale(estimate))
        contenders.append(_Contender(tried["regress"], {"regress": 1.0}, lambda: model))
    best = min(contenders, key=lambda contender: scores.log_losses(contender.held_out, truth).mean())

    acceptable = set(recipe.acceptable.get(name) or ())
    of_interest = scores.defects(labels, acceptable)
    metrics, groups = scores.class_metrics(best.held_out, truth, labels, of_interest), len(np.unique(sample.groups))
    threshold = max(float(np.quantile(1 - best.held_out.max(axis=1), 0.95)), _LEAST_DOUBT)
    warnings = [
        f"No row has the class '{label}', which `ok` names."
        for label in sorted(acceptable - set(map(label_key, labels)))
    ]
    if not (sufficient := (metrics.auc or 0) > recipe.sufficiency):
        warnings.append(f"AUC is {metrics.auc:.3f}; a sufficient model has over {recipe.sufficiency:g}. Rely on p_ok.")
    if groups < groups_needed(recipe.confidence):
        warnings.append(f"{groups} distinct settings or groups cannot support {recipe.confidence:g} confidence.")
    card = ClassCard(
        method=next(iter(best.shares)) if len(best.shares) == 1 else "blend",
        rows=len(own),
        sufficient=sufficient,
        warnings=warnings,
        metrics=metrics,
        folds=f"{len(np.unique(folds))} folds of {groups} groups: replicates and group_by groups stay together.",
        uncertainty_threshold=threshold,
        candidates=[
            ClassCandidate(
                method=method,
                log_loss=scores.log_losses(held_out, truth).mean(),
                f_score=scores.precision_recall_f(held_out.argmax(axis=1), truth, of_interest)[2],
                weight=best.shares.get(method, 0),
            )
            for method, held_out in tried.items()
        ],
    )
    known = known_rows(runs, runs.labels[name] != "")
    domain = None if known.all() else Domain.fit(runs.points.take(known), progress.pulse)
    losses = np.full(len(runs), np.nan)
    losses[rows] = scores.log_losses(best.held_out, truth)
    return ClassOutput(ClassModel(labels, best.build(), threshold, groups, domain), card, losses)


def labelled_rows(runs: Runs, name: str, recipe: Recipe) -> tuple[Ints, list[str], Ints]:
    """The rows to learn from, the labels, and each row's class. A large table is thinned evenly in each class."""
    rows = np.flatnonzero(runs.labels[name] != "")
    found, truth = np.unique(runs.labels[name][rows], return_inverse=True)
    groups = len(np.unique(runs.independent_groups()[rows]))
    if not 2 <= len(found) <= MAX_CLASSES or len(rows) < MIN_ROWS or groups < MIN_GROUPS:
        raise InvalidInput(
            f"Class output '{name}' has {len(rows)} labelled rows from {groups} settings or groups, in {len(found)} "
            f"classes ({', '.join(found[:5])}). Training needs {MIN_ROWS} rows from {MIN_GROUPS}, "
            f"in 2 to {MAX_CLASSES} classes."
        )
    assert name not in recipe.defect_rules or tuple(found) == DEFECT_LABELS
    share = min(_MOST_ROWS / len(rows), 1)
    members = [np.flatnonzero(truth == index) for index in range(len(found))]
    kept = np.sort(np.concatenate([own[evenly_spaced(len(own), int(np.ceil(share * len(own))))] for own in members]))
    return rows[kept], found.tolist(), truth[kept]


def _singles_needed(recipe: Recipe) -> tuple[SingleClassifier, ...]:
    wanted = recipe.options.classifier
    if wanted in ("vote", "stack"):
        return recipe.options.members
    return tuple(name for name in SINGLE_CLASSIFIERS if wanted in ("auto", name))


def _classified(
    sample: Sample, truth: Ints, folds: Ints, count: int, recipe: Recipe, progress: Progress, tried: dict[str, Floats]
) -> _Contender:
    """Adds each candidate's calibrated held-out probabilities to `tried`."""
    scaling, wanted, every = InputScaling.fit(sample.points), recipe.options.classifier, np.arange(count)
    x, weights = classifier_inputs(scaling, sample.points), group_weights(sample.groups)

    def cross_validated(name: SingleClassifier, inputs: Floats) -> Floats:
        held_out = np.empty((len(inputs), count))
        for fitted, held in splits(folds):
            held_out[held] = fit_single(name, inputs[fitted], truth[fitted], recipe.seed).probabilities(
                inputs[held], count
            )
            progress.advance(_FIT_COST)
        return held_out

    singles = {name: cross_validated(name, x) for name in _singles_needed(recipe)}
    raw: dict[str, Floats] = {str(name): held_out for name, held_out in singles.items()}
    if wanted == "vote":
        raw = {"vote": vote_shares(np.array(list(singles.values())))}
    elif wanted == "stack":
        raw = {"stack": cross_validated(recipe.options.meta, np.hstack(list(singles.values())))}
    members, held_out = np.array(list(raw.values())), np.empty((len(x), count))
    calibrated = np.empty_like(members)
    # Each fold is calibrated and weighed by the others, so that neither flatters the card.
    for others, own in splits(folds):
        calibrations, shares = _mixture(members[:, others], truth[others], weights[others])
        calibrated[:, own] = [recalibrate(*each) for each in zip(members[:, own], calibrations, strict=True)]
        held_out[own] = np.tensordot(shares, calibrated[:, own], 1)
    tried.update(zip(raw, calibrated, strict=True))
    calibrations, shares = _mixture(members, truth, weights)

    def build() -> Classified:
        names = [
            name
            for name, share in zip(singles, shares if len(raw) > 1 else np.ones(len(singles)), strict=True)
            if share
        ]
        fitted: list[Classifier] = [fit_single(name, x, truth, recipe.seed) for name in names]
        if wanted == "vote":
            fitted = [Vote(fitted, every)]
        elif wanted == "stack":
            fitted = [
                Stack(
                    [*fitted, fit_single(recipe.options.meta, np.hstack(list(singles.values())), truth, recipe.seed)],
                    every,
                )
            ]
        return Classified(scaling, Mixture(fitted, every, shares[shares > 0], calibrations[shares > 0]))

    return _Contender(held_out, {name: float(share) for name, share in zip(raw, shares, strict=True) if share}, build)


def _mixture(members: Floats, truth: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Each member's calibration, and the shares that give the least log loss, by expectation-maximisation."""
    calibrations = np.array([_calibration(member, truth, weights) for member in members])
    likelihoods = np.exp(
        [-scores.log_losses(recalibrate(*each), truth) for each in zip(members, calibrations, strict=True)]
    )
    shares = np.full(len(members), 1 / len(members))
    while True:
        for _ in range(100):
            shares *= likelihoods @ (weights / (shares @ likelihoods)) / weights.sum()
        if shares[shares > 0].min() >= _LEAST_WEIGHT:
            return calibrations, shares / shares.sum()
        shares[np.where(shares > 0, shares, np.inf).argmin()] = 0


def _calibration(probabilities: Floats, truth: Ints, weights: Floats) -> Floats:
    """Temperature scaling with offsets, on targets softened as Platt's (1999) are: few rows never give certainty."""
    count = probabilities.shape[1]
    doubt = (1 / (np.bincount(truth, weights, count) + 2))[truth, None]
    targets = np.where(np.arange(count) == truth[:, None], 1 - doubt, doubt / (count - 1))

    def loss(theta: Floats, softening: float) -> tuple[float, Floats]:
        calibrated = recalibrate(probabilities, np.append(softening, theta))
        excess = weights[:, None] * (calibrated - targets)
        value = -np.sum(weights[:, None] * targets * np.log(calibrated + 1e-300)) + 0.05 * theta[1:] @ theta[1:]
        return value, np.append(
            np.sum(excess * np.log(probabilities + softening)), excess.sum(axis=0) + 0.1 * theta[1:]
        )

    start, bounds = np.eye(1, count + 1)[0], [(0, 20)] + [(None, None)] * count
    fits = {softening: minimize(loss, start, (softening,), jac=True, bounds=bounds) for softening in _SOFTENINGS}
    best = min(fits, key=lambda softening: fits[softening].fun)
    return np.append(best, fits[best].x)
