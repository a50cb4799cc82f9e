"""The sheets of a workbook, each cell as the spreadsheet shows it: an error is its text, never an empty cell."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import xlrd  # type: ignore[import-untyped]
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import MAX_UNPACKED_BYTES
from jointwise.files.sheet_survey import Allowance, Survey, survey_ods, survey_xlsx, too_large_unpacked

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_Rows = Callable[[], Iterable[list[Any]]]


class Sheet(NamedTuple):
    name: str
    height: int
    rows: Callable[[], Iterator[list[object]]]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def sheets(data: bytes, wanted: str | None) -> list[Sheet]:
    """The wanted one, or all that are not hidden."""
    try:
        found = _zipped(data, wanted) if data.startswith(_ZIP) else _binary(data, wanted)
    except (InvalidInput, KeyboardInterrupt, SystemExit):
        raise
    # A damaged file trips the libraries in many ways, and a panic in calamine is no Exception.
    except BaseException as error:
        raise InvalidInput(
            f"The file cannot be opened as a workbook ({str(error)[:100]}). Save it again as .xlsx, without a password."
        ) from error
    return [Sheet(survey.name, survey.height, partial(_as_shown, rows, survey)) for survey, rows in found]


def _chosen(visible: dict[str, bool], wanted: str | None) -> list[str]:
    if wanted is None:
        return [name for name in visible if visible[name]]
    if wanted not in visible:
        raise InvalidInput(f"The workbook has no sheet '{wanted}'. It has: {', '.join(visible)}.")
    return [wanted]


def _zipped(data: bytes, wanted: str | None) -> list[tuple[Survey, _Rows]]:
    with ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large_unpacked()
        # Those sizes are only claims. A member that is larger fails its checksum here.
        if damaged := archive.testzip():
            raise ValueError(f"{damaged} is damaged")
        if "xl/workbook.bin" in archive.namelist():
            raise ValueError(".xlsb is not read")
        surveys = survey_ods(archive) if "content.xml" in archive.namelist() else None
        with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
            tables = [own for own in workbook.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
            names = _chosen({own.name: own.visible == SheetVisibleEnum.Visible for own in tables}, wanted)
            return [
                (survey, partial(_calamine_rows, workbook.get_sheet_by_name(survey.name, load_merged_cells=False)))
                for survey in surveys or survey_xlsx(archive, names)
                if survey.name in names
            ]


def _calamine_rows(sheet: CalamineSheet) -> Iterator[list[object]]:
    """Calamine starts at the first row, but at the first filled column."""
    if sheet.start is None:
        return
    margin: list[object] = [""] * sheet.start[1]
    for cells in sheet.iter_rows(preserve_errors=True):
        if CellError in map(type, cells):
            cells = [cell.value if isinstance(cell, CellError) else cell for cell in cells]
        yield [*margin, *cells]


def _binary(data: bytes, wanted: str | None) -> list[tuple[Survey, _Rows]]:
    """With xlrd, whose rows are only as long as they are filled: calamine cannot be kept from a stray cell here."""
    found: list[tuple[Survey, _Rows]] = []
    allowance = Allowance()
    with Path(os.devnull).open("w") as log:
        book = xlrd.open_workbook(file_contents=data, logfile=log, ragged_rows=True, formatting_info=True)
    for name in _chosen({sheet.name: not sheet.visibility for sheet in book.sheets()}, wanted):
        sheet, survey = book.sheet_by_name(name), Survey(name, allowance)
        rows = [[_binary_cell(cell, book.datemode) for cell in cells] for cells in sheet.get_rows()]
        for number, cells in enumerate(rows, 1):
            while cells and cells[-1] == "":
                cells.pop()
            if cells:
                survey.reach(number, len(cells))
                allowance.spend(sum(len(cell) for cell in cells if isinstance(cell, str)))
        survey.merges = [(first, beyond - 1, column) for first, beyond, column, _ in sheet.merged_cells]
        found.append((survey, rows.__iter__))
    return found


def _binary_cell(cell: Any, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#VALUE!")
    if cell.ctype == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            return xlrd.xldate_as_datetime(cell.value, date_mode)
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def _as_shown(rows: _Rows, survey: Survey) -> Iterator[list[object]]:
    """Rows of one length. A cell that is merged downwards stands in each of its rows."""
    merges = defaultdict(list)
    for first, last, column in survey.merges:
        if column < survey.width:
            merges[first].append((column, last))
    running: dict[int, tuple[int, object]] = {}
    for row, own in enumerate(islice(chain(rows(), repeat([])), survey.height)):
        cells = own[: survey.width] + [""] * (survey.width - len(own))
        for column, text in survey.texts.get(row, {}).items():
            cells[column] = text
        if running:
            running = {column: merge for column, merge in running.items() if merge[0] >= row}
            for column, (_, value) in running.items():
                cells[column] = value
        for column, last in merges.get(row, ()):
            running[column] = last, cells[column]
        yield cells
