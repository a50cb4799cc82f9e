"""Standard engineering test functions over their usual ranges. Their runs are synthetic and free of noise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

from benchmarks.public_data import PublicTable
from jointwise.core.arrays import Floats
from jointwise.core.points import Points


class Function(NamedTuple):
    formula: Callable[..., Floats]
    ranges: list[tuple[float, float]]

    def runs(self, count: int, seed: int) -> PublicTable:
        x = qmc.scale(qmc.LatinHypercube(len(self.ranges), rng=seed).random(count), *np.transpose(self.ranges)).T
        return PublicTable(
            Points.from_columns({f"x{i}": column for i, column in enumerate(x)}), {"y": self.formula(*x)}
        )


def borehole(*x: Floats) -> Floats:
    well, influence, upper_flow, upper_head, lower_flow, lower_head, length, conductivity = x
    log = np.log(influence / well)
    resistance = 1 + 2 * length * upper_flow / (log * well**2 * conductivity) + upper_flow / lower_flow
    return 2 * np.pi * upper_flow * (upper_head - lower_head) / (log * resistance)


def wing_weight(*x: Floats) -> Floats:
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = x
    cosine = np.cos(np.radians(sweep))
    shape = (aspect / cosine**2) ** 0.6 * taper**0.04 * (100 * thickness / cosine) ** -0.3
    return 0.036 * area**0.758 * fuel**0.0035 * pressure**0.006 * shape * (load * gross) ** 0.49 + area * paint


def otl_circuit(*x: Floats) -> Floats:
    base_1, base_2, feedback, collector_1, collector_2, gain = x
    base_voltage, amplified = 12 * base_2 / (base_1 + base_2), gain * (collector_2 + 9)
    numerator = (base_voltage + 0.74) * amplified + 11.35 * feedback + 0.74 * feedback * amplified / collector_1
    return numerator / (amplified + feedback)


def piston(*x: Floats) -> Floats:
    mass, area, volume, spring, pressure, ambient, filling = x
    force, gas = pressure * area + 19.62 * mass - spring * volume / area, pressure * volume * ambient / filling
    compressed = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * gas) - force)
    return 2 * np.pi * np.sqrt(mass / (spring + area**2 * gas / compressed**2))


def friedman(*x: Floats) -> Floats:
    return 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]


# fmt: off
FUNCTIONS = {
    "borehole": Function(borehole, [(0.05, 0.15), (100, 50_000), (63_070, 115_600), (990, 1110), (63.1, 116),
                                    (700, 820), (1120, 1680), (9855, 12_045)]),
    "wing weight": Function(wing_weight, [(150, 200), (220, 300), (6, 10), (-10, 10), (16, 45), (0.5, 1),
                                          (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08)]),
    "OTL circuit": Function(otl_circuit, [(50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)]),
    "piston": Function(piston, [(30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000), (90_000, 110_000),
                                (290, 296), (340, 360)]),
    "Friedman": Function(friedman, [(0, 1)] * 5),
}
# fmt: on
