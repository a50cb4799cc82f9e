from itertools import product

import numpy as np
import pytest

from jointwise.contract.errors import InvalidInput
from jointwise.contract.inspection import InspectOptions
from jointwise.files.exports import as_csv
from jointwise.services.inspection import inspect
from tests import plate
from tests.files.test_reader import workbook


def proposed(rows, **options):
    return inspect(as_csv(list(rows[0]), [row.values() for row in rows]), InspectOptions(**options))


def names(found, role):
    return [column.name for column in found.columns if column.role == role]


def designed(scatter=0.0):
    """A synthetic design in Minitab's layout, with each of 12 settings run three times."""
    random, rows = np.random.default_rng(0), []
    for order, (_, kind, depth, speed) in enumerate(product(range(3), (1, 2), (1.0, 1.4, 1.8), (5, 9))):
        thickness = 1.2 + random.normal(0, scatter)
        rows.append(
            {"StdOrder": order + 1, "RunOrder": order * 7 % 36 + 1, "PtType": order % 2, "Blocks": order // 12 + 1}
            | {"Material type": kind, "Depth [mm]": depth, "Speed (mm/s)": speed, "Thickness in mm": thickness}
            | {
                "Strength (kN)": kind + 2 * depth + speed / 4 + random.normal(0, 0.1),
                "Comments": "redone" * (order < 9),
            }
        )
    return rows


@pytest.mark.parametrize("scatter", [0, 0.01])
def test_a_minitab_design_gives_its_factors_and_its_replicates_near_ones_too(scatter):
    found = proposed(designed(scatter))
    assert [(own.name, own.kind, own.unit) for own in found.process.inputs] == [
        ("Material type", "category", None),
        ("Depth", "number", "mm"),
        ("Speed", "number", "mm/s"),
        ("Thickness", "number", "mm"),
    ]
    assert [(own.name, own.unit, own.column) for own in found.process.outputs] == [("Strength", "kN", "Strength (kN)")]
    assert names(found, "unused") == ["StdOrder", "RunOrder", "PtType", "Blocks", "Comments"]
    assert (found.process.group_by, found.groups) == (["Material type", "Depth", "Speed"], 12)
    assert any("same in every row: Thickness" in warning for warning in found.warnings) == (not scatter)
    depth = found.columns[5]
    assert (depth.min, depth.max, depth.distinct, depth.samples) == (1, 1.8, 3, ["1", "1", "1.4", "1.4", "1.8"])


def test_a_space_filling_design_has_no_replicates_and_its_results_follow_from_its_settings():
    rows = [dict(zip(("material", "a", "b", "c", "d"), row.values(), strict=True)) for row in plate.rows()]
    found = proposed([{"case": 100 + 3 * at, **row, "a+b": row["a"] + row["b"]} for at, row in enumerate(rows)])
    assert (names(found, "input"), names(found, "output")) == (["material", "a", "b"], ["c", "d"])
    assert (found.process.group_by, names(found, "unused")) == ([], ["case", "a+b"])


def test_another_result_never_becomes_an_input_unless_it_is_chosen():
    found = proposed(plate.rows(), outputs=["FORCE"])
    assert (names(found, "input"), names(found, "unused")) == (["material", "depth", "width"], ["interlock"])
    assert "further results: interlock" in found.warnings[0]
    assert names(proposed(plate.rows(), outputs=["force"], inputs=["interlock"]), "input") == ["interlock"]
    first = [{"force": row["force"], "depth": row["depth"], "width": row["width"]} for row in plate.rows()]
    assert names(proposed(first, outputs=["force"]), "input") == ["depth", "width"]


def test_a_stacks_name_groups_its_rows_and_good_labels_are_known():
    rows = [
        {"Stack no.": at // 10, **row, "Rating": "Good" if row["depth"] > 1.4 else "Cracked", "failed": at == 7}
        for at, row in enumerate(plate.rows())
    ]
    found = proposed(rows)
    assert (found.process.group_by, found.groups, names(found, "failed")) == (["Stack no."], 12, ["failed"])
    assert (found.process.outputs[-1].kind, found.process.outputs[-1].ok) == ("class", ["Good"])


def test_markers_are_proposed_and_said_but_a_bound_in_a_cell_is_left_to_the_engineer():
    rows = plate.rows()
    rows[3]["force"], rows[5]["width"] = -99, "broken"
    found = proposed(rows)
    assert (found.process.missing, len(found.warnings)) == (["-99", "broken"], 2)
    rows[6]["interlock"] = "<0.1"
    assert "would be refused. Row 8, column 'interlock': '<0.1'" in proposed(rows).warnings[0]


def test_a_marker_that_is_a_value_elsewhere_is_only_pointed_out():
    rows = [row | {"depth": 40.0 * at - 299} for at, row in enumerate(plate.rows(30))]
    rows[3]["force"] = -99
    found = proposed(rows, inputs=["depth", "width"], outputs=["force"])
    assert found.process.missing == []
    assert "'force' is -99 in row 5" in found.warnings[0]


def test_the_largest_sheet_is_read_below_its_title_and_the_others_are_named():
    rows = [list(row.values()) for row in plate.rows(20)]
    header = list(plate.rows(1)[0])
    data = workbook(Cover=[["Report"]], Old=[header, *rows[:6]], Runs=[["Operator", "A"], [], header, *rows])
    found = inspect(data, InspectOptions())
    assert (found.sheet, found.sheets, found.header_row, found.rows) == ("Runs", ["Runs", "Old"], 3, 20)
    assert inspect(data, InspectOptions(sheet="Old")).rows == 6


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("1 2 3\n4 5 6\n", {}, "no header is above it"),
        ("a\n1\n2\n", {}, "no table with two columns"),
        ("depth,force\n1,2\n", {"outputs": ["forse"]}, "no column 'forse'. Is it 'force'"),
        ("a,b\n1,2\n", {"outputs": ["b"], "inputs": ["b"]}, "'b' cannot be an input"),
        ("a,b,b\n1,2,3\n", {"outputs": ["b"]}, "same header"),
        ("id,b\n1,2\n2,5\n", {}, "No column looks like an input.*'id': It looks like an id"),
    ],
)
def test_what_gives_no_process_is_refused_with_the_cause(table, options, message):
    with pytest.raises(InvalidInput, match=message):
        inspect(table.encode(), InspectOptions(**options))
