"""A table read as a process's variables: missing values, technological filters and the report."""

from collections import defaultdict
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from jointwise.contract.datasets import ReportEntry, RowStatus
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT, text_key
from jointwise.contract.process import DEFECT_LABELS, FAILED_COLUMN, Input, Output, ProcessSpec, Variable
from jointwise.core.arrays import Floats, Ints, Labels, Mask
from jointwise.core.defects import DefectRule
from jointwise.files import headers
from jointwise.files.columns import ColumnReader
from jointwise.files.table import Column, Table


@dataclass
class Rows:
    """A missing number is NaN, and a missing label is "". `groups` holds the `group_by` columns' keys."""

    row_numbers: Ints
    numbers: dict[str, Floats] = field(default_factory=dict)
    labels: dict[str, Labels] = field(default_factory=dict)
    groups: list[Labels] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # By row index, for each row that is not plainly usable.
    notes: dict[int, ReportEntry] = field(default_factory=dict)

    @property
    def statuses(self) -> list[RowStatus]:
        return [self.notes[row].status if row in self.notes else "ok" for row in range(len(self.row_numbers))]


def interpret(table: Table, spec: ProcessSpec, faults: dict[int, str] | None = None) -> Rows:
    """A variable without a column is missing in every row: it may have been added after the upload.

    Where `faults` is given, bad cells are noted there by their rows' indices, and not refused.
    """
    titles = [column.header for column in table.columns]
    extras = [Variable(name=name) for name in spec.extra_columns]
    flag = Variable.model_construct(name=FAILED_COLUMN)
    found = {name: table.columns[i] for name, i in headers.match(titles, [*spec.variables, *extras, flag]).items()}
    cells = ColumnReader(table.row_numbers, spec, faults)
    rows = Rows(table.row_numbers)
    flagged = np.zeros(len(table), dtype=bool)
    if FAILED_COLUMN in found and spec.outputs:
        flagged = cells.flags(found[FAILED_COLUMN])
    for variable in spec.variables:
        column = found.get(variable.name)
        if not variable.holds_numbers:
            rows.labels[variable.name] = cells.labels(column)
            continue
        rows.numbers[variable.name] = values = cells.numbers(column, DEFECT_LABELS if variable.kind == "class" else ())
        if column and (unit := headers.checked_unit(column.header, column.unit, variable)):
            rows.units[variable.name] = unit
        if isinstance(variable, Output) and column and variable.empty_means is not None:
            values[(np.array(column.as_texts(), dtype=object) == "") & ~flagged] = variable.empty_means
    by_key = {text_key(text): v.name for v in [*extras, *spec.variables] for text in (v.header, v.name)}
    rows.groups = [cells.group_keys(found.get(by_key[text_key(name)])) for name in spec.group_by]
    if spec.series and by_key[text_key(spec.series)] not in found:
        raise InvalidInput(f"It has no column '{spec.series}' to keep its series apart.")
    series = cells.group_keys(found[by_key[text_key(spec.series)]]) if spec.series else np.full(len(table), "")
    for lagged in (variable for variable in spec.inputs if variable.lag):
        earlier = _earlier_rows(series, lagged.lag)
        if lagged.kind == "category":
            rows.labels[lagged.name] = np.append(rows.labels[lagged.name], "")[earlier]
        else:
            rows.numbers[lagged.name] = np.append(rows.numbers[lagged.name], np.nan)[earlier]
    for output in (output for output in spec.outputs if output.threshold is not None):
        rows.labels[output.name] = _derived_labels(output, rows, found.get(output.name))
    absent = [output for output in spec.outputs if output.name not in found]
    unused = [
        column.header[:MAX_TEXT] for column in table.columns if not any(column is used for used in found.values())
    ]
    for output in absent:
        close = get_close_matches(output.header, unused, n=1)
        hint = f" Is it '{close[0]}'?" if close else ""
        rows.warnings.append(f"There is no column '{output.header}', so it counts as not measured.{hint}")
    rows.notes = _notes(rows, spec, flagged, {output.name for output in absent})
    return rows


def _derived_labels(output: Output, rows: Rows, column: Column | None) -> Labels:
    """From the numbers, or as a cell gives it outright."""
    rule, values = DefectRule.of(output), rows.numbers[output.name]
    categories = rows.labels[rule.by] if rule.by else np.full(len(values), "")
    labels = rule.labels(values, categories)
    if (unruled := (labels == "") & ~np.isnan(values) & (categories != "")).any():
        row = unruled.argmax()
        raise InvalidInput(
            f"Row {rows.row_numbers[row]}: '{output.name}' has no threshold for {rule.by} = {categories[row]}. "
            "Add one to the process."
        )
    if column and column.texts:
        written = np.array([text_key(text) for text in column.texts])
        labels = np.where(np.isin(written, DEFECT_LABELS), written, labels)
    return labels


def _earlier_rows(series: Labels, lag: int) -> Ints:
    """For each row the one `lag` before it in its series, or -1."""
    order = np.argsort(series, kind="stable")
    earlier = np.full(len(series), -1)
    earlier[order[lag:]] = np.where(series[order[lag:]] == series[order[:-lag]], order[:-lag], -1)
    return earlier


def require_columns(table: Table, spec: ProcessSpec) -> None:
    """What a new upload must have."""
    titles = [column.header for column in table.columns]
    headers.require_inputs(titles, spec)
    extras = [Variable(name=name) for name in spec.extra_columns]
    found = headers.match(titles, [*spec.variables, *extras])
    if absent := [extra.name for extra in extras if extra.name not in found]:
        raise InvalidInput(f"The table has no column '{absent[0]}', which the process names in group_by or series.")
    if not any(output.name in found for output in spec.outputs) and FAILED_COLUMN not in map(text_key, titles):
        wanted = ", ".join(repr(output.header) for output in spec.outputs)
        raise InvalidInput(f"The table has no column for any output. It needs at least one of {wanted}.")


def _notes(rows: Rows, spec: ProcessSpec, flagged: Mask, without_column: set[str]) -> dict[int, ReportEntry]:
    reasons: defaultdict[int, list[str]] = defaultdict(list)

    def note(where: Mask, reason: str) -> None:
        for row in np.flatnonzero(where).tolist():
            reasons[row].append(reason)

    def lacking(variable: Input | Output) -> Mask:
        name = variable.name
        gaps: Mask = rows.labels[name] == "" if name in rows.labels else np.isnan(rows.numbers[name])
        return gaps

    for variable in spec.inputs:
        earlier = f" {variable.lag} rows earlier in its series" if variable.lag else ""
        note(lacking(variable), f"input '{variable.name}' has no value{earlier}")
    note(flagged, "marked as failed")
    failed = flagged.copy()
    for output in spec.outputs:
        if output.valid is None:
            continue
        values = rows.numbers[output.name]
        for bound, beyond, side in (
            (output.valid.min, np.less, "below"),
            (output.valid.max, np.greater, "above"),
        ):
            if bound is not None:
                for row in np.flatnonzero(beyond(values, bound)).tolist():
                    failed[row] = True
                    reasons[row].append(f"filtered: '{output.name}' is {values[row]:g}, {side} its valid {bound:g}")
    no_output = np.all([lacking(output) for output in spec.outputs], axis=0) & ~failed & bool(spec.outputs)
    note(no_output, f"no value for any output ({', '.join(output.name for output in spec.outputs)})")
    for output in spec.outputs:
        if output.name not in without_column:
            note(lacking(output) & ~no_output & ~failed, f"output '{output.name}' was not measured")
    unusable = no_output | np.any([lacking(variable) for variable in spec.inputs], axis=0)
    return {
        row: ReportEntry(
            row=rows.row_numbers[row],
            status="unusable" if unusable[row] else "failed" if failed[row] else "partial",
            reason="; ".join(reasons[row]),
        )
        for row in sorted(reasons)
    }
