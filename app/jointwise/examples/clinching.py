"""Synthetic clinching of two sheets of one material."""

import numpy as np

from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import TrainingOptions, TrainingRequest
from jointwise.core.arrays import Floats
from jointwise.examples.example import DISCLAIMER, Example, Row, Values, as_rows, hypercube

RANGES = {
    "top_thickness": (1.0, 2.0),
    "bottom_sheet_thickness": (1.0, 2.0),
    "punch_diameter": (4.5, 6.0),
    "die_diameter": (7.5, 8.5),
    "die_depth": (1.0, 1.8),
    "penetration": (0.65, 0.85),
}
# How much harder than aluminium each material flows.
HARDNESS = {"aluminium": 0.0, "steel": 1.0}
_NOISE_MM = 0.005


def truth(x: Values, hardness: float | Floats) -> Values:
    """Squeezing the bottom thin, with a wide punch, pushes material outward into the interlock."""
    top, stack = x["top_thickness"], x["top_thickness"] + x["bottom_sheet_thickness"]
    fill = (x["punch_diameter"] / x["die_diameter"]) ** 2
    clearance = (x["die_diameter"] - x["punch_diameter"]) / 2
    squeeze = x["penetration"] * stack * fill
    depth_match = np.exp(-(((x["die_depth"] - 1.45) / 0.7) ** 2))
    return {
        "neck": 0.26 * top * np.tanh(clearance / 1.1) * (1.4 / x["die_depth"]) ** 0.8 + 0.02 * hardness - 0.03,
        "interlock": 0.42 * np.tanh(1.1 * (squeeze - 0.62)) * depth_match * (1 - 0.25 * hardness) + 0.01,
        "bottom_thickness": (1 - x["penetration"]) * stack * (1 + 0.08 * hardness) + 0.04 * fill * hardness,
    }


def simulate(count: int, material: str, seed: int) -> list[Row]:
    random = np.random.default_rng(seed)
    x = hypercube(RANGES, count, random)
    outputs = {name: y + random.normal(0, _NOISE_MM, count) for name, y in truth(x, HARDNESS[material]).items()}
    return as_rows(x | outputs, material=material)


CLINCHING = Example(
    name="synthetic-clinching",
    spec=ProcessSpec.model_validate(
        {
            "description": f"Clinching. {DISCLAIMER}",
            "synthetic": True,
            "inputs": [
                {"name": "material", "kind": "category"},
                *({"name": name, "unit": None if name == "penetration" else "mm"} for name in RANGES),
            ],
            "outputs": [
                {"name": "neck", "unit": "mm", "limits": {"min": 0.2}, "valid": {"min": 0.05}},
                {"name": "interlock", "unit": "mm", "limits": {"min": 0.1}, "valid": {"min": 0.05}},
                {"name": "bottom_thickness", "unit": "mm", "limits": {"min": 0.45}},
            ],
        }
    ),
    training=TrainingRequest(method="neural", options=TrainingOptions(epochs=80, filtered_values="keep")),
    tables=lambda: {"simulation": simulate(125, "aluminium", 1) + simulate(125, "steel", 2)},
    good_joint={
        "material": "steel",
        "top_thickness": 1.6,
        "bottom_sheet_thickness": 1.6,
        "punch_diameter": 5.5,
        "die_diameter": 8.0,
        "die_depth": 1.4,
        "penetration": 0.76,
    },
)
