"""A weighted mean of several methods."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from jointwise.core.arrays import Floats
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.surrogates.protocol import Estimate, Predictor


def mix(values: Floats, weights: Floats, uncertainty: Floats) -> Estimate:
    """The members' `values` (members, n) as one estimate. Their disagreement adds to the uncertainty."""
    offsets = values - values[0]
    shift = weights @ offsets
    return Estimate(values[0] + shift, np.sqrt(uncertainty**2 + weights @ (offsets - shift) ** 2))


@dataclass(frozen=True)
class Blend(Predictor):
    """The uncertainty is the first member's, which is there for that alone if its weight is 0."""

    kind: ClassVar[str] = "blend"

    members: dict[str, Predictor]
    weights: Floats

    def predict(self, points: Points) -> Estimate:
        guide, *others = self.members.values()
        first = guide.predict(points)
        return mix(np.array([first.value, *(other.value(points) for other in others)]), self.weights, first.uncertainty)

    @property
    def rebuilt_bytes(self) -> int:
        return next(iter(self.members.values())).rebuilt_bytes

    def describe(self) -> dict[str, Any]:
        return {
            "members": {
                name: {"weight": weight, **member.describe()}
                for (name, member), weight in zip(self.members.items(), self.weights.tolist(), strict=True)
            }
        }

    def to_part(self) -> Part:
        children = {name: member.to_part() for name, member in self.members.items()}
        return Part(self.kind, 1, {"members": list(self.members)}, {"weights": self.weights}, children)

    @classmethod
    def from_part(cls, part: Part, load: Callable[[Part], Predictor]) -> Self:
        part.expect(cls.kind, 1)
        return cls({name: load(part.children[name]) for name in part.settings["members"]}, part.arrays["weights"])
