"""How soon drift is flagged and how often falsely: on real clinching residuals, and on a synthetic repeating line."""

from collections.abc import Callable, Iterable
from itertools import count, repeat

import numpy as np

from benchmarks.held_out import folds_of
from benchmarks.public_data import CLINCHING_MAIN_OUTPUTS, clinching
from jointwise.core.adaptation.drift import CLIP, SLACK, Baseline, Cusum, threshold
from jointwise.core.arrays import Floats
from jointwise.core.runs import Runs
from jointwise.core.training.recipe import Recipe

TRIALS = 500
BUSY_DAY = 50 * 86_400
OUTPUTS = 3
WARM_UP = 200
random = np.random.default_rng(0)
# From a number of observations and a shift in residual deviations, to standardised residuals.
Line = Callable[[int, float], Floats]


def alerts(residuals: Floats, baselines: Iterable[Baseline], height: float) -> list[int]:
    sums, raised = Cusum(), []
    for index, residual, baseline in zip(count(1), residuals.tolist(), baselines):
        sums.add(baseline.departure(residual), index)
        if sums.height > height:
            sums = Cusum()
            raised.append(index)
    return raised


def alerts_in_a_busy_day(line: Line, repeats: bool, height: float) -> int:
    """The same sums by Lindley's recursion, since a loop over millions of observations would take too long."""
    residuals, baseline = line(BUSY_DAY, 0), Baseline()
    for residual in residuals[:WARM_UP] if repeats else ():
        baseline.departure(residual)
    departures = baseline.departure(residuals) if repeats else residuals
    raised = 0
    for side in (1, -1):
        walk = np.cumsum(side * departures.clip(-CLIP, CLIP) - SLACK)
        sums = walk - np.minimum.accumulate(np.minimum(walk, 0))
        raised += len(np.unique(np.cumsum(sums == 0)[sums > height]))
    return raised


def measure(title: str, line: Line, repeats: bool) -> None:
    def watched(residuals: Floats, height: float) -> list[int]:
        return alerts(residuals, repeat(Baseline()) if repeats else iter(Baseline, None), height)

    def delays(height: float) -> Floats:
        shifted = (np.append(line(WARM_UP, 0), line(300, random.choice([-1, 1]))) for _ in range(TRIALS))
        return np.array(
            [next((at - WARM_UP for at in watched(own, height) if at > WARM_UP), np.inf) for own in shifted]
        )

    usual, busy = threshold(2000, OUTPUTS), threshold(BUSY_DAY, OUTPUTS)
    false = np.mean([len(watched(line(2000, 0), usual)) for _ in range(TRIALS)])
    daily = OUTPUTS * np.mean([alerts_in_a_busy_day(line, repeats, busy) for _ in range(40)])
    soon, later = delays(usual), delays(busy)
    print(
        f"{title}: {np.mean(soon <= 50):.0%} flagged within 50 (median {np.median(soon):.0f}), "
        f"{false:.2f} false in 2,000; "
        f"at 50 a second {daily:.2f} false a day for {OUTPUTS} such outputs, median delay {np.median(later):.0f}",
        flush=True,
    )


def main() -> None:
    table = clinching().only(CLINCHING_MAIN_OUTPUTS)
    folds = list(folds_of(Runs.passing(table.points, table.outputs), Recipe(), 5))
    for name in table.outputs:
        errors = np.concatenate([f.fresh.outputs[name] - f.check.outputs[name].estimate.value for f in folds])
        deviations = np.concatenate([fold.check.outputs[name].deviation for fold in folds])

        def real(size: int, shift: float, errors: Floats = errors, deviations: Floats = deviations) -> Floats:
            rows = random.integers(len(errors), size=size)
            return (errors[rows] + shift * errors.std()) / deviations[rows]

        measure(f"Clinching {name}", real, repeats=False)
    measure("One setting, biased by 2 deviations", lambda size, shift: random.normal(2 + shift, 1, size), repeats=True)


if __name__ == "__main__":
    main()
