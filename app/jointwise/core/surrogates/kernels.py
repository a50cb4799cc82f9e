"""Stationary kernels. Each takes squared distances, which it overwrites."""

from collections.abc import Callable

import numpy as np

from jointwise.core.arrays import Floats

# exp(-40) is nothing, and further down lie the slow subnormal numbers.
_NEGLIGIBLE = 40.0

# The values and, if asked for, their derivatives by the squared distance.
Kernel = Callable[[Floats, bool], tuple[Floats, Floats | None]]


def matern_52(squares: Floats, with_slope: bool) -> tuple[Floats, Floats | None]:
    squares *= 5
    distance = np.sqrt(np.minimum(squares, _NEGLIGIBLE**2, out=squares), out=squares)
    first_terms = np.exp(-distance)
    values = distance * first_terms
    first_terms += values
    values *= distance
    values *= 1 / 3
    values += first_terms
    return values, np.multiply(first_terms, -5 / 6, out=first_terms) if with_slope else None


def gaussian(squares: Floats, with_slope: bool) -> tuple[Floats, Floats | None]:
    squares *= -0.5
    values = np.exp(np.maximum(squares, -_NEGLIGIBLE, out=squares), out=squares)
    return values, -0.5 * values if with_slope else None


KERNELS: dict[str, Kernel] = {"matern_52": matern_52, "gaussian": gaussian}
