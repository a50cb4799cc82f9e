"""The closed-form dropout uncertainty against sampled passes, on clinching."""

import timeit
from dataclasses import replace

import numpy as np

from benchmarks.public_data import CLINCHING_MAIN_OUTPUTS, clinching
from jointwise.core.points import Points
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.protocol import Fitting, Sample


def seconds(model: Neural, points: Points) -> float:
    return float(np.median(timeit.repeat(lambda: model.predict(points), number=1, repeat=31)))


def main() -> None:
    table = clinching()
    held = np.arange(len(table.points)) % 5 == 0
    fresh = table.points.take(held)
    for name in CLINCHING_MAIN_OUTPUTS:
        sample = Sample(table.points, table.outputs[name], table.points.setting_ids())
        closed = Neural.fit(sample.take(~held), Fitting())
        # A seed for each row, so that one draw of masks cannot decide the median.
        sampled = [
            replace(closed, passes=20_000, seed=row).predict(fresh.take(slice(row, row + 1)))
            for row in range(len(fresh))
        ]
        error = np.abs(closed.predict(fresh).uncertainty / np.concatenate([each.uncertainty for each in sampled]) - 1)
        paper, one = replace(closed, passes=2000), fresh.take(slice(1))
        print(
            f"{name}: σ within {np.median(error):.1%} (median) of 20,000 passes; "
            f"{seconds(closed, one) * 1e3:.3f} ms for one row, "
            f"{seconds(paper, one) / seconds(closed, one):.0f}× quicker than "
            f"2,000 passes, and {seconds(paper, fresh) / seconds(closed, fresh):.0f}× for {len(fresh)} rows"
        )


if __name__ == "__main__":
    main()
