"""Files, processes and datasets."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from jointwise.cli.screen import command, exact, label_synthetic, number, say, span, table, warn

if TYPE_CHECKING:
    from jointwise.contract.datasets import Dataset
    from jointwise.contract.inspection import InspectedColumn, Inspection
    from jointwise.contract.process import Output, Process

_LEVELS_SHOWN = 4
_ROWS_REPORTED = 5
_STATUSES = {"failed": "failed", "partial": "lack some results", "unusable": "cannot be used"}


def inspection(found: Inspection, file: Path, options: list[str]) -> None:
    """`options` are those that the command was given, and that `train` needs too."""
    sheet = f", sheet {found.sheet}" if found.sheet else ""
    say(f"{file.name}{sheet}: {found.rows:,} rows, {len(found.columns)} columns", "bold")
    table(
        ["Column", "Unit", "Role", "Values", "Empty", "Why"],
        ([own.name, own.unit, own.role, _values(own), own.missing or None, own.reason] for own in found.columns),
    )
    warn(found.warnings)
    outputs = ",".join(f'"{own.name}"' if "," in own.name else own.name for own in found.process.outputs)
    say(f"If these roles are right: {command('train', file, '--outputs', outputs, *options)}")


def _values(column: InspectedColumn) -> str:
    if column.kind == "number":
        return number(column.min) if column.distinct < 2 else f"{number(column.min)} to {number(column.max)}"
    if column.levels is None or column.distinct > _LEVELS_SHOWN:
        return f"{column.distinct:,} texts"
    return ", ".join(column.levels)


def process(process: Process) -> None:
    say(f"Process {process.name}, revision {process.revision}", "bold")
    if process.description:
        say(process.description)
    inputs = [[own.name, "input", own.kind, own.unit, None, None] for own in process.inputs]
    outputs = [
        [own.name, "output", own.kind, own.unit, _limits(own), own.valid and span(own.valid.min, own.valid.max)]
        for own in process.outputs
    ]
    table(["Variable", "Role", "Kind", "Unit", "Limits", "Valid"], [*inputs, *outputs])
    if process.group_by:
        say(f"Rows equal in {', '.join(process.group_by)} count as replicates.")


def _limits(output: Output) -> str:
    if (threshold := output.threshold) is not None:
        size = f"a threshold by {threshold.by}" if hasattr(threshold, "by") else exact(threshold)
        return f"defect {'below' if output.defect_above is None else 'above'} {size}"
    if output.ok:
        return "ok: " + ", ".join(map(exact, output.ok))
    return span(output.limits.min, output.limits.max) if output.limits else ""


def dataset(dataset: Dataset, in_full: bool = False) -> None:
    faults = [f"{count:,} {_STATUSES[status]}" for status, count in dataset.counts.items() if count and status != "ok"]
    summary = ", ".join([f"{dataset.rows:,} rows of {dataset.source}", *faults])
    say(f"Dataset {dataset.id}{' (archived)' if dataset.archived else ''}: {summary}", "bold")
    shown = dataset.report if in_full else dataset.report[:_ROWS_REPORTED]
    table(["Row", "Status", "Why"], ([own.row, own.status, own.reason] for own in shown))
    if more := len(dataset.report) - len(shown):
        say(f"For {more:,} more: {command('datasets', dataset.process, dataset.id)}")
    warn(dataset.warnings)
    if in_full:
        label_synthetic(dataset.synthetic)
