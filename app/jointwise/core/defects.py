"""Classes derived from a number: a defect is a value beyond a threshold."""

from dataclasses import dataclass

import numpy as np

from jointwise.contract.fields import label_key
from jointwise.contract.process import ByCategory, Output
from jointwise.core.arrays import Floats, Labels
from jointwise.core.points import Points
from jointwise.core.trust.verdict import Band


@dataclass(frozen=True)
class DefectRule:
    """With `by`, `thresholds` has one for each of that input's categories, by its key; otherwise one, under ""."""

    above: bool
    by: str | None
    thresholds: dict[str, float]

    @classmethod
    def of(cls, output: Output) -> "DefectRule":
        above, given = output.defect_above is not None, output.threshold
        if isinstance(given, ByCategory):
            return cls(above, given.by, {label_key(label): value for label, value in given.values.items()})
        assert given is not None
        return cls(above, None, {"": given})

    def limit(self, categories: Labels) -> Floats:
        """NaN for a category that has none."""
        distinct, members = np.unique(categories, return_inverse=True)
        return np.array(
            [self.thresholds.get(label_key(label) if self.by else "", np.nan) for label in distinct.tolist()]
        )[members]

    def acceptable(self, points: Points) -> Band:
        limit, unbounded = (
            self.limit(points.labels_of(self.by) if self.by else np.full(len(points), "")),
            Band.of(len(points)),
        )
        return Band(unbounded.low, limit) if self.above else Band(limit, unbounded.high)

    def labels(self, values: Floats, categories: Labels) -> Labels:
        """Empty where the value or the threshold is missing."""
        excess = (values - self.limit(categories)) * (1 if self.above else -1)
        return np.where(np.isnan(excess), "", np.where(excess > 0, "defect", "ok"))
