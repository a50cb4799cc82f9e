"""A trained model of a joint in one zone, and the check that it makes on every request."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from jointwise.core.arrays import Floats, Ints
from jointwise.core.checks import JointCheck, OutputCheck
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.surrogates import predictor_from_part
from jointwise.core.surrogates.protocol import Estimate, Predictor, predict_in_blocks
from jointwise.core.trust.calibration import Calibration
from jointwise.core.trust.domain import Domain, DomainCheck
from jointwise.core.trust.failure import FailureModel
from jointwise.core.trust.level_gaps import LevelGaps
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.verdict import (
    COLLECT_DATA,
    NOT_DECIDABLE,
    UNDEFINED,
    Band,
    failure_verdict,
    interval_verdict,
    most_demanding,
)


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

    def estimate(self, points: Points) -> tuple[Estimate, Floats]:
        """With the scale of its error."""
        estimate = predict_in_blocks(self.predictor, points)
        scale = self.calibration.scale(estimate)
        if self.level_gaps and (doubt := self.level_gaps.deviation(points)) is not None:
            scale = self.calibration.widened(scale, doubt)
        return estimate, scale

    def check(self, points: Points, limits: Band, confidence: float, shared: DomainCheck, explain: bool) -> OutputCheck:
        domain = self.domain.check(points, explain) if self.domain else shared
        outside = (domain.status == OUTSIDE) | (shared.status == OUTSIDE)
        estimate, scale = self.estimate(points)
        for column in (*estimate, scale):
            if column is not None:
                column[domain.unseen] = np.nan
        value = estimate.value
        lower, upper = self.calibration.interval(value, scale, confidence)
        band = limits
        p_valid: Floats = np.ones(len(points))
        if self.valid != (None, None):
            valid = Band.of(len(points), *self.valid)
            band, p_valid = limits.within(valid), self.calibration.probability(value, scale, *valid)
        verdict = interval_verdict(lower, upper, band)
        unlimited = verdict == UNDEFINED
        verdict[outside & ~unlimited] = NOT_DECIDABLE
        p_ok = self.calibration.probability(value, scale, *band)
        p_ok[outside | unlimited | np.isnan(lower)] = np.nan
        action = np.where(outside, COLLECT_DATA, estimate.uncertainty > self.uncertainty_threshold)
        threshold, scatter = np.full(len(points), self.uncertainty_threshold), np.full(len(points), self.scatter)
        deviation = scale * self.calibration.spread
        return OutputCheck(
            estimate, lower, upper, deviation, threshold, scatter, band, p_ok, p_valid, domain, action, verdict
        )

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


@dataclass(frozen=True)
class JointModel:
    domain: Domain
    outputs: dict[str, OutputModel]
    failure: FailureModel | None

    def check(
        self, points: Points, limits: Mapping[str, Band], confidence: float = 0.9, explain: bool = True
    ) -> JointCheck:
        """Predict every output and judge it. An output that `limits` lacks has only its filter."""
        domain = self.domain.check(points, explain)
        outputs = {
            name: output.check(points, limits.get(name) or Band.of(len(points)), confidence, domain, explain)
            for name, output in self.outputs.items()
        }
        # Seeded, since a process may have no numeric output.
        verdicts: list[Ints] = [np.full(len(points), UNDEFINED), *(output.verdict for output in outputs.values())]
        limited = np.array(verdicts) != UNDEFINED
        p_ok = np.prod([np.ones(len(points)), *(output.p_ok for output in outputs.values())], axis=0, where=limited)
        p_ok[~limited.any(axis=0)] = np.nan
        outside = domain.status == OUTSIDE
        p_failure = threshold = None
        if self.failure:
            p_failure = np.where(outside, np.nan, self.failure.probability(points))
            threshold = np.full(len(points), self.failure.threshold)
            verdicts.append(failure_verdict(p_failure, self.failure.threshold, confidence))
            # The filters are in p_ok already. Only what the classifier fears beyond them is charged.
            p_valid = np.prod([output.p_valid for output in outputs.values()], axis=0)
            p_ok *= np.minimum((1 - p_failure) / np.maximum(p_valid, 1e-12), 1)
        verdict = most_demanding(verdicts)
        verdict[outside] = NOT_DECIDABLE
        action = most_demanding([COLLECT_DATA * outside, *(output.action for output in outputs.values())])
        return JointCheck(verdict, action, p_ok, p_failure, threshold, domain, outputs, {})

    def to_part(self) -> Part:
        children = {f"output_{index}": output.to_part() for index, output in enumerate(self.outputs.values())}
        children["domain"] = self.domain.to_part()
        if self.failure:
            children["failure"] = self.failure.to_part()
        return Part("joint_model", 1, {"outputs": list(self.outputs)}, children=children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("joint_model", 1)
        outputs = {
            name: OutputModel.from_part(part.children[f"output_{index}"])
            for index, name in enumerate(part.settings["outputs"])
        }
        failure = FailureModel.from_part(part.children["failure"]) if "failure" in part.children else None
        return cls(Domain.from_part(part.children["domain"]), outputs, failure)
