from dataclasses import replace

import numpy as np
import pytest
from scipy.special import huber, ndtr

from jointwise.contract.training import TrainingOptions
from jointwise.core.surrogates import network
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.protocol import Fitting
from tests.core.shapes import points, sample, uniform

X = uniform(170, 6)
SAMPLE = sample(X, np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3])


def test_the_quick_normal_cdf_is_as_close_as_it_says():
    z = np.linspace(-8, 8, 1001)
    np.testing.assert_allclose(network.normal_cdf(z), ndtr(z), atol=2e-4)


def test_backpropagation_matches_numerical_gradients():
    random = np.random.default_rng(0)
    layers = [network.Layer(random.normal(size=s), random.normal(size=s[1])) for s in [(3, 5), (5, 4), (4, 1)]]
    gradients = [network.Layer(*map(np.zeros_like, layer)) for layer in layers]
    x, masks = random.normal(size=(7, 3)), [network.dropout_mask((7, units), 0.2, random) for units in (5, 4)]
    target = network.forward(layers, x, masks) + np.linspace(-1.2, 1, 7)
    network.backpropagate(layers, x, target, masks, gradients)
    for array, gradient in zip(sum(layers, ()), sum(gradients, ()), strict=True):
        for index in np.ndindex(array.shape):
            losses = []
            for step in (1e-6, -2e-6):
                array[index] += step
                losses.append(huber(network.HUBER_WIDTH, network.forward(layers, x, masks) - target).mean())
            array[index] += 1e-6
            assert gradient[index] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-6)


def test_the_closed_form_matches_sampled_passes():
    model, asked = Neural.fit(SAMPLE, Fitting()), points(uniform(20, 6, seed=1))
    closed, sampled = model.predict(asked), replace(model, passes=20_000).predict(asked)
    assert model.describe()["hidden"] == [256, 128, 65]
    assert np.median(np.abs(closed.uncertainty / sampled.uncertainty - 1)) < 0.03
    assert np.max(np.abs(closed.value - sampled.value) / sampled.uncertainty) < 0.15


def test_the_sampled_form_repeats_itself_alone_and_in_a_batch():
    model = Neural.fit(SAMPLE, Fitting(TrainingOptions(uncertainty="sampled", passes=100, epochs=5)))
    assert model.predict(points(X[3:4])).uncertainty[0] == model.predict(points(X[:5])).uncertainty[3]
    assert model.describe()["passes"] == 100
