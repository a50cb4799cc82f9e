"""A model's check as the columns of a reply. NaN and infinity become null when they are written."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from jointwise.core.arrays import Ints
from jointwise.core.checks import ClassCheck, JointCheck, OutputCheck
from jointwise.core.class_model import ClassModel
from jointwise.core.trust.domain import STATUSES, DomainCheck
from jointwise.core.trust.verdict import ACTIONS, VERDICTS
from jointwise.services.catalogue import Serving

# Nested fields. Every list has one item for each row, and anything else holds for all rows.
Columns = dict[str, Any]


def reply_columns(check: JointCheck, serving: Serving) -> Columns:
    model, outputs = serving.version.model, {}
    for variable in serving.version.spec.outputs:
        name = variable.name
        output = check.classes.get(name) or check.outputs[name]
        if isinstance(output, ClassCheck):
            fields, own_domain = _of_a_class(output, model.classes[name]), bool(model.classes[name].domain)
        else:
            fields, own_domain = (
                _of_a_number(output, variable.unit),
                any(zone.outputs[name].domain for zone in model.zones),
            )
        outputs[name] = fields | _judgement(output) | ({"domain": _domain(output.domain)} if own_domain else {})
    failure = None
    if any(zone.failure for zone in model.zones):
        known = {"probability": check.p_failure, "threshold": check.failure_threshold}
        failure = {name: [None] * len(check.verdict) if own is None else own.tolist() for name, own in known.items()}
    return _judgement(check) | {"domain": _domain(check.domain), "failure": failure, "outputs": outputs}


def _judgement(check: JointCheck | OutputCheck | ClassCheck) -> Columns:
    return {
        "verdict": _words(VERDICTS, check.verdict),
        "p_ok": check.p_ok.tolist(),
        "action": _words(ACTIONS, check.action),
    }


def _of_a_number(output: OutputCheck, unit: str | None) -> Columns:
    membership = output.estimate.membership
    return {
        "value": output.estimate.value.tolist(),
        "lower": output.lower.tolist(),
        "upper": output.upper.tolist(),
        "unit": unit,
        "uncertainty": output.estimate.uncertainty.tolist(),
        "uncertainty_threshold": output.uncertainty_threshold.tolist(),
        "scatter": output.scatter.tolist(),
        "limits": {"min": output.band.low.tolist(), "max": output.band.high.tolist()},
        **({} if membership is None else {"membership": membership.tolist()}),
    }


def _of_a_class(output: ClassCheck, model: ClassModel) -> Columns:
    likeliest = np.where(np.isnan(output.uncertainty), -1, output.probabilities.argmax(axis=1))
    return {
        "value": [model.labels[index] if index >= 0 else None for index in likeliest.tolist()],
        "probabilities": dict(zip(model.labels, output.probabilities.T.tolist(), strict=True)),
        "uncertainty": output.uncertainty.tolist(),
        "uncertainty_threshold": [model.uncertainty_threshold] * len(likeliest),
    }


def pick(columns: Columns, rows: int | slice) -> Columns:
    """One row gives the fields of a single reply, and a slice those of a batch."""
    return {
        name: field[rows] if type(field) is list else pick(field, rows) if type(field) is dict else field
        for name, field in columns.items()
    }


def withhold(columns: Columns, rows: Sequence[int]) -> None:
    """Blank the answers to bad rows."""
    for name, field in columns.items():
        if type(field) is dict:
            withhold(field, rows)
        elif type(field) is list:
            for row in rows:
                field[row] = "not_decidable" if name == "verdict" else None


def _words(words: Sequence[str], codes: Ints) -> list[str]:
    return [words[code] for code in codes.tolist()]


def _domain(check: DomainCheck) -> Columns:
    return {
        "status": _words(STATUSES, check.status),
        "distance": check.distance.tolist(),
        "threshold": check.threshold.tolist(),
        "reasons": [check.reasons.get(row, ()) for row in range(len(check.status))],
    }
