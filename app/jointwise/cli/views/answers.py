"""Predictions and the decisions that record them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jointwise.cli.screen import Verdict, chance, command, exact, label_synthetic, number, say, span, table, warn
from jointwise.cli.views.adaptation import plan_command

if TYPE_CHECKING:
    from jointwise.client.predictions import PredictedFile
    from jointwise.contract.prediction import BatchDecision, BatchMatch, Decision, PredictReply

_MEANINGS = {
    "ok": "the joint is within its limits",
    "not_ok": "the joint is out of its limits",
    "not_decidable": "the model cannot tell whether the joint is good",
    "undefined": "no output has a limit to judge it by",
}


def prediction(reply: PredictReply, process: str) -> None:
    from jointwise.contract.prediction import OutputReply

    odds = "" if reply.p_ok is None else f" (chance of a good joint: {chance(reply.p_ok)})"
    say(f"{reply.verdict}: {_MEANINGS[reply.verdict]}{odds}", Verdict(reply.verdict).style)
    rows: list[list[object]] = []
    for name, own in reply.outputs.items():
        if isinstance(own, OutputReply):
            interval = "" if own.lower is None else f"{number(own.lower)} to {number(own.upper)}"
            figures = [number(own.value), own.unit, interval, span(own.limits.get("min"), own.limits.get("max"))]
        else:
            figures = [own.value and f"{own.value} ({chance(own.probabilities[own.value])})", None, None, None]
        rows.append([name, *figures, None if own.p_ok is None else chance(own.p_ok), Verdict(own.verdict)])
    table(["Output", "Value", "Unit", f"{reply.confidence:.0%} interval", "Limits", "Chance", "Verdict"], rows)
    say(f"Domain: {reply.domain.status}. {' '.join(reply.domain.reasons)}".rstrip())
    if reply.failure and reply.failure.probability is not None:
        say(f"Chance that the run fails: {chance(reply.failure.probability)}")
    if reply.action == "simulate_point":
        results = [f"{name}=X" for name in reply.outputs]
        say(
            f"Next: simulate this joint, then: {command('observe', process, '--decision', reply.decision_id, *results)}"
        )
    elif reply.plan:
        say(f"Next: the model needs runs here: {plan_command(process, reply.plan.body)}")
    warn(reply.warnings)
    label_synthetic(reply.synthetic)
    say(f"Version {reply.version}, decision {reply.decision_id}", "dim")


def file(answer: PredictedFile, saved: Path) -> None:
    say(f"{tally(answer.counts)}. The results are in {saved}", "bold")
    if errors := answer.counts.get("errors"):
        warn([f"{errors:,} rows could not be read, and count as not_decidable. The file says why."])
    say(f"Version {answer.version}, decision {answer.decision_id}", "dim")


def tally(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{counts[word]:,} {word}" for word in _MEANINGS if counts.get(word))


def observed(ids: list[int], job: int | None) -> None:
    say(f"Recorded as observation {ids[0]}." if len(ids) == 1 else f"Recorded {len(ids):,} observations.")
    if job is not None:
        say(f"A new version is being made from this: {command('jobs', job, '--wait')}")


def listing(decisions: list[Decision | BatchMatch]) -> None:
    from jointwise.contract.prediction import Decision

    rows = [
        [own.created_at, own.process, own.version]
        + ([own.reference, own.joint, Verdict(own.verdict)] if isinstance(own, Decision) else _batch_cells(own))
        + [own.decision_id]
        for own in decisions
    ]
    table(["When", "Process", "Version", "Reference", "Joint", "Verdict", "Decision"], rows, "No decision matches.")


def _batch_cells(batch: BatchMatch) -> list[object]:
    return [None, "a batch" if batch.rows is None else f"{len(batch.rows):,} in a batch of", tally(batch.counts)]


def decision(record: Decision | BatchDecision) -> None:
    from jointwise.contract.prediction import BatchDecision

    table(["Process", "Version", "By", "When"], [[record.process, record.version, record.key, record.created_at]])
    if isinstance(record, BatchDecision):
        _batch(record)
    else:
        asked = {"reference": record.reference, "joint": record.joint, **record.inputs}
        table(["Asked", "Value"], ([name, _cell(value)] for name, value in asked.items() if value is not None))
        prediction(record, record.process)
    table(
        ["Observation", "Row", "Source", "Results", "Withdrawn"],
        (
            [own.id, own.row, own.source, _results(own.outputs, own.failed), bool(own.withdrawn) or None]
            for own in record.observations
        ),
    )


def _batch(record: BatchDecision) -> None:
    count = len(record.verdict)
    named = [own if isinstance(own, list) else [own] * count for own in (record.reference, record.joint)]
    table(
        ["Row", "Reference", "Joint", "Verdict", *record.outputs, "Error"],
        (
            [row, named[0][row], named[1][row], Verdict(record.verdict[row])]
            + [own.value[row] for own in record.outputs.values()]
            + [record.errors[row]]
            for row in range(count)
        ),
    )
    say(tally(Counter(record.verdict)), "bold")
    label_synthetic(record.synthetic)


def _cell(value: object) -> str:
    return str(exact(value) if isinstance(value, float) else value)


def _results(outputs: Mapping[str, float | str], failed: bool) -> str:
    return ", ".join([*(f"{name}={exact(value)}" for name, value in outputs.items()), *["failed"] * failed])
