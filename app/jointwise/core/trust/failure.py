"""The probability that a run fails, from small classifiers stored as plain weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from jointwise.core.arrays import Floats
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import InputScaling


@dataclass(frozen=True)
class LogOdds:
    """bias + x @ linear + tanh(x @ hidden + offsets) @ outer: logistic and neural classifiers alike."""

    bias: Floats
    linear: Floats
    hidden: Floats
    offsets: Floats
    outer: Floats

    def __call__(self, x: Floats) -> Floats:
        return self.bias + x @ self.linear + np.tanh(x @ self.hidden + self.offsets) @ self.outer


@dataclass(frozen=True)
class FailureModel:
    """A joint whose probability is above `threshold` is never `ok`."""

    scaling: InputScaling
    log_odds: LogOdds
    threshold: float

    def probability(self, points: Points) -> Floats:
        probability: Floats = expit(self.log_odds(self.scaling.apply(points)))
        return probability

    def to_part(self) -> Part:
        children = {"scaling": self.scaling.to_part()}
        return Part("failure", 1, {"threshold": self.threshold}, vars(self.log_odds), children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("failure", 1)
        scaling = InputScaling.from_part(part.children["scaling"])
        return cls(scaling, LogOdds(**part.arrays), part.settings["threshold"])
