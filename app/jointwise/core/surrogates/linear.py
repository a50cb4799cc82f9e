"""One plane through all rows: the baseline that the other methods must beat."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import Scaling
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate
from jointwise.core.surrogates.ridge import Ridge, with_intercept


@dataclass(frozen=True)
class Linear(Surrogate):
    kind: ClassVar[str] = "linear"
    surer_of_own_rows: ClassVar[bool] = True
    cost: ClassVar[float] = 0.01

    scaling: Scaling
    plane: Ridge

    @classmethod
    def fit(cls, sample: Sample, fitting: Fitting) -> Self:
        scaling, x, target = Scaling.fit(sample.points, sample.values)
        return cls(scaling, Ridge.fit_plane(x, target))

    def tuned(self, sample: Sample, fitting: Fitting) -> Self:
        """Refitted to new rows, drawn towards the present plane."""
        x, target = self.scaling.apply(sample.points, sample.values)
        return replace(self, plane=self.plane.plus(Ridge.fit_plane(x, target - with_intercept(x) @ self.plane.weights)))

    def predict(self, points: Points) -> Estimate:
        features = with_intercept(self.scaling.inputs.apply(points))
        return Estimate(*self.scaling.restore(*self.plane.predict(features)))

    def describe(self) -> dict[str, Any]:
        return self.scaling.plane(self.plane.weights)

    def to_part(self) -> Part:
        return Part(self.kind, 1, children={"scaling": self.scaling.to_part(), "plane": self.plane.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect(cls.kind, 1)
        return cls(Scaling.from_part(part.children["scaling"]), Ridge.from_part(part.children["plane"]))
