"""Synthetic self-pierce riveting, with many simulations and a few biased, scattered experiments."""

import numpy as np

from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import TrainingOptions, TrainingRequest
from jointwise.examples.example import DISCLAIMER, Example, Row, Values, as_rows, hypercube

RANGES = {
    "top_strength": (200.0, 800.0),
    "bottom_strength": (200.0, 600.0),
    "top_thickness": (0.8, 2.2),
    "bottom_thickness": (1.0, 2.5),
    "rivet_length": (4.0, 6.0),
    "die_diameter": (9.0, 11.0),
    "die_depth": (1.0, 2.2),
    "mandrel_height": (0.0, 1.5),
    "mandrel_width": (0.0, 4.0),
    "contour_radius": (0.1, 0.5),
    "rivet_end_position": (-0.3, 0.3),
}
CRITICAL_THICKNESS_RATIO = 1.7
_SIMULATION_NOISE = {
    "interlock": 0.01,
    "min_thickness": 0.015,
    "foot_diameter": 0.03,
    "head_position": 0.01,
    "force": 0.5,
}
_EXPERIMENT_SCATTER = 0.2


def simulated_truth(x: Values) -> Values:
    """The rivet flares by what it has left after piercing the top sheet, and more against a hard, shallow die."""
    reach = x["rivet_length"] - x["top_thickness"] - x["rivet_end_position"]
    room = x["die_depth"] * (x["die_diameter"] / 10) ** 2 - 0.05 * x["mandrel_height"] * x["mandrel_width"]
    resistance = (x["bottom_strength"] / 400) ** 0.4 * (1.6 / room) ** 0.35
    flare = 0.3 * reach * resistance * (1 + 0.06 * x["mandrel_height"])
    top_heavy = np.logaddexp(0, 6 * (x["top_thickness"] / x["bottom_thickness"] - CRITICAL_THICKNESS_RATIO)) / 6
    strength = (x["top_strength"] * x["top_thickness"] + x["bottom_strength"] * x["bottom_thickness"]) / 1400
    force = 50 * strength**0.35 * (x["rivet_length"] / 5) ** 0.7 * (1.6 / room) ** 0.45 - 12 * x["rivet_end_position"]
    return {
        "interlock": 0.75 * np.tanh(flare - 0.55) - 0.6 * top_heavy,
        "min_thickness": 0.62 * x["bottom_thickness"] * np.exp(-0.3 * (reach - 2.2))
        - 0.12 * x["mandrel_height"]
        + 0.15 * x["contour_radius"]
        - 0.4 * top_heavy
        - 0.2,
        "foot_diameter": 5.3 + 1.7 * flare + 0.0004 * x["top_strength"],
        "head_position": x["rivet_end_position"] + 0.006 * (force - 50) + 0.05 * (x["rivet_length"] - 5),
        "force": force,
    }


def experimental_truth(x: Values) -> Values:
    """Real joints differ from their simulations by a bias."""
    y = simulated_truth(x)
    return y | {
        "interlock": 0.8 * y["interlock"] - 0.03 * (x["die_depth"] - 1.0),
        "min_thickness": 1.1 * y["min_thickness"] + 0.08,
        "foot_diameter": y["foot_diameter"] - 0.15,
        "head_position": y["head_position"] + 0.08,
        "force": 1.07 * y["force"],
    }


def simulate(count: int, seed: int) -> list[Row]:
    random = np.random.default_rng(seed)
    x = hypercube(RANGES, count, random)
    return as_rows(
        x | {name: y + random.normal(0, _SIMULATION_NOISE[name], count) for name, y in simulated_truth(x).items()}
    )


def experiment(count: int, seed: int) -> list[Row]:
    """What is measured on a cut section scatters by 20%."""
    random = np.random.default_rng(seed)
    x = hypercube(RANGES, count, random)
    y = {name: y + random.normal(0, 3 * _SIMULATION_NOISE[name], count) for name, y in experimental_truth(x).items()}
    for name in ("interlock", "min_thickness"):
        y[name] *= random.normal(1, _EXPERIMENT_SCATTER, count)
    return as_rows(x | y)


RIVETING = Example(
    name="synthetic-riveting",
    spec=ProcessSpec.model_validate(
        {
            "description": f"Self-pierce riveting. {DISCLAIMER}",
            "synthetic": True,
            "inputs": [{"name": name, "unit": "MPa" if name.endswith("strength") else "mm"} for name in RANGES],
            "outputs": [
                {"name": "interlock", "unit": "mm", "limits": {"min": 0.15}, "valid": {"min": 0}},
                {"name": "min_thickness", "unit": "mm", "limits": {"min": 0.15}, "valid": {"min": 0}},
                {"name": "foot_diameter", "unit": "mm", "valid": {"max": 8.2}},
                {"name": "head_position", "unit": "mm", "valid": {"min": -0.5, "max": 0.5}},
                {"name": "force", "unit": "kN", "valid": {"min": 30, "max": 85}},
            ],
        }
    ),
    training=TrainingRequest(method="fuzzy", options=TrainingOptions(classes=10, filtered_values="keep")),
    tables=lambda: {"simulation": simulate(1500, 1), "experiment": experiment(40, 2)},
    good_joint={
        "top_strength": 450,
        "bottom_strength": 380,
        "top_thickness": 1.3,
        "bottom_thickness": 1.9,
        "rivet_length": 5,
        "die_diameter": 10,
        "die_depth": 1.6,
        "mandrel_height": 0.7,
        "mandrel_width": 2,
        "contour_radius": 0.3,
        "rivet_end_position": 0,
    },
)
