"""Rows of input values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from jointwise.core.arrays import Floats, Ints, Labels, Mask
from jointwise.core.parts import Part


@dataclass(frozen=True)
class Points:
    """Numbers (n, d) and category labels (n, c), each column known by its name."""

    number_names: tuple[str, ...]
    numbers: Floats
    category_names: tuple[str, ...]
    categories: Labels

    @classmethod
    def from_columns(cls, columns: Mapping[str, ArrayLike]) -> Self:
        """Columns of text become categories, and all others numbers."""
        arrays = {name: np.asarray(column) for name, column in columns.items()}
        count = len(next(iter(arrays.values())))
        labels = {name: array for name, array in arrays.items() if array.dtype.kind in "UO"}
        numbers = {name: array for name, array in arrays.items() if name not in labels}
        return cls(
            tuple(numbers),
            np.array(list(numbers.values()), dtype=float).reshape(len(numbers), count).T,
            tuple(labels),
            np.array([array.astype(str) for array in labels.values()], str).reshape(len(labels), count).T,
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Ints | Mask | slice) -> "Points":
        return Points(self.number_names, self.numbers[rows], self.category_names, self.categories[rows])

    def then(self, later: "Points") -> "Points":
        """Both sets of rows, which have the same columns."""
        numbers, categories = np.vstack([self.numbers, later.numbers]), np.vstack([self.categories, later.categories])
        return Points(self.number_names, numbers, self.category_names, categories)

    def numbers_of(self, names: tuple[str, ...]) -> Floats:
        if names == self.number_names:
            return self.numbers
        return self.numbers[:, [self.number_names.index(name) for name in names]]

    def labels_of(self, name: str) -> Labels:
        return self.categories[:, self.category_names.index(name)]

    def combinations(self, names: Sequence[str]) -> dict[tuple[str, ...], Ints]:
        """The rows of each combination of these categories."""
        if not names:
            return {(): np.arange(len(self))}
        rows: dict[tuple[str, ...], list[int]] = {}
        for row, labels in enumerate(zip(*(self.labels_of(name).tolist() for name in names), strict=True)):
            rows.setdefault(labels, []).append(row)
        return {labels: np.array(members) for labels, members in rows.items()}

    def setting_ids(self) -> Ints:
        """One id for each distinct row: replicates share theirs."""
        codes = [np.unique(column, return_inverse=True)[1] for column in self.categories.T]
        # Rounding makes 0.1 + 0.2 and 0.3 one setting.
        size = np.abs(self.numbers).max(axis=0, initial=1e-300)
        table = np.column_stack([np.round(self.numbers / size, 10) + 0.0, *codes])
        return np.unique(table, axis=0, return_inverse=True)[1]

    def to_part(self) -> Part:
        settings = {"numbers": self.number_names, "categories": self.category_names}
        return Part("points", 1, settings, {"numbers": self.numbers, "categories": self.categories})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("points", 1)
        names, arrays = part.settings, part.arrays
        return cls(tuple(names["numbers"]), arrays["numbers"], tuple(names["categories"]), arrays["categories"])
