"""A family of bends of the range 0-1, from convex through straight to logarithmic.

Bend k maps u to log(1 + (e^k - 1) u) / k. With k = log(max / min) that is the logarithm of the user's value,
yet it needs no positive values and ignores the unit's zero. Beyond the range it goes on straight.
"""

import numpy as np

from jointwise.core.arrays import Floats

_OVERSHOOT = 0.1


def _curved(bend: Floats) -> Floats:
    """The formulas are 0 / 0 at no bend."""
    return np.where(np.abs(bend) < 1e-4, 1e-4, bend)


def warp(unit: Floats, bend: Floats) -> Floats:
    bend = _curved(bend)
    gain, within = np.expm1(bend), np.minimum(np.maximum(unit, 0), 1)
    warped: Floats = (np.log1p(gain * within) + (unit - within) * gain / (1 + gain * within)) / bend
    return warped


def warp_by_bend(unit: Floats, bend: Floats) -> Floats:
    """The derivative of `warp` by the bend, within the range."""
    bend = _curved(bend)
    gain = np.expm1(bend)
    derivative: Floats = ((gain + 1) * unit / (1 + gain * unit) - np.log1p(gain * unit) / bend) / bend
    return derivative


def log_slope(unit: Floats, bend: Floats) -> tuple[float, float]:
    """The summed logarithm of the warp's slope, which a likelihood must count, and its derivative by the bend."""
    bend = _curved(bend)
    gain = np.expm1(bend)
    total = np.sum(np.log(gain / bend / (1 + gain * unit)))
    return float(total), float(np.sum((gain + 1) / gain - 1 / bend - (gain + 1) * unit / (1 + gain * unit)))


def unwarp(warped: Floats, bend: Floats) -> tuple[Floats, Floats]:
    """The inverse and its slope. It follows the curve a little beyond the range, where extremes are predicted."""
    bend = _curved(bend)
    gain, near = np.expm1(bend), np.minimum(np.maximum(warped, -_OVERSHOOT), 1 + _OVERSHOOT)
    rise = np.expm1(bend * near)
    slope = bend * (rise + 1) / gain
    return rise / gain + (warped - near) * slope, slope
