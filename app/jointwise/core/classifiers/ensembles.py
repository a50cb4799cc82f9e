"""Classifiers made of others."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from jointwise.core.arrays import Floats, Ints
from jointwise.core.classifiers.singles import Classifier
from jointwise.core.parts import Part


@dataclass
class _Ensemble(Classifier):
    """`classes` holds all of them, from 0."""

    members: list[Classifier]
    classes: Ints

    def _of_members(self, members: list[Classifier], x: Floats) -> Floats:
        return np.array([member.probabilities(x, len(self.classes)) for member in members])

    def to_part(self) -> Part:
        arrays = {name: array for name, array in vars(self).items() if name != "members"}
        return Part(
            self.kind, 1, {}, arrays, {str(index): member.to_part() for index, member in enumerate(self.members)}
        )


def vote_shares(probabilities: Floats) -> Floats:
    """From (members, n, classes)."""
    return np.eye(probabilities.shape[2])[probabilities.argmax(axis=2)].mean(axis=0)


@dataclass
class Vote(_Ensemble):
    kind: ClassVar[str] = "vote"

    def own_probabilities(self, x: Floats) -> Floats:
        return vote_shares(self._of_members(self.members, x))


@dataclass
class Stack(_Ensemble):
    """The last member classifies the others' probabilities."""

    kind: ClassVar[str] = "stack"

    def own_probabilities(self, x: Floats) -> Floats:
        return self.members[-1].probabilities(
            np.hstack(list(self._of_members(self.members[:-1], x))), len(self.classes)
        )


def recalibrate(probabilities: Floats, calibration: Floats) -> Floats:
    """`calibration` is what softens a probability of 0, a temperature's inverse, then an offset for each class."""
    scores = calibration[1] * np.log(probabilities + calibration[0]) + calibration[2:]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass
class Mixture(_Ensemble):
    """A weighted mean of calibrated members. A lone classifier is served as a mixture of one."""

    kind: ClassVar[str] = "mixture"
    weights: Floats
    calibrations: Floats

    def own_probabilities(self, x: Floats) -> Floats:
        raw = self._of_members(self.members, x)
        return np.tensordot(self.weights, [recalibrate(*each) for each in zip(raw, self.calibrations, strict=True)], 1)
