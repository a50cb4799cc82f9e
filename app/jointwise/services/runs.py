"""Gathering datasets into the runs that a model learns from or is scored on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import sqlalchemy as sa

from jointwise.contract.datasets import Source
from jointwise.contract.errors import InvalidInput
from jointwise.contract.process import ProcessSpec
from jointwise.core.arrays import Labels
from jointwise.core.points import Points
from jointwise.core.runs import Runs, repeated_rows
from jointwise.files.columns import commonest_spellings
from jointwise.files.units import unit_key
from jointwise.files.variables import Rows
from jointwise.services.datasets import read_rows
from jointwise.store.datasets import StoredDataset

Speller = Callable[[str, Sequence[str]], list[str]]


@dataclass(frozen=True)
class Gathered:
    """The usable rows, and the source of each."""

    runs: Runs
    sources: Labels
    warnings: list[str]

    @property
    def by_source(self) -> dict[Source, Runs]:
        return {source: self.runs.take(self.sources == source) for source in get_args(Source) if source in self.sources}


def gather(
    connection: sa.Connection, stored: list[StoredDataset], spec: ProcessSpec, spell: Speller | None = None
) -> Gathered:
    """`spell` writes a category's labels as an existing model does."""
    tables = [read_rows(connection, dataset, spec) for dataset in stored]
    _require_one_unit_each(tables)
    sizes = [dataset.summary.rows for dataset in stored]
    origins = np.repeat([dataset.summary.id for dataset in stored], sizes)
    statuses = np.concatenate([rows.statuses for rows in tables])
    columns = {name: np.concatenate([rows.numbers[name] for rows in tables]) for name in tables[0].numbers}
    labels = {name: _one_spelling([rows.labels[name] for rows in tables]) for name in tables[0].labels}
    if spell:
        labels = {name: np.array(spell(name, column.tolist())) for name, column in labels.items()}
    usable = np.flatnonzero(statuses != "unusable")
    if not len(usable):
        reason = next(iter(tables[0].notes.values())).reason
        raise InvalidInput(f"No row has every input and an output. In the first, {reason}. Upload complete rows.")
    groups = None
    if spec.group_by:
        keys = np.concatenate([np.column_stack(rows.groups) for rows in tables])
        groups = np.unique(keys, axis=0, return_inverse=True)[1]
    points = Points.from_columns({variable.name: (columns | labels)[variable.name] for variable in spec.inputs})
    outputs = {output.name: columns[output.name] for output in spec.outputs if output.kind == "number"}
    classes = {output.name: labels[output.name] for output in spec.outputs if output.kind == "class"}
    measures = {name: columns[name] for name in classes if name in columns}
    row_numbers = np.concatenate([rows.row_numbers for rows in tables])
    runs = Runs(
        points,
        outputs,
        statuses == "failed",
        groups,
        spec.in_time,
        np.column_stack([origins, row_numbers]),
        classes,
        measures,
    )
    kept = usable[~repeated_rows(runs.take(usable), origins[usable])]

    warnings = []
    if unusable := len(statuses) - len(usable):
        warnings.append(f"{unusable} rows lack an input or every output, and were left out.")
    if repeats := len(usable) - len(kept):
        warnings.append(f"{repeats} rows repeat rows of an earlier dataset, and count once.")
    return Gathered(runs.take(kept), np.repeat([dataset.summary.source for dataset in stored], sizes)[kept], warnings)


def _require_one_unit_each(tables: list[Rows]) -> None:
    seen: dict[str, str] = {}
    for rows in tables:
        for name, unit in rows.units.items():
            if unit_key(seen.setdefault(name, unit)) != unit_key(unit):
                raise InvalidInput(
                    f"One dataset has '{name}' in {seen[name]} and another in {unit}. Archive one of them."
                )


def _one_spelling(pieces: list[Labels]) -> Labels:
    labels = np.concatenate(pieces).tolist()
    spellings = commonest_spellings(labels)
    return np.array([spellings[label] for label in labels])
