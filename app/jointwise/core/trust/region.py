"""The numeric settings trained on within one combination of categories."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, Mask, blocks, deviation, evenly_spaced, squared_distances
from jointwise.core.parts import Part
from jointwise.core.scaling import standardise
from jointwise.core.trust.holes import Holes

INSIDE, EDGE, OUTSIDE = range(3)
NEIGHBOURS = 10
_FAR = 1.25
WELL_BEYOND = 0.25
_BEYOND = 0.10
# Controllers send single precision, so 1.2 arrives as 1.20000005.
_SAME_VALUE = 1e-6
_THRESHOLD_SAMPLE = 2000


class Placement(NamedTuple):
    status: Ints
    distance: Floats
    reasons: dict[int, list[str]]


@dataclass(frozen=True)
class Region:
    """`settings` are distinct, in the user's units; `scale` is each input's unit of distance."""

    settings: Floats
    scale: Floats
    threshold: float
    holes: Holes

    @classmethod
    def fit(cls, settings: Floats, scale: Floats, pulse: Callable[[], None]) -> Self:
        span = np.where(deviation(settings) > 0, np.ptp(settings, axis=0), np.inf)
        holes = Holes.find(((settings - settings.min(axis=0)) / span).round(9), pulse)
        x = (settings - settings.min(axis=0)) / scale
        left_out = _mean_distance(x[evenly_spaced(len(x), _THRESHOLD_SAMPLE)], x, skip=1)
        return cls(settings, scale, float(np.quantile(left_out, 0.95)), holes)

    @cached_property
    def low(self) -> Floats:
        low: Floats = self.settings.min(axis=0)
        return low

    @cached_property
    def high(self) -> Floats:
        high: Floats = self.settings.max(axis=0)
        return high

    @cached_property
    def _constant(self) -> Mask:
        return ~deviation(self.settings).astype(bool)

    @cached_property
    def _span(self) -> Floats:
        """For an input that never varied, a span so small that any other value is well beyond it."""
        tolerance = _SAME_VALUE * np.maximum(np.abs(self.high), 1e-6)
        return np.where(self._constant, tolerance / WELL_BEYOND, self.high - self.low)

    @cached_property
    def _slack(self) -> Floats:
        return np.where(self._constant, WELL_BEYOND, _SAME_VALUE)

    @cached_property
    def _standardised(self) -> Floats:
        return (self.settings - self.low) / self.scale

    def place(self, values: Floats, snapped: Floats, names: tuple[str, ...], context: str, explain: bool) -> Placement:
        """Distance is taken from `snapped`. `context` names the categories in reasons."""
        distance = _mean_distance(standardise(snapped, self.low, self.scale), self._standardised)
        unit = standardise(values, self.low, self._span)
        # How far past its range each input lies, as a share of that range.
        beyond = np.maximum(-unit, unit - ~self._constant)
        beyond[beyond <= self._slack] = 0
        worst = beyond.max(axis=1, initial=0)
        hole = self.holes.locate(unit)
        remote = distance > self.threshold * (1 + _SAME_VALUE) + _SAME_VALUE
        outside = (worst > WELL_BEYOND) | (hole >= 0)
        outside |= remote & ((worst > _BEYOND) | (distance > _FAR * self.threshold))
        status = np.where(outside, OUTSIDE, np.where(remote | (worst > 0), EDGE, INSIDE))
        reasons = {}
        for row in status.nonzero()[0].tolist() if explain else ():
            said = [self._range_reason(names, i, values[row, i], context) for i in beyond[row].nonzero()[0]]
            if hole[row] >= 0:
                where = " with ".join(
                    f"{names[i]} = {values[row, i]:g}" for i in dict.fromkeys(self.holes.pairs[hole[row]])
                )
                said.append(f"{where} lies in a gap: training{context} has no run near it")
            if remote[row]:
                said.append(self._distance_reason(names, values[row], distance[row], context))
            reasons[row] = said
        return Placement(status, distance, reasons)

    def _range_reason(self, names: tuple[str, ...], index: int, value: float, context: str) -> str:
        if self._constant[index]:
            return f"{names[index]} is {value:g}, but training{context} only saw {self.low[index]:g}"
        return f"{names[index]} is {value:g}; training{context} saw {self.low[index]:g} to {self.high[index]:g}"

    def _distance_reason(self, names: tuple[str, ...], values: Floats, distance: float, context: str) -> str:
        x = standardise(values, self.low, self.scale)
        nearest = squared_distances(x[None], self._standardised)[0].argmin()
        index = np.abs(x - self._standardised[nearest]).argmax()
        return (
            f"the setting is remote from training{context} (distance {distance:.3g}, usually at most "
            f"{self.threshold:.3g}); it differs most from the nearest run in {names[index]}: "
            f"{values[index]:g} against {self.settings[nearest, index]:g}"
        )

    def to_part(self) -> Part:
        arrays = {"settings": self.settings, "scale": self.scale}
        return Part("region", 1, {"threshold": self.threshold}, arrays, {"holes": self.holes.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("region", 1)
        return cls(**part.arrays, **part.settings, holes=Holes.from_part(part.children["holes"]))


def _mean_distance(x: Floats, settings: Floats, skip: int = 0) -> Floats:
    """To the nearest settings. `skip=1` leaves out the row itself."""
    count = min(NEIGHBOURS + skip, len(settings))
    total = np.empty(len(x))
    for rows in blocks(len(x), 500_000 // len(settings)):
        squares = squared_distances(x[rows], settings)
        squares.partition(count - 1, axis=1)
        total[rows] = np.sqrt(squares[:, :count]).sum(axis=1)
    return total / max(count - skip, 1)
