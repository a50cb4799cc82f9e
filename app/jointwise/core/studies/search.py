"""Finding the settings likeliest to give a good joint, and the fewest tools that join many stacks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from jointwise.core.arrays import Floats, Ints, Mask
from jointwise.core.checks import JointCheck
from jointwise.core.points import Points
from jointwise.core.studies.question import Question, chance
from jointwise.core.studies.scatter import Scatter, sobol_points
from jointwise.core.trust.verdict import COLLECT_DATA, NOT_DECIDABLE, OK, UNDEFINED

_FIRST_SAMPLES = 2048
_REFINEMENTS = (0.15, 0.05)
_PARENTS, _CHILDREN = 24, 24
_TRIED_UNDER_SCATTER = 40
# As a share of each range: candidates closer than this are the same answer.
_DISTINCT = 0.05


class Judged(NamedTuple):
    """`margin` is the least room to a limit, in deviations. `p_ok` is 0 and `inside` false outside the domain."""

    p_ok: Floats
    margin: Floats
    verdict: Ints
    inside: Mask
    # (rows, numeric then class outputs): whether each is within its limits, or has none.
    clears: Mask

    def ranking(self) -> Ints:
        """Chances that differ by under a part in a million are equal."""
        return np.lexsort((-self.margin, -self.p_ok.round(6), ~self.inside))

    def take(self, rows: Ints) -> "Judged":
        return Judged(self.p_ok[rows], self.margin[rows], self.verdict[rows], self.inside[rows], self.clears[rows])

    def then(self, later: "Judged") -> "Judged":
        columns: list[Any] = [np.concatenate(pair) for pair in zip(self, later, strict=True)]
        return Judged(*columns)


def judged(check: JointCheck) -> Judged:
    margins = [np.full(len(check.verdict), np.inf)]
    for output in check.outputs.values():
        room = np.minimum(output.estimate.value - output.band.low, output.band.high - output.estimate.value)
        with np.errstate(over="ignore"):
            margins.append(room / np.maximum(output.deviation, 1e-300))
    verdicts = [own.verdict for own in check.outputs.values()] + [own.verdict for own in check.classes.values()]
    clears = np.isin(verdicts, [OK, UNDEFINED])
    inside = ~np.isnan(check.p_ok) | (check.action != COLLECT_DATA)
    return Judged(
        chance(check.p_ok),
        np.nan_to_num(np.min(margins, axis=0), nan=-np.inf, posinf=np.inf),
        check.verdict,
        inside,
        clears.T,
    )


def under_scatter(question: Question, settings: Points, nominal: Judged, scatter: Scatter) -> Judged:
    """A joint stays `ok` only if its chance under scatter reaches the confidence level."""
    p_ok = chance(question.check(scatter.around(settings)).p_ok).reshape(len(settings), -1).mean(axis=1)
    return nominal._replace(
        p_ok=p_ok,
        verdict=np.where((nominal.verdict == OK) & (p_ok < question.confidence), NOT_DECIDABLE, nominal.verdict),
    )


# From options' indices and places in the unit cube of the ranges, to settings.
Settings = Callable[[Ints, Floats], Points]


class Best(NamedTuple):
    """`ever_cleared` says for each output whether any setting tried was within its limits."""

    picks: Ints
    unit: Floats
    judged: Judged
    ever_cleared: Mask


def best_settings(
    question: Question, settings: Settings, options: int, ranges: int, count: int, scatter: Scatter | None, seed: int
) -> Best:
    """Every option is tried, over the ranges, and the best are refined. Gives the `count` best within the domain."""
    picks = np.arange(max(options, _FIRST_SAMPLES if ranges else 0)) % options
    # Shuffled, since a Sobol sequence's every other point lies in one half.
    unit, random = sobol_points(ranges, len(picks), seed), np.random.default_rng(seed)
    picks = random.permutation(picks) if ranges else picks
    found = judged(question.check(settings(picks, unit)))
    for reach in _REFINEMENTS if ranges else ():
        parents = np.repeat(_distinct(found.ranking(), picks, unit, _PARENTS), _CHILDREN)
        moved = (unit[parents] + random.normal(0, reach, (len(parents), ranges))).clip(0, 1)
        found = found.then(judged(question.check(settings(picks[parents], moved))))
        picks, unit = np.append(picks, picks[parents]), np.vstack([unit, moved])
    ranking, ever_cleared = found.ranking(), found.clears[found.inside].sum(axis=0) > 0
    best = _distinct(
        ranking[found.inside[ranking]], picks, unit, max(count, _TRIED_UNDER_SCATTER) if scatter else count
    )
    picks, unit, found = picks[best], unit[best], found.take(best)
    if scatter and len(best):
        found = under_scatter(question, settings(picks, unit), found, scatter)
    best = found.ranking()[:count]
    return Best(picks[best], unit[best], found.take(best), ever_cleared)


def _distinct(ranking: Ints, picks: Ints, unit: Floats, count: int) -> Ints:
    kept: list[int] = []
    for row in ranking.tolist():
        alike = (picks[kept] == picks[row]) & (np.abs(unit[kept] - unit[row]).max(axis=1, initial=0) < _DISTINCT)
        if not alike.any():
            kept.append(row)
            if len(kept) == count:
                break
    return np.array(kept, dtype=np.intp)


def fewest_tools(joins: Mask, merit: Floats) -> Ints:
    """The fewest columns of `joins` (stacks, tools) that cover every stack which any covers; of those, the best."""
    needed = joins[joins.any(axis=1)]
    if not len(needed):
        return np.empty(0, dtype=np.intp)
    # All tools' merit together is worth less than one tool.
    cost = 1 - merit / (2 * max(merit.max(), 1e-9) * len(needed))
    solution = milp(
        cost, integrality=1, bounds=Bounds(0, 1), constraints=LinearConstraint(needed, lb=1), options={"time_limit": 30}
    )
    return np.flatnonzero(solution.x > 0.5)
