"""The forming paper's comparison: seven classifiers, every vote of three or five, and every stack of those."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import scipy

from jointwise.contract.comparison import CandidateScore, CurvePoint, FriedmanTest, OutputComparison
from jointwise.contract.training import SINGLE_CLASSIFIERS, SingleClassifier
from jointwise.core.arrays import Floats, Ints, Labels, Mask
from jointwise.core.classifiers import fitting, scores
from jointwise.core.classifiers.ensembles import vote_shares
from jointwise.core.folds import assign_folds, splits

TEAMS = [team for size in (3, 5) for team in combinations(SINGLE_CLASSIFIERS, size)]
_CURVE_ROWS = (200, 500, 1000, 1500, 2000)
_CURVE_REPEATS = 5
_BATCH_ROWS = 200


@dataclass(frozen=True)
class Problem:
    """`of_interest` are the classes that the F-score is about."""

    x: Floats
    classes: Ints
    groups: Ints
    count: int
    of_interest: Sequence[int]

    def held_out(self, seed: int) -> Mask:
        """30% of the groups."""
        return assign_folds(self.groups, 10, seed) % 3 == 1

    def f_score(self, probabilities: Floats, truth: Ints) -> float:
        return float(scores.precision_recall_f(probabilities.argmax(axis=1), truth, self.of_interest)[2])

    def singles(self, rows: Mask | Ints, asked: Floats, seed: int) -> dict[str, Floats]:
        return {
            name: fitting.fit_single(name, self.x[rows], self.classes[rows], seed).probabilities(asked, self.count)
            for name in SINGLE_CLASSIFIERS
        }


def every_candidate(
    problem: Problem, rows: Mask, asked: Floats, seed: int, pulse: Callable[[], None]
) -> dict[str, Floats]:
    """The probabilities of all 455, fitted to `rows`. Stacks learn from their members' held-out labels."""
    found = problem.singles(rows, asked, seed)
    own, held_out = np.flatnonzero(rows), np.zeros((len(SINGLE_CLASSIFIERS), rows.sum()), dtype=np.intp)
    for fitted, held in splits(assign_folds(problem.groups[own], 2, seed)):
        pulse()
        held_out[:, held] = [
            each.argmax(axis=1) for each in problem.singles(own[fitted], problem.x[own[held]], seed).values()
        ]
    for team in TEAMS:
        pulse()
        members, named = np.array([found[name] for name in team]), "+".join(team)
        found[f"vote({named})"] = vote_shares(members)
        labels = held_out[[SINGLE_CLASSIFIERS.index(name) for name in team]].T
        patterns, pattern_of_row = np.unique(members.argmax(axis=2).T, axis=0, return_inverse=True)
        cases, counts = np.unique(np.column_stack([labels, problem.classes[own]]), axis=0, return_counts=True)
        for meta in SINGLE_CLASSIFIERS:
            of_patterns = _meta_probabilities(meta, cases, counts, patterns, problem.count, seed)
            found[f"stack({named}; {meta})"] = of_patterns[pattern_of_row]
    return found


def _meta_probabilities(
    name: SingleClassifier, cases: Ints, counts: Ints, patterns: Ints, count: int, seed: int
) -> Floats:
    """A few labels form few distinct cases, so each is fitted once with its count as weight."""
    x, asked = (np.eye(count)[labels][:, :, 1:].reshape(len(labels), -1) for labels in (cases[:, :-1], patterns))
    classes, every_row = cases[:, -1], np.repeat(x, counts, axis=0)
    if name == "knn" or len(set(classes.tolist())) == 1 or not x.var(axis=0).any():
        order = np.random.default_rng(seed).permutation(len(every_row))
        return fitting.fit_single(name, every_row[order], np.repeat(classes, counts)[order], seed).probabilities(
            asked, count
        )
    meta = fitting.estimator(name, every_row, seed)
    if name == "mlp":
        # One step an epoch stands for the several that all rows would give.
        meta.set_params(learning_rate_init=0.001 * min(max(len(every_row) / _BATCH_ROWS, 1), 20), max_iter=60)
    elif name == "forest":
        meta.set_params(n_estimators=15)
    meta = fitting.fitted(meta, x, classes, sample_weight=counts.astype(float))
    return fitting.export(meta, x, classes).probabilities(asked, count)


def compare(
    problem: Problem, blocks: Labels, repeats: int, seed: int, report: Callable[[float], None]
) -> tuple[OutputComparison, dict[str, list[float]]]:
    """Also gives the seven's mean F-scores within each of the rows' `blocks`."""
    f_scores, areas = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    by_block = defaultdict[str, list[list[float]]](list)
    for repeat in range(repeats):
        held = problem.held_out(seed + repeat)
        truth, done = problem.classes[held], 0.9 * repeat / repeats
        found = every_candidate(problem, ~held, problem.x[held], seed + repeat, partial(report, done))
        for name, probabilities in found.items():
            f_scores[name].append(problem.f_score(probabilities, truth))
            if (area := scores.auc(probabilities, truth, problem.of_interest)) is not None:
                areas[name].append(area)
        for block in np.unique(blocks[held]).tolist():
            own = blocks[held] == block
            by_block[block or f"split {repeat + 1}"].append(
                [problem.f_score(found[n][own], truth[own]) for n in SINGLE_CLASSIFIERS]
            )
    candidates = [
        CandidateScore(
            name=name, f_score=np.mean(own), f_score_sd=np.std(own), auc=np.mean(areas[name]) if areas[name] else None
        )
        for name, own in f_scores.items()
    ]
    comparison = OutputComparison(
        rows=len(problem.x),
        candidates=sorted(candidates, key=lambda candidate: -candidate.f_score),
        learning_curves=_learning_curves(problem, min(repeats, _CURVE_REPEATS), seed, report),
    )
    return comparison, {block: np.mean(own, axis=0).tolist() for block, own in by_block.items()}


def _learning_curves(problem: Problem, repeats: int, seed: int, report: Callable[[float], None]) -> list[CurvePoint]:
    """Each size is split 70/30 for fitting, but scored on all held-out rows, which steadies the curve."""
    points = []
    for size in sorted({min(size, len(problem.x)) for size in _CURVE_ROWS}):
        found = []
        for repeat in range(repeats):
            report(0.9)
            held = problem.held_out(seed + repeat)
            rows = np.random.default_rng(seed + repeat).permutation(np.flatnonzero(~held))[: round(0.7 * size)]
            singles = problem.singles(rows, problem.x[held], seed + repeat)
            found.append([problem.f_score(each, problem.classes[held]) for each in singles.values()])
        points.append(
            CurvePoint(rows=size, f_scores=dict(zip(SINGLE_CLASSIFIERS, np.mean(found, axis=0).tolist(), strict=True)))
        )
    return points


def friedman(blocks: dict[str, list[float]]) -> FriedmanTest:
    """Whether the seven differ. Rank 1 is the best."""
    table = np.array(list(blocks.values()))
    ranks = dict(zip(SINGLE_CLASSIFIERS, scipy.stats.rankdata(-table, axis=1).mean(axis=0).tolist(), strict=True))
    statistic = p_value = None
    if len(table) > 1 and np.ptp(table, axis=1).any():
        statistic, p_value = scipy.stats.friedmanchisquare(*table.T)
    return FriedmanTest(blocks=blocks, mean_ranks=ranks, statistic=statistic, p_value=p_value)
