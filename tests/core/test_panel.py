import numpy as np
import pytest

from jointwise.contract.training import TrainingOptions
from jointwise.core.points import Points
from jointwise.core.surrogates.blend import Blend
from jointwise.core.surrogates.fuzzy import Fuzzy
from jointwise.core.surrogates.gp import GaussianProcess, RobustProcess, TwoScaleProcess
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.panel import Panel
from jointwise.core.surrogates.protocol import Fitting, Sample

X = np.random.default_rng(0).uniform(1, 2, (140, 2))
POINTS = Points.from_columns({"a": X[:, 0], "b": X[:, 1], "kind": np.array(["p", "q"] * 70)})
OUTPUTS = [np.exp(2 * X[:, 0]), 1e4 * np.sin(3 * X[:, 1]), X[:, 0] / X[:, 1]]


def fitted(method, values, rows=40):
    sample = Sample(POINTS, values, np.arange(len(X))).take(np.arange(rows))
    return method.fit(sample, Fitting(TrainingOptions(epochs=20, hidden=[16, 8, 4])))


@pytest.fixture(scope="module")
def predictors():
    methods = GaussianProcess, RobustProcess, TwoScaleProcess, Neural, Fuzzy
    alone = [fitted(method, values) for method in methods for values in OUTPUTS]
    blends = [
        Blend({"guide": alone[3 + i], "trend": alone[6 + i], "net": alone[9 + i]}, np.array([0.2, 0.3, 0.5]))
        for i in range(3)
    ]
    return [*alone, *blends, fitted(Neural, OUTPUTS[0], rows=30), fitted(GaussianProcess, OUTPUTS[0], rows=30)]


@pytest.mark.parametrize("rows", [1, 5, 48])
def test_predictors_asked_together_about_few_rows_answer_as_each_does_alone_about_many(predictors, rows):
    together = Panel(predictors).predict(POINTS.take(slice(-rows, None)))
    for predictor, estimate in zip(predictors, together, strict=True):
        alone = predictor.predict(POINTS)
        np.testing.assert_allclose(estimate.value, alone.value[-rows:], atol=1e-5 * alone.value.std())
        np.testing.assert_allclose(estimate.uncertainty, alone.uncertainty[-rows:], atol=1e-5 * alone.value.std())
