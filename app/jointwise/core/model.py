"""A trained model of a joint in one zone, and the check that it makes on every request."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from jointwise.core.checks import JointCheck
from jointwise.core.outputs import OutputChecks, OutputModel, Outputs
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.failure import FailureModel
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.verdict import (
    COLLECT_DATA,
    NOT_DECIDABLE,
    UNDEFINED,
    Band,
    failure_verdict,
)


@dataclass(frozen=True)
class JointModel:
    domain: Domain
    outputs: dict[str, OutputModel]
    failure: FailureModel | None

    @cached_property
    def _together(self) -> Outputs:
        return Outputs(list(self.outputs.values()))

    def check(
        self, points: Points, limits: Mapping[str, Band], confidence: float = 0.9, explain: bool = True
    ) -> JointCheck:
        """Predict every output and judge it. An output that `limits` lacks has only its filter."""
        domain, count = self.domain.check(points, explain), len(points)
        outside = domain.status == OUTSIDE
        if self.outputs:
            bands = [limits.get(name) or Band.of(count) for name in self.outputs]
            checks = self._together.check(points, bands, confidence, domain, explain)
        else:
            unknown, certain = np.full(count, np.nan), np.ones(count)
            checks = OutputChecks([], np.full(count, UNDEFINED), COLLECT_DATA * outside, unknown, certain)
        each, verdict, action, p_ok, p_valid = checks
        p_failure = threshold = None
        if self.failure:
            p_failure = np.where(outside, np.nan, self.failure.probability(points))
            threshold = np.full(count, self.failure.threshold)
            verdict = np.maximum(verdict, failure_verdict(p_failure, self.failure.threshold, confidence))
            # The filters are in p_ok already. Only what the classifier fears beyond them is charged.
            p_ok *= np.minimum((1 - p_failure) / np.maximum(p_valid, 1e-12), 1)
        verdict[outside] = NOT_DECIDABLE
        outputs = dict(zip(self.outputs, each, strict=True))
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
