"""A fully connected GELU network with dropout, trained by Adam in float32."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jointwise.core.arrays import Floats

_TANH_LINEAR = (2 / np.pi) ** 0.5
_TANH_CUBIC = 0.044715 * _TANH_LINEAR
# In deviations of the output. Larger errors pull no harder, so a half-failed simulation bends the fit less.
HUBER_WIDTH = 0.5
_WARM_UP = 0.05
_MASK_POOL = 1 << 18


class Layer(NamedTuple):
    weights: Floats
    bias: Floats


def normal_cdf(z: Floats) -> Floats:
    """The tanh form of Hendrycks and Gimpel (2016): within 2e-4 of Φ, and many times quicker."""
    cdf: Floats = z * z
    cdf *= _TANH_CUBIC
    cdf += _TANH_LINEAR
    cdf *= z
    np.tanh(cdf, out=cdf)
    cdf *= 0.5
    cdf += 0.5
    return cdf


def dropout_mask(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> Floats:
    """0 for a dropped unit, and 1 / (1 - rate) for a kept one."""
    return (random.random(shape, dtype=np.float32) >= rate) * np.float32(1 / (1 - rate))


def forward(layers: Sequence[Layer], x: Floats, masks: Sequence[Floats]) -> Floats:
    for (weights, bias), mask in zip(layers[:-1], masks, strict=True):
        z = x @ weights + bias
        x = z * normal_cdf(z) * mask
    return (x @ layers[-1].weights + layers[-1].bias)[:, 0]


def backpropagate(
    layers: Sequence[Layer], x: Floats, target: Floats, masks: Sequence[Floats], gradients: Sequence[Layer]
) -> None:
    """Write the gradient of the mean Huber loss into `gradients`."""
    activations, slopes = [x], []
    for (weights, bias), mask in zip(layers[:-1], masks, strict=True):
        z = activations[-1] @ weights
        z += bias
        cdf = normal_cdf(z)
        gate = cdf * mask
        activations.append(z * gate)
        slopes.append(gate + activations[-1] * (1 - cdf) * (2 * _TANH_LINEAR + 6 * _TANH_CUBIC * z * z))
    error = activations[-1] @ layers[-1].weights + layers[-1].bias - target[:, None]
    error = error.clip(-HUBER_WIDTH, HUBER_WIDTH) / len(x)
    for index in reversed(range(len(layers))):
        np.matmul(activations[index].T, error, out=gradients[index].weights)
        error.sum(axis=0, out=gradients[index].bias)
        if index:
            error = error @ layers[index].weights.T
            error *= slopes[index - 1]


def _layers_in(flat: Floats, sizes: Sequence[int]) -> list[Layer]:
    """Layers as views of one vector, so that Adam updates them all in one pass."""
    layers, start = [], 0
    for fan_in, fan_out in pairwise(sizes):
        middle = start + fan_in * fan_out
        layers.append(Layer(flat[start:middle].reshape(fan_in, fan_out), flat[middle : middle + fan_out]))
        start = middle + fan_out
    return layers


def initial_layers(sizes: Sequence[int], random: np.random.Generator) -> list[Layer]:
    """Glorot's uniform weights."""
    return [
        Layer(random.uniform(-1, 1, shape) * (6 / sum(shape)) ** 0.5, np.zeros(shape[1])) for shape in pairwise(sizes)
    ]


def descend(
    start: Sequence[Layer],
    x: Floats,
    target: Floats,
    dropout: float,
    steps: int,
    peak_rate: float,
    random: np.random.Generator,
    pulse: Callable[[], None],
) -> Iterator[list[Layer]]:
    """The layers after each step. They are the same arrays every time, so copy what is to be kept."""
    x, target, batch = x.astype(np.float32), target.astype(np.float32), batch_size(len(x))
    sizes = [x.shape[1], *(len(bias) for _, bias in start)]
    hidden = sizes[1:-1]
    parameters = np.concatenate([array.ravel() for layer in start for array in layer], dtype=np.float32)
    gradient, first, second, scratch = np.zeros((4, len(parameters)), dtype=np.float32)
    layers, gradients = _layers_in(parameters, sizes), _layers_in(gradient, sizes)
    # Windows into one long mask are as good as fresh masks, which would cost a fifth of a step.
    pool = dropout_mask((_MASK_POOL + batch * max(hidden),), dropout, random)
    starts = random.integers(_MASK_POOL, size=(steps, len(hidden)))
    order = np.empty(0, dtype=np.intp)
    for step in range(steps):
        pulse()
        if len(order) < batch:
            order = np.concatenate([order, random.permutation(len(x))])
        rows, order = order[:batch], order[batch:]
        masks = [
            pool[start : start + len(rows) * units].reshape(-1, units)
            for start, units in zip(starts[step], hidden, strict=True)
        ]
        backpropagate(layers, x[rows], target[rows], masks, gradients)
        done = (step + 0.5) / steps
        rate = peak_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        _adam_step(parameters, gradient, first, second, scratch, step + 1, rate)
        yield layers


def batch_size(rows: int) -> int:
    return min(rows, max(32, min(rows // 32, 256)))


def copied(layers: Sequence[Layer]) -> list[Layer]:
    return [Layer(weights.copy(), bias.copy()) for weights, bias in layers]


def _adam_step(
    parameters: Floats,
    gradient: Floats,
    first: Floats,
    second: Floats,
    scratch: Floats,
    step: int,
    rate: float,
) -> None:
    """Kingma and Ba (2015), with both moments kept unscaled to save passes over the weights."""
    # The offset keeps dead units' moments from decaying into slow subnormal numbers.
    gradient += 1e-15
    first *= 0.9
    first += gradient
    second *= 0.999
    second += np.square(gradient, out=scratch)
    np.sqrt(second, out=scratch)
    scratch += 1e-6
    np.divide(first, scratch, out=scratch)
    scratch *= rate * 0.1 / (1 - 0.9**step) * ((1 - 0.999**step) / 0.001) ** 0.5
    parameters -= scratch
