import numpy as np
import pytest
from scipy.stats import linregress
from sklearn.linear_model import Ridge as PeerRidge

from jointwise.contract.training import TrainingOptions
from jointwise.core.surrogates.fuzzy import Fuzzy
from jointwise.core.surrogates.fuzzy_classes import PatternClasses
from jointwise.core.surrogates.linear import Linear
from jointwise.core.surrogates.protocol import Fitting
from jointwise.core.surrogates.ridge import Ridge
from tests.core.shapes import noise, points, sample, uniform

X, FRESH = uniform(300, 2), uniform(100, 2, seed=1)


def folded(x):
    return np.abs(x[:, 0] - 0.5) + 0.2 * x[:, 1]


def fuzzy(**options):
    return Fuzzy.fit(sample(X, folded(X)), Fitting(TrainingOptions(**options)))


def test_ridge_agrees_with_scikit_learn():
    y = noise(300, 1)
    np.testing.assert_allclose(Ridge.fit(X, y, 0.3).weights, PeerRidge(0.3, fit_intercept=False).fit(X, y).coef_)


def test_linear_gives_the_least_squares_line_and_its_standard_error():
    y = 3 + 2 * X[:, 0] + noise(300, 0.1)
    model, peer = Linear.fit(sample(X[:, :1], y), Fitting()), linregress(X[:, 0], y)
    assert model.describe()["slopes"]["x0"] == pytest.approx(peer.slope, rel=1e-3)
    assert model.describe()["intercept"] == pytest.approx(peer.intercept, rel=1e-3)
    assert model.predict(points([[0.0]])).uncertainty[0] == pytest.approx(peer.intercept_stderr, rel=1e-2)


def test_membership_is_one_at_the_centre_and_b_at_either_border():
    classes = PatternClasses(np.array([[1.0]]), left=np.array([[0.5]]), right=np.array([[2.0]]), b=0.3, d=3)
    np.testing.assert_allclose(classes.membership(np.array([[1.0], [0.5], [3.0]]))[:, 0], [1, 0.3, 0.3])


def test_membership_in_two_inputs_averages_their_terms():
    classes = PatternClasses(np.zeros((1, 2)), np.ones((1, 2)), np.ones((1, 2)), b=0.2, d=2)
    # (1/0.2 - 1) × (0.5² + 2²) / 2 = 8.5
    assert classes.membership(np.array([[0.5, -2.0]]))[0, 0] == pytest.approx(1 / 9.5)


@pytest.mark.parametrize("options", [{}, {"asymmetric": True}, {"separate_fits": True}, {"b": 0.1, "d": 2}])
def test_fuzzy_follows_a_fold_that_a_plane_cannot(options):
    def error(model):
        return np.std(model.predict(points(FRESH)).value - folded(FRESH))

    assert error(fuzzy(**options)) < 0.3 * error(Linear.fit(sample(X, folded(X)), Fitting()))


def test_the_rules_on_the_card_are_the_whole_model():
    model = fuzzy(classes=4, asymmetric=True)
    rules, asked = model.describe()["rules"], {"x0": 0.3, "x1": 0.8}
    memberships, planes = [], []
    for rule in rules:
        terms = []
        for name, value in asked.items():
            shape = rule["if"][name]
            border = shape["from"] if value < shape["centre"] else shape["to"]
            terms.append((1 / 0.3 - 1) * ((value - shape["centre"]) / (border - shape["centre"])) ** 3)
        memberships.append(1 / (1 + np.mean(terms)))
        planes.append(rule["then"]["intercept"] + sum(rule["then"]["slopes"][name] * asked[name] for name in asked))
    estimate = model.predict(points([list(asked.values())]))
    assert len(rules) == 4
    assert estimate.value[0] == pytest.approx(np.average(planes, weights=memberships))
    assert estimate.membership[0] == pytest.approx(max(memberships))


def test_no_class_is_made_of_fewer_than_three_rows():
    assert len(Fuzzy.fit(sample(X[:10], folded(X[:10])), Fitting(TrainingOptions(classes=25))).classes) <= 3
