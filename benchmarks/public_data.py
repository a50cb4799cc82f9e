"""The public tables, read from the folder in JOINTWISE_PUBLIC_DATA without the product's own reader."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openpyxl

from jointwise.core.arrays import Floats, Ints, Labels
from jointwise.core.points import Points

CLINCHING_FILE = "clinching/TrainDatabase_712.xlsx"
SHEAR_CUTTING_FILE = "shear-cutting/Schnittflaechendaten.csv"
CLINCHING_CATEGORIES = ["Material_type_top_sheet", "Material_type_bottom_sheet"]
CLINCHING_NUMBERS = [
    "Tensile_strength_top_sheet",
    "Tensile_strength_bottom_sheet",
    "Thickness_top_sheet",
    "Thickness_bottom_sheet",
    "Die_depth",
    "Die_angel_wall_β",
    "Die_angle_anvil_δ",
    "Die_anvil",
    "Punch_angle_side_α",
    "Punch_diameter",
    "Bottom_thickness",
]
CLINCHING_MAIN_OUTPUTS = ["Interlock", "Neck_thickness", "Joining_force"]


@dataclass(frozen=True)
class PublicTable:
    points: Points
    outputs: dict[str, Floats]

    def only(self, names: list[str]) -> "PublicTable":
        return PublicTable(self.points, {name: self.outputs[name] for name in names})


def public_path(name: str) -> Path:
    if "JOINTWISE_PUBLIC_DATA" not in os.environ:
        raise SystemExit("Set JOINTWISE_PUBLIC_DATA to the folder described in docs/benchmarks.md.")
    return Path(os.environ["JOINTWISE_PUBLIC_DATA"]) / name


def _columns(name: str) -> dict[str, tuple[object, ...]]:
    if name.endswith(".xlsx"):
        header, *rows = openpyxl.load_workbook(public_path(name), data_only=True).worksheets[0].values
    else:
        header, *rows = csv.reader(public_path(name).read_text("utf-8-sig").splitlines())
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def _table(name: str, categories: list[str], numbers: list[str], outputs: list[str]) -> PublicTable:
    columns = _columns(name)
    values = {key: np.array([np.nan if c == "" else float(c) for c in columns[key]]) for key in numbers + outputs}
    inputs = {key: np.array(columns[key], str) for key in categories} | {key: values[key] for key in numbers}
    return PublicTable(Points.from_columns(inputs), {key: values[key] for key in outputs})


def clinching() -> PublicTable:
    others = [
        "Min_bottom_thickness_top_sheet",
        "Min_bottom_thickness_bottom_sheet",
        "Max_top_tensile_force_TT",
        "Max_shear_tensile_force_ST",
    ]
    return _table(CLINCHING_FILE, CLINCHING_CATEGORIES, CLINCHING_NUMBERS, CLINCHING_MAIN_OUTPUTS + others)


def clinching_stacks(points: Points) -> Ints:
    """Both materials, both thicknesses and the ratio of the strengths identify a sheet stack."""
    top_strength, bottom_strength, top, bottom = points.numbers[:, :4].T
    identity = [points.categories.astype(float), top, bottom, (top_strength / bottom_strength).round(4)]
    return np.unique(np.column_stack(identity), axis=0, return_inverse=True)[1]


def shear_cutting() -> PublicTable:
    inputs = ["s", "u", "SB", "SW", "SR"]
    return _table(SHEAR_CUTTING_FILE, ["WS"], inputs, ["KEA", "GSA", "BFA", "Grat"])


def shear_cutting_by_descriptors() -> tuple[PublicTable, Labels]:
    """With four numbers in place of the material's name, which is given beside."""
    named = shear_cutting()
    inputs = ["Ag", "A80", "Rp0.2", "Rm", *named.points.number_names]
    return _table(SHEAR_CUTTING_FILE, [], inputs, list(named.outputs)), named.points.labels_of("WS")


def laser_welding() -> PublicTable:
    name = "laser-welding/data.csv"
    return _table(name, [], list(_columns(name))[1:7], ["weld depth copper (µm)"])


def clinching_process() -> dict[str, object]:
    """The process that an engineer would define for the clinching file."""
    return {
        "inputs": [
            *({"name": name, "kind": "category"} for name in CLINCHING_CATEGORIES),
            *({"name": name} for name in CLINCHING_NUMBERS),
        ],
        "outputs": [
            {"name": "Interlock", "unit": "mm", "limits": {"min": 0.1}, "valid": {"min": 0.05}},
            {"name": "Neck_thickness", "unit": "mm", "limits": {"min": 0.2}},
            {"name": "Joining_force", "unit": "kN"},
        ],
    }


def request_inputs(points: Points, row: int) -> dict[str, float | str]:
    names = points.category_names + points.number_names
    return dict(zip(names, points.categories[row].tolist() + points.numbers[row].tolist(), strict=True))


def spot_welding() -> tuple[Points, Labels, Ints]:
    """The three files together, each weld's category, and its setting: the measured thicknesses only scatter."""
    files = [_columns(f"spot-welding/{part}_data.csv") for part in ("train", "development", "test")]
    inputs = ["Pressure (PSI)", "Welding Time (ms)", "Angle (Deg)", "Thickness A (mm)", "Thickness B (mm)"]
    points = Points.from_columns(
        {name: np.concatenate([np.array(own[name], float) for own in files]) for name in inputs}
    )
    settings = np.unique(points.numbers[:, :3], axis=0, return_inverse=True)[1]
    return points, np.concatenate([np.array(own["Category"], str) for own in files]), settings


def indentation(file: str = "FEM_70deg") -> PublicTable:
    name = f"indentation/{file}.csv"
    _, *headers = _columns(name)
    return _table(name, [], headers[:3], headers[3:])


def headerless(name: str) -> PublicTable:
    """Numbers apart by white space, the output last."""
    *inputs, output = np.loadtxt(public_path(name)).T
    return PublicTable(Points.from_columns({f"x{index}": x for index, x in enumerate(inputs)}), {"y": output})


def dropout_benchmark(name: str) -> PublicTable:
    return headerless(f"dropout-benchmark/{name}/data.txt")
