from io import BytesIO

import numpy as np
import openpyxl
import pytest

from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.process import ProcessSpec
from jointwise.files.reader import read_file, read_json
from jointwise.files.variables import interpret, require_columns

SPEC = {
    "inputs": [{"name": "material", "kind": "category"}, {"name": "depth", "unit": "mm", "column": "Die depth"}],
    "outputs": [{"name": "force", "unit": "N"}],
}
CLEAN = "material,Die depth,force\nStahl ü,1.25,1234.5\nalu,0.5,900\n"
GERMAN = "material;Die depth;force\r\nStahl ü;1,25;1.234,5\r\nalu;0,5;900\r\n"
HEADER, FIRST, SECOND = ["material", "Die depth", "force"], ["Stahl ü", 1.25, 1234.5], ["alu", 0.5, 900]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def read(data, spec=None, **options):
    process = ProcessSpec.model_validate(SPEC | (spec or {}))
    table = read_file(data.encode() if isinstance(data, str) else data, process, FileOptions(**options))
    require_columns(table, process)
    return interpret(table, process)


SAME_TABLE = {
    "clean": CLEAN,
    "german": GERMAN.encode("cp1252"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "declared separator": "sep=;\n" + GERMAN,
    "old line ends": CLEAN.replace("\n", "\r"),
    "aligned": "material   Die depth   force\nStahl ü    1.25        1234.5\nalu        0.5         900\n",
    "quoted": '"material","Die depth","force"\n"Stahl ü","1.25","1,234.5"\n"alu","0.5","900"\n',
    "title and empty rows": "Trial 7, with force\n\n" + CLEAN.replace("\nalu", "\n,,\n\nalu"),
    "units row": CLEAN.replace("force\n", "force\n-,mm,[N]\n"),
    "units row of dashes": CLEAN.replace("force\n", "force\n-,-,-\n"),
    "units in the header": CLEAN.replace("depth,force", "depth [mm],Force (N)"),
    "case, spaces and order": " FORCE ,note,die  DEPTH,Material\n1234.5,x, 1.25 ,Stahl ü \n900,,.5,alu\n",
    "a delimiter ends each row": CLEAN.replace("5\n", "5,\n").replace("900", "900,"),
    "units in words": CLEAN.replace("depth,force", "depth in mm,force [N]"),
    "a unit after an underscore": CLEAN.replace("depth", "depth_mm"),
    "a solver's comment line": '# material "Die depth" force\n"Stahl ü" 1.25D+00 1.2345E+03\nalu\t.5 9e2\n',
    "two files joined": CLEAN.replace("\nalu", "\n\ufeffmaterial,Die depth,force\nalu"),
    "a note with an odd quote": GERMAN.replace("force", "force;note")
    .replace("4,5", '4,5;a,"b')
    .replace("900", "900;c,d"),
    "workbook": workbook(runs=[HEADER, FIRST, SECOND]),
    "workbook with a cover": workbook(
        cover=[["Report"]], runs=[["Title"], [], [None, *HEADER], [None, *FIRST], [None, *SECOND]]
    ),
    "workbook with text numbers": workbook(runs=[HEADER, ["Stahl ü", "1,25", 1234.5], ["alu", 0.5, "900"]]),
}


@pytest.mark.parametrize("data", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(data):
    rows = read(data)
    assert rows.labels["material"].tolist() == ["Stahl ü", "alu"]
    assert rows.numbers["depth"].tolist() == [1.25, 0.5]
    assert rows.numbers["force"].tolist() == [1234.5, 900]
    assert rows.notes == {}


REFUSED = {
    "The file is empty": " ",
    "no rows of data": "material,Die depth,force\n",
    "no column for 'Die depth'. Is it 'Die dept'": CLEAN.replace("depth", "dept"),
    "no column for any output": CLEAN.replace("force", "other"),
    "Row 3, column 'force': 'broken' is not a number": CLEAN.replace("900", "broken"),
    "Row 3, column 'force': '9_00'": CLEAN.replace("900", "9_00"),
    "Row 3, column 'force': 'inf'": CLEAN.replace("900", "inf"),
    "Row 3, column 'force'.* is beyond": CLEAN.replace("900", "1e999"),
    "Row 3, column 'Die depth': '0.5'": GERMAN.replace("0,5", "0.5"),
    "Row 3, column 'Die depth': '1.500'.* decimal=": GERMAN.replace("0,5", "1.500"),
    "Row 4 starts with 'Total'": CLEAN + "Total,1.75,2134.5\n",
    "Row 3 has 4 cells": CLEAN.replace("0.5", "0,5"),
    "Row 3 has 2 cells": CLEAN.replace(",900", ""),
    "Row 2.* unclosed quote": 'material,Die depth,force,note\nalu,1,2,"open\nalu,2,3,x\n',
    "is in µm, but the process has 'depth' in mm": CLEAN.replace("depth", "depth [µm]"),
    "is in kN": CLEAN.replace("force\n", "force\n,mm,kN\n"),
    "Two columns match 'force'": "material,Die depth,force,Force\nalu,1,2,3\n",
    "'1.250' could have a decimal mark.* decimal=": "material;Die depth;force\nalu;1.250;900\n",
    "Several sheets.*a, b.*`sheet`": workbook(a=[HEADER, FIRST], b=[HEADER, SECOND]),
    "Row 2, column 'force': 'True'": workbook(runs=[HEADER, ["alu", 1, True]]),
    "cannot be opened as a workbook": workbook(runs=[HEADER, FIRST])[:500],
    "neither a workbook nor text": np.random.default_rng(0).bytes(2001),
    "is in um": CLEAN.replace("depth", "depth_um"),
    "encoding=utf-16-le": CLEAN.replace("ü", "u").encode("utf-16-le"),
    "Row 3, column 'material': '#REF!' is a spreadsheet's error": CLEAN.replace("alu", "#REF!"),
    "Row 3, column 'material'.* over 200 characters": CLEAN.replace("alu", "a" * 201),
    "over 1,048,576 rows": CLEAN + "\n" * 2**20,
    "over 1,000 columns": CLEAN.replace("force", "force" + ",x" * 998),
    "limit is 40,000,000 cells": CLEAN.replace("force", "force" + ",x" * 997) + "\n" * 40_000,
    "line 2 has over 100,000 characters": CLEAN.replace("1.25", "," * 100_000),
    "column 'failed': 'maybe'": "material,Die depth,force,failed\nalu,1,2,maybe\n",
}


@pytest.mark.parametrize(("message", "data"), REFUSED.items(), ids=range(len(REFUSED)))
def test_a_doubtful_table_is_refused_with_the_cause(message, data):
    with pytest.raises(InvalidInput, match=message):
        read(data)


def test_options_settle_what_is_ambiguous():
    ambiguous = "material;Die depth;force\nalu;1.250;900\n"
    assert read(ambiguous, decimal=".").numbers["depth"] == [1.25]
    assert read(ambiguous, decimal=",").numbers["depth"] == [1250]
    assert read(workbook(a=[HEADER, FIRST], b=[HEADER, SECOND]), sheet="b").numbers["force"] == [900]
    assert read(CLEAN.replace("Stahl ü", "сталь").encode("cp1251"), encoding="cp1251").labels["material"][0] == "сталь"
    assert read("material,Die depth,force\n" + CLEAN, header_row=2).row_numbers.tolist() == [3, 4]


@pytest.mark.parametrize("encoding", ["nonsense", "hex", "ascii", "utf-16", "undefined", "raw_unicode_escape"])
def test_an_encoding_that_does_not_fit_is_named(encoding):
    with pytest.raises(InvalidInput, match=f"encoding={encoding}"):
        read(CLEAN.replace("force", "force\\ud800"), encoding=encoding)


def test_rows_keep_their_numbers_and_values_across_a_long_file():
    values = np.random.default_rng(0).normal(size=40_000).tolist()
    table = "Title\n\nmaterial;Die depth;force\n" + "".join(f"a;{at};{value!r}\n" for at, value in enumerate(values))
    rows = read(table.replace(".", ",") + "\na;1;n/a\n")
    assert rows.numbers["force"][:-1].tolist() == values
    assert rows.row_numbers[[0, -2, -1]].tolist() == [4, 40_003, 40_005]


@pytest.mark.parametrize("marker", ["", "NA", "n/a", "-", "*", ".", "#N/A", "#NV", "-99", "-99.0", "tbd"])
def test_markers_mean_no_value(marker):
    rows = read(CLEAN.replace("900", marker), {"missing": ["-99", "TBD"]})
    assert np.isnan(rows.numbers["force"]).tolist() == [False, True]


def test_the_report_gives_each_rows_number_in_the_file_and_the_reason():
    outputs = [{"name": "force", "valid": {"min": 30, "max": 85}}, {"name": "neck"}]
    table = "Title\nmaterial,Die depth,force,neck,failed\n"
    table += "a,1,30,1,\n\na,1,86,1,no\na,1,,,TRUE\na,,50,1,\na,1,,,0\na,1,50,,\n"
    assert [(note.row, note.status, note.reason) for note in read(table, {"outputs": outputs}).notes.values()] == [
        (5, "failed", "filtered: 'force' is 86, above its valid 85"),
        (6, "failed", "marked as failed"),
        (7, "unusable", "input 'depth' has no value"),
        (8, "unusable", "no value for any output (force, neck)"),
        (9, "partial", "output 'neck' was not measured"),
    ]


def test_empty_means_fills_only_the_empty_cells_of_runs_that_ran():
    table = "material,Die depth,force,failed\na,1,,\na,1,n/a,\na,1,,yes\n"
    rows = read(table, {"outputs": [{"name": "force", "empty_means": 0}]})
    np.testing.assert_array_equal(rows.numbers["force"], [0, np.nan, np.nan])


def test_spellings_of_one_category_are_merged():
    table = "material,Die depth,force\n" + "".join(
        f"{label},1,2\n" for label in ["DC03", "dc03 ", "DC03", "1", "1.0", "007"]
    )
    assert read(table).labels["material"].tolist() == ["DC03", "DC03", "DC03", "1", "1", "007"]


@pytest.mark.parametrize(
    "body", [b"[]", b'{"rows": []}', b'{"rows": [1]}', b'{"rows": [{"a": NaN}]}', b'{"rows": [{"a": []}]}', b"a,b"]
)
def test_malformed_json_rows_are_refused(body):
    with pytest.raises(InvalidInput):
        read_json(body)
