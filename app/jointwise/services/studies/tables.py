"""A study's findings as the rows of one table."""

from typing import Any

from jointwise.contract.studies import StudyKind

Row = dict[str, Any]


def rows_of(kind: StudyKind, findings: dict[str, Any]) -> list[Row]:
    if kind == "search":
        return [_flat(candidate) for candidate in findings["candidates"]]
    if kind == "tolerance":
        joint = {name: findings[name] for name in ("p_ok", "share_outside")}
        outputs = findings["outputs"].items()
        return [
            {"output": name} | _flat({k: v for k, v in own.items() if k != "histogram"}) | joint
            for name, own in outputs
        ]
    if kind == "sensitivity":
        outputs = findings["outputs"].items()
        return [{"output": name, "input": moved} | effect for name, own in outputs for moved, effect in own.items()]
    columns = {
        title: own for title, own in _flat(findings).items() if isinstance(own, list) and not title.startswith("axes.")
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _flat(nested: dict[str, Any], prefix: str = "") -> Row:
    """Inputs and outputs go by their own names, and nested fields are joined by dots."""
    flat: Row = {}
    for name, field in nested.items():
        if isinstance(field, dict):
            flat |= _flat(field, "" if not prefix and name in ("inputs", "outputs") else f"{prefix}{name}.")
        else:
            flat[prefix + name] = field
    return flat
