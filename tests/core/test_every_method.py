"""The contract that every surrogate meets."""

import json

import numpy as np
import pytest

from jointwise.core.surrogates import METHODS, predictor_from_part
from jointwise.core.surrogates.gp import RobustProcess, TwoScaleProcess
from jointwise.core.surrogates.protocol import Fitting
from jointwise.store import parts
from tests.core.shapes import noise, points, sample, uniform
from tests.store.databases import stored_and_loaded

X = uniform(80, 3)
MATERIAL = np.array(["a", "b", "c"])[np.arange(80) % 3]
FRESH = uniform(30, 3, seed=1)


def formula(x, material):
    return 2 * x[:, 0] - x[:, 1] + 0.3 * x[:, 2] ** 2 + 0.5 * (material == "b")


@pytest.fixture(scope="module", params=[*METHODS.values(), RobustProcess, TwoScaleProcess])
def method(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(method):
    return method.fit(sample(X, formula(X, MATERIAL) + noise(80, 0.01), material=MATERIAL), Fitting())


def test_it_learns_a_formula_in_the_users_units(fitted):
    estimate = fitted.predict(points(FRESH, material=MATERIAL[:30]))
    assert np.sqrt(np.mean((estimate.value - formula(FRESH, MATERIAL[:30])) ** 2)) < 0.08
    assert (estimate.uncertainty > 0).all()


def test_it_answers_the_same_after_being_stored(fitted, tmp_path):
    asked = points(FRESH, material=MATERIAL[:30])
    loaded = predictor_from_part(stored_and_loaded(fitted.to_part(), tmp_path))
    np.testing.assert_allclose(loaded.predict(asked)[:2], fitted.predict(asked)[:2], rtol=1e-9)
    assert json.loads(json.dumps(loaded.describe(), allow_nan=False)) == json.loads(json.dumps(fitted.describe()))
    assert all(blob.startswith(b"\x93NUMPY") for blob in parts.flatten(fitted.to_part())[1])


def test_a_row_alone_gets_its_answer_in_a_batch(fitted):
    asked = points(FRESH, material=MATERIAL[:30])
    alone = np.hstack([fitted.predict(asked.take(slice(row, row + 1)))[:2] for row in range(30)])
    np.testing.assert_allclose(alone, fitted.predict(asked)[:2], atol=1e-5)


def test_other_units_give_the_same_predictions(method, fitted):
    scale, offset = np.array([210_000, 1e-3, 1]), np.array([0, 0, 273.15])
    y = 1000 * (formula(X, MATERIAL) + noise(80, 0.01))
    converted = method.fit(sample(X * scale + offset, y, material=MATERIAL), Fitting())
    np.testing.assert_allclose(
        converted.predict(points(FRESH * scale + offset, material=MATERIAL[:30])).value / 1000,
        fitted.predict(points(FRESH, material=MATERIAL[:30])).value,
        atol=1e-4,
    )


@pytest.mark.parametrize("far", [1e6, -1e6, 1e300, -1.7e308])
def test_a_far_request_gets_finite_numbers(fitted, far):
    assert np.isfinite(fitted.predict(points([[far, 0.5, -far]], material=["a"]))[:2]).all()


def test_a_constant_output_is_predicted_exactly(method):
    estimate = method.fit(sample(X, np.full(80, 1.2)), Fitting()).predict(points(FRESH))
    assert (estimate.value == 1.2).all()
    assert (estimate.uncertainty == 0).all()


@pytest.mark.parametrize(
    "x",
    [[[1], [1], [2]], uniform(3, 10), [[1.2, 1], [1.2, 2], [1.2, 3]], [[1.2]] * 3],
    ids=["replicates", "more inputs than rows", "a constant input", "nothing varies"],
)
def test_a_degenerate_table_gives_a_sane_fit(method, x):
    if method.kind == "anfis":
        x = np.array(x)[:, :2]
    estimate = method.fit(sample(x, [0.40, 0.48, 0.60]), Fitting()).predict(points(x))
    assert ((estimate.value > 0.35) & (estimate.value < 0.65)).all()
    assert np.isfinite(estimate.uncertainty).all()
