"""Sobol indices of the model's outputs over a space of inputs."""

from collections.abc import Callable

import numpy as np
import scipy

from jointwise.contract.studies import Direction, Effect, SensitivityFindings
from jointwise.core.adaptation.plans import Space
from jointwise.core.arrays import Floats, blocks, deviation
from jointwise.core.points import Points
from jointwise.core.studies.question import Question, share_outside
from jointwise.core.studies.scatter import sobol_points

_NEGLIGIBLE = 1e-3
_MOSTLY = 0.9


def sensitivity(
    question: Question,
    space: Space,
    as_points: Callable[[dict[str, list[float | str]]], Points],
    samples: int,
    seed: int,
) -> SensitivityFindings:
    """A class output stands for the probability of its good classes, or of its first."""
    model, axes = question.model, space.axes
    names = [*model.zones[0].outputs, *model.classes]

    def responses(unit: Floats) -> Floats:
        found = np.empty((len(names), len(unit)))
        for rows in blocks(len(unit), 4096):
            points = as_points(space.columns(unit[rows]))
            numbers = [model.value(points, name) for name in model.zones[0].outputs]
            classes = [
                own.source.probabilities(points)
                @ np.isin(own.labels, list(question.acceptable.get(name, own.labels[:1])))
                for name, own in model.classes.items()
            ]
            found[:, rows] = np.nan_to_num(numbers + classes)
        return found

    first, second = np.hsplit(sobol_points(2 * len(axes), samples, seed), 2)
    of_first = responses(first)
    centre, spread = of_first.mean(axis=1, keepdims=True), deviation(of_first.T)[:, None]
    unit = np.where(spread > 0, spread, np.inf)
    mixed = (np.where(np.arange(len(axes)) == axis, second, first) for axis in range(len(axes)))
    f_a, f_b, *f_ab = ((each - centre) / unit for each in (of_first, responses(second), *map(responses, mixed)))
    # Each output twice: SciPy fails on a single output of a single input.
    evaluations = {"f_A": f_a, "f_B": f_b, "f_AB": np.array(f_ab)}
    indices = scipy.stats.sobol_indices(
        func={key: np.repeat(own, 2, axis=-2) for key, own in evaluations.items()}, n=samples
    )
    firsts, totals = (
        np.clip(each, 0, 1).reshape(-1, len(axes))[::2] for each in (indices.first_order, indices.total_order)
    )
    outputs: dict[str, dict[str, Effect]] = {name: {} for name in names}
    before, after = space.columns(first), space.columns(second)
    for axis, inputs in enumerate(axes):
        for index, name in enumerate(names):
            for moved in inputs:
                direction = _direction(before[moved], after[moved], f_ab[axis][index] - f_a[index], totals[index, axis])
                outputs[name][moved] = Effect(first=firsts[index, axis], total=totals[index, axis], direction=direction)
    outside = share_outside(question.check(as_points(space.columns(first[:1024]))))
    return SensitivityFindings(share_outside=outside, outputs=outputs)


def _direction(before: list[float | str], after: list[float | str], changes: Floats, total: float) -> Direction | None:
    """From pairs of settings that differ in this input alone. A category has no direction."""
    if isinstance(before[0], str):
        return None
    if total < _NEGLIGIBLE**2:
        return "none"
    rises = np.sign(np.subtract(after, before)) * changes
    upward = np.sum(np.maximum(rises, 0)) / max(np.sum(np.abs(rises)), 1e-300)
    return "increasing" if upward > _MOSTLY else "decreasing" if upward < 1 - _MOSTLY else "mixed"
