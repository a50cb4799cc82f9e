"""A table of joints to ask about, read as the columns of a batch request."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from jointwise.contract.batch_files import BatchFileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT, disorder, text_key
from jointwise.contract.prediction import MAX_BATCH_ROWS, BatchRequest
from jointwise.contract.process import Bounds, Input, Output, ProcessSpec
from jointwise.files import headers
from jointwise.files.columns import ColumnReader
from jointwise.files.reader import Reading, read_for
from jointwise.files.units import split_unit
from jointwise.files.variables import interpret

PART_NAMES = [Input(name="reference", kind="category"), Input(name="joint", kind="category")]
_BOUND = re.compile(r"(?P<before>min|max)[ _.]+(?P<of>.+)|(?P<name>.+?)[ _.]+(?P<after>min|max)\.?")


class Batch(NamedTuple):
    """`faults` says, by its index, why a row cannot be answered."""

    request: BatchRequest
    reading: Reading
    faults: dict[int, str]


def read_batch(data: bytes, spec: ProcessSpec, limits: Mapping[str, Bounds], options: BatchFileOptions) -> Batch:
    """`limits` are the process's, for each numeric output."""
    asking = spec.model_copy(update={"outputs": [], "group_by": []})
    if not any(variable.lag for variable in spec.inputs):
        asking = asking.model_copy(update={"series": None})
    judged = [output for output in spec.outputs if output.name in limits]

    def further(titles: list[str]) -> list[Input]:
        return [*PART_NAMES, *_bound_columns(titles, spec, judged).values()]

    reading = read_for(data, asking, options, further, MAX_BATCH_ROWS)
    table, titles, faults = reading.table, reading.body.header.texts, dict[int, str]()
    rows = interpret(table, asking, faults)
    for index, note in rows.notes.items():
        faults.setdefault(index, f"Row {note.row}: {note.reason}.")
    cells = ColumnReader(table.row_numbers, asking, faults)
    bounds: dict[str, dict[str, list[float | None]]] = {}
    for (name, side), variable in _bound_columns(titles, spec, judged).items():
        column = table.columns[titles.index(variable.name)]
        headers.checked_unit(column.header, column.unit, variable.model_copy(update={"name": name}))
        # In a request null removes a limit, which an empty cell must not.
        usual = getattr(limits[name], side)
        values = cells.numbers(column, ()).tolist()
        bounds.setdefault(name, {})[side] = [usual if np.isnan(value) else value for value in values]
    for name, own in bounds.items():
        lows, highs = (own.get(side, [getattr(limits[name], side)] * len(table)) for side in ("min", "max"))
        for index, fault in enumerate(map(disorder, lows, highs)):
            if fault:
                faults.setdefault(index, f"Row {table.row_numbers[index]}, limits of '{name}': {fault}.")
    names: dict[str, Any] = {"reference": options.reference} if options.reference else {}
    for title, index in headers.match(titles, PART_NAMES).items():
        if title in names:
            raise InvalidInput("The table has a column `reference`, and the query has one too. Give it in one place.")
        names[title] = cells.names(table.columns[index])
    if faults and options.on_error == "reject":
        raise InvalidInput(f"{faults[min(faults)]} With on_error=row the rest is answered.")
    inputs: dict[str, list[Any]] = {
        name: [None if value != value or value == "" else value for value in own.tolist()]
        for name, own in {**rows.numbers, **rows.labels}.items()
    }
    for index in faults:
        # So that a row is not judged by a limit other than its own.
        if all(column[index] is not None for column in inputs.values()):
            inputs[spec.inputs[0].name][index] = None
    given = {"version": options.version, "request_id": options.request_id, "limits": bounds, **names}
    request = {"inputs": inputs, "on_error": "row", **{key: value for key, value in given.items() if value}}
    return Batch(BatchRequest.model_validate(request), reading, faults)


def _bound_columns(titles: list[str], spec: ProcessSpec, judged: list[Output]) -> dict[tuple[str, str], Input]:
    """By output and side, the columns such as "interlock min [mm]"."""
    taken = {index for own in headers.candidates(titles, spec.variables).values() for index in own}
    outputs = {text_key(text): own for own in judged for text in (split_unit(own.header, own.unit)[0], own.name)}
    found: dict[tuple[str, str], Input] = {}
    for title in (title for index, title in enumerate(titles) if index not in taken and len(title) <= 2 * MAX_TEXT):
        bare = re.sub(r"\s*(\[[^\[]*\]|\([^(]*\))$", "", split_unit(title)[0])
        if not (parts := _BOUND.fullmatch(text_key(bare))):
            continue
        name, side = parts["of"] or parts["name"], parts["before"] or parts["after"]
        if output := outputs.get(name) or outputs.get(text_key(split_unit(name)[0])):
            if (output.name, side) in found:
                raise InvalidInput(f"Two columns give the {side} of '{output.name}'. Remove one.")
            unit = output.unit or split_unit(output.header)[1]
            found[output.name, side] = Input.model_construct(name=title, unit=unit)
        elif close := get_close_matches(name, outputs, n=1, cutoff=0.8):
            raise InvalidInput(
                f"Column '{title}' looks like a limit. Call it '{outputs[close[0]].name} {side}' if it is one, "
                "and something else if not."
            )
    return found
