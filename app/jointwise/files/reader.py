"""The one reader of uploaded tables: finds the header and parses every column."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain, islice
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import from_json

from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, require_modest_json
from jointwise.contract.process import Input, Output, ProcessSpec
from jointwise.core.arrays import Floats, Ints
from jointwise.files import headers, numbers
from jointwise.files.body import Body, rows_below
from jointwise.files.cells import MISSING, text_of
from jointwise.files.grids import grids
from jointwise.files.header_search import find_header, guess_headers
from jointwise.files.table import Column, Table

_SAMPLED_ROWS = 200


class Reading(NamedTuple):
    """A table, with its cells as they were saved. `decimal` is None where no cell shows it."""

    table: Table
    body: Body
    decimal: str | None


def read_file(data: bytes, spec: ProcessSpec, options: FileOptions) -> Table:
    return read_for(data, spec, options).table


def read_for(
    data: bytes,
    spec: ProcessSpec,
    options: FileOptions,
    further: Callable[[list[str]], Sequence[Input]] = lambda _: (),
    most_rows: int = MAX_ROWS,
) -> Reading:
    """`further` gives, from the headers, columns that are to be read although they are no variables."""
    header = find_header(grids(data, options), spec, options.header_row)
    found: dict[int, Input | Output] = {}
    for variables in (further(header.texts), spec.variables):
        columns = headers.match(header.texts, variables)
        found |= {columns[variable.name]: variable for variable in variables if variable.name in columns}
    measured = {index: variable.unit for index, variable in found.items() if variable.holds_numbers}
    labelled = found.keys() - measured.keys()
    return _parse(Body(header, measured, most_rows), measured, labelled, options)


def read_unknown(data: bytes, options: FileOptions) -> tuple[Reading, list[str]]:
    """With no process to go by. Also gives the sheets that hold a table, the one that was read first."""
    found = guess_headers(grids(data, options), options.header_row)
    sample = [cells for _, cells in islice(rows_below(found[0]), _SAMPLED_ROWS)]
    measured: dict[int, str | None] = {}
    for index in range(len(found[0].texts)):
        # The first row may hold units.
        texts = [text_of(cells[index]) for cells in sample[len(sample) > 1 :] if index < len(cells)]
        if 2 * sum(map(numbers.is_number, texts)) > sum(text.lower() not in MISSING for text in texts):
            measured[index] = None
    reading = _parse(Body(found[0], measured), measured, (), options)
    return reading, [header.grid.sheet for header in found if header.grid.sheet]


def _parse(body: Body, measured: Collection[int], labelled: Collection[int], options: FileOptions) -> Reading:
    titles, text, rows = body.header.texts, body.header.grid.text, body.row_numbers
    decimal = options.decimal or numbers.decimal_mark(
        ((titles[at], own, _texts_alone(cells)) for at in measured for own, cells in body.pieces(at)),
        "." if text and text.delimiter == "," else None,
    )
    columns = []
    for index, (title, unit) in enumerate(zip(titles, body.units, strict=True)):
        if index not in labelled and (plain := _plain_numbers(body, index, decimal or ".")) is not None:
            columns.append(Column(title, unit or None, plain, None))
            continue
        doubt = rows if index in measured and options.decimal is None else None
        columns.append(_column(title, unit, body.cells(index), decimal or ".", index in labelled, doubt))
    return Reading(Table(columns, rows), body, decimal)


def _plain_numbers(body: Body, column: int, decimal: str) -> Floats | None:
    parsed = []
    for _, cells in body.pieces(column):
        if (values := numbers.parse_plain(cells, decimal)) is None:
            return None
        parsed.append(values)
    return np.concatenate(parsed)


def _texts_alone(cells: list[Any]) -> list[str]:
    return [cell.strip() if type(cell) is str else "" for cell in cells]


def read_json(data: bytes) -> Table:
    require_modest_json(data)
    try:
        body = from_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise InvalidInput(f"The body is not JSON ({error}). Send a file as the multipart field `file`.") from error
    rows = body.get("rows") if isinstance(body, dict) and len(body) == 1 else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InvalidInput('The body must be {"rows": [{...}, ...]}, with one object for each run.')
    if not rows:
        raise InvalidInput("The table has no rows of data.")
    titles = list(dict.fromkeys(chain.from_iterable(rows)))
    if len(rows) > MAX_ROWS or len(titles) > MAX_COLUMNS or len(rows) * len(titles) > MAX_CELLS:
        raise InvalidInput(
            f"A table may have {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells at most. Split it."
        )
    for number, row in enumerate(rows, 1):
        for title, cell in row.items():
            if isinstance(cell, list | dict) or (isinstance(cell, float) and not isfinite(cell)):
                raise InvalidInput(f"Row {number}, column '{title}' must be a finite number, text or null.")
    cells = {title: [row.get(title) for row in rows] for title in titles}
    # Text is kept as text, and so are integers, which may be serial numbers too long for a float.
    columns = [_column(title, "", own, ".", bool({str, int} & set(map(type, own)))) for title, own in cells.items()]
    return Table(columns, np.arange(1, len(rows) + 1))


def _column(
    title: str, unit: str, cells: list[Any], decimal: str, keep_texts: bool, doubt: Ints | None = None
) -> Column:
    """`doubt` gives the rows' numbers, where a thousands separator may be a slip."""
    if type(cells[0]) is float and set(map(type, cells)) == {float}:
        return Column(title, unit or None, np.array(cells), None)
    texts = list(map(text_of, cells))
    # A workbook's true numbers are written with the mark that its text cells use.
    written = [
        text.replace(".", decimal) if type(cell) is float else text for cell, text in zip(cells, texts, strict=True)
    ]
    values = numbers.parse(written, decimal)
    if doubt is not None:
        numbers.require_plausible_thousands(title, doubt, written, values, decimal)
    lossless = np.isnan(values).sum() == written.count("")
    return Column(title, unit or None, values, None if lossless and not keep_texts else texts)
