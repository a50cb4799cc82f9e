"""ANFIS (Jang, 1993): first-order Sugeno rules on a grid of bells."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from jointwise.contract.errors import InvalidInput
from jointwise.core.arrays import Floats, deviation, evenly_spaced
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import InputScaling, Scaling
from jointwise.core.surrogates.bells import Bells
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate
from jointwise.core.surrogates.ridge import LocalPlanes, Ridge, local_features, with_intercept
from jointwise.core.surrogates.rules import rule

_MOST_WEIGHTS = 1100
_SHAPING_ROWS = 3000
_STEPS = 60
_TUNING_PENALTY = 0.3
# The prior's deviation of a centre (in deviations of its input), of log a and of log b.
_FREEDOM = 0.5


@dataclass(frozen=True)
class Anfis(Surrogate):
    """Numbers take part in the premises and the consequents; categories in the consequents alone."""

    kind: ClassVar[str] = "anfis"
    surer_of_own_rows: ClassVar[bool] = True
    cost: ClassVar[float] = 0.2

    scaling: Scaling
    bells: Bells
    planes: LocalPlanes

    @classmethod
    def require_rows(cls, sample: Sample, fitting: Fitting) -> None:
        scaling, bells, rows = InputScaling.fit(sample.points), fitting.options.bells, len(sample.values)
        inputs = len(scaling.number_names)
        weights = bells**inputs * (len(scaling.feature_names) + 1)
        if weights > min(rows, _MOST_WEIGHTS):
            raise InvalidInput(
                f"ANFIS with {bells} bells on each of {inputs} inputs has {bells**inputs} rules and {weights} "
                f"parameters in them. It can fit one for each row, {_MOST_WEIGHTS} at most, and there are {rows} "
                "rows. Use fewer inputs, or method auto, gp or fuzzy, which train on this table."
            )

    @classmethod
    def fit(cls, sample: Sample, fitting: Fitting) -> Self:
        scaling, x, target = Scaling.fit(sample.points, sample.values)
        inputs = len(scaling.inputs.number_names)
        plane = Ridge.fit_plane(x, target)
        residuals = target - with_intercept(x) @ plane.weights
        bells, penalty = Bells.spread_over(x[:, :inputs], fitting.options.bells), 1.0
        if inputs and deviation(residuals):
            rows = evenly_spaced(len(x), _SHAPING_ROWS)
            bells, penalty = _shape(bells, x[rows], residuals[rows], fitting)
        local = Ridge.fit(local_features(x, bells.shares(x[:, :inputs])), residuals, penalty)
        return cls(scaling, bells, LocalPlanes(plane, local))

    def tuned(self, sample: Sample, fitting: Fitting) -> Self:
        """The consequents refitted from where they are. The bells stay."""
        x, target = self.scaling.apply(sample.points, sample.values)
        shares = self.bells.shares(x[:, : len(self.scaling.inputs.number_names)])
        return replace(self, planes=self.planes.corrected(x, shares, target, _TUNING_PENALTY))

    def predict(self, points: Points) -> Estimate:
        x = self.scaling.inputs.apply(points)
        shares = self.bells.shares(x[:, : len(self.scaling.inputs.number_names)])
        return Estimate(*self.scaling.restore(*self.planes.predict(x, shares)))

    def describe(self) -> dict[str, Any]:
        inputs, (centres, log_widths, log_slopes) = self.scaling.inputs, self.bells.shape
        bells = {
            name: [
                {"c": float(inputs.centre[i] + c * inputs.scale[i]), "a": float(a * inputs.scale[i]), "b": float(b)}
                for c, a, b in zip(centres[i], np.exp(log_widths[i]), np.exp(log_slopes[i]), strict=True)
            ]
            for i, name in enumerate(inputs.number_names)
        }
        rules = []
        for chosen, weights in zip(self.bells.grid, self.planes.weights, strict=True):
            premise = {name: bells[name][index] for name, index in zip(bells, chosen, strict=True)}
            conditions = [f"{name} is about {bell['c']:.4g}" for name, bell in premise.items()]
            rules.append(rule(premise, conditions, self.scaling.plane(weights)))
        return {"bells": bells, "rules": rules}

    def to_part(self) -> Part:
        children = {"scaling": self.scaling.to_part(), "planes": self.planes.to_part()}
        return Part(self.kind, 1, arrays={"bells": self.bells.shape}, children=children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect(cls.kind, 1)
        planes = LocalPlanes.from_part(part.children["planes"])
        return cls(Scaling.from_part(part.children["scaling"]), Bells(part.arrays["bells"]), planes)


class _Consequents:
    """The ridge solution for given bells."""

    def __init__(self, bells: Bells, x: Floats, target: Floats, penalty: float) -> None:
        self.bells = bells
        self.shares = bells.shares(x[:, : bells.shape.shape[1]])
        self.features = local_features(x, self.shares)
        gram = self.features.T @ self.features
        self.factor = cho_factor(gram + penalty * np.eye(len(gram)), check_finite=False)
        self.weights = cho_solve(self.factor, target @ self.features, check_finite=False)
        self.errors = target - self.features @ self.weights
        self.loss = self.errors @ self.errors + penalty * self.weights @ self.weights


def _shape(start: Bells, x: Floats, target: Floats, fitting: Fitting) -> tuple[Bells, float]:
    """Levenberg-Marquardt steps for the bells, with least squares for the consequents after each.

    Both penalties follow the noise (MacKay, 1992), so clean data is fitted closely and noisy data is not.
    """
    bells, penalty, damping, previous = start, 0.01, 1.0, np.inf
    for _ in range(_STEPS):
        fitting.pulse()
        fit = _Consequents(bells, x, target, penalty)
        used = len(fit.weights) - penalty * np.trace(cho_solve(fit.factor, np.eye(len(fit.weights))))
        noise = fit.errors @ fit.errors / max(len(x) - used, 1)
        if abs(previous - noise) < 1e-3 * noise:
            break
        previous, stiffness = noise, noise / _FREEDOM**2
        penalty = float(np.clip(noise * used / (fit.weights @ fit.weights + 1e-30), 1e-9 * len(x), 1e3))
        fit = _Consequents(bells, x, target, penalty)
        consequents = with_intercept(x) @ fit.weights.reshape(len(bells.grid), -1).T
        jacobian = bells.jacobian(x[:, : start.shape.shape[1]], fit.shares, consequents)
        # What the consequents can absorb does not count as the bells' effect.
        overlap = fit.features.T @ jacobian
        curvature = jacobian.T @ jacobian - overlap.T @ cho_solve(fit.factor, overlap)
        moved = (bells.shape - start.shape).ravel()
        for _ in range(8):
            system = curvature + (stiffness + damping) * np.eye(len(moved))
            step = np.linalg.solve(system, fit.errors @ jacobian - stiffness * moved).clip(-0.5, 0.5)
            trial = _Consequents(Bells(bells.shape + step.reshape(start.shape.shape)), x, target, penalty)
            if trial.loss + stiffness * np.sum((moved + step) ** 2) < fit.loss + stiffness * moved @ moved:
                bells, damping = trial.bells, max(damping / 4, 1e-9)
                break
            damping *= 5
    return bells, penalty
