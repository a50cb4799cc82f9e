"""What to train."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from jointwise.contract.training import TrainingOptions
from jointwise.core.defects import DefectRule


@dataclass(frozen=True)
class Recipe:
    """`filters` gives each filtered output's (min, max); either may be None. The last two are for class outputs."""

    method: str = "auto"
    options: TrainingOptions = field(default_factory=TrainingOptions)
    seed: int = 0
    filters: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)
    confidence: float = 0.9
    sufficiency: float = 0.95
    acceptable: Mapping[str, list[str] | None] = field(default_factory=dict)
    defect_rules: Mapping[str, DefectRule] = field(default_factory=dict)
