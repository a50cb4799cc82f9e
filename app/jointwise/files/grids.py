"""A file's bytes as grids of cells: each sheet of a workbook, or text split at each likely delimiter."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO, TextIOWrapper
from math import inf

import charset_normalizer

from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import MAX_ROW_CHARACTERS, MAX_ROWS
from jointwise.files import workbooks

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]+', re.IGNORECASE)

Cells = Sequence[object]


class UnclosedQuote(InvalidInput):
    """Or so it seems, under this delimiter."""


@dataclass(frozen=True)
class TextFormat:
    """`delimiter` is None for aligned columns, and `declared` where a `sep=` line gives it."""

    encoding: str
    delimiter: str | None
    declared: bool = False


@dataclass(frozen=True)
class Grid:
    """`rows` starts anew at row 1 on each call, and gives `height` rows at most."""

    rows: Callable[[], Iterator[Cells]]
    height: int
    sheet: str | None = None
    text: TextFormat | None = None


def grids(data: bytes, options: FileOptions) -> list[Grid]:
    """Of text, the likeliest first: a comma or a space can stand in every row without being the delimiter."""
    if not data or data.isspace():
        raise InvalidInput("The file is empty.")
    if workbooks.is_workbook(data):
        return [Grid(own.rows, own.height, own.name) for own in workbooks.sheets(data, options.sheet)]
    height = data.count(b"\n", 0, -2) or data.count(b"\r", 0, -2)
    if height >= MAX_ROWS:
        raise InvalidInput(f"The file has over {MAX_ROWS:,} rows, which is the limit. Split it.")
    encoding = options.encoding or _encoding(data)
    if "\0" in (first_line := next(_Lines(data, encoding), "")):
        raise InvalidInput(
            "The file starts with NUL characters, so it is neither a workbook nor text in the encoding that was tried. "
            "If it is UTF-16 without a byte order mark, give encoding=utf-16-le."
        )
    if declared := _SEPARATOR_LINE.fullmatch(first_line):
        formats = [TextFormat(encoding, declared[1], declared=True)]
    else:
        formats = [TextFormat(encoding, mark) for mark in "\t;|,"]
    found = [Grid(partial(_delimited, data, own), height + 1, text=own) for own in formats]
    aligned = [partial(rows, data, encoding) for rows in (_aligned, _spaced) if not declared]
    return found + [Grid(rows, height + 1, text=TextFormat(encoding, None)) for rows in aligned]


def _encoding(data: bytes) -> str:
    # Whichever reads it, in this order. Judged by its looks, a table in UTF-8 with a few µ or € passes for cp1252.
    readable = charset_normalizer.from_bytes(data, threshold=inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    best = min(readable, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None:
        raise InvalidInput(
            "The file is neither a workbook nor text in UTF-8, UTF-16 or cp1252. If it is text, give its `encoding`."
        )
    return "utf_8_sig" if data.startswith(BOM_UTF8) else best.encoding


class _Lines(Iterator[str]):
    """Decoded as they are read, and never so long a row that its cells would fill the memory."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self._encoding = encoding
        self._count = self.in_row = 0
        try:
            self._text = TextIOWrapper(BytesIO(data), encoding, newline="")
        except LookupError as error:
            raise InvalidInput(f"encoding={encoding} is not known. Try utf-8, utf-16, cp1252 or cp1250.") from error

    def __next__(self) -> str:
        try:
            line = self._text.readline(MAX_ROW_CHARACTERS + 1)
            # Some codecs give halves of characters, which nothing could store.
            line.encode()
        except ValueError as error:
            raise InvalidInput(f"The file cannot be read with encoding={self._encoding}: {error}.") from error
        if not line:
            raise StopIteration
        self._count += 1
        self.in_row += len(line)
        if self.in_row > MAX_ROW_CHARACTERS:
            raise (InvalidInput if self.in_row == len(line) else UnclosedQuote)(
                f"The row at line {self._count} has over {MAX_ROW_CHARACTERS:,} characters, which is the limit. "
                "Look for an unclosed quote."
            )
        return line.removeprefix("\ufeff")


def _delimited(data: bytes, text: TextFormat) -> Iterator[Cells]:
    lines, delimiter = _Lines(data, text.encoding), str(text.delimiter)
    if text.declared:
        next(lines)
        yield []
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for row, cells in enumerate(reader, 1 + text.declared):
        # A note may span lines, but not lines with as many cells as a row.
        if reader.line_num > line + 1 and len(cells) > 1:
            continued = [rest for cell in cells for rest in cell.splitlines()[1:]]
            if any(rest.count(delimiter) >= len(cells) - 1 for rest in continued):
                raise UnclosedQuote(f"Row {row} has an unclosed quote, which swallows the rows after it.")
        line, lines.in_row = reader.line_num, 0
        yield cells


def _bare_lines(data: bytes, encoding: str) -> Iterator[str]:
    for line in (lines := _Lines(data, encoding)):
        lines.in_row = 0
        # Solvers and NumPy write the header as a comment.
        yield line.strip().removeprefix("# ").lstrip()


def _aligned(data: bytes, encoding: str) -> Iterator[Cells]:
    return ([cell.strip('"') for cell in re.split(r"\s{2,}", line)] for line in _bare_lines(data, encoding))


def _spaced(data: bytes, encoding: str) -> Iterator[Cells]:
    for line in _bare_lines(data, encoding):
        yield [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)] if '"' in line else line.split()
