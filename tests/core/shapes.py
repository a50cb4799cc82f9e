import numpy as np

from jointwise.core.points import Points
from jointwise.core.surrogates.protocol import Sample


def points(x, **categories):
    return Points.from_columns({f"x{index}": column for index, column in enumerate(np.transpose(x))} | categories)


def sample(x, y, **categories):
    at = points(x, **categories)
    return Sample(at, np.asarray(y, float), at.setting_ids())


def uniform(count, inputs, seed=0):
    return np.random.default_rng(seed).random((count, inputs))


def noise(count, deviation, seed=99):
    return np.random.default_rng(seed).normal(0, deviation, count)
