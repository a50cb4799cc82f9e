"""A zone's numeric outputs: each one's model, and their check, made for all of them in the same array operations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, Mask, column
from jointwise.core.checks import OutputCheck
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.surrogates import predictor_from_part
from jointwise.core.surrogates.panel import Panel
from jointwise.core.surrogates.protocol import Estimate, Predictor
from jointwise.core.trust.calibration import Calibration, ResidualScale, probabilities
from jointwise.core.trust.domain import Domain, DomainCheck
from jointwise.core.trust.level_gaps import LevelGaps
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.verdict import COLLECT_DATA, NOT_DECIDABLE, UNDEFINED, Band, interval_verdict


@dataclass(frozen=True)
class OutputModel:
    """`valid` is the technological filter. `domain` is set where the output was measured on only some rows."""

    predictor: Predictor
    calibration: Calibration
    uncertainty_threshold: float
    scatter: float
    level_gaps: LevelGaps | None = None
    valid: tuple[float | None, float | None] = (None, None)
    domain: Domain | None = None

    def to_part(self) -> Part:
        children = {"predictor": self.predictor.to_part(), "calibration": self.calibration.to_part()}
        if self.level_gaps:
            children["level_gaps"] = self.level_gaps.to_part()
        if self.domain:
            children["domain"] = self.domain.to_part()
        settings = {"uncertainty_threshold": self.uncertainty_threshold, "scatter": self.scatter, "valid": self.valid}
        return Part("number_output", 1, settings, children=children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("number_output", 1)
        return cls(
            predictor_from_part(part.children["predictor"]),
            Calibration.from_part(part.children["calibration"]),
            part.settings["uncertainty_threshold"],
            part.settings["scatter"],
            LevelGaps.from_part(part.children["level_gaps"]) if "level_gaps" in part.children else None,
            tuple(part.settings["valid"]),
            Domain.from_part(part.children["domain"]) if "domain" in part.children else None,
        )


class OutputChecks(NamedTuple):
    """Each output's, and what the joint takes from them all."""

    each: list[OutputCheck]
    verdict: Ints
    action: Ints
    p_ok: Floats
    p_valid: Floats


class Outputs:
    """Arrays here are (outputs, rows)."""

    def __init__(self, models: Sequence[OutputModel]) -> None:
        self._models = models
        self._panel = Panel([own.predictor for own in models])
        self._calibrations = [own.calibration for own in models]
        self._scale = ResidualScale.stack([own.scale for own in self._calibrations])
        self._spread = column([own.spread for own in self._calibrations])
        self._constants = np.array([[own.uncertainty_threshold, own.scatter] for own in models]).T[..., None]
        self._valid = np.array([Band.of(1, *own.valid) for own in models]).swapaxes(0, 1)
        self._filtered = bool(np.isfinite(self._valid).any())
        self._reach: dict[float, Floats] = {}

    def estimate(self, points: Points) -> tuple[Floats, Floats, Floats, list[Floats | None]]:
        """The values, the uncertainties, the scales of their errors and each one's memberships, if it has any."""
        values, uncertainties, memberships = zip(*self._panel.predict(points), strict=True)
        value, uncertainty = np.array(values), np.array(uncertainties)
        scale, positions = self._scale(Estimate(value, uncertainty)), {}
        for index, own in enumerate(self._models):
            if gaps := own.level_gaps:
                if gaps.factors.likeness not in positions:
                    positions[gaps.factors.likeness] = gaps.factors.locate(points)
                if position := positions[gaps.factors.likeness]:
                    scale[index] = Calibration.widened(scale[index], gaps.deviation(position))
        return value, uncertainty, scale, list(memberships)

    def check(
        self, points: Points, limits: Sequence[Band], confidence: float, shared: DomainCheck, explain: bool
    ) -> OutputChecks:
        value, uncertainty, scale, memberships = self.estimate(points)
        domains = [own.domain.check(points, explain) if own.domain else shared for own in self._models]
        outside: Mask = np.maximum([own.status for own in domains], shared.status) == OUTSIDE
        for index, domain in enumerate(domains):
            if np.count_nonzero(domain.unseen):
                for own in (value[index], uncertainty[index], scale[index], memberships[index]):
                    if own is not None:
                        own[domain.unseen] = np.nan
        ends = value + self._reach_at(confidence) * scale
        bounds, p_ok, p_valid = self._chances(value, scale, np.array(limits).swapaxes(0, 1))
        verdict = interval_verdict(ends[0], ends[1], Band(bounds[0], bounds[1]))
        limited = verdict != UNDEFINED
        verdict[outside & limited] = NOT_DECIDABLE
        p_ok[outside | ~limited | np.isnan(ends[0])] = np.nan
        constants = self._constants.repeat(len(points), axis=2)
        action = np.where(outside, COLLECT_DATA, uncertainty > constants[0])
        deviation = scale * self._spread
        each = [
            OutputCheck(
                Estimate(value[i], uncertainty[i], memberships[i]),
                ends[0, i],
                ends[1, i],
                deviation[i],
                constants[0, i],
                constants[1, i],
                Band(bounds[0, i], bounds[1, i]),
                p_ok[i],
                domain,
                action[i],
                verdict[i],
            )
            for i, domain in enumerate(domains)
        ]
        worst, all_ok = np.maximum.reduce(verdict), np.multiply.reduce(p_ok, where=limited)
        all_ok[worst == UNDEFINED] = np.nan
        return OutputChecks(each, worst, np.maximum.reduce(action), all_ok, p_valid)

    def _reach_at(self, confidence: float) -> Floats:
        if confidence not in self._reach:
            self._reach[confidence] = np.array([own.reach(confidence) for own in self._calibrations]).T[..., None]
        return self._reach[confidence]

    def _chances(self, value: Floats, scale: Floats, limits: Floats) -> tuple[Floats, Floats, Floats]:
        """The limits within the filters, the chance of meeting them, and that of passing all the filters alone."""
        if not self._filtered:
            return limits, probabilities(self._calibrations, value, scale, limits), np.ones(value.shape[1])
        bounds = np.empty((2, 2, *value.shape))
        bounds[0, 0], bounds[1, 0] = np.maximum(limits[0], self._valid[0]), np.minimum(limits[1], self._valid[1])
        bounds[:, 1] = self._valid
        p_ok, p_valid = probabilities(self._calibrations, value, scale, bounds)
        return bounds[:, 0], p_ok, np.multiply.reduce(p_valid)
