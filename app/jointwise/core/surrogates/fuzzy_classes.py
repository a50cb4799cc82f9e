"""Fuzzy pattern classes: Aizerman's potential functions, and how rows are divided among them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from jointwise.contract.training import FuzzyOptions
from jointwise.core.arrays import Floats, Ints, blocks, squared_distances
from jointwise.core.parts import Part

MIN_CLASS_ROWS = 3
MIN_EXTENT = 0.3
_REASSIGNMENTS = 3
_SEEDS_TRIED = 20


@dataclass(frozen=True)
class PatternClasses:
    """K classes over N standardised inputs: centres r and extents c left and right, each (K, N)."""

    centres: Floats
    left: Floats
    right: Floats
    b: float
    d: float

    @classmethod
    def of_rows(cls, x: Floats, members: Ints, options: FuzzyOptions) -> Self:
        """Each centre is its rows' centre of gravity, and its extents reach the farthest of them."""
        rows = [x[members == index] for index in range(members.max() + 1)]
        centres = np.array([own.mean(axis=0) for own in rows])
        left = centres - np.array([own.min(axis=0) for own in rows])
        right = np.array([own.max(axis=0) for own in rows]) - centres
        if not options.asymmetric:
            left = right = np.maximum(left, right)
        return cls(centres, np.maximum(left, MIN_EXTENT), np.maximum(right, MIN_EXTENT), options.b, options.d)

    def with_class_of(self, x: Floats, options: FuzzyOptions) -> Self:
        new = self.of_rows(x, np.zeros(len(x), dtype=np.intp), options)
        centres, left, right = (
            np.vstack([getattr(self, key), getattr(new, key)]) for key in ("centres", "left", "right")
        )
        return replace(self, centres=centres, left=left, right=right)

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def _steepness(self) -> tuple[Floats, Floats, Floats]:
        """The centres, and the reach gained for each unit to their right and to their left, all (N, K, 1)."""
        return self.centres.T[..., None], 1 / self.right.T[..., None], -1 / self.left.T[..., None]

    def membership(self, x: Floats) -> Floats:
        """(n, K), by the paper's equations 2 and 3."""
        (centres, rightward, leftward), columns = self._steepness, np.ascontiguousarray(x.T)[:, None, :]
        distance = np.empty((len(self), len(x)))
        # Rows run along the last axis, where NumPy is quickest.
        for rows in blocks(len(x), 256):
            offset = columns[..., rows] - centres
            reach = offset * rightward
            offset *= leftward
            np.maximum(reach, offset, out=reach)
            # The default steepness then needs only a square, which is far quicker than a power.
            np.einsum("nkr,nkr->kr", reach, reach ** (self.d - 1), out=distance[:, rows])
        return 1 / (1 + (1 / self.b - 1) / max(x.shape[1], 1) * distance.T)

    def to_part(self) -> Part:
        arrays = {"centres": self.centres, "left": self.left, "right": self.right}
        return Part("pattern_classes", 1, {"b": self.b, "d": self.d}, arrays)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("pattern_classes", 1)
        return cls(**part.arrays, **part.settings)


def add_class(x: Floats, members: Ints, errors: Floats) -> Ints | None:
    """The rows' classes after seeding a new one at the largest error, or None if none keeps enough rows."""
    centres = _centres(x, members)
    for seed in np.argsort(-np.abs(errors).round(9), kind="stable")[:_SEEDS_TRIED]:
        trial = np.vstack([centres, x[seed]])
        accepted: Ints | None = None
        for _ in range(_REASSIGNMENTS):
            nearest = squared_distances(x, trial).round(9).argmin(axis=1)
            if np.bincount(nearest, minlength=len(trial)).min() == 0:
                break
            if np.bincount(nearest).min() >= MIN_CLASS_ROWS:
                accepted = nearest
            trial = _centres(x, nearest)
        if accepted is not None:
            return accepted
    return None


def _centres(x: Floats, members: Ints) -> Floats:
    belongs = (members == np.arange(members.max() + 1)[:, None]).astype(float)
    centres: Floats = belongs @ x / belongs.sum(axis=1, keepdims=True)
    return centres
