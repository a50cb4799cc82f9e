"""How often the domain check says `outside`, where it should and where it should not."""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.stats import qmc

from benchmarks.public_data import clinching, laser_welding, shear_cutting
from jointwise.core.arrays import Floats, Mask
from jointwise.core.folds import assign_folds, splits
from jointwise.core.points import Points
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.region import OUTSIDE

SEEDS = range(10)
random = np.random.default_rng(0)


def as_points(x: Floats, labels: int = 1) -> Points:
    columns = {f"x{index}": column for index, column in enumerate(x.T)}
    return Points.from_columns({**columns, "material": (np.arange(len(x)) % labels).astype(str)})


def outside(trained: Points, asked: Points) -> float:
    return float(np.mean(Domain.fit(trained).check(asked).status == OUTSIDE))


def hypercube(count: int, inputs: int, seed: int) -> Floats:
    return qmc.LatinHypercube(inputs, rng=seed).random(count)


def show(label: str, shares: list[float]) -> None:
    print(f"  {label:52} mean {np.mean(shares):6.1%}   range {min(shares):6.1%} to {max(shares):6.1%}")


def fresh_points() -> None:
    print("Fresh points (at most 3% outside)")
    for count, inputs, labels in [
        (30, 2, 1),
        (100, 1, 1),
        (100, 2, 1),
        (200, 3, 1),
        (60, 5, 1),
        (170, 11, 1),
        (500, 50, 1),
        (200, 6, 2),
        (200, 6, 9),
    ]:
        fresh = as_points(random.random((2000, inputs)), labels)
        shares = [outside(as_points(hypercube(count, inputs, seed), labels), fresh) for seed in SEEDS]
        show(f"hypercube, {count} runs, {inputs} inputs, {labels} materials", shares)
    for inputs in (2, 11):
        normal = [as_points(random.normal(size=(2300, inputs))) for _ in SEEDS]
        show(
            f"normal scatter, 300 runs, {inputs} inputs",
            [outside(p.take(slice(300)), p.take(slice(300, None))) for p in normal],
        )
    for name, table in [("clinching", clinching()), ("shear-cutting", shear_cutting())]:
        points = table.points
        shares = [
            float(
                np.mean(
                    [
                        outside(points.take(a), points.take(b))
                        for a, b in splits(assign_folds(points.setting_ids(), 5, seed))
                    ]
                )
            )
            for seed in range(3)
        ]
        show(f"{name}, 5-fold", shares)


def between_levels() -> None:
    print("Between a factorial's levels (at most 3% outside)")
    for levels, inputs in [(2, 2), (2, 4), (2, 8), (3, 2), (3, 3), (3, 5), (5, 3), (9, 2)]:
        design = np.array(list(product(np.linspace(0, 1, levels), repeat=inputs)))
        show(
            f"{levels} levels, {inputs} inputs",
            [outside(as_points(design), as_points(random.random((2000, inputs))))],
        )
    for name, table in [("shear-cutting", shear_cutting()), ("laser-welding", laser_welding())]:
        known = table.points
        low, high = known.numbers.min(axis=0), known.numbers.max(axis=0)
        between = random.uniform(low, high, known.numbers.shape)
        show(
            name,
            [outside(known, Points(known.number_names, between, known.category_names, known.categories))],
        )


def beyond_a_range() -> None:
    print("Half a range beyond one input (all outside)")
    for inputs in (2, 11, 50):
        asked = random.random((1000, inputs))
        asked[np.arange(1000), random.integers(inputs, size=1000)] = random.choice([-0.5, 1.5], 1000)
        show(f"{inputs} inputs", [outside(as_points(hypercube(300, inputs, 0)), as_points(asked))])


def in_a_hole(label: str, empty: Callable[[Floats], Mask], deep: Callable[[Floats], Mask]) -> None:
    print(f"{label} (at least 90% outside)")
    for count, inputs in [(100, 2), (100, 6), (170, 11), (300, 11), (500, 50)]:
        asked = random.random((5000, inputs))
        designs = [hypercube(3 * count, inputs, seed) for seed in SEEDS]
        shares = [outside(as_points(x[~empty(x)][:count]), as_points(asked[deep(asked)])) for x in designs]
        show(f"{count} runs, {inputs} inputs", shares)


def main() -> None:
    fresh_points()
    between_levels()
    beyond_a_range()
    in_a_hole(
        "The middle 40% of an empty half-range band",
        lambda x: abs(x[:, 0] - 0.5) < 0.25,
        lambda x: abs(x[:, 0] - 0.5) < 0.1,
    )
    in_a_hole(
        "The outer quarter of an empty quadrant",
        lambda x: x[:, :2].min(axis=1) > 0.5,
        lambda x: x[:, :2].min(axis=1) > 0.75,
    )
    points = clinching().points
    aluminium = points.take(points.categories[:, 0] == "2")
    aluminium.numbers[:, 0] = 600
    print(f"Clinching's aluminium top sheets at 600 MPa: {outside(points, aluminium):.0%} outside")


if __name__ == "__main__":
    main()
