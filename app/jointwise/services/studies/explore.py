"""The studies that look around a setting: tolerance, sensitivity, sweeps and maps."""

from collections.abc import Iterable, Mapping
from itertools import product
from math import ceil, log2
from typing import Any

import numpy as np

from jointwise.contract.adaptation import PlanRequest
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import ACCEPTS, disorder
from jointwise.contract.studies import (
    Axis,
    MapRequest,
    SearchRequest,
    SensitivityRequest,
    StudyRequest,
    SweepRequest,
    ToleranceRequest,
)
from jointwise.core.points import Points
from jointwise.core.studies import sensitivity as sobol
from jointwise.core.studies import tolerance as propagation
from jointwise.core.studies.question import Question
from jointwise.core.studies.scatter import Scatter
from jointwise.services.catalogue import Serving
from jointwise.services.plans import open_space
from jointwise.services.questions import applied_limits
from jointwise.services.replies import reply_columns

_SOBOL_EVALUATIONS = 40_000
_MOST_SOBOL_EVALUATIONS = 500_000


def question_of(serving: Serving, request: StudyRequest) -> Question:
    limits, acceptable = applied_limits(request.limits, serving)
    bounds = {}
    for name, (low, high) in limits.items():
        bounds[name] = least, most = -np.inf if low is None else low, np.inf if high is None else high
        if fault := disorder(least, most):
            raise InvalidInput(f"limits.{name}: {fault}.")
    return Question(serving.version.model, bounds, acceptable, serving.process.confidence)


def as_applied(serving: Serving, request: StudyRequest) -> dict[str, Any]:
    limits, acceptable = applied_limits(request.limits, serving)
    spelt_out = {name: {"min": low, "max": high} for name, (low, high) in limits.items()}
    lifted = dict.fromkeys(serving.version.model.classes.keys() - acceptable.keys())
    return {"version": serving.version.number, "seed": request.seed, "limits": spelt_out | lifted}


def require_inputs(serving: Serving, field: str, values: Iterable[tuple[str, object]]) -> None:
    """That each name is an input, and each value of its kind."""
    kinds = {variable.name: variable.kind for variable in serving.version.spec.inputs}
    for name, value in values:
        if name not in kinds and name not in serving.known_inputs:
            raise InvalidInput(f"{field}: '{name[:200]}' is not an input. The inputs are: {', '.join(kinds)}.")
        if name in kinds and not ACCEPTS[kinds[name]](value):
            raise InvalidInput(f"{field}: '{name}' is a {kinds[name]}, which {value!r} is not.")


def require_numbers(serving: Serving, field: str, names: Iterable[str]) -> None:
    numbers = serving.version.model.domain.number_names
    if strays := [name for name in names if name not in numbers]:
        raise InvalidInput(f"{field}: '{strays[0][:200]}' is not a numeric input. Those are: {', '.join(numbers)}.")


def require_all(serving: Serving, given: Iterable[str], where: str) -> None:
    names = set(given)
    if absent := [variable.name for variable in serving.version.spec.inputs if variable.name not in names]:
        raise InvalidInput(f"No value is given for {', '.join(absent)}. Put each in {where}.")


def scatter_of(serving: Serving, request: ToleranceRequest | SearchRequest, samples: int) -> Scatter:
    require_numbers(serving, "scatter", request.scatter)
    return Scatter.drawn(request.scatter, request.correlations, samples, request.seed)


def tolerance(serving: Serving, request: ToleranceRequest) -> dict[str, Any]:
    require_inputs(serving, "inputs", request.inputs.items())
    require_all(serving, request.inputs, "inputs")
    setting, scatter = serving.version.points([request.inputs]), scatter_of(serving, request, request.samples)
    return propagation.tolerance(question_of(serving, request), setting, scatter).model_dump()


def sensitivity(serving: Serving, request: SensitivityRequest) -> dict[str, Any]:
    version = serving.version
    space = open_space(PlanRequest(fixed=request.fixed, ranges=request.ranges), version.spec, version.model.domain)
    if not space.dimensions:
        raise InvalidInput("No input is left to vary. Fix fewer.")
    usual = 2 ** int(np.clip(log2(_SOBOL_EVALUATIONS / (space.dimensions + 2)), 9, 13))
    samples = 2 ** ceil(log2(request.samples)) if request.samples else usual
    if samples * (space.dimensions + 2) > _MOST_SOBOL_EVALUATIONS:
        raise InvalidInput(f"samples × (inputs + 2) may be {_MOST_SOBOL_EVALUATIONS:,} at most. Ask for fewer samples.")

    def as_points(columns: Mapping[str, list[Any]]) -> Points:
        return version.columns_as_points(columns.__getitem__, len(next(iter(columns.values()))))

    return sobol.sensitivity(question_of(serving, request), space, as_points, samples, request.seed).model_dump()


def grid(serving: Serving, request: SweepRequest) -> dict[str, Any]:
    asked = [request.x, request.y] if isinstance(request, MapRequest) else [request.x]
    axes = {axis.input: _steps(serving, axis) for axis in asked}
    if len(axes) < len(asked):
        raise InvalidInput("x and y must be different inputs.")
    require_inputs(serving, "inputs", request.inputs.items())
    require_all(serving, [*request.inputs, *axes], "inputs")
    varied = dict(zip(reversed(axes), map(list, zip(*product(*reversed(axes.values())), strict=True)), strict=True))
    count = len(varied[request.x.input])
    points = serving.version.columns_as_points(lambda name: varied.get(name) or [request.inputs[name]] * count, count)
    columns = reply_columns(question_of(serving, request).check(points), serving)
    for own in (columns, *columns["outputs"].values()):
        own.get("domain", {}).pop("reasons", None)
    return {"axes": axes, "inputs": {name: varied[name] for name in axes}, **columns}


def _steps(serving: Serving, axis: Axis) -> list[Any]:
    trained = serving.version.model.domain.describe().get(axis.input)
    if trained is None:
        raise InvalidInput(f"'{axis.input}' is not an input of version {serving.version.number}.")
    if choices := axis.choices or trained.get("categories"):
        require_inputs(serving, "choices", ((axis.input, choice) for choice in choices))
        return list(choices)
    low, high = (trained[side] if given is None else given for side, given in (("min", axis.min), ("max", axis.max)))
    if fault := disorder(low, high):
        raise InvalidInput(f"'{axis.input}': {fault}.")
    steps: list[Any] = np.linspace(low, high, axis.steps).tolist()
    return steps
