"""The MC-dropout metamodel: one network for each output, whose spread under dropout is its uncertainty."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from typing import Any, ClassVar, Self

import numpy as np

from jointwise.core.arrays import Floats
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import Scaling
from jointwise.core.surrogates.dropout import DropoutNetwork
from jointwise.core.surrogates.network import Layer, batch_size, copied, descend, initial_layers
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate

_EPOCHS = 150
_STEP_RANGE = (600, 6000)
_RATE, _TUNING_RATE, _NUDGE_RATE = 2e-3, 5e-4, 5e-5
_TUNING_STEPS, _NUDGE_STEPS = 600, 100
_CHECK_EVERY, _PATIENCE = 10, 10


@dataclass(frozen=True)
class Neural(Surrogate):
    kind: ClassVar[str] = "neural"
    surer_of_own_rows: ClassVar[bool] = False
    cost: ClassVar[float] = 1.0

    scaling: Scaling
    network: DropoutNetwork
    # None serves the closed form.
    passes: int | None
    seed: int

    @classmethod
    def fit(cls, sample: Sample, fitting: Fitting) -> Self:
        options = fitting.options
        scaling, x, target = Scaling.fit(sample.points, sample.values)
        steps = ceil((options.epochs or _EPOCHS) * len(x) / batch_size(len(x)))
        if options.epochs is None:
            steps = int(np.clip(steps, *_STEP_RANGE))
        random = np.random.default_rng(fitting.seed)
        start = initial_layers([x.shape[1], *options.hidden, 1], random)
        *_, layers = descend(start, x, target, options.dropout, steps, _RATE, random, fitting.pulse)
        passes = options.passes if options.uncertainty == "sampled" else None
        return cls(scaling, DropoutNetwork(copied(layers), options.dropout), passes, fitting.seed)

    def tuned(self, sample: Sample, fitting: Fitting) -> Self:
        """All layers trained further on 60% of the rows, stopping when the other 40% gain no more."""
        x, target = self.scaling.apply(sample.points, sample.values)
        held = sample.folds(5, fitting.seed) % 2 == 1
        if not held.any():
            return self.nudged(sample, fitting)
        best, least, patience = self.network, np.inf, _PATIENCE
        for layers in islice(
            self._further(x[~held], target[~held], _TUNING_STEPS, _TUNING_RATE, fitting), 0, None, _CHECK_EVERY
        ):
            network = DropoutNetwork(copied(layers), self.network.rate)
            if (error := np.mean((network.closed_form(x[held])[0] - target[held]) ** 2)) < least:
                best, least, patience = network, error, _PATIENCE
            elif not (patience := patience - 1):
                break
        return replace(self, network=best)

    def nudged(self, sample: Sample, fitting: Fitting) -> Self:
        """A few small steps on all of the rows."""
        *_, layers = self._further(
            *self.scaling.apply(sample.points, sample.values), _NUDGE_STEPS, _NUDGE_RATE, fitting
        )
        return replace(self, network=DropoutNetwork(copied(layers), self.network.rate))

    def _further(self, x: Floats, target: Floats, steps: int, rate: float, fitting: Fitting) -> Iterator[list[Layer]]:
        random = np.random.default_rng(fitting.seed)
        return descend(self.network.layers, x, target, self.network.rate, steps, rate, random, fitting.pulse)

    def predict(self, points: Points) -> Estimate:
        x = self.scaling.inputs.apply(points)
        if self.passes is None:
            return Estimate(*self.scaling.restore(*self.network.closed_form(x)))
        return Estimate(*self.scaling.restore(*self.network.sampled(x, self.passes, self.seed)))

    def value(self, points: Points) -> Floats:
        if self.passes is not None:
            return self.predict(points).value
        return self.scaling.restore(*self.network.closed_form(self.scaling.inputs.apply(points), False))[0]

    @property
    def likeness(self) -> Hashable:
        shapes = tuple(weights.shape for weights, _ in self.network.layers)
        return (self.kind, self.scaling.inputs.likeness, shapes, self.network.rate) if self.passes is None else None

    def stack(self, models: Sequence[Self], with_uncertainty: bool) -> Self:
        network = DropoutNetwork.stack([model.network for model in models])
        return replace(self, scaling=Scaling.stack([model.scaling for model in models]), network=network)

    def describe(self) -> dict[str, Any]:
        return {
            "hidden": [len(bias) for _, bias in self.network.layers[:-1]],
            "dropout": self.network.rate,
            "uncertainty": "closed_form" if self.passes is None else "sampled",
            "passes": self.passes,
        }

    def to_part(self) -> Part:
        arrays: dict[str, Any] = {}
        for index, (weights, bias) in enumerate(self.network.layers):
            arrays |= {f"weights_{index}": weights, f"bias_{index}": bias}
        settings = {"dropout": self.network.rate, "passes": self.passes, "seed": self.seed}
        return Part(self.kind, 1, settings, arrays, {"scaling": self.scaling.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect(cls.kind, 1)
        layers = [
            Layer(part.arrays[f"weights_{index}"], part.arrays[f"bias_{index}"])
            for index in range(len(part.arrays) // 2)
        ]
        return cls(
            Scaling.from_part(part.children["scaling"]),
            DropoutNetwork(layers, part.settings["dropout"]),
            part.settings["passes"],
            part.settings["seed"],
        )
