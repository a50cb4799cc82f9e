"""The rows under a header, checked for their length and kept column by column."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np
import orjson

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import text_key
from jointwise.contract.limits import MAX_CELLS, MAX_ROWS
from jointwise.core.arrays import Ints
from jointwise.files.cells import filled, text_of
from jointwise.files.grids import Cells
from jointwise.files.header_search import Header, is_units_row

_CELLS_AT_A_TIME = 50_000
_SUMMARY_LABELS = {"total", "grand total", "sum", "mean", "average", "summe", "gesamt", "ergebnis", "mittelwert"}


def rows_below(header: Header) -> Iterator[tuple[int, Cells]]:
    """The filled rows with their numbers. A header that is repeated, as where files were joined, is no row."""
    first = header.texts[0]
    for number, cells in islice(enumerate(header.grid.rows(), 1), header.row, None):
        if filled(cells) and (cells[0] != first or list(map(text_of, cells)) != header.texts):
            yield number, cells


class Body:
    """Cells are packed as JSON, which takes a sixth of the memory of their Python objects."""

    def __init__(self, header: Header, measured: Mapping[int, str | None], most_rows: int = MAX_ROWS) -> None:
        """`measured` gives the expected unit of each column that holds numbers."""
        self.header, width = header, len(header.texts)
        if header.grid.height * width > MAX_CELLS:
            raise InvalidInput(
                f"The table has {header.grid.height:,} rows of {width:,} cells, and the limit is {MAX_CELLS:,} cells. "
                "Split it, or remove the columns that are not needed."
            )
        rows = rows_below(header)
        start = list(islice(rows, 1))
        self.units = [""] * width
        if start and is_units_row(texts := [text_of(cell) for cell in start[0][1]], measured):
            # A header that is merged downwards stands in that row too.
            self.units[: len(texts)] = ["" if text in header.texts else text for text in texts[:width]]
            start = list(islice(rows, 1))
        if not start:
            raise InvalidInput("The table has no rows of data.")
        self._packed: list[list[bytes]] = [[] for _ in range(width)]
        self._numbers: list[Ints] = []
        rows, count, (last,) = chain(start, rows), 0, start
        while piece := list(islice(rows, _CELLS_AT_A_TIME // width)):
            _require_lengths(piece, start[0], header)
            self._numbers.append(np.array([number for number, _ in piece]))
            if (count := count + len(piece)) > most_rows:
                raise InvalidInput(f"The table has over {most_rows:,} rows, which is the limit here. Split it.")
            columns = chain(zip(*(cells for _, cells in piece), strict=True), [[""] * len(piece)] * width)
            for packed, cells in zip(self._packed, columns, strict=False):
                packed.append(_pack(cells))
            last = piece[-1]
        _require_no_summary(*last)
        self.row_numbers = np.concatenate(self._numbers)

    def cells(self, column: int) -> list[Any]:
        """Text, or from a workbook also numbers and booleans."""
        return list(chain.from_iterable(cells for _, cells in self.pieces(column)))

    def pieces(self, column: int) -> Iterator[tuple[Ints, list[Any]]]:
        """The rows' numbers and the cells, few enough at a time to stay in the processor's cache."""
        return zip(self._numbers, map(orjson.loads, self._packed[column]), strict=True)


def _pack(cells: Cells) -> bytes:
    # A copy, since orjson's own buffer is larger than its contents.
    return bytes(memoryview(orjson.dumps(cells, default=str, option=orjson.OPT_PASSTHROUGH_DATETIME)))


def _require_lengths(rows: list[tuple[int, Cells]], first: tuple[int, Cells], header: Header) -> None:
    """A cell too many or too few shifts its neighbours, so only a delimiter that ends every line is let pass."""
    width, usual = len(header.texts), len(first[1])
    for number, cells in rows:
        length = len(cells)
        if length != usual or (length != width and (filled(cells[width:]) or any(header.texts[length:]))):
            number, length = (first[0], usual) if length == width else (number, length)
            raise InvalidInput(
                f"Row {number} has {length} cells, but the header in row {header.row} has {width}. "
                "Look for a missing or stray delimiter, an unclosed quote, or a note below the table."
            )


def _require_no_summary(number: int, cells: Cells) -> None:
    label = next(filter(None, map(text_of, cells)), "")
    if text_key(label).rstrip(":") in _SUMMARY_LABELS:
        raise InvalidInput(f"Row {number} starts with '{label}', so it is a summary and not a run. Remove it.")
