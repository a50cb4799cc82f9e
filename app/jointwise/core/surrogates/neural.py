"""The MC-dropout metamodel: one network for each output, whose spread under dropout is its uncertainty."""

from dataclasses import dataclass
from math import ceil
from typing import Any, ClassVar, Self

import numpy as np

from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import Scaling
from jointwise.core.surrogates.dropout import DropoutNetwork
from jointwise.core.surrogates.network import Layer, train
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate

_EPOCHS = 150
_STEP_RANGE = (600, 6000)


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
        batch = min(len(x), int(np.clip(len(x) // 32, 32, 256)))
        steps = ceil((options.epochs or _EPOCHS) * len(x) / batch)
        if options.epochs is None:
            steps = int(np.clip(steps, *_STEP_RANGE))
        layers = train(x, target, options.hidden, options.dropout, steps, batch, fitting.seed, fitting.pulse)
        passes = options.passes if options.uncertainty == "sampled" else None
        return cls(scaling, DropoutNetwork(layers, options.dropout), passes, fitting.seed)

    def predict(self, points: Points) -> Estimate:
        x = self.scaling.inputs.apply(points)
        if self.passes is None:
            return Estimate(*self.scaling.restore(*self.network.closed_form(x)))
        return Estimate(*self.scaling.restore(*self.network.sampled(x, self.passes, self.seed)))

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
