"""The local fuzzy pattern model: planes blended by the normalised membership of fuzzy classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag

from jointwise.contract.training import GOOD_MEMBERSHIP, MAX_FUZZY_CLASSES, FuzzyOptions
from jointwise.core.arrays import Floats, Ints, evenly_spaced, squared_distances
from jointwise.core.folds import splits
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import Scaling
from jointwise.core.surrogates.fuzzy_classes import MIN_CLASS_ROWS, PatternClasses, add_class
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate
from jointwise.core.surrogates.ridge import LocalPlanes, Ridge, local_features, ridge_weights, with_intercept
from jointwise.core.surrogates.rules import class_rules

_PENALTY = 0.3
_INNER_FOLDS = 4
_ABOUT_AS_WELL = 1.01
# Classes are placed on a sample this large at most; the planes are then fitted to every row.
_PLACEMENT_ROWS = 2000
_MAX_WEIGHTS = 1000


class _Stage(NamedTuple):
    classes: PatternClasses
    weights: Floats


@dataclass(frozen=True)
class Fuzzy(Surrogate):
    kind: ClassVar[str] = "fuzzy"
    surer_of_own_rows: ClassVar[bool] = True
    cost: ClassVar[float] = 0.3

    scaling: Scaling
    classes: PatternClasses
    planes: LocalPlanes

    @classmethod
    def fit(cls, sample: Sample, fitting: Fitting) -> Self:
        scaling, x, target = Scaling.fit(sample.points, sample.values)
        placing = evenly_spaced(len(x), _PLACEMENT_ROWS)
        count = fitting.options.classes or _best_count(x[placing], target[placing], sample.take(placing), fitting)
        plane = Ridge.fit_plane(x, target)
        residuals = target - with_intercept(x) @ plane.weights
        *_, (classes, _) = _grow(x[placing], residuals[placing], count, fitting)
        if fitting.options.separate_fits:
            local = _separate_planes(x, residuals, classes)
        else:
            local = Ridge.fit(local_features(x, _shares(classes.membership(x))), residuals, _PENALTY)
        return cls(scaling, classes, LocalPlanes(plane, local))

    def tuned(self, sample: Sample, fitting: Fitting) -> Self:
        """The planes refitted from where they are, with a further class for the rows that no class represents."""
        x, target = self.scaling.apply(sample.points, sample.values)
        classes = self.classes
        strangers = x[classes.membership(x).max(axis=1) < classes.b]
        if len(strangers) >= MIN_CLASS_ROWS:
            classes = classes.with_class_of(strangers, fitting.options)
        planes = self.planes.corrected(x, _shares(classes.membership(x)), target, _PENALTY)
        return replace(self, classes=classes, planes=planes)

    def predict(self, points: Points) -> Estimate:
        x = self.scaling.inputs.apply(points)
        membership = self.classes.membership(x)
        moments = self.planes.predict(x, _shares(membership), well_conditioned=True)
        return Estimate(*self.scaling.restore(*moments), membership.max(axis=1))

    def describe(self) -> dict[str, Any]:
        rules = class_rules(self.classes, self.planes.weights, self.scaling)
        return {"classes": len(self.classes), "b": self.classes.b, "d": self.classes.d, "rules": rules}

    def to_part(self) -> Part:
        children = {
            "scaling": self.scaling.to_part(),
            "classes": self.classes.to_part(),
            "planes": self.planes.to_part(),
        }
        return Part(self.kind, 1, children=children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect(cls.kind, 1)
        return cls(
            Scaling.from_part(part.children["scaling"]),
            PatternClasses.from_part(part.children["classes"]),
            LocalPlanes.from_part(part.children["planes"]),
        )


def _shares(membership: Floats) -> Floats:
    """The paper's equation 6."""
    shares: Floats = membership / membership.sum(axis=1, keepdims=True)
    return shares


def _separate_planes(x: Floats, residuals: Floats, classes: PatternClasses) -> Ridge:
    """The paper's way: each plane sees its own class's rows alone."""
    members = squared_distances(x, classes.centres).argmin(axis=1)
    planes = [
        Ridge.fit(with_intercept(x[members == index]), residuals[members == index], _PENALTY)
        for index in range(len(classes))
    ]
    return Ridge(np.concatenate([p.weights for p in planes]), block_diag(*(p.root for p in planes)))


def _grow(x: Floats, residuals: Floats, most: int, fitting: Fitting) -> Iterator[_Stage]:
    """The models of 1, 2, ... classes, until `most` or until the rows allow no more."""
    options: FuzzyOptions = fitting.options
    members: Ints | None = np.zeros(len(x), dtype=np.intp)
    while members is not None:
        fitting.pulse()
        classes = PatternClasses.of_rows(x, members, options)
        features = local_features(x, _shares(classes.membership(x)))
        if options.separate_fits:
            weights = _separate_planes(x, residuals, classes).weights
        else:
            weights = ridge_weights(features, residuals, _PENALTY)
        yield _Stage(classes, weights)
        members = add_class(x, members, residuals - features @ weights) if len(classes) < most else None


def _best_count(x: Floats, target: Floats, sample: Sample, fitting: Fitting) -> int:
    """Chosen within the rows being fitted, so that an outer cross-validation stays honest."""
    if len(np.unique(sample.groups)) < _INNER_FOLDS:
        return 1
    most = int(np.clip(_MAX_WEIGHTS // (x.shape[1] + 1), 1, MAX_FUZZY_CLASSES))
    total = np.zeros((most, 2))
    for fitted, held in splits(sample.folds(_INNER_FOLDS, fitting.seed)):
        residuals = target - with_intercept(x) @ Ridge.fit_plane(x[fitted], target[fitted]).weights
        scores = []
        for classes, weights in _grow(x[fitted], residuals[fitted], most, fitting):
            membership = classes.membership(x[held])
            errors = residuals[held] - local_features(x[held], _shares(membership)) @ weights
            scores.append((errors @ errors, membership.max(axis=1).sum()))
        total += np.pad(scores, ((0, most - len(scores)), (0, 0)), mode="edge")
    error, membership = total.round(9).T / len(x)
    # Among the counts whose classes represent new rows, the fewest that do about as well as the best.
    represents = membership >= min(GOOD_MEMBERSHIP, membership.max())
    return int(np.argmax(represents & (error <= _ABOUT_AS_WELL * error[represents].min()))) + 1
