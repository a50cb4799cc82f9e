"""Prediction requests checked against a model version and laid out as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from hashlib import sha256
from math import inf
from typing import Any

import numpy as np
import orjson

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import ACCEPTS, MAX_TEXT, label_key
from jointwise.contract.prediction import BatchLimitOverride, BatchRequest, LimitOverride, PredictRequest
from jointwise.core.points import Points
from jointwise.core.trust.verdict import Band
from jointwise.services.catalogue import Serving

AnyRequest = PredictRequest | BatchRequest


@dataclass(frozen=True)
class Question:
    """One request's rows. A row in `errors` holds stand-in values, and its answer is discarded."""

    count: int
    inputs: dict[str, list[Any]]
    limits: dict[str, tuple[list[float], list[float]]]
    unjudged_classes: frozenset[str]
    errors: dict[int, str]


_WANTED = {"number": "a finite number", "category": f"a number or a text of 1 to {MAX_TEXT} characters"}


def read_question(request: AnyRequest, serving: Serving) -> Question:
    _require_names(request, serving)
    batch = isinstance(request, BatchRequest)
    given = request.inputs if batch else {name: [value] for name, value in request.inputs.items()}
    count = _row_count(request) if isinstance(request, BatchRequest) else 1
    inputs, errors = {}, dict[int, str]()
    for variable in serving.version.spec.inputs:
        accepts, wanted = ACCEPTS[variable.kind], _WANTED[variable.kind]
        inputs[variable.name] = column = given[variable.name]
        if not all(map(accepts, column)):
            inputs[variable.name] = [value if accepts(value) else 0 for value in column]
            for row, value in enumerate(column):
                if not accepts(value):
                    errors.setdefault(row, f"inputs.{variable.name} must be {wanted}, not {_shown(value)}.")
    limits, (applied, acceptable) = {}, applied_limits(request.limits, serving)
    for name, (low, high) in applied.items():
        limits[name] = lows, highs = _bound_column(low, -inf, count), _bound_column(high, inf, count)
        if low is not None and high is not None:
            for row, (least, most) in enumerate(zip(lows, highs, strict=True)):
                if least > most:
                    errors.setdefault(row, f"limits.{name}: min {least:g} is above max {most:g}.")
    if errors and not (isinstance(request, BatchRequest) and request.on_error == "row"):
        row = min(errors)
        raise InvalidInput(
            f'Row {row} (from 0): {errors[row]} With "on_error": "row" the rest is answered.' if batch else errors[row]
        )
    return Question(count, inputs, limits, frozenset(serving.acceptable.keys() - acceptable.keys()), errors)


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
    count = sum(question.count for question in questions)

    def column(name: str) -> list[Any]:
        return [value for question in questions for value in question.inputs[name]]

    points = serving.version.columns_as_points(column, count)
    bands = {
        name: Band(*(np.array([bound for q in questions for bound in q.limits[name][side]]) for side in (0, 1)))
        for name in serving.limits
    }
    return points, bands


def request_digest(request: AnyRequest) -> bytes:
    """Equal for requests that mean the same: key order and 5 for 5.0 make no difference."""

    def canonical(value: Any) -> Any:
        if isinstance(value, list):
            return [canonical(item) for item in value]
        return label_key(value) if ACCEPTS["category"](value) else _shown(value)

    meaning = {
        "inputs": {name: canonical(value) for name, value in request.inputs.items()},
        "limits": request.model_dump(include={"limits"}, exclude_unset=True).get("limits") or {},
        **request.model_dump(exclude={"inputs", "limits", "request_id"}, exclude_defaults=True),
    }
    return sha256(orjson.dumps(meaning, option=orjson.OPT_SORT_KEYS)).digest()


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


def _bound_column(bound: float | list[float | None] | None, unbounded: float, count: int) -> list[float]:
    if isinstance(bound, list):
        return [unbounded if value is None else value for value in bound]
    return [unbounded if bound is None else bound] * count


def _shown(value: object) -> str:
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else repr(value)[:40]
