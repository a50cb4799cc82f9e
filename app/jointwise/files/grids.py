"""A file's bytes as grids of cells: each sheet of a workbook, or text split at each likely delimiter."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO, StringIO
from zipfile import BadZipFile, ZipFile

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput

MAX_UNPACKED_BYTES = 1024**3
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)

Cells = Sequence[object]


@dataclass(frozen=True)
class Grid:
    """`rows` starts anew at row 1 on each call."""

    rows: Callable[[], Iterator[Cells]]
    sheet: str | None = None
    delimiter: str | None = None


def grids(data: bytes, options: FileOptions) -> list[Grid]:
    if not data.strip():
        raise InvalidInput("The file is empty.")
    if data.startswith((_ZIP, _OLE)):
        return _sheets(data, options.sheet)
    text = _decode(data, options.encoding)
    if declared := _SEPARATOR_LINE.match(text):
        return [Grid(partial(_delimited, text[declared.end() :], declared[1]), delimiter=declared[1])]
    aligned = [Grid(partial(_aligned, text, gap)) for gap in (r" {2,}", r" +")]
    return [Grid(partial(_delimited, text, mark), delimiter=mark) for mark in ",;\t|"] + aligned


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise InvalidInput(f"The file cannot be read with encoding={encoding}: {error}.") from error
    best = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise InvalidInput(
            "The file is neither a workbook nor text in UTF-8, UTF-16 or cp1252. If it is text, give its `encoding`."
        )
    return str(best)


def _delimited(text: str, delimiter: str) -> Iterator[Cells]:
    reader, line = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True), 0
    for row, cells in enumerate(reader, 1):
        # A note may span lines, but not lines with as many cells as a row.
        if reader.line_num > line + 1 and len(cells) > 1:
            continued = [rest for cell in cells for rest in cell.splitlines()[1:]]
            if any(rest.count(delimiter) >= len(cells) - 1 for rest in continued):
                raise InvalidInput(f"Row {row} has an unclosed quote, which swallows the rows after it.")
        line = reader.line_num
        yield cells


def _aligned(text: str, gap: str) -> Iterator[Cells]:
    return ([cell.strip('"') for cell in re.split(gap, line.strip())] for line in StringIO(text, newline=None))


def _sheets(data: bytes, wanted: str | None) -> list[Grid]:
    try:
        if data.startswith(_ZIP):
            with ZipFile(BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InvalidInput("The workbook unpacks to over 1 GB. Split it, or save it as CSV.")
        with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
            names = workbook.sheet_names
            if wanted is not None and wanted not in names:
                raise InvalidInput(f"The workbook has no sheet '{wanted}'. It has: {', '.join(names)}.")
            sheets = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in ([wanted] if wanted else names)
            }
    except (BadZipFile, CalamineError) as error:
        raise InvalidInput(
            f"The file cannot be opened as a workbook ({error}). Save it again as .xlsx, without a password."
        ) from error
    return [Grid(rows.__iter__, sheet=name) for name, rows in sheets.items()]
