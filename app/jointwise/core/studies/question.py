"""What every study asks of a model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from jointwise.core.arrays import Floats
from jointwise.core.checks import JointCheck
from jointwise.core.points import Points
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.verdict import Band
from jointwise.core.zoned import ZonedModel


@dataclass(frozen=True)
class Question:
    """`limits` are (low, high), infinite where there is none. `acceptable` holds class outputs' good labels."""

    model: ZonedModel
    limits: Mapping[str, tuple[float, float]]
    acceptable: Mapping[str, Collection[str]]
    confidence: float = 0.9

    def check(self, points: Points, explain: bool = False) -> JointCheck:
        bands = {name: Band.of(len(points), *bounds) for name, bounds in self.limits.items()}
        return self.model.check(points, bands, self.confidence, self.acceptable, explain)

    @property
    def limited(self) -> list[str]:
        """The outputs that have a limit or a filter."""
        filtered = {name for name, output in self.model.zones[0].outputs.items() if output.valid != (None, None)}
        bounded = {name for name, bounds in self.limits.items() if np.isfinite(bounds).any()}
        return [name for name in self.model.zones[0].outputs if name in filtered | bounded] + list(self.acceptable)


def chance(p_ok: Floats) -> Floats:
    """A joint that cannot be judged, as outside the domain, never counts as good."""
    return np.nan_to_num(p_ok)


def share_outside(check: JointCheck) -> float:
    return float(np.mean(check.domain.status == OUTSIDE))
