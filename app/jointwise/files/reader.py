"""The one reader of uploaded tables: finds the header and parses every column."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import chain, islice
from math import isfinite
from typing import NamedTuple

import numpy as np
from pydantic_core import from_json

from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import label_text, text_key
from jointwise.contract.process import ProcessSpec, Variable
from jointwise.files import headers, numbers
from jointwise.files.exports import as_written
from jointwise.files.grids import Cells, Grid, grids
from jointwise.files.table import MAX_COLUMNS, MAX_ROWS, Column, Table

_HEADER_SEARCH_ROWS = 100
_SUMMARY_LABELS = {"total", "grand total", "sum", "mean", "average", "summe", "gesamt", "ergebnis", "mittelwert"}


class _Header(NamedTuple):
    grid: Grid
    row: int
    texts: list[str]
    matched: int


def read_file(data: bytes, spec: ProcessSpec, options: FileOptions, also_labels: Sequence[Variable] = ()) -> Table:
    """`also_labels` are further columns whose text must be kept as it is, even where it looks like a number."""
    try:
        header = _find_header(grids(data, options), spec, options.header_row)
        numbered = islice(enumerate(header.grid.rows(), 1), header.row, None)
        body = list(islice(((number, cells) for number, cells in numbered if _filled(cells)), MAX_ROWS + 2))
    except csv.Error as error:
        raise InvalidInput(f"The file cannot be read as CSV ({error}). Look for an unclosed quote.") from error
    columns = headers.match(header.texts, spec.variables)
    measured = {columns[v.name]: v for v in spec.variables if v.name in columns and v.holds_numbers}
    units: list[str] = []
    if body and _is_units_row(body[0][1], measured):
        units = [_text(cell) for cell in body.pop(0)[1]]
    _check_size(len(body), len(header.texts))
    _check_rows(body, header)
    _check_last_row(*body[-1])
    row_numbers = [number for number, _ in body]
    cells = list(zip(*(cells for _, cells in body), strict=True))
    decimal = options.decimal or numbers.decimal_mark(
        _text_cells(header.texts, row_numbers, cells, list(measured)),
        "." if header.grid.delimiter == "," else None,
    )
    if options.decimal is None:
        for index in measured:
            texts = _written(cells[index], decimal)
            numbers.require_plausible_thousands(header.texts[index], row_numbers, texts, decimal)
    labelled = {*columns.values(), *headers.match(header.texts, also_labels).values()} - measured.keys()
    parsed = [
        _column(title, units[index] if index < len(units) else "", column, decimal, index in labelled)
        for index, (title, column) in enumerate(zip(chain(header.texts, [""] * len(cells)), cells, strict=False))
    ]
    return Table(parsed, np.array(row_numbers))


def read_json(data: bytes) -> Table:
    try:
        body = from_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise InvalidInput(f"The body is not JSON ({error}). Send a file as the multipart field `file`.") from error
    rows = body.get("rows") if isinstance(body, dict) and len(body) == 1 else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InvalidInput('The body must be {"rows": [{...}, ...]}, with one object for each run.')
    titles = list(dict.fromkeys(chain.from_iterable(rows)))
    _check_size(len(rows), len(titles))
    for number, row in enumerate(rows, 1):
        for title, cell in row.items():
            if isinstance(cell, list | dict) or (isinstance(cell, float) and not isfinite(cell)):
                raise InvalidInput(f"Row {number}, column '{title}' must be a finite number, text or null.")
    cells = {title: [row.get(title) for row in rows] for title in titles}
    # Text is kept as text, and so are integers, which may be serial numbers too long for a float.
    columns = [
        _column(title, "", own, ".", keep_texts=bool({str, int} & set(map(type, own)))) for title, own in cells.items()
    ]
    return Table(columns, np.arange(1, len(rows) + 1))


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return as_written(cell.strip())
    return "" if cell is None else label_text(cell) if isinstance(cell, float) else str(cell)


def _filled(cells: Cells) -> bool:
    return any(map(_text, cells))


def _find_header(found: list[Grid], spec: ProcessSpec, given_row: int | None) -> _Header:
    """The first row that names the most variables. The same search settles the delimiter and the sheet."""
    first, last = (given_row - 1, given_row) if given_row else (0, _HEADER_SEARCH_ROWS)
    best_of_grids = []
    for grid in found:
        rows = []
        for number, cells in islice(enumerate(grid.rows(), 1), first, last):
            texts = [_text(cell) for cell in cells[: MAX_COLUMNS + 1]]
            matched = sum(map(bool, headers.candidates(texts, spec.variables).values()))
            rows.append(_Header(grid, number, texts, matched))
            if matched > len(spec.inputs):
                break
        best_of_grids += sorted(rows, key=lambda row: (-row.matched, not any(row.texts)))[:1]
    if not best_of_grids:
        raise InvalidInput(f"The file has no row {given_row or 1} to take the header from.")
    sheets = [best.grid.sheet for best in best_of_grids if best.grid.sheet and best.matched > len(spec.inputs)]
    if len(sheets) > 1:
        raise InvalidInput(f"Several sheets hold such a table: {', '.join(sheets)}. Choose one with `sheet`.")
    best = max(best_of_grids, key=lambda header: header.matched)
    require_inputs(best.texts, spec)
    return best


def require_inputs(titles: Sequence[str], spec: ProcessSpec) -> None:
    found = headers.candidates(titles, spec.variables)
    if absent := [variable.header for variable in spec.inputs if not found[variable.name]]:
        unused = [title for index, title in enumerate(titles) if [index] not in found.values()]
        close = get_close_matches(absent[0], unused, n=1)
        hint = f"Is it '{close[0]}'?" if close else f"Its header reads: {', '.join(titles)[:300]!r}."
        raise InvalidInput(
            f"The table has no column for {', '.join(map(repr, absent))}. {hint} "
            "Correct the header, or set the input's `column` in the process."
        )


def _is_units_row(cells: Cells, measured: Mapping[int, Variable]) -> bool:
    texts = {index: _text(cells[index]) for index in measured if index < len(cells)}
    has_unit = any(text and headers.is_unit(text, measured[index]) for index, text in texts.items())
    only_dashes = all(_text(cell) in ("", "-") for cell in cells)
    return (has_unit or only_dashes) and all(np.isnan(numbers.parse(list(texts.values()), mark)).all() for mark in ".,")


def _check_size(rows: int, columns: int) -> None:
    if not rows:
        raise InvalidInput("The table has no rows of data.")
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InvalidInput(f"A table may have {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns at most. Split it.")


def _check_rows(body: list[tuple[int, Cells]], header: _Header) -> None:
    """A cell too many or too few shifts its neighbours, so only a delimiter that ends every line is let pass."""
    width = len(header.texts)
    widths = {len(cells) for _, cells in body}
    for number, cells in body:
        length = len(cells)
        if length != width and (len(widths) > 1 or _filled(cells[width:]) or any(header.texts[length:])):
            raise InvalidInput(
                f"Row {number} has {length} cells, but the header in row {header.row} has {width}. "
                "Look for a missing or stray delimiter, or an unclosed quote."
            )


def _check_last_row(number: int, cells: Cells) -> None:
    label = next(filter(None, map(_text, cells)))
    if text_key(label).rstrip(":") in _SUMMARY_LABELS:
        raise InvalidInput(f"Row {number} starts with '{label}', so it is a summary and not a run. Remove it.")


def _text_cells(
    titles: list[str], row_numbers: list[int], cells: Sequence[Cells], wanted: list[int]
) -> Iterator[tuple[str, int, str]]:
    for index in wanted:
        for number, cell in zip(row_numbers, cells[index], strict=True):
            if isinstance(cell, str):
                yield titles[index], number, cell.strip()


def _written(cells: Cells, decimal: str) -> list[str]:
    """A workbook's true numbers are written with the mark that its text cells use."""
    return [label_text(cell).replace(".", decimal) if type(cell) is float else _text(cell) for cell in cells]


def _column(title: str, unit: str, cells: Cells, decimal: str, keep_texts: bool) -> Column:
    if set(map(type, cells)) == {float}:
        return Column(title, unit or None, np.array(cells), None)
    written = _written(cells, decimal)
    values = numbers.parse(written, decimal)
    lossless = np.isnan(values).sum() == written.count("")
    return Column(title, unit or None, values, None if lossless and not keep_texts else list(map(_text, cells)))
