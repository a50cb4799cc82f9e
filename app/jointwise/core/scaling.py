"""From the user's units to the standardised ones that methods work in, and back."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from jointwise.core.arrays import Floats, column, deviation
from jointwise.core.parts import Part
from jointwise.core.points import Points

# Far beyond any domain, yet small enough to keep float32 arithmetic finite.
FARTHEST = 1e4


class Standardiser(NamedTuple):
    centre: Floats
    scale: Floats
    lowest: Floats
    highest: Floats

    @classmethod
    def around(cls, centre: Floats, scale: Floats) -> "Standardiser":
        reach = FARTHEST * scale
        return cls(centre, scale, centre - reach, centre + reach)

    def __call__(self, values: Floats) -> Floats:
        return (np.minimum(np.maximum(values, self.lowest), self.highest) - self.centre) / self.scale


def standardise(values: Floats, centre: Floats, scale: Floats) -> Floats:
    return Standardiser.around(centre, scale)(values)


@dataclass(frozen=True)
class InputScaling:
    """Standardised numbers, then one centred indicator for each label. Constant inputs are left out."""

    number_names: tuple[str, ...]
    indicators: tuple[tuple[str, str], ...]
    centre: Floats
    scale: Floats
    labels: dict[str, list[str]]

    @classmethod
    def fit(cls, points: Points) -> Self:
        spread = deviation(points.numbers)
        varying = np.flatnonzero(spread)
        centre, scale = list(points.numbers.mean(axis=0)[varying]), list(spread[varying])
        labels = {name: np.unique(points.labels_of(name)).tolist() for name in points.category_names}
        indicators = []
        for name, seen in labels.items():
            # Two labels need one indicator. Either way a change of label is a step of length 2.
            for label in seen if len(seen) > 2 else seen[1:]:
                indicators.append((name, label))
                centre.append(np.mean(points.labels_of(name) == label))
                scale.append(0.5**0.5 if len(seen) > 2 else 0.5)
        names = tuple(points.number_names[index] for index in varying)
        return cls(names, tuple(indicators), np.array(centre), np.array(scale), labels)

    @cached_property
    def _standardiser(self) -> Standardiser:
        return Standardiser.around(self.centre, self.scale)

    @cached_property
    def likeness(self) -> Hashable:
        return self.number_names, self.indicators, self.centre.tobytes(), self.scale.tobytes()

    def apply(self, points: Points) -> Floats:
        values = points.numbers_of(self.number_names)
        if self.indicators:
            flags = [points.labels_of(name) == label for name, label in self.indicators]
            values = np.column_stack([values, *flags])
        # Rounding settles ties alike whatever the units of the table.
        return self._standardiser(values).round(9)

    @property
    def feature_names(self) -> list[str]:
        return [*self.number_names, *(f"{name} = {label}" for name, label in self.indicators)]

    def to_part(self) -> Part:
        settings = {"numbers": self.number_names, "indicators": self.indicators, "labels": self.labels}
        return Part("input_scaling", 1, settings, {"centre": self.centre, "scale": self.scale})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("input_scaling", 1)
        indicators = tuple((name, label) for name, label in part.settings["indicators"])
        return cls(
            tuple(part.settings["numbers"]),
            indicators,
            part.arrays["centre"],
            part.arrays["scale"],
            part.settings["labels"],
        )


@dataclass(frozen=True)
class Scaling:
    """The inputs' scaling with one output's. A constant output has scale 0, so it is predicted exactly."""

    inputs: InputScaling
    centre: float
    scale: float

    @classmethod
    def fit(cls, points: Points, values: Floats) -> tuple[Self, Floats, Floats]:
        """Also gives the standardised inputs and output."""
        scale = float(deviation(values))
        scaling = cls(InputScaling.fit(points), float(values.mean() if scale else values[0]), scale)
        return scaling, *scaling.apply(points, values)

    @classmethod
    def stack(cls, scalings: Sequence[Self]) -> Self:
        """Of several outputs over the same inputs; it restores (outputs, rows)."""
        return cls(
            scalings[0].inputs, column([own.centre for own in scalings]), column([own.scale for own in scalings])
        )

    def apply(self, points: Points, values: Floats) -> tuple[Floats, Floats]:
        target = ((values - self.centre) / self.scale).round(9) if self.scale else np.zeros(len(values))
        return self.inputs.apply(points), target

    def restore(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """A standardised mean and variance as a value and a deviation in the user's units."""
        return self.centre + self.scale * mean.astype(float), self.scale * np.sqrt(variance, dtype=float)

    def plane(self, weights: Floats) -> dict[str, object]:
        """Standardised [intercept, slopes] in the user's units."""
        slopes = self.scale * weights[1:] / self.inputs.scale
        return {
            "intercept": float(self.centre + self.scale * weights[0] - slopes @ self.inputs.centre),
            "slopes": dict(zip(self.inputs.feature_names, slopes.tolist(), strict=True)),
        }

    def to_part(self) -> Part:
        settings = {"centre": self.centre, "scale": self.scale}
        return Part("scaling", 1, settings, children={"inputs": self.inputs.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("scaling", 1)
        inputs = InputScaling.from_part(part.children["inputs"])
        return cls(inputs, part.settings["centre"], part.settings["scale"])
