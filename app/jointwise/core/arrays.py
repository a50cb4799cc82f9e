"""Array types, and small operations that several methods need."""

from collections.abc import Iterator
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
    """(n, d) and (m, d) give (n, m)."""
    squares: Floats = a @ (-2 * b.T)
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    np.maximum(squares, 0, out=squares)
    return squares


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows, so that memory does not grow with a batch."""
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, count, size))


def evenly_spaced(count: int, most: int) -> Ints:
    """At most `most` indices spread over `count`, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
