"""ANFIS beside the other methods on time series: Mackey-Glass, the gas furnace and the synthetic welder."""

import numpy as np
import orjson

from benchmarks.public_data import headerless, public_path
from jointwise.contract.datasets import FileOptions
from jointwise.contract.process import ProcessSpec
from jointwise.core.metrics import rmse
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.examples.welding import WELDING, weld
from jointwise.files.reader import read_file, read_json
from jointwise.files.table import Table
from jointwise.files.variables import interpret

FURNACE = ProcessSpec.model_validate(
    {
        "inputs": [{"name": "CO2_1", "column": "CO2", "lag": 1}, {"name": "gas_4", "column": "InputGasRate", "lag": 4}],
        "outputs": [{"name": "CO2"}],
    }
)


def lagged(table: Table, spec: ProcessSpec) -> Runs:
    rows = interpret(table, spec)
    points = Points.from_columns({variable.name: rows.numbers[variable.name] for variable in spec.inputs})
    runs = Runs(points, {"y": rows.numbers[spec.outputs[0].name]}, np.zeros(len(points), bool), in_time=True)
    return runs.take(np.array(rows.statuses) == "ok")


def mackey_glass(suffix: str) -> Runs:
    table = headerless(f"mackey-glass/jang-example4-data.{suffix}")
    return Runs(table.points, table.outputs, np.zeros(len(table.points), bool), in_time=True)


def compare(title: str, earlier: Runs, later: Runs) -> None:
    print(f"\n{title}")
    truth = later.outputs["y"]
    for method in ("linear", "anfis", "auto"):
        output = train(earlier, Recipe(method)).model.check(later.points, {}).outputs["y"]
        errors = output.estimate.value - truth
        print(
            f"  {method:7} RMSE / deviation {rmse(errors) / truth.std():.4f}   RMSE {rmse(errors):.4f}   "
            f"mean {np.abs(errors).mean():.4f}   largest {np.abs(errors).max():.4f}   "
            f"coverage {np.mean((output.lower <= truth) & (truth <= output.upper)):.0%}"
        )


def main() -> None:
    compare("Mackey-Glass: Jang's training file, then his checking file", mackey_glass("trn"), mackey_glass("chk"))
    furnace = lagged(
        read_file(public_path("gas-furnace/gas-furnace.csv").read_bytes(), FURNACE, FileOptions()), FURNACE
    )
    first = np.arange(len(furnace)) < 200
    compare("Gas furnace: the first 200 samples, then the last 92", furnace.take(first), furnace.take(~first))
    welds = (WELDING.tables()["simulation"], weld(1000, 99))
    compare(
        "Synthetic welder: the example, then a new weld",
        *(lagged(read_json(orjson.dumps({"rows": rows})), WELDING.spec) for rows in welds),
    )


if __name__ == "__main__":
    main()
