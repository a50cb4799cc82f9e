"""Synthetic sheet forming under scatter: a U-channel and a square cup, each in three steels."""

from collections.abc import Callable

import numpy as np

from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import TrainingOptions, TrainingRequest
from jointwise.examples.example import DISCLAIMER, Example, Row, Values, as_rows

# Each feature's unit and its deviation as a share of the mean. The blank holder force's mean is the part's.
FEATURES = {
    "young_modulus": ("GPa", 0.02),
    "poisson_ratio": (None, 0.05),
    "yield_stress": ("MPa", 0.05),
    "strength_coefficient": ("MPa", 0.04),
    "hardening_exponent": (None, 0.06),
    "r_0": (None, 0.04),
    "r_45": (None, 0.04),
    "r_90": (None, 0.04),
    "thickness": ("mm", 0.015),
    "friction": (None, 0.2),
    "holder_force": ("kN", 0.05),
}
STEELS = {
    "DC06": (206, 0.3, 150, 540, 0.25, 2.0, 1.7, 2.4, 0.8, 0.144),
    "HSLA340": (210, 0.3, 370, 680, 0.14, 0.8, 1.1, 1.0, 0.8, 0.144),
    "DP600": (210, 0.3, 340, 1080, 0.18, 1.0, 0.8, 1.1, 0.8, 0.144),
}
_NOISE = 0.004
U_CHANNEL_FORCE, SQUARE_CUP_FORCE = 19.6, 9.8
Part = Callable[[Values], Values]


def _restraint(x: Values) -> Values:
    """How hard the holder pulls against the sheet's strength, and how well the sheet resists thinning."""
    flow = x["strength_coefficient"] * (0.1 + x["yield_stress"] / x["young_modulus"] / 1000) ** x["hardening_exponent"]
    return {
        "flow": flow,
        "pull": 60 * x["friction"] * x["holder_force"] / (flow * x["thickness"]),
        "normal": (x["r_0"] + 2 * x["r_45"] + x["r_90"]) / 4,
        "earing": (x["r_0"] + x["r_90"]) / (2 * x["r_45"]) - 1,
    }


def u_channel(x: Values) -> Values:
    sheet = _restraint(x)
    elastic = sheet["flow"] * (1 - x["poisson_ratio"] ** 2) / (x["young_modulus"] * x["thickness"])
    return {
        "springback_mm": 2.4
        * elastic
        * np.exp(-1.5 * sheet["pull"] ** 2)
        * (1 + 0.4 * (x["friction"] / 0.144 - 1) ** 2),
        "thinning_percent": (1.5 + 14 * sheet["pull"] ** 1.5)
        / (x["hardening_exponent"] * 5) ** 0.6
        / sheet["normal"] ** 0.4,
    }


def square_cup(x: Values) -> Values:
    sheet = _restraint(x)
    return {
        "plastic_strain": 0.75
        + 0.5 * sheet["earing"] ** 2
        + 0.35 * np.tanh(4 * sheet["pull"])
        - 0.6 * x["hardening_exponent"],
        "thinning_percent": 9
        * (1 + 3 * sheet["pull"] + sheet["earing"] ** 2)
        * x["thickness"] ** 0.5
        / sheet["normal"] ** 0.5,
    }


def nominal(steel: str, holder_force: float) -> dict[str, float]:
    return dict(zip(FEATURES, (*STEELS[steel], holder_force), strict=True))


def simulate(part: Part, holder_force: float, count: int, seed: int) -> list[Row]:
    random, rows = np.random.default_rng(seed), []
    for index, steel in enumerate(STEELS):
        size = len(range(index, count, len(STEELS)))
        x = {
            name: mean * (1 + FEATURES[name][1] * random.normal(size=size).clip(-3.5, 3.5))
            for name, mean in nominal(steel, holder_force).items()
        }
        rows += as_rows(x | {name: y * random.normal(1, _NOISE, size) for name, y in part(x).items()}, steel=steel)
    return rows


def _example(name: str, part: Part, holder_force: float, defects: dict[str, str]) -> Example:
    """A defect is a value above that of the steel's nominal run."""
    references = {
        steel: part({key: np.array(value) for key, value in nominal(steel, holder_force).items()}) for steel in STEELS
    }
    outputs = [
        {
            "name": defect,
            "kind": "class",
            "column": column,
            "defect_above": {
                "by": "steel",
                "values": {steel: round(float(own[column]), 4) for steel, own in references.items()},
            },
        }
        for defect, column in defects.items()
    ]
    inputs = [
        {"name": "steel", "kind": "category"},
        *({"name": key, "unit": unit} for key, (unit, _) in FEATURES.items()),
    ]
    return Example(
        name=name,
        spec=ProcessSpec.model_validate(
            {"description": f"Sheet forming. {DISCLAIMER}", "synthetic": True, "inputs": inputs, "outputs": outputs}
        ),
        training=TrainingRequest(method="gp", options=TrainingOptions(classifier="regress")),
        tables=lambda: {"simulation": simulate(part, holder_force, 300, 1)},
        good_joint={
            "steel": "DP600",
            **nominal("DP600", holder_force),
            "strength_coefficient": 1030,
            "friction": 0.125,
        },
    )


U_CHANNEL = _example(
    "synthetic-u-channel", u_channel, U_CHANNEL_FORCE, {"springback": "springback_mm", "thinning": "thinning_percent"}
)
SQUARE_CUP = _example(
    "synthetic-square-cup",
    square_cup,
    SQUARE_CUP_FORCE,
    {"overstrain": "plastic_strain", "thinning": "thinning_percent"},
)
