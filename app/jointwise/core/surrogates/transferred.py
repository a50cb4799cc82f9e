"""Predictors that build on another one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from jointwise.core.arrays import Floats, squared_distances
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import InputScaling
from jointwise.core.surrogates.protocol import Estimate, Predictor

Load = Callable[[Part], Predictor]
# No user's name can hold a NUL.
_DOMAIN_COLUMN = "\0new"


@dataclass(frozen=True)
class Scaled(Predictor):
    """slope × base + shift, plus a learned discrepancy if there is one."""

    kind: ClassVar[str] = "scaled"

    base: Predictor
    slope: float
    shift: float
    discrepancy: Predictor | None = None

    def predict(self, points: Points) -> Estimate:
        value, uncertainty, membership = self.base.predict(points)
        value, uncertainty = self.slope * value + self.shift, abs(self.slope) * uncertainty
        if self.discrepancy:
            further = self.discrepancy.predict(points)
            value, uncertainty = value + further.value, np.hypot(uncertainty, further.uncertainty)
        return Estimate(value, uncertainty, membership)

    def value(self, points: Points) -> Floats:
        value = self.slope * self.base.value(points) + self.shift
        return value + self.discrepancy.value(points) if self.discrepancy else value

    @property
    def rebuilt_bytes(self) -> int:
        return self.base.rebuilt_bytes + (self.discrepancy.rebuilt_bytes if self.discrepancy else 0)

    def describe(self) -> dict[str, Any]:
        return {"of": self.base.kind, "slope": self.slope, "shift": self.shift, "discrepancy": bool(self.discrepancy)}

    def to_part(self) -> Part:
        children = {"base": self.base.to_part()} | (
            {"discrepancy": self.discrepancy.to_part()} if self.discrepancy else {}
        )
        return Part(self.kind, 1, {"slope": self.slope, "shift": self.shift}, children=children)

    @classmethod
    def from_part(cls, part: Part, load: Load) -> Self:
        part.expect(cls.kind, 1)
        discrepancy = load(part.children["discrepancy"]) if "discrepancy" in part.children else None
        return cls(load(part.children["base"]), part.settings["slope"], part.settings["shift"], discrepancy)


def with_domain_column(points: Points, is_new: Floats) -> Points:
    names = (*points.number_names, _DOMAIN_COLUMN)
    return Points(names, np.column_stack([points.numbers, is_new]), points.category_names, points.categories)


@dataclass(frozen=True)
class NewDomainOf(Predictor):
    """A model of old and new runs together, told apart by a column, asked about the new ones."""

    kind: ClassVar[str] = "joint_gp"

    base: Predictor

    def predict(self, points: Points) -> Estimate:
        return self.base.predict(with_domain_column(points, np.ones(len(points))))

    def value(self, points: Points) -> Floats:
        return self.base.value(with_domain_column(points, np.ones(len(points))))

    @property
    def rebuilt_bytes(self) -> int:
        return self.base.rebuilt_bytes

    def describe(self) -> dict[str, Any]:
        return {"of": self.base.kind}

    def to_part(self) -> Part:
        return Part(self.kind, 1, children={"base": self.base.to_part()})

    @classmethod
    def from_part(cls, part: Part, load: Load) -> Self:
        part.expect(cls.kind, 1)
        return cls(load(part.children["base"]))


@dataclass(frozen=True)
class Corrected(Predictor):
    """The base, drawn towards single observations and left alone away from them.

    At each of the `places`, `errors` is the mean observed error and `noise` that mean's variance, relative to
    the variance of the correction. The inputs' `lengths` say how far one reaches.
    """

    kind: ClassVar[str] = "corrected"

    base: Predictor
    scaling: InputScaling
    lengths: Floats
    places: Floats
    errors: Floats
    noise: Floats

    def _nearness(self, x: Floats) -> Floats:
        return np.exp(-np.minimum(squared_distances(x, self.places), 80) / 2)

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self._nearness(self.places) + np.diag(self.noise))

    def predict(self, points: Points) -> Estimate:
        value, uncertainty, membership = self.base.predict(points)
        nearness = self._nearness(self.scaling.apply(points) / self.lengths)
        gains = nearness @ self._inverse
        left = np.maximum(1 - np.einsum("ij,ij->i", gains, nearness), 0)
        return Estimate(value + gains @ self.errors, uncertainty * np.sqrt(left), membership)

    @property
    def rebuilt_bytes(self) -> int:
        return self.base.rebuilt_bytes

    def describe(self) -> dict[str, Any]:
        return {"of": self.base.kind, "corrected_settings": len(self.places)}

    def to_part(self) -> Part:
        arrays = {"lengths": self.lengths, "places": self.places, "errors": self.errors, "noise": self.noise}
        return Part(self.kind, 1, {}, arrays, {"base": self.base.to_part(), "scaling": self.scaling.to_part()})

    @classmethod
    def from_part(cls, part: Part, load: Load) -> Self:
        part.expect(cls.kind, 1)
        return cls(load(part.children["base"]), InputScaling.from_part(part.children["scaling"]), **part.arrays)
