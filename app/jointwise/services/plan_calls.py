"""The request that gets the plan for a joint that the model cannot be trusted on."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import numpy as np

from jointwise.contract.adaptation import LARGEST_VALUE
from jointwise.core.points import Points
from jointwise.core.trust.domain import Domain

_LEAST_RUNS = 20
_RUNS_AN_INPUT = 3
# As shares of a range: how far past the request to go, and how wide to sample around one in a gap.
_OVERSHOOT, _AROUND = 0.1, 0.15


def plan_calls(process: str, domain: Domain, points: Points, actions: Sequence[str]) -> list[dict[str, Any] | None]:
    """For each row; None where the model is reused."""
    calls: list[dict[str, Any] | None] = [None] * len(actions)
    if not (doubted := [row for row, action in enumerate(actions) if action != "reuse"]):
        return calls
    path = f"/api/v1/processes/{quote(process)}/plans"
    values = np.minimum(np.maximum(points.numbers[doubted], -LARGEST_VALUE / 2), LARGEST_VALUE / 2)
    for row, labels, own in zip(doubted, points.categories[doubted].tolist(), values.tolist(), strict=True):
        fixed: dict[str, Any] = dict(zip(points.category_names, labels, strict=True))
        numbers = dict(zip(points.number_names, own, strict=True))
        body: dict[str, Any] = {"count": 1, "fixed": fixed | numbers}
        if actions[row] == "collect_data":
            pinned, ranges = _new_ground(domain, tuple(labels), numbers)
            body = {"count": max(_LEAST_RUNS, _RUNS_AN_INPUT * len(numbers)), "fixed": fixed | pinned, "ranges": ranges}
        calls[row] = {"method": "POST", "path": path, "body": body}
    return calls


def _new_ground(
    domain: Domain, labels: tuple[str, ...], numbers: dict[str, float]
) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """What to fix and what to vary, beyond the categories."""
    region = domain.regions.get(labels)
    lows, highs = (region.low, region.high) if region else domain.extent
    pinned, beyond, around = {}, {}, {}
    for (name, value), low, high in zip(numbers.items(), lows.tolist(), highs.tolist(), strict=True):
        span = high - low
        # A material's descriptors have one value for that material.
        if not span or name in domain.linked_names:
            pinned[name] = value
        elif value > high + _OVERSHOOT * span:
            beyond[name] = {"min": high, "max": value + _OVERSHOOT * span}
        elif value < low - _OVERSHOOT * span:
            beyond[name] = {"min": value - _OVERSHOOT * span, "max": low}
        else:
            around[name] = {
                "min": max(value - _AROUND * span, min(low, value)),
                "max": min(value + _AROUND * span, max(high, value)),
            }
    new_material = region is None or any(
        not (region.settings[:, domain.number_names.index(name)] == value).any() for name, value in pinned.items()
    )
    return pinned, beyond if beyond or new_material else around
