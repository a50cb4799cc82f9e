"""Prediction requests checked against a model version and laid out as columns."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import chain
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import ACCEPTS, MAX_TEXT, disorder
from jointwise.contract.prediction import BatchLimitOverride, BatchRequest, LimitOverride, PredictRequest
from jointwise.core.arrays import Floats
from jointwise.core.points import Points
from jointwise.core.trust.verdict import Band
from jointwise.services.catalogue import Serving

AnyRequest = PredictRequest | BatchRequest


class Question(NamedTuple):
    """One request's rows. A row in `errors` holds stand-in values, and its answer is discarded.

    `numbers` are rows and `categories` columns, in the domain's order. `bounds` is set where they are its own.
    """

    rows: int
    numbers: Sequence[Sequence[float]] | Floats
    categories: list[list[Any]]
    bounds: Floats | None
    unjudged_classes: frozenset[str]
    errors: dict[int, str]


_WANTED = {"number": "a finite number", "category": f"a number or a text of 1 to {MAX_TEXT} characters"}
_NUMBER_TYPES = frozenset({float, int})
_NONE: frozenset[str] = frozenset()


def read_question(request: AnyRequest, serving: Serving) -> Question:
    given: dict[str, Any] = request.inputs
    domain, errors = serving.version.model.domain, dict[int, str]()
    if given.keys() != serving.version.input_names:
        _require_names(request, serving)
    numbers: Sequence[Sequence[float]] | Floats
    if batch := type(request) is BatchRequest:
        count = _row_count(request)
        columns = [_checked(name, "number", given[name], errors) for name in domain.number_names]
        numbers = np.array(columns, float).reshape(-1, count).T
    else:
        count, numbers = 1, [list(map(given.__getitem__, domain.number_names))]
        if not _plainly_numbers(numbers[0]):
            for name in domain.number_names:
                _checked(name, "number", [given[name]], errors)
    categories = [
        _checked(name, "category", given[name] if batch else [given[name]], errors) for name in domain.category_names
    ]
    bounds, unjudged = _own_limits(request, serving, count, errors) if request.limits else (None, _NONE)
    if errors and not (isinstance(request, BatchRequest) and request.on_error == "row"):
        row = min(errors)
        raise InvalidInput(
            f'Row {row} (from 0): {errors[row]} With "on_error": "row" the rest is answered.' if batch else errors[row]
        )
    return Question(count, numbers, categories, bounds, unjudged, errors)


def _plainly_numbers(values: Sequence[Any]) -> bool:
    """A quick yes, with no call for each value."""
    try:
        return _NUMBER_TYPES.issuperset(map(type, values)) and isfinite(sum(values, 0.0))
    except OverflowError:
        return False


def _checked(name: str, kind: str, column: list[Any], errors: dict[int, str]) -> list[Any]:
    """With 0 for each value that will not do, which is noted in `errors`."""
    accepts = ACCEPTS[kind]
    if _plainly_numbers(column) or all(map(accepts, column)):
        return column
    for row, value in enumerate(column):
        if not accepts(value):
            errors.setdefault(row, f"inputs.{name} must be {_WANTED[kind]}, not {_shown(value)}.")
    return [value if accepts(value) else 0 for value in column]


def _own_limits(
    request: AnyRequest, serving: Serving, count: int, errors: dict[int, str]
) -> tuple[Floats, frozenset[str]]:
    applied, acceptable = applied_limits(request.limits, serving)
    bounds = np.empty((len(applied), 2, count))
    for (lows, highs), (name, (low, high)) in zip(bounds, applied.items(), strict=True):
        lows[:], highs[:] = _bound_column(low, -inf), _bound_column(high, inf)
        if low is not None and high is not None:
            for row in (lows > highs).nonzero()[0].tolist():
                errors.setdefault(row, f"limits.{name}: {disorder(lows[row], highs[row])}.")
    return bounds, frozenset(serving.acceptable.keys() - acceptable.keys())


def applied_limits(
    overrides: Mapping[str, LimitOverride | BatchLimitOverride | None] | None, serving: Serving
) -> tuple[dict[str, tuple[Any, Any]], dict[str, list[str]]]:
    """Each number's (min, max) and each judged class's good labels, after a request's overrides."""
    limits: dict[str, tuple[Any, Any]] = {name: (own.min, own.max) for name, own in serving.limits.items()}
    acceptable, classes = dict(serving.acceptable), serving.version.model.classes
    for name, override in (overrides or {}).items():
        if name in classes:
            if override:
                raise InvalidInput(f"limits.{name}: a class output has no min or max. Give null to leave it unjudged.")
            acceptable.pop(name, None)
        elif name not in limits:
            known = ", ".join([*limits, *classes])
            raise InvalidInput(
                f"limits.{name[:MAX_TEXT]} is not an output of version {serving.version.number}. It has: {known}."
            )
        else:
            given = override.model_dump(exclude_unset=True) if override else {"min": None, "max": None}
            limits[name] = given.get("min", limits[name][0]), given.get("max", limits[name][1])
    return limits, acceptable


def lay_out(questions: Sequence[Question], serving: Serving) -> tuple[Points, dict[str, Band]]:
    """The questions' rows one after another."""
    first, *others = questions
    rows = [row for question in questions for row in question.numbers] if others else first.numbers
    categories = [list(chain(*pieces)) for pieces in zip(*(question.categories for question in questions), strict=True)]
    # A batch's numbers stay in column order, along which NumPy is quickest.
    points = serving.version.as_points(np.asarray(rows, float), categories)
    bounds, start = serving.bounds.repeat(len(points), axis=2), 0
    for question in questions:
        if question.bounds is not None:
            bounds[:, :, start : start + question.rows] = question.bounds
        start += question.rows
    return points, {name: Band(bounds[index, 0], bounds[index, 1]) for index, name in enumerate(serving.limits)}


def _require_names(request: AnyRequest, serving: Serving) -> None:
    version = serving.version
    absent = [variable.name for variable in version.spec.inputs if variable.name not in request.inputs]
    if not request.inputs.keys() <= serving.known_inputs:
        stray = next(name for name in request.inputs if name not in serving.known_inputs)[:MAX_TEXT]
        close = get_close_matches(stray, absent, n=1)
        expected = absent or [variable.name for variable in version.spec.inputs]
        hint = f"Did you mean '{close[0]}'?" if close else f"Expected: {', '.join(expected)}."
        raise InvalidInput(f"inputs.{stray} is not an input of '{serving.process.name}'. {hint}")
    if absent:
        raise InvalidInput(f"inputs lacks {', '.join(absent)}, which version {version.number} needs.")


def _row_count(request: BatchRequest) -> int:
    columns: dict[str, object] = {f"inputs.{name}": column for name, column in request.inputs.items()}
    columns |= {"reference": request.reference, "joint": request.joint}
    for name, override in (request.limits or {}).items():
        if override:
            columns |= {f"limits.{name}.min": override.min, f"limits.{name}.max": override.max}
    (first, count), *others = [(name, len(column)) for name, column in columns.items() if isinstance(column, list)]
    for name, length in others:
        if length != count:
            raise InvalidInput(
                f"{name} has {length} values, but {first} has {count}. Give every column the same length."
            )
    return count


def _bound_column(bound: float | list[float | None] | None, unbounded: float) -> float | list[float]:
    if isinstance(bound, list):
        return [unbounded if value is None else value for value in bound]
    return unbounded if bound is None else bound


def _shown(value: object) -> str:
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else repr(value)[:40]
