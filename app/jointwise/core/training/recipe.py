"""What to train."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from jointwise.contract.training import TrainingOptions
from jointwise.core.surrogates import BLEND_MEMBERS, METHODS
from jointwise.core.surrogates.protocol import Surrogate


@dataclass(frozen=True)
class Recipe:
    """`filters` gives each filtered output's (min, max); either may be None."""

    method: str = "auto"
    options: TrainingOptions = field(default_factory=TrainingOptions)
    seed: int = 0
    filters: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)
    confidence: float = 0.9
    sufficiency: float = 0.95

    @property
    def methods(self) -> list[type[Surrogate]]:
        return BLEND_MEMBERS if self.method == "auto" else [METHODS[self.method]]
