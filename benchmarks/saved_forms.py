"""One synthetic table, saved in the ways that people and their programs save tables."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from typing import Any

import numpy as np
import openpyxl
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

PROCESS = {
    "inputs": [
        {"name": "material", "kind": "category"},
        {"name": "depth", "unit": "mm", "column": "Die depth"},
        {"name": "offset", "unit": "µm"},
    ],
    "outputs": [{"name": "force", "unit": "N"}, {"name": "Höhe", "unit": "mm"}],
    "missing": ["-99"],
    "synthetic": True,
}
_UNITS = ["-", "mm", "µm", "N", "mm"]
_HEADER = ["material", "Die depth", "offset", "force", "Höhe"]
NAMES = [variable["name"] for variable in PROCESS["inputs"] + PROCESS["outputs"]]
Row = list[Any]


def clean_rows(count: int = 24, seed: int = 0) -> list[Row]:
    """None is a missing value."""
    random = np.random.default_rng(seed)
    rows = []
    for index in range(count):
        depth, offset = round(random.uniform(0.5, 2), 2), round(random.uniform(-40, 40), 1)
        force, height = round(900 + 7000 * depth + random.normal(0, 50), 1), round(depth / 3 + offset / 400, 4)
        rows.append(
            [["Stahl weiß", "AlMg3", "DP 600"][index % 3], depth, offset, force, None if index == 4 else height]
        )
    return rows


@dataclass(frozen=True)
class Form:
    container: str = "csv"
    delimiter: str = ","
    declared: bool = False
    decimal: str = "."
    thousands: str = ""
    line_end: str = "\n"
    encoding: str = "utf-8"
    quoted: bool = False
    numbers_as_text: bool = False
    title: bool = False
    units: str = ""
    empty_rows: bool = False
    empty_columns: bool = False
    other_case: bool = False
    stray_spaces: bool = False
    reordered: bool = False
    extra_columns: bool = False
    missing: str = ""


# Every value of each field but its default.
WAYS: dict[str, Sequence[Any]] = {
    "container": ["xlsx", "xls", "ods"],
    "delimiter": [";", "\t", "|", "aligned"],
    "decimal": [","],
    "thousands": ["mark", " ", "\u00a0", "'"],
    "line_end": ["\r\n", "\r"],
    "encoding": ["utf-8-sig", "utf-16", "cp1252"],
    "units": ["row", "header"],
    "missing": ["NA", "n/a", "-", "*", ".", "#N/A", "#NV", "-99"],
    **{name: [True] for name, default in vars(Form()).items() if default is False},
}


def saved(rows: list[Row], form: Form) -> bytes:
    aligned = form.container == "csv" and form.delimiter == "aligned"
    as_text = form.container == "csv" or form.numbers_as_text
    header = [f"{name} [{unit}]" for name, unit in zip(_HEADER, _UNITS, strict=True)]
    table = [header if form.units == "header" else _HEADER, *([_UNITS] if form.units == "row" else [])]
    # Between aligned columns an empty cell leaves no trace.
    missing = form.missing or ("NA" if aligned else "")
    table += [[missing if cell is None else _written(cell, form) if as_text else cell for cell in row] for row in rows]
    words = [(0, column) for column in range(len(_HEADER))] + [(row, 0) for row in range(-len(rows), 0, 2)]
    table = [list(row) for row in table]
    for row, column in words:
        name, bracket, unit = table[row][column].partition("[")
        text = (name.upper() if form.other_case else name) + bracket + unit
        table[row][column] = f" {text} " if form.stray_spaces else text
    if form.extra_columns:
        notes = ["Comments"] + ['redone, see "log"; 1,5 h'] * (len(table) - 1)
        table = [["Run" if not at else f"R{at}", *row, notes[at]] for at, row in enumerate(table)]
    if form.reordered:
        table = [row[::-1] for row in table]
    if form.empty_columns and not aligned:
        table = [["", *row[:2], "", *row[2:], ""] for row in table]
    blank = [""] * len(table[0])
    if form.empty_rows:
        table = [[], *table[:4], blank, [], *table[4:], blank]
    if form.title:
        table = [["Synthetic trial 7, die depth; force"], ["Date", "2024-03-01"], [], *table]
    return {"csv": _csv, "xlsx": _xlsx, "xls": _xls, "ods": _ods}[form.container](table, form)


def _written(cell: Any, form: Form) -> str:
    if isinstance(cell, str):
        return cell
    thousands = {"mark": "." if form.decimal == "," else ","}.get(form.thousands, form.thousands)
    return f"{cell:,}".translate({ord(","): thousands, ord("."): form.decimal})


def _csv(table: list[Row], form: Form) -> bytes:
    text = StringIO()
    if form.delimiter == "aligned":
        text.writelines("".join(cell.ljust(30) for cell in row).rstrip() + form.line_end for row in table)
    else:
        text.write(f"sep={form.delimiter}{form.line_end}" if form.declared else "")
        quoting = csv.QUOTE_ALL if form.quoted else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=form.delimiter, lineterminator=form.line_end, quoting=quoting).writerows(table)
    return text.getvalue().encode(form.encoding)


def _xlsx(table: list[Row], _: Form) -> bytes:
    book, file = openpyxl.Workbook(), BytesIO()
    for row in table:
        book.active.append([None if cell == "" else cell for cell in row])
    book.save(file)
    return file.getvalue()


def _xls(table: list[Row], _: Form) -> bytes:
    book, file = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("Runs")
    for at, row in enumerate(table):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell)
    book.save(file)
    return file.getvalue()


def _ods(table: list[Row], _: Form) -> bytes:
    book, sheet, file = OpenDocumentSpreadsheet(), Table(name="Runs"), BytesIO()
    for row in table:
        sheet.addElement(line := TableRow())
        for cell in row or [""]:
            kind = {"valuetype": "string"} if isinstance(cell, str) else {"valuetype": "float", "value": cell}
            line.addElement(element := TableCell(**kind) if cell != "" else TableCell())
            if cell != "":
                element.addElement(P(text=str(cell)))
    book.spreadsheet.addElement(sheet)
    book.save(file)
    return file.getvalue()
