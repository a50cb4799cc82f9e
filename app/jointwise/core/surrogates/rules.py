"""Fuzzy rules in the user's units."""

from typing import Any

from jointwise.core.arrays import Floats
from jointwise.core.scaling import Scaling
from jointwise.core.surrogates.fuzzy_classes import PatternClasses


def rule(premise: dict[str, Any], conditions: list[str], plane: dict[str, Any]) -> dict[str, Any]:
    terms = "".join(f" {slope:+.4g} × [{name}]" for name, slope in plane["slopes"].items())
    text = f"IF {' AND '.join(conditions) or 'always'} THEN {plane['intercept']:.4g}{terms}"
    return {"if": premise, "then": plane, "text": text}


def class_rules(classes: PatternClasses, planes: Floats, scaling: Scaling) -> list[dict[str, Any]]:
    """`if` holds each input's centre and borders, and `then` the plane: enough to recompute the model."""
    inputs = scaling.inputs
    centres = inputs.centre + classes.centres * inputs.scale
    lows, highs = centres - classes.left * inputs.scale, centres + classes.right * inputs.scale
    described = []
    for centre, low, high, weights in zip(centres, lows, highs, planes, strict=True):
        premise = {
            name: {"centre": float(centre[column]), "from": float(low[column]), "to": float(high[column])}
            for column, name in enumerate(inputs.feature_names)
        }
        conditions = [f"{name} is about {premise[name]['centre']:.4g}" for name in inputs.number_names]
        conditions += [
            f"{name} ({premise[name]['centre']:.0%} of the class)"
            for name in inputs.feature_names[len(inputs.number_names) :]
        ]
        described.append(rule(premise, conditions, scaling.plane(weights)))
    return described
