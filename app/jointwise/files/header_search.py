"""Finding a table's header, and with it the sheet or the delimiter: by a process's variables, or by its looks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import MAX_COLUMNS
from jointwise.contract.process import ProcessSpec
from jointwise.files import headers
from jointwise.files.cells import MISSING, filled, text_of
from jointwise.files.grids import Grid, UnclosedQuote
from jointwise.files.numbers import is_number
from jointwise.files.units import is_unit

_SEARCHED_ROWS = 100
_ROWS_BELOW = 30


class Header(NamedTuple):
    grid: Grid
    row: int
    texts: list[str]


def _top_rows(grid: Grid, given_row: int | None) -> list[Header]:
    """The filled rows where a header may be, and some below. Under the wrong delimiter, quotes may not pair up."""
    rows: list[Header] = []
    numbered = islice(enumerate(grid.rows(), 1), given_row - 1 if given_row else 0, None)
    with suppress(UnclosedQuote):
        for number, cells in islice(numbered, _ROWS_BELOW + (1 if given_row else _SEARCHED_ROWS)):
            if filled(cells):
                rows.append(Header(grid, number, [text_of(cell) for cell in cells[: MAX_COLUMNS + 1]]))
    return rows if rows and given_row in (None, rows[0].row) else []


def _fit(header: Header, rows: Sequence[Header]) -> float:
    """The share of the rows below it that are as long, apart from a delimiter at the end."""
    below = [row.texts for row in rows if row.row > header.row][:_ROWS_BELOW]
    width = len(header.texts)
    fitting = [own for own in below if not any(own[width:]) and not any(header.texts[len(own) :])]
    return len(fitting) / max(len(below), 1)


def _no_row(given_row: int | None) -> InvalidInput:
    return InvalidInput(f"The file has nothing in row {given_row or f'1 to {_SEARCHED_ROWS}'} to take the header from.")


def _within_limit(header: Header) -> Header:
    if len(header.texts) > MAX_COLUMNS:
        raise InvalidInput(f"The table has over {MAX_COLUMNS:,} columns, which is the limit. Remove those not needed.")
    return header


def find_header(grids: list[Grid], spec: ProcessSpec, given_row: int | None) -> Header:
    """The first row that names the most variables."""
    enough = len(spec.inputs) + bool(spec.outputs)

    def matches(rows: list[Header]) -> Iterator[tuple[int, Header]]:
        for row in rows[:1] if given_row else rows:
            yield (count := sum(map(bool, headers.candidates(row.texts, spec.variables).values()))), row
            if count >= enough:
                return

    found = []
    for rows in filter(None, (_top_rows(grid, given_row) for grid in grids)):
        count, header = max(matches(rows), key=lambda match: match[0])
        found.append((count, _fit(header, rows) * (len(header.texts) > 1), header))
    if not found:
        raise _no_row(given_row)
    sheets = [header.grid.sheet for count, _, header in found if header.grid.sheet and count >= enough]
    if len(sheets) > 1:
        raise InvalidInput(f"Several sheets hold such a table: {', '.join(sheets)}. Choose one with `sheet`.")
    best = _within_limit(max(found, key=lambda each: each[:2])[2])
    headers.require_inputs(best.texts, spec)
    return best


def guess_headers(grids: list[Grid], given_row: int | None) -> list[Header]:
    """With no process to go by: the one header of a text file, or each sheet's, the largest table first."""
    tops = [rows for grid in grids if (rows := _top_rows(grid, given_row))]
    if not tops:
        raise _no_row(given_row)
    guesses = [(rows[0] if given_row else _likeliest(rows), rows) for rows in tops]
    guesses = [(header, rows) for header, rows in guesses if sum(map(bool, header.texts)) > 1]
    if not guesses:
        raise InvalidInput("The file holds no table with two columns or more, for an input and an output.")
    if grids[0].text:
        guesses = [max(guesses, key=lambda guess: (_has_numbers(*guess), min(_fit(*guess), 0.8)))]
    named = [header for header, _ in guesses if given_row or not _holds_data(header.texts)]
    if not named:
        raise InvalidInput(
            f"Row {guesses[0][0].row} holds numbers, and no header is above it. Add a row that names each column, "
            "or give `header_row` if these are the names."
        )
    named.sort(key=lambda header: -(header.grid.height - header.row) * sum(map(bool, header.texts)))
    return [_within_limit(header) for header in named]


def _has_numbers(header: Header, rows: Sequence[Header]) -> bool:
    return any(is_number(text) for row in rows if row.row > header.row for text in row.texts[: len(header.texts)])


def _holds_data(texts: Sequence[str]) -> bool:
    return 2 * sum(map(is_number, texts)) >= sum(map(bool, texts))


def _likeliest(rows: list[Header]) -> Header:
    """The row with the most words over the columns in use. Of equals, the last before the numbers start."""
    uses = Counter(index for row in rows for index, text in enumerate(row.texts) if text)
    used = {index for index, count in uses.items() if 2 * count >= max(uses.values(), default=0)}

    def words(row: Header) -> int:
        texts = {text for index, text in enumerate(row.texts) if index in used}
        return sum(text.lower() not in MISSING and not is_number(text) for text in texts)

    counts = [words(row) for row in rows]
    first = counts.index(most := max(counts))
    numeric = (at for at in range(first + 1, len(rows)) if counts[at] < most and any(map(is_number, rows[at].texts)))
    equals = [at for at in range(first, next(numeric, first + 1)) if counts[at] == most]
    return rows[max((at for at in equals if not _mostly_units(rows[at].texts)), default=first)]


def _mostly_units(texts: Sequence[str]) -> bool:
    return 2 * sum(map(is_unit, texts)) >= sum(bool(text.strip("-")) for text in texts)


def is_units_row(texts: Sequence[str], measured: Mapping[int, str | None]) -> bool:
    """`measured` gives the expected unit of each column that holds numbers."""
    own = {index: texts[index] for index in measured if index < len(texts)}
    has_unit = any(text and is_unit(text, measured[index]) for index, text in own.items())
    return (has_unit or set(texts) <= {"", "-"}) and not any(map(is_number, own.values()))
