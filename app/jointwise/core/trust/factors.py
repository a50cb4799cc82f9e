"""Inputs that were set to a few levels only, and where a request lies among those levels."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, deviation
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import standardise

MAX_LEVELS = 7
_AT_A_LEVEL = 1e-6


class Position(NamedTuple):
    """For each row and factor: the nearest level, the distance to it, and the level that the row lies towards.

    `stray` is the distance from the line between those two, as a share of its length.
    """

    nearest: Ints
    distance: Floats
    towards: Ints
    stray: Floats


@dataclass(frozen=True)
class Factors:
    """A factor is one input, or several that only vary together, as a material's descriptors do.

    `factor` gives each input's. `levels` is (MAX_LEVELS, inputs) in the user's units, the last repeated to fill it.
    """

    names: tuple[str, ...]
    factor: Ints
    levels: Floats
    scale: Floats

    @classmethod
    def find(cls, points: Points) -> Self | None:
        partitions: dict[bytes, int] = {}
        columns, factor, levels, spread = [], [], [], deviation(points.numbers)
        rows_of: list[Ints] = []
        for column in np.flatnonzero(spread).tolist():
            rounded = (points.numbers[:, column] / spread[column]).round(7)
            _, first_rows, level = np.unique(rounded, return_index=True, return_inverse=True)
            # Values that hardly repeat are a sample, not levels.
            if len(first_rows) <= min(MAX_LEVELS, len(points) // 2):
                index = partitions.setdefault(first_rows[level].tobytes(), len(partitions))
                if index == len(rows_of):
                    rows_of.append(np.pad(first_rows, (0, MAX_LEVELS - len(first_rows)), mode="edge"))
                columns.append(column)
                factor.append(index)
                levels.append(points.numbers[rows_of[index], column])
        if not columns:
            return None
        return cls(
            tuple(points.number_names[c] for c in columns), np.array(factor), np.array(levels).T, spread[columns]
        )

    @cached_property
    def members(self) -> Floats:
        """(inputs, factors)."""
        return np.eye(self.factor.max() + 1)[self.factor]

    @cached_property
    def likeness(self) -> Hashable:
        return self.names, self.factor.tobytes(), self.levels.tobytes(), self.scale.tobytes()

    @cached_property
    def _placed(self) -> Floats:
        return (self.levels - self.levels[0]) / self.scale

    @cached_property
    def apart(self) -> Floats:
        """(factors, levels, levels): the standardised distances between levels."""
        return np.sqrt((self._placed[:, None] - self._placed) ** 2 @ self.members).transpose(2, 0, 1)

    def linked(self) -> list[tuple[list[str], list[list[float]]]]:
        """The names and the levels of each factor that has several inputs."""
        own = [self.factor == index for index in np.flatnonzero(np.bincount(self.factor) > 1)]
        return [(np.array(self.names)[mine].tolist(), np.unique(self.levels[:, mine], axis=0).tolist()) for mine in own]

    def locate(self, points: Points) -> Position | None:
        """None where every row is at a level, as most requests are."""
        x = standardise(points.numbers_of(self.names), self.levels[0], self.scale)
        squares = ((x[:, None, :] - self._placed) ** 2 @ self.members).transpose(0, 2, 1)
        least = squares.min(axis=2, keepdims=True)
        if least.max() < _AT_A_LEVEL**2:
            return None
        nearest = squares.argmin(axis=2)
        lengths = self.apart[np.arange(len(self.apart)), nearest]
        with np.errstate(divide="ignore", invalid="ignore"):
            along = np.maximum((least + lengths**2 - squares) / (2 * lengths), 0)
        beside = np.where(lengths > 0, np.sqrt(np.maximum(least - along**2, 0)), np.inf)
        # Of the levels on one line, the first reached.
        towards = (beside + 1e-4 * lengths).argmin(axis=2)[..., None]
        stray = np.take_along_axis(beside, towards, axis=2) / np.take_along_axis(lengths, towards, axis=2)
        distance = np.sqrt(least[..., 0])
        return Position(nearest, np.where(distance < _AT_A_LEVEL, 0, distance), towards[..., 0], stray[..., 0])

    def between(self, position: Position, table: Floats) -> Floats:
        """From a table (factors, levels, levels), the entry for each row's two levels."""
        return table[np.arange(len(table)), position.nearest, position.towards]

    def to_part(self) -> Part:
        arrays = {"factor": self.factor, "levels": self.levels, "scale": self.scale}
        return Part("factors", 1, {"names": self.names}, arrays)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("factors", 1)
        return cls(tuple(part.settings["names"]), **part.arrays)
