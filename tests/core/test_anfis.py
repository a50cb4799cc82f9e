import numpy as np
import pytest
from scipy.optimize import approx_fprime

from benchmarks.public_data import headerless
from jointwise.contract.training import TrainingOptions
from jointwise.core.folds import stretches
from jointwise.core.surrogates.anfis import Anfis
from jointwise.core.surrogates.bells import Bells
from jointwise.core.surrogates.protocol import Fitting, Sample
from tests.core.shapes import noise, points, sample, uniform

X = uniform(200, 2)


def test_the_bells_jacobian_matches_numerical_derivatives():
    shape, consequents = Bells.spread_over(X, 3).shape + noise((3, 2, 3), 0.1), noise((6, 9), 1)

    def output(flat):
        return np.sum(Bells(flat.reshape(shape.shape)).shares(X[:6]) * consequents, axis=1)

    jacobian = Bells(shape).jacobian(X[:6], Bells(shape).shares(X[:6]), consequents)
    np.testing.assert_allclose(jacobian, approx_fprime(shape.ravel(), output), atol=1e-4)


def test_the_rules_on_the_card_are_the_whole_model():
    model = Anfis.fit(sample(10 * X, np.sin(4 * X[:, 0]) * X[:, 1]), Fitting(TrainingOptions(bells=3)))
    rules, asked = model.describe()["rules"], {"x0": 3.0, "x1": 8.0}
    strengths = [
        np.prod(
            [
                1 / (1 + abs((asked[name] - bell["c"]) / bell["a"]) ** (2 * bell["b"]))
                for name, bell in rule["if"].items()
            ]
        )
        for rule in rules
    ]
    planes = [rule["then"]["intercept"] + sum(rule["then"]["slopes"][n] * asked[n] for n in asked) for rule in rules]
    value = model.value(points([[3.0, 8.0]]))[0]
    assert len(rules) == 9
    assert value == pytest.approx(np.average(planes, weights=strengths))
    assert value == pytest.approx(np.sin(1.2) * 0.8, abs=0.005)


def test_time_series_folds_are_consecutive():
    assert stretches(np.array([7, 3, 3, 9, 1, 0, 5]), 3).tolist() == [0, 0, 0, 1, 1, 2, 2]


@pytest.mark.public_data
def test_it_matches_jangs_own_model_on_mackey_glass():
    known, later = (headerless(f"mackey-glass/jang-example4-data.{suffix}") for suffix in ("trn", "chk"))
    model = Anfis.fit(Sample(known.points, known.outputs["y"], np.arange(500)), Fitting())
    assert len(model.describe()["rules"]) == 16
    assert np.sqrt(np.mean((model.value(later.points) - later.outputs["y"]) ** 2)) <= 0.0072 * later.outputs["y"].std()
