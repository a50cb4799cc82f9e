"""Which runs to make next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from jointwise.core.arrays import Floats, Ints, squared_distances
from jointwise.core.points import Points
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.zoned import ZonedModel

Setting = dict[str, float | str]
_MOST_OPTIMISED = 300
_LEAST_CANDIDATES = 2000
_LIKELY_FAILURE = 0.2


@dataclass(frozen=True)
class Space:
    """`choices` are picked whole, so inputs that belong together stay together. A fixed value is a lone choice."""

    ranges: dict[str, tuple[float, float]]
    choices: Sequence[Sequence[Setting]]

    @property
    def dimensions(self) -> int:
        return len(self.axes)

    @property
    def axes(self) -> list[list[str]]:
        """The inputs that each dimension moves."""
        return [[name] for name in self.ranges] + [list(options[0]) for options in self.choices if len(options) > 1]

    def columns(self, unit: Floats) -> dict[str, list[float | str]]:
        """The settings at these places in the unit cube."""
        columns, axes = {}, iter(unit.T)
        for name, (low, high) in self.ranges.items():
            # To a thousandth of the range or finer: what an engineer can set.
            digits = 3 - int(np.floor(np.log10(high - low)))
            columns[name] = np.clip((low + next(axes) * (high - low)).round(digits), low, high).tolist()
        for options in self.choices:
            picks = (next(axes) * len(options)).astype(int) if len(options) > 1 else np.zeros(len(unit), int)
            columns |= {name: [options[pick][name] for pick in picks] for name in options[0]}
        return columns


def latin_hypercube(dimensions: int, count: int, seed: int) -> Floats:
    """With the least centred discrepancy that swapping coordinates finds, up to the size where that takes long."""
    if not dimensions:
        return np.empty((count, 0))
    optimise = dimensions > 1 and 1 < count <= _MOST_OPTIMISED
    design = scipy.stats.qmc.LatinHypercube(dimensions, optimization="random-cd" if optimise else None, rng=seed)
    return design.random(count)


def most_uncertain(model: ZonedModel, space: Space, count: int, seed: int, inside_only: bool) -> Floats:
    """The places where the model is least sure, spread apart and away from where runs fail."""
    unit = latin_hypercube(space.dimensions, max(_LEAST_CANDIDATES, 4 * count), seed)
    check = model.check(Points.from_columns(space.columns(unit)), {}, explain=False)
    doubts: list[Floats] = [
        own.estimate.uncertainty / np.maximum(own.uncertainty_threshold, 1e-300) for own in check.outputs.values()
    ]
    doubts += [own.uncertainty / model.classes[name].uncertainty_threshold for name, own in check.classes.items()]
    doubt = np.nan_to_num(doubts).mean(axis=0)
    unwanted = (check.domain.status == OUTSIDE) & inside_only
    if check.p_failure is not None:
        unwanted |= check.p_failure > _LIKELY_FAILURE
    # The unwanted are taken only when nothing else is left.
    return unit[spread_out(unit, (doubt + 1e-9) * np.where(unwanted, 1e-9, 1), count)]


def spread_out(unit: Floats, worth: Floats, count: int) -> Ints:
    """The worthiest rows in turn. Each one taken devalues its neighbourhood, as running it would."""
    sample = unit[: max(count, 2)]
    spacing = np.median(np.partition(squared_distances(sample, sample), 1)[:, 1]) + 1e-12
    worth, chosen = np.log(worth), []
    for _ in range(count):
        chosen.append(best := int(worth.argmax()))
        worth += np.log(1e-300 - np.expm1(-squared_distances(unit, unit[best : best + 1])[:, 0] / spacing))
    return np.array(chosen)
