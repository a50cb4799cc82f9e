"""Array types, and small operations that several methods need."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Labels = NDArray[np.str_]


def deviation(values: Floats) -> Floats:
    """The standard deviation along axis 0, and exactly 0 where only rounding varies."""
    varies = np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)
    return np.where(varies, values.std(axis=0), 0.0)


def squared_distances(a: Floats, b: Floats) -> Floats:
    """(..., n, d) and (..., m, d) give (..., n, m)."""
    return distances_to(b)(a)


def distances_to(b: Floats) -> Callable[[Floats], Floats]:
    """As `squared_distances`, for a `b` that is asked about often. One product gives |a|² + |b|² - 2 a·b."""
    extended = np.concatenate([-2 * b, np.ones_like(b, shape=(*b.shape[:-1], 1)), np.vecdot(b, b)[..., None]], axis=-1)
    extended = np.ascontiguousarray(extended.mT)

    def squares_from(a: Floats) -> Floats:
        rows = np.empty((*a.shape[:-1], a.shape[-1] + 2), extended.dtype)
        rows[..., :-2], rows[..., -2], rows[..., -1] = a, np.vecdot(a, a), 1
        squares: Floats = rows @ extended
        # Rounding can leave a zero slightly negative.
        return np.abs(squares, out=squares)

    return squares_from


def column(numbers: Sequence[Any]) -> Any:
    """One number for each of several models, shaped to stand in for a single model's in their formulas."""
    return np.array(numbers, float).reshape(-1, 1)


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows, so that memory does not grow with a batch."""
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, count, size))


def evenly_spaced(count: int, most: int) -> Ints:
    """At most `most` indices spread over `count`, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
