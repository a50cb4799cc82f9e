"""A model's check as the columns of a reply. NaN and infinity become null when they are written."""

from collections.abc import Callable, Sequence
from math import floor, inf, log10
from typing import Any

import numpy as np

from jointwise.core.arrays import Floats
from jointwise.core.checks import ClassCheck, JointCheck, OutputCheck
from jointwise.core.class_model import ClassModel
from jointwise.core.trust.domain import STATUSES, DomainCheck
from jointwise.core.trust.verdict import ACTIONS, VERDICTS
from jointwise.services.catalogue import Serving

# Nested fields. Every list or array has one item for each row, and anything else holds for all rows.
Columns = dict[str, Any]
# Writes a column, given the size of difference that matters in it: 0 where every digit does.
Writer = Callable[[Floats, float], Any]
_SPARE_DIGITS = 6
_SHARE = 0.1
_VERDICTS, _ACTIONS, _STATUSES = (np.array(words, object) for words in (VERDICTS, ACTIONS, STATUSES))


def as_list(column: Floats, _size: float) -> Any:
    return column.tolist()


def as_short_array(column: Floats, size: float) -> Any:
    """For a large batch, whose time and stored size go mostly on digits that mean nothing."""
    decimals = _SPARE_DIGITS - floor(log10(size)) if size > 0 else inf
    return np.array(column.round(max(int(decimals), 0)) if decimals <= 15 else column, float, order="C")


def reply_columns(check: JointCheck, serving: Serving, write: Writer = as_list) -> Columns:
    model, outputs = serving.version.model, {}
    for variable, error_size, own_domain in serving.version.output_traits:
        name = variable.name
        output = check.classes.get(name) or check.outputs[name]
        if isinstance(output, ClassCheck):
            fields = _of_a_class(output, model.classes[name], write)
        else:
            fields = _of_a_number(output, variable.unit, write, error_size)
        outputs[name] = fields = fields | _judgement(output, write)
        if own_domain:
            fields["domain"] = _domain(output.domain, write)
    failure = None
    if any(zone.failure for zone in model.zones):
        known = {"probability": check.p_failure, "threshold": check.failure_threshold}
        unknown = [None] * len(check.verdict)
        failure = {name: unknown.copy() if own is None else write(own, _SHARE) for name, own in known.items()}
    return _judgement(check, write) | {"domain": _domain(check.domain, write), "failure": failure, "outputs": outputs}


def _judgement(check: JointCheck | OutputCheck | ClassCheck, write: Writer) -> Columns:
    return {
        "verdict": _VERDICTS[check.verdict].tolist(),
        "p_ok": write(check.p_ok, _SHARE),
        "action": _ACTIONS[check.action].tolist(),
    }


def _of_a_number(output: OutputCheck, unit: str | None, write: Writer, error_size: float) -> Columns:
    value, uncertainty, membership = output.estimate
    fields = {
        "value": write(value, error_size),
        "lower": write(output.lower, error_size),
        "upper": write(output.upper, error_size),
        "unit": unit,
        "uncertainty": write(uncertainty, error_size),
        "uncertainty_threshold": write(output.uncertainty_threshold, error_size),
        "scatter": write(output.scatter, error_size),
        "limits": {"min": write(output.band.low, 0), "max": write(output.band.high, 0)},
    }
    if membership is not None:
        fields["membership"] = write(membership, _SHARE)
    return fields


def _of_a_class(output: ClassCheck, model: ClassModel, write: Writer) -> Columns:
    likeliest = np.where(np.isnan(output.uncertainty), -1, output.probabilities.argmax(axis=1))
    chances = zip(model.labels, output.probabilities.T, strict=True)
    return {
        "value": [model.labels[index] if index >= 0 else None for index in likeliest.tolist()],
        "probabilities": {label: write(own, _SHARE) for label, own in chances},
        "uncertainty": write(output.uncertainty, _SHARE),
        "uncertainty_threshold": [model.uncertainty_threshold] * len(likeliest),
    }


def pick(columns: Columns, rows: int | slice) -> Columns:
    """One row gives the fields of a single reply, and a slice those of a batch. Arrays are kept whole."""
    return {
        name: field[rows] if type(field) is list else pick(field, rows) if type(field) is dict else field
        for name, field in columns.items()
    }


def withhold(columns: Columns, rows: Sequence[int]) -> None:
    """Blank the answers to bad rows."""
    for name, field in columns.items():
        if type(field) is dict:
            withhold(field, rows)
        elif type(field) is np.ndarray:
            field[list(rows)] = np.nan
        elif type(field) is list:
            for row in rows:
                field[row] = "not_decidable" if name == "verdict" else None


def _domain(check: DomainCheck, write: Writer) -> Columns:
    reasons: list[Sequence[str]] = [()] * len(check.status)
    for row, said in check.reasons.items():
        reasons[row] = said
    return {
        "status": _STATUSES[check.status].tolist(),
        "distance": write(check.distance, 1),
        "threshold": write(check.threshold, 1),
        "reasons": reasons,
    }
