"""From intervals and limits to a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jointwise.core.arrays import Floats, Ints

# In rising precedence, so that a joint's verdict is the largest of its parts'.
VERDICTS = ("undefined", "ok", "not_decidable", "not_ok")
UNDEFINED, OK, NOT_DECIDABLE, NOT_OK = range(4)
ACTIONS = ("reuse", "simulate_point", "collect_data")
REUSE, SIMULATE_POINT, COLLECT_DATA = range(3)


class Band(NamedTuple):
    """Bounds for each row, infinite where there is none."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, count: int, low: float | None = None, high: float | None = None) -> "Band":
        return cls(np.full(count, -np.inf if low is None else low), np.full(count, np.inf if high is None else high))


def interval_verdict(lower: Floats, upper: Floats, band: Band) -> Ints:
    """A NaN interval is neither within nor beyond its limits."""
    verdict = np.full(lower.shape, NOT_DECIDABLE)
    verdict[(lower >= band.low) & (upper <= band.high)] = OK
    verdict[(upper < band.low) | (lower > band.high)] = NOT_OK
    verdict[np.isinf(band.low) & np.isinf(band.high)] = UNDEFINED
    return verdict


def failure_verdict(probability: Floats, threshold: float, confidence: float) -> Ints:
    """A low probability adds nothing: only limits can make a joint `ok`."""
    return np.where(probability >= confidence, NOT_OK, np.where(probability > threshold, NOT_DECIDABLE, UNDEFINED))


def most_demanding(codes: Sequence[Ints]) -> Ints:
    largest: Ints = np.maximum.reduce(codes)
    return largest
