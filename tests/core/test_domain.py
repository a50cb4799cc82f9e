from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from jointwise.core.trust.domain import STATUSES, Domain
from tests.core.shapes import points, uniform


def check(trained, asked):
    result = Domain.fit(trained).check(asked)
    return np.array(STATUSES)[result.status], [" ".join(result.reasons.get(row, [])) for row in range(len(asked))]


def test_distance_and_threshold_follow_the_definition_whatever_the_replicates():
    x, asked = uniform(60, 3), uniform(5, 3, seed=1)
    result = Domain.fit(points(np.vstack([x, x[:9], x[:9]]))).check(points(asked))
    x, asked = x / x.std(axis=0), asked / x.std(axis=0)
    np.testing.assert_allclose(result.distance, np.sort(cdist(asked, x))[:, :10].mean(axis=1))
    np.testing.assert_allclose(result.threshold, np.percentile(np.sort(cdist(x, x))[:, 1:11].mean(axis=1), 95))


@pytest.mark.parametrize("inputs", [1, 2, 6, 11])
def test_fresh_points_are_seldom_outside(inputs):
    statuses, _ = check(points(uniform(200, inputs)), points(uniform(2000, inputs, seed=1)))
    assert np.mean(statuses == "outside") <= 0.03


@pytest.mark.parametrize("levels", [[0, 1], [0, 0.1, 1], np.linspace(0, 1, 9)])
def test_the_space_between_a_factorials_levels_is_no_hole(levels):
    statuses, _ = check(points(list(product(levels, repeat=3))), points(uniform(1000, 3)))
    assert np.mean(statuses == "outside") <= 0.03


def test_one_input_among_fifty_is_named_when_it_leaves_its_range():
    asked = np.full((3, 50), 0.5)
    asked[1:, 17] = 1.05, 1.5
    statuses, reasons = check(points(uniform(200, 50)), points(asked))
    assert statuses.tolist() == ["inside", "edge", "outside"]
    assert reasons[2].startswith("x17 is 1.5; training saw 0.0")


@pytest.mark.parametrize(
    ("empty", "place", "named"),
    [
        (lambda x: abs(x[:, 0] - 0.5) < 0.25, [0.5, 0.5], "x0 = 0.5 lies in a gap"),
        (lambda x: x[:, :2].min(axis=1) > 0.5, [0.85, 0.85], "x0 = 0.85 with x1 = 0.85 lies in a gap"),
    ],
    ids=["band", "quadrant"],
)
def test_a_hole_is_found_among_many_inputs(empty, place, named):
    x = uniform(400, 11)
    statuses, reasons = check(points(x[~empty(x)]), points([place + [0.5] * 9]))
    assert statuses[0] == "outside"
    assert named in reasons[0]


def test_an_input_that_never_varied_allows_only_rounding():
    x = np.column_stack([uniform(50, 1), np.full(50, 1.2)])
    x[::2, 1] = 0.4 * 3
    statuses, reasons = check(points(x), points([[0.5, 1.2], [0.5, float(np.float32(1.2))], [0.5, 1.21]]))
    assert statuses.tolist() == ["inside", "inside", "outside"]
    assert "only saw 1.2" in reasons[2]


def test_ranges_and_combinations_are_taken_by_category():
    x = uniform(120, 2)
    x[:60, 0] *= 3
    trained = points(x, top=["steel"] * 60 + ["alu"] * 60, bottom=["steel"] * 60 + ["alu"] * 60)
    asked = points([[2, 0.5]] * 4, top=["steel", "alu", "steel", "wood"], bottom=["steel", "alu", "alu", "alu"])
    statuses, reasons = check(trained, asked)
    assert statuses.tolist() == ["inside", "outside", "outside", "outside"]
    assert "for top = alu with bottom = alu" in reasons[1]
    assert reasons[2] == "training never saw top = steel with bottom = alu"
    assert reasons[3] == "top is 'wood'; training saw only alu, steel"


def test_linked_inputs_may_lie_between_their_levels_but_not_apart():
    thickness = np.array([1, 1.5, 2])[np.arange(150) % 3]
    trained = points(np.column_stack([thickness, thickness, uniform(150, 1)]))
    statuses, reasons = check(trained, points([[1.25, 1.25, 0.5], [1.7, 1.75, 0.5], [1, 2, 0.5]]))
    assert statuses.tolist() == ["inside", "inside", "outside"]
    assert "x0, x1 only varied together" in reasons[2]


def test_a_wide_gap_between_clustered_levels_is_outside():
    trained = points(np.column_stack([np.array([1, 1.1, 1.2, 5, 5.1])[np.arange(150) % 5], uniform(150, 1)]))
    assert check(trained, points([[1.15, 0.5], [3, 0.5]]))[0].tolist() == ["inside", "outside"]
