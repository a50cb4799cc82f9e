"""The numeric settings trained on within one combination of categories."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, Mask, blocks, deviation, distances_to, evenly_spaced
from jointwise.core.parts import Part
from jointwise.core.scaling import Standardiser
from jointwise.core.trust.holes import Holes

INSIDE, EDGE, OUTSIDE = range(3)
NEIGHBOURS = 10
_FAR = 1.25
WELL_BEYOND = 0.25
_BEYOND = 0.10
# Controllers send single precision, so 1.2 arrives as 1.20000005.
_SAME_VALUE = 1e-6
_THRESHOLD_SAMPLE = 2000
_BLOCK_ENTRIES = 100_000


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
        left_out = _mean_distance(x[evenly_spaced(len(x), _THRESHOLD_SAMPLE)], distances_to(x), len(x), skip=1)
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

    @cached_property
    def _as_place(self) -> Standardiser:
        return Standardiser.around(self.low, self.scale)

    @cached_property
    def _as_unit(self) -> Standardiser:
        return Standardiser.around(self.low, self._span)

    @cached_property
    def _top(self) -> Floats:
        return 1.0 - self._constant

    @cached_property
    def _distances(self) -> Callable[[Floats], Floats]:
        return distances_to(self._standardised)

    def place(self, values: Floats, snapped: Floats, names: tuple[str, ...], context: str, explain: bool) -> Placement:
        """Distance is taken from `snapped`. `context` names the categories in reasons."""
        distance = _mean_distance(self._as_place(snapped), self._distances, len(self.settings))
        unit = self._as_unit(values)
        # How far past its range each input lies, as a share of that range.
        beyond = np.maximum(-unit, unit - self._top)
        past, hole = beyond > self._slack, self.holes.locate(unit)
        remote, in_hole = distance > self.threshold * (1 + _SAME_VALUE) + _SAME_VALUE, hole >= 0
        if not (np.count_nonzero(past) or np.count_nonzero(remote) or np.count_nonzero(in_hole)):
            return Placement(np.full(len(values), INSIDE), distance, {})
        worst = np.maximum.reduce(beyond, axis=1, initial=0, where=past)
        outside = (worst > WELL_BEYOND) | in_hole
        outside |= remote & ((worst > _BEYOND) | (distance > _FAR * self.threshold))
        status = np.where(outside, OUTSIDE, np.where(remote | (worst > 0), EDGE, INSIDE))
        reasons: defaultdict[int, list[str]] = defaultdict(list)
        if explain:
            for row, index in zip(*(own.tolist() for own in past.nonzero()), strict=True):
                reasons[row].append(self._range_reason(names, index, values[row, index], context))
            for row in in_hole.nonzero()[0].tolist():
                inputs = dict.fromkeys(self.holes.pairs[hole[row]])
                where = " with ".join(f"{names[index]} = {values[row, index]:g}" for index in inputs)
                reasons[row].append(f"{where} lies in a gap: training{context} has no run near it")
            far = remote.nonzero()[0]
            for block in blocks(len(far), _BLOCK_ENTRIES // len(self.settings)):
                said = self._distance_reasons(names, values[far[block]], distance[far[block]], context)
                for row, reason in zip(far[block].tolist(), said, strict=True):
                    reasons[row].append(reason)
        return Placement(status, distance, dict(reasons))

    def _range_reason(self, names: tuple[str, ...], index: int, value: float, context: str) -> str:
        if self._constant[index]:
            return f"{names[index]} is {value:g}, but training{context} only saw {self.low[index]:g}"
        return f"{names[index]} is {value:g}; training{context} saw {self.low[index]:g} to {self.high[index]:g}"

    def _distance_reasons(self, names: tuple[str, ...], values: Floats, distance: Floats, context: str) -> list[str]:
        x = self._as_place(values)
        nearest = self._distances(x).argmin(axis=1)
        most = np.abs(x - self._standardised[nearest]).argmax(axis=1)
        columns = distance, most, values[np.arange(len(x)), most], self.settings[nearest, most]
        return [
            f"the setting is remote from training{context} (distance {own:.3g}, usually at most {self.threshold:.3g}); "
            f"it differs most from the nearest run in {names[index]}: {asked:g} against {trained:g}"
            for own, index, asked, trained in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def to_part(self) -> Part:
        arrays = {"settings": self.settings, "scale": self.scale}
        return Part("region", 1, {"threshold": self.threshold}, arrays, {"holes": self.holes.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("region", 1)
        return cls(**part.arrays, **part.settings, holes=Holes.from_part(part.children["holes"]))


def _mean_distance(x: Floats, distances: Callable[[Floats], Floats], settings: int, skip: int = 0) -> Floats:
    """To the nearest of that many settings. `skip=1` leaves out the row itself."""
    count = min(NEIGHBOURS + skip, settings)
    total = np.empty(len(x))
    for rows in blocks(len(x), _BLOCK_ENTRIES // settings):
        squares = distances(x[rows])
        squares.partition(count - 1, axis=1)
        np.add.reduce(np.sqrt(squares[:, :count]), axis=1, out=total[rows])
    return total / max(count - skip, 1)
