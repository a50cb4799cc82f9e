"""A model's check as the columns of a reply. NaN and infinity become null when they are written."""

from collections.abc import Sequence
from typing import Any

from jointwise.core.arrays import Ints
from jointwise.core.model import JointCheck
from jointwise.core.points import Points
from jointwise.core.trust.domain import STATUSES, DomainCheck
from jointwise.core.trust.verdict import ACTIONS, VERDICTS
from jointwise.services.catalogue import Serving
from jointwise.services.plan_calls import plan_call

# Nested fields. Every list has one item for each row, and anything else holds for all rows.
Columns = dict[str, Any]


def reply_columns(check: JointCheck, points: Points, serving: Serving) -> Columns:
    model, outputs = serving.version.model, {}
    for variable in serving.version.spec.outputs:
        output, trained = check.outputs[variable.name], [zone.outputs[variable.name] for zone in model.zones]
        outputs[variable.name] = fields = {
            "value": output.estimate.value.tolist(),
            "lower": output.lower.tolist(),
            "upper": output.upper.tolist(),
            "unit": variable.unit,
            "p_ok": output.p_ok.tolist(),
            "uncertainty": output.estimate.uncertainty.tolist(),
            "uncertainty_threshold": output.uncertainty_threshold.tolist(),
            "scatter": output.scatter.tolist(),
            "action": _words(ACTIONS, output.action),
            "verdict": _words(VERDICTS, output.verdict),
            "limits": {"min": output.band.low.tolist(), "max": output.band.high.tolist()},
        }
        if output.estimate.membership is not None:
            fields["membership"] = output.estimate.membership.tolist()
        if any(each.domain for each in trained):
            fields["domain"] = _domain(output.domain)
    failure, actions = None, _words(ACTIONS, check.action)
    if any(zone.failure for zone in model.zones):
        known = {"probability": check.p_failure, "threshold": check.failure_threshold}
        failure = {name: [None] * len(points) if own is None else own.tolist() for name, own in known.items()}
    return {
        "verdict": _words(VERDICTS, check.verdict),
        "p_ok": check.p_ok.tolist(),
        "action": actions,
        "plan": [
            plan_call(serving.process.name, model.domain, points, row, action) for row, action in enumerate(actions)
        ],
        "domain": _domain(check.domain),
        "failure": failure,
        "outputs": outputs,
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
