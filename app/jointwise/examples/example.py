"""What an example process consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from jointwise.contract.datasets import Source
from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import TrainingRequest
from jointwise.core.arrays import Floats

Row = dict[str, float | str]
Values = dict[str, Floats]
DISCLAIMER = "Synthetic data from made-up formulas. Never design a joint with it."


@dataclass(frozen=True)
class Example:
    """`good_joint` is a request within the domain and the limits."""

    name: str
    spec: ProcessSpec
    training: TrainingRequest
    tables: Callable[[], dict[Source, list[Row]]]
    good_joint: Row


def hypercube(ranges: Mapping[str, tuple[float, float]], count: int, random: np.random.Generator) -> Values:
    """A Latin hypercube, to the three decimals that an engineer would set."""
    return {
        name: (low + (high - low) * (random.permutation(count) + random.random(count)) / count).round(3)
        for name, (low, high) in ranges.items()
    }


def as_rows(columns: Values, **constants: str) -> list[Row]:
    table = np.column_stack(list(columns.values())).round(4).tolist()
    return [{**constants, **dict(zip(columns, row, strict=True))} for row in table]
