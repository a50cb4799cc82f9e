"""Telling results from settings. Results stand on the right, vary freely, and follow from what is on their left."""

import re

import numpy as np

from jointwise.contract.fields import label_key
from jointwise.contract.inspection import Role
from jointwise.core.arrays import Floats, Ints
from jointwise.files.proposal.profiles import Profile

_RESULT_NAME = re.compile(
    r"\b(interlock|undercut|hinterschnitt|neck|hals(dicke)?\b|nugget|linsen|spring ?back|rückfederung|burr|crack|riss"
    r"|thinning|wrinkl|head height|kopfendlage|pull|defect|quality|qualität|result|ergebnis|response|output|target)"
)
GOOD_LABELS = {"good", "ok", "pass", "passed", "io", "i.o.", "i. o.", "gut"}
_EXPLAINED = 0.5
_SAMPLED_ROWS = 2000


def _is_verdict(own: Profile) -> bool:
    return not own.holds_numbers and own.stepped and bool(GOOD_LABELS & set(map(label_key, own.levels())))


def _named_as_a_result(own: Profile) -> bool:
    """A "neck radius" of three sizes is a setting all the same."""
    could_be = not own.stepped or own.is_category or not own.known.all() or set(own.levels()) <= {"0", "1"}
    return _is_verdict(own) or (could_be and _RESULT_NAME.search(" ".join(own.words)) is not None)


def likely_results(candidates: list[Profile], chosen: dict[Profile, Role]) -> dict[Profile, str]:
    """Why each seems one."""
    open_ = [own for own in candidates if own not in chosen]
    reasons = {own: "Its name or its labels are those of a result." for own in open_ if _named_as_a_result(own)}
    marked = reasons.keys() | {own for own in chosen if chosen[own] == "output"}
    start = len(candidates)
    while start > 1 and candidates[start - 1].distinct == 1:
        start -= 1
    while start > 1 and (candidates[start - 1] in marked or _varies_freely(candidates[start - 1])):
        start -= 1
    for at, first in enumerate(candidates[start:], start):
        settings = [own for own in candidates[:at] if own not in marked]
        if settings and (first in marked or (first in open_ and _explained(first, settings) > _EXPLAINED)):
            return dict.fromkeys(candidates[at:], "It stands among the results.") | reasons
    if marked or not open_:
        return reasons
    last = max(reversed(open_), key=lambda own: (own in candidates[start:] and own.distinct > 1, own.distinct > 1))
    return {last: "It is the last column that could be a result."}


def _varies_freely(own: Profile) -> bool:
    return not own.is_category and not own.stepped


def _features(own: Profile, rows: Ints) -> Floats:
    """Ranks, so that neither a column's scale nor its outliers count."""
    codes = np.unique(own.values[rows], return_inverse=True)[1]
    if own.is_category:
        return np.equal.outer(codes, np.arange(1, min(codes.max() + 1, 12))).astype(float)
    ranks: Floats = (codes / max(codes.max(), 1) - 0.5)[:, None]
    return ranks


def _explained(result: Profile, settings: list[Profile]) -> float:
    """The adjusted R² of a fit that is quadratic in each setting, where the rows suffice."""
    rows = np.flatnonzero(result.known)
    rows = rows[:: len(rows) // _SAMPLED_ROWS + 1]
    linear = np.column_stack([_features(own, rows) for own in settings[:50]])
    terms = np.column_stack([np.ones(len(rows)), linear, *([linear**2] if len(rows) > 10 * linear.shape[1] else [])])
    target = _features(result, rows).sum(axis=1)
    weights, _, rank, _ = np.linalg.lstsq(terms, target)
    if len(rows) <= rank + 2 or not target.var():
        return 0.0
    return float(1 - ((target - terms @ weights) ** 2).sum() / (len(rows) - rank) / target.var(ddof=1))
