"""Model cards and scores."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from jointwise.cli.screen import (
    command,
    exact,
    label_synthetic,
    number,
    percent,
    say,
    score,
    span,
    table,
    warn,
    with_unit,
)

if TYPE_CHECKING:
    from jointwise.contract.process import Process
    from jointwise.contract.training import ClassScore, Evaluation, ModelCard, OutputScore


def trained(model: ModelCard, process: Process, warnings: list[str], typical: Mapping[str, float | str]) -> None:
    say()
    card(model, process)
    warn(warnings)
    if not any(own.limits or own.valid or own.acceptable for own in process.outputs):
        example = command("limits", process.name, "--min", f"{process.outputs[0].name}=X")
        warn([f"No output has a limit, so no joint can be called ok. To set one: {example}"])
    if not model.live:
        return say(f"To make it live: {command('promote', process.name, model.version)}")
    joint = [f"{name}={exact(value)}" for name, value in typical.items()]
    return say(f"Try it: {command('predict', process.name, *joint)}")


def card(card: ModelCard, process: Process) -> None:
    state, datasets = "live" if card.live else "not live", ", ".join(map(str, card.datasets))
    origin = f" from dataset{'s' * (len(card.datasets) > 1)} {datasets}" if datasets else ""
    say(f"Version {card.version} of {card.process} is {state}: {card.rows:,} rows{origin}", "bold")
    units = {own.name: own.unit for own in process.inputs}
    table(
        ["Input", "Trained on"],
        (
            [with_unit(name, units.get(name)), ", ".join(map(exact, own.get("categories", []))) or _range(own)]
            for name, own in card.inputs.items()
        ),
    )
    say(f"Cross-validated, with {card.confidence:.0%} intervals:")
    _scores(card.outputs)
    warn(card.warnings)
    label_synthetic(card.synthetic)


def _range(trained: Mapping[str, Any]) -> str:
    return span(float(number(trained["min"], 5)), float(number(trained["max"], 5)))


def _scores(outputs: Mapping[str, OutputScore | ClassScore]) -> None:
    from jointwise.contract.training import OutputScore

    numbers, classes = [], []
    for name, own in outputs.items():
        if isinstance(own, OutputScore):
            m = own.metrics
            errors = [score(m.r2), score(m.cop), number(m.rmse, 3), number(m.max_error, 3)]
            numbers.append([with_unit(name, own.unit), own.method, *errors, percent(m.coverage), own.sufficient])
        elif c := own.metrics:
            classes.append([name, own.method, score(c.f_score), score(c.auc), percent(c.accuracy), own.sufficient])
    table(["Output", "Method", "R²", "CoP", "RMSE", "Worst", "In interval", "Sufficient"], numbers)
    table(["Class", "Method", "F-score", "AUC", "Right", "Sufficient"], classes)
    warn(f"{name}: {text}" for name, own in outputs.items() for text in own.warnings)


def evaluation(scored: Evaluation) -> None:
    outside = percent(scored.share_outside)
    say(f"Version {scored.version} on dataset {scored.dataset}, of which {outside} is outside its domain", "bold")
    _scores(scored.outputs)
    label_synthetic(scored.synthetic)


def versions(cards: list[ModelCard]) -> None:
    def gate(card: ModelCard) -> str | None:
        return None if card.adaptation is None else "passed" if card.adaptation["passed"] else "failed"

    table(
        ["Version", "Live", "Parent", "Method", "Rows", "Sufficient", "Gate", "By", "When"],
        (
            [
                *(own.version, own.live or None, own.parent, own.method, own.rows),
                *(all(each.sufficient for each in own.outputs.values()), gate(own), own.key, own.created_at),
            ]
            for own in cards
        ),
        "There is no model yet. Make one with `jointwise train`.",
    )
