"""A synthetic welder, who changes the current in response to the weld pool seen three samples earlier."""

import numpy as np

from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import TrainingRequest
from jointwise.core.arrays import Floats
from jointwise.examples.example import DISCLAIMER, Example, Row, Values, as_rows

DELAY = 3
SAMPLE_SECONDS = 0.5
# The nominal value of each pool dimension and how far it wanders, in mm.
POOL = {"width": (4.0, 1.4), "length": (4.5, 1.4), "convexity": (0.15, 0.06)}
_LARGEST_CHANGE = 0.3
_NOISE = 0.015
_POOL_MEMORY = 0.8


def response(pool: Values, previous_change: float | Floats) -> Floats:
    """The linear welder model of the Welding Journal 93 (February 2014), in a hand that saturates."""
    width, length, convexity = (pool[name] - nominal for name, (nominal, _) in POOL.items())
    wish = -0.16 * width - 0.082 * length + 1.81 * convexity + 0.26 * previous_change
    change: Floats = _LARGEST_CHANGE * np.tanh(wish / _LARGEST_CHANGE)
    return change


def weld(samples: int, seed: int) -> list[Row]:
    random = np.random.default_rng(seed)
    wander = random.uniform(-1, 1, (samples, len(POOL))) * 3**0.5
    for k in range(1, samples):
        wander[k] = _POOL_MEMORY * wander[k - 1] + (1 - _POOL_MEMORY**2) ** 0.5 * wander[k]
    pool = {
        name: nominal + reach * np.tanh(own / 2) * 2
        for (name, (nominal, reach)), own in zip(POOL.items(), wander.T, strict=True)
    }
    change = random.normal(0, _NOISE, samples)
    for k in range(DELAY, samples):
        change[k] += response({name: values[k - DELAY] for name, values in pool.items()}, change[k - 1])
    return as_rows({"time": SAMPLE_SECONDS * np.arange(samples), **pool, "current_change": change}, weld=f"weld {seed}")


WELDING = Example(
    name="synthetic-welding",
    spec=ProcessSpec.model_validate(
        {
            "description": f"A welder's response to the weld pool. {DISCLAIMER}",
            "synthetic": True,
            "inputs": [
                *({"name": f"{name}_{DELAY}", "column": name, "lag": DELAY, "unit": "mm"} for name in POOL),
                {"name": "previous_change", "column": "current_change", "lag": 1, "unit": "A"},
            ],
            "outputs": [{"name": "current_change", "unit": "A", "limits": {"min": -0.25, "max": 0.25}}],
            "series": "weld",
        }
    ),
    training=TrainingRequest(method="anfis"),
    tables=lambda: {"simulation": [row for seed in range(1, 5) for row in weld(150, seed)]},
    good_joint={"width_3": 4.3, "length_3": 4.6, "convexity_3": 0.15, "previous_change": -0.05},
)
