"""What a workbook shows is what is read, and no small file fills the memory."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
import xlsxwriter
import xlwt

from benchmarks.awkward_workbooks import ods_text, ods_with, too_large, xlsx_with
from benchmarks.saved_forms import PROCESS
from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.process import ProcessSpec
from jointwise.files.reader import read_file
from jointwise.files.variables import interpret

SPEC = ProcessSpec.model_validate(PROCESS | {"outputs": [{"name": "force", "empty_means": 0}]})
HEADER = ["material", "Die depth", "offset", "force"]


def read(data, **options):
    return interpret(read_file(data, SPEC, FileOptions(**options)), SPEC)


def saved(book):
    book.save(file := BytesIO())
    return file.getvalue()


def with_openpyxl(*rows):
    book = openpyxl.Workbook()
    for row in (HEADER, *rows):
        book.active.append(row)
    return book


def with_xlsxwriter(formula):
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["a", 1, 2, formula])
    return file.getvalue()


def with_xlwt(error):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Runs")
    for column, cell in enumerate([*HEADER, "a", 1, 2]):
        sheet.write(*divmod(column, 4), cell)
    sheet.row(1).set_cell_error(3, error)
    return saved(book)


def xlsx_force(cell):
    return xlsx_with(b'<row r="2"><c t="s"><v>4</v></c><c><v>1</v></c><c><v>2</v></c>' + cell + b"</row>")


def ods_force(cell):
    return ods_with(f"<table:table-row>{ods_text('a')}{ods_text('1')}{ods_text('2')}{cell}</table:table-row>")


def ods_error(text):
    return ods_force(ods_text(text, 'table:formula="of:=1/0" office:string-value="" calcext:value-type="error"'))


NO_NUMBER = {
    "xlsx error": (saved(with_openpyxl(["a", 1, 2, "#DIV/0!"])), "'#DIV/0!' is not a number"),
    "xls error": (with_xlwt("#DIV/0!"), "'#DIV/0!' is not a number"),
    "ods error": (ods_error("#DIV/0!"), "'#DIV/0!' is not a number"),
    "formula without a result": (saved(with_openpyxl(["a", 1, 2, "=B2*3"])), "is a formula without a saved result"),
    "formula with a stand-in 0": (with_xlsxwriter("=B2*3"), "is a formula without a saved result"),
    "ods formula": (ods_force('<table:table-cell table:formula="of:=1+1"/>'), "is a formula without a saved result"),
}


@pytest.mark.parametrize(("data", "message"), NO_NUMBER.values(), ids=NO_NUMBER)
def test_an_error_or_an_uncalculated_formula_is_never_an_empty_cell(data, message):
    with pytest.raises(InvalidInput, match=f"Row 2, column 'force': .*{message}"):
        read(data)


FORCES = {
    "xlsx #N/A": (saved(with_openpyxl(["a", 1, 2, "#N/A"])), np.nan),
    "xls #N/A": (with_xlwt(0x2A), np.nan),
    "ods #NV": (ods_error("#NV"), np.nan),
    "empty": (saved(with_openpyxl(["a", 1, 2, None])), 0),
    "calculated": (xlsx_force(b"<c><f>B2*3</f><v>3</v></c>"), 3),
    "calculated as empty text": (xlsx_force(b'<c t="str"><f>""</f><v></v></c>'), 0),
    "beside formatted empty cells": (xlsx_force(b'<c><v>3</v></c></row><row r="1048576"><c r="XFD1048576" s="0"/>'), 3),
    "above a million empty rows": (
        ods_force(
            ods_text("3") + '</table:table-row><table:table-row table:number-rows-repeated="1048574">'
            '<table:table-cell table:number-columns-repeated="16384"/>'
        ),
        3,
    ),
}


@pytest.mark.parametrize(("data", "force"), FORCES.values(), ids=FORCES)
def test_only_a_cell_that_looks_empty_takes_empty_means(data, force):
    np.testing.assert_array_equal(read(data).numbers["force"], [force])


@pytest.mark.parametrize("data", too_large().values(), ids=too_large())
def test_a_small_file_that_would_fill_the_memory_is_refused(data):
    with pytest.raises(InvalidInput, match=r"reaches to row|unpacks to over"):
        read(data)


def test_an_archive_that_understates_its_size_is_refused():
    data = bytearray(xlsx_force(b"<c><v>3</v></c>" + b" " * 100_000))
    size = ZipFile(BytesIO(data)).getinfo("xl/worksheets/sheet1.xml").file_size
    with pytest.raises(InvalidInput, match="damaged"):
        read(bytes(data.replace(size.to_bytes(4, "little"), (2000).to_bytes(4, "little"))))


def test_a_stray_cell_on_another_sheet_is_passed_by_naming_the_sheet():
    book = with_openpyxl(["a", 1, 2, 3])
    book.create_sheet("Scratch")["XFD1048576"] = 1
    with pytest.raises(InvalidInput, match=r"Sheet 'Scratch' reaches to row 1,048,576.*`sheet`"):
        read(saved(book))
    assert read(saved(book), sheet="Sheet").numbers["force"] == [3]


def test_a_setting_merged_over_its_replicates_holds_for_each():
    book = with_openpyxl(["a", 1, 2, 3], [None, None, 4, 5], ["b", 6, 7, 8])
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("B2:B3")
    rows = read(saved(book))
    assert (rows.labels["material"].tolist(), rows.numbers["depth"].tolist()) == (["a", "a", "b"], [1, 1, 6])


def test_a_hidden_copy_and_a_chart_sheet_do_not_count():
    book = with_openpyxl(["a", 1, 2, 3])
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    assert read(saved(book)).numbers["force"] == [3]
