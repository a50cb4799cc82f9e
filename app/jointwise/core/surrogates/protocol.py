"""What every regression method provides."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from jointwise.contract.training import TrainingOptions
from jointwise.core.arrays import Floats, Ints, Mask, blocks
from jointwise.core.folds import assign_folds, stretches
from jointwise.core.parts import Part
from jointwise.core.points import Points

_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Sample:
    """The rows that one output is fitted to. Rows of one group are not independent evidence."""

    points: Points
    values: Floats
    groups: Ints
    # The rows are a time series, so neighbours are not independent either.
    in_time: bool = False

    def take(self, rows: Mask | Ints) -> "Sample":
        return Sample(self.points.take(rows), self.values[rows], self.groups[rows], self.in_time)

    def folds(self, count: int, seed: int, strata: Mask | None = None) -> Ints:
        return stretches(self.groups, count) if self.in_time else assign_folds(self.groups, count, seed, strata)


@dataclass(frozen=True)
class Fitting:
    """How to fit. Long fits call `pulse` often; it raises to cancel them."""

    options: TrainingOptions = field(default_factory=TrainingOptions)
    seed: int = 0
    pulse: Callable[[], None] = lambda: None


class Estimate(NamedTuple):
    """In the user's units. `uncertainty` is the model's own deviation, without measurement scatter."""

    value: Floats
    uncertainty: Floats
    membership: Floats | None = None

    def take(self, rows: Mask | Ints) -> "Estimate":
        membership = None if self.membership is None else self.membership[rows]
        return Estimate(self.value[rows], self.uncertainty[rows], membership)

    @classmethod
    def join(cls, pieces: Sequence["Estimate"]) -> "Estimate":
        return cls(*(np.concatenate(column) for column in zip(*pieces, strict=True) if column[0] is not None))


class Predictor(Protocol):
    """What serving needs of a model."""

    kind: ClassVar[str]

    def predict(self, points: Points) -> Estimate: ...

    def value(self, points: Points) -> Floats:
        """Overridden where the uncertainty is costly."""
        return self.predict(points).value

    @property
    def likeness(self) -> Hashable:
        """Equal for models that can be stacked. None where this one cannot."""
        return None

    def stack(self, models: Sequence[Self], with_uncertainty: bool) -> "Predictor":
        """One model that answers for all of these, which are alike, with arrays (models, rows)."""
        raise TypeError(f"{self.kind} models have no likeness.")

    @property
    def rebuilt_bytes(self) -> int:
        """The memory that serving needs beyond the stored arrays."""
        return 0

    def describe(self) -> dict[str, Any]:
        """What was fitted, for the model card."""

    def to_part(self) -> Part: ...


class Surrogate(Predictor, Protocol):
    # True where the uncertainty shrinks at the very rows fitted, so that only held-out rows are typical.
    surer_of_own_rows: ClassVar[bool]
    # Rough time of a fit against the other methods', for reporting progress.
    cost: ClassVar[float]

    @classmethod
    def fit(cls, sample: Sample, fitting: Fitting) -> Self: ...

    @classmethod
    def require_rows(cls, sample: Sample, fitting: Fitting) -> None:
        """Raises, before any work, if the method cannot be fitted to so few rows."""
        return

    @classmethod
    def from_part(cls, part: Part) -> Self: ...


def predict_in_blocks(model: Predictor, points: Points) -> Estimate:
    """So that memory does not grow with the number of rows."""
    if len(points) <= _BLOCK_ROWS:
        return model.predict(points)
    return Estimate.join([model.predict(points.take(rows)) for rows in blocks(len(points), _BLOCK_ROWS)])
