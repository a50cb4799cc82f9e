"""Gathering datasets into the runs that a model learns from or is scored on."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from jointwise.contract.errors import InvalidInput
from jointwise.contract.process import ProcessSpec
from jointwise.core.arrays import Ints, Labels, Mask
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.files.headers import unit_key
from jointwise.files.variables import Rows, commonest_spellings
from jointwise.services.datasets import read_rows
from jointwise.store.datasets import StoredDataset


@dataclass(frozen=True)
class Gathered:
    """The usable rows, each with where it came from."""

    runs: Runs
    datasets: Ints
    row_numbers: Ints
    sources: Labels
    warnings: list[str]


def gather(connection: sa.Connection, stored: list[StoredDataset], spec: ProcessSpec) -> Gathered:
    tables = [read_rows(connection, dataset, spec) for dataset in stored]
    _require_one_unit_each(tables)
    sizes = [dataset.summary.rows for dataset in stored]
    origins = np.repeat([dataset.summary.id for dataset in stored], sizes)
    statuses = np.concatenate([rows.statuses for rows in tables])
    columns = {name: np.concatenate([rows.numbers[name] for rows in tables]) for name in tables[0].numbers}
    labels = {name: _one_spelling([rows.labels[name] for rows in tables]) for name in tables[0].labels}
    usable = np.flatnonzero(statuses != "unusable")
    if not len(usable):
        reason = next(iter(tables[0].notes.values())).reason
        raise InvalidInput(f"No row has every input and an output. In the first, {reason}. Upload complete rows.")
    groups = None
    if spec.group_by:
        keys = np.concatenate([np.column_stack(rows.groups) for rows in tables])
        groups = np.unique(keys, axis=0, return_inverse=True)[1]
    points = Points.from_columns({variable.name: (columns | labels)[variable.name] for variable in spec.inputs})
    outputs = {output.name: columns[output.name] for output in spec.outputs}
    runs = Runs(points, outputs, statuses == "failed", groups, spec.in_time)
    kept = usable[~_repeats(runs.take(usable), origins[usable])]

    warnings = []
    if unusable := len(statuses) - len(usable):
        warnings.append(f"{unusable} rows lack an input or every output, and were left out.")
    if repeats := len(usable) - len(kept):
        warnings.append(f"{repeats} rows repeat rows of an earlier dataset, and count once.")
    sources = np.repeat([dataset.summary.source for dataset in stored], sizes)[kept]
    if len(kinds := np.unique(sources)) > 1:
        warnings.append(f"Rows from {' and '.join(kinds)} were pooled. Any bias between them widens the intervals.")
    row_numbers = np.concatenate([rows.row_numbers for rows in tables])
    return Gathered(runs.take(kept), origins[kept], row_numbers[kept], sources, warnings)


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


def _repeats(runs: Runs, origins: Ints) -> Mask:
    """Rows that an earlier dataset holds too, as when a grown table is uploaded again."""
    repeated = np.zeros(len(runs), dtype=bool)
    if origins[0] == origins[-1]:
        return repeated
    table = np.column_stack([runs.points.setting_ids(), runs.failed, *runs.outputs.values()]) + 0.0
    earlier: Counter[bytes] = Counter()
    for origin in np.unique(origins):
        own: Counter[bytes] = Counter()
        for row in np.flatnonzero(origins == origin):
            content = table[row].tobytes()
            own[content] += 1
            repeated[row] = own[content] <= earlier[content]
        earlier |= own
    return repeated
