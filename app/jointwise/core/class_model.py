"""A class output: its probabilities, and the check on them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from jointwise.contract.process import DEFECT_LABELS
from jointwise.core.arrays import Floats
from jointwise.core.checks import ClassCheck
from jointwise.core.classifiers import classifier_from_part
from jointwise.core.classifiers.singles import Classifier
from jointwise.core.defects import DefectRule
from jointwise.core.outputs import OutputModel, Outputs
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import InputScaling
from jointwise.core.trust.calibration import groups_needed
from jointwise.core.trust.domain import Domain, DomainCheck
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.verdict import COLLECT_DATA, NOT_DECIDABLE, NOT_OK, OK, UNDEFINED


def classifier_inputs(scaling: InputScaling, points: Points) -> Floats:
    """With one column at least."""
    x = scaling.apply(points)
    return x if x.shape[1] else np.zeros((len(x), 1))


@dataclass(frozen=True)
class Classified:
    scaling: InputScaling
    classifier: Classifier

    def probabilities(self, points: Points) -> Floats:
        return self.classifier.probabilities(classifier_inputs(self.scaling, points), len(self.classifier.classes))

    def to_part(self) -> Part:
        return Part(
            "classified", 1, children={"scaling": self.scaling.to_part(), "classifier": self.classifier.to_part()}
        )


@dataclass(frozen=True)
class Thresholded:
    """A model of the underlying number, whose calibrated distribution gives the chance of a defect."""

    number: OutputModel
    rule: DefectRule

    @cached_property
    def _asked(self) -> Outputs:
        return Outputs([self.number])

    def probabilities(self, points: Points) -> Floats:
        value, _, scale, _ = self._asked.estimate(points)
        return self.of_estimate(points, value[0], scale[0])

    def of_estimate(self, points: Points, value: Floats, scale: Floats) -> Floats:
        p_ok = self.number.calibration.probability(value, scale, *self.rule.acceptable(points))
        return np.column_stack([p_ok if label == "ok" else 1 - p_ok for label in DEFECT_LABELS])

    def to_part(self) -> Part:
        return Part("thresholded", 1, vars(self.rule), children={"number": self.number.to_part()})


@dataclass(frozen=True)
class ClassModel:
    """`groups` counts the independent groups behind it. `domain` is set where only some rows had a label."""

    labels: list[str]
    source: Classified | Thresholded
    uncertainty_threshold: float
    groups: int
    domain: Domain | None = None

    def check(
        self, points: Points, acceptable: Collection[str] | None, confidence: float, shared: DomainCheck, explain: bool
    ) -> ClassCheck:
        """`acceptable` None gives no verdict."""
        domain = self.domain.check(points, explain) if self.domain else shared
        outside = (domain.status == OUTSIDE) | (shared.status == OUTSIDE)
        probabilities = self.source.probabilities(points)
        probabilities[domain.unseen] = np.nan
        uncertainty = 1 - probabilities.max(axis=1)
        p_ok, verdict = np.full(len(points), np.nan), np.full(len(points), UNDEFINED)
        if acceptable is not None:
            if self.groups >= groups_needed(confidence):
                p_ok[~outside] = probabilities[~outside][:, [label in acceptable for label in self.labels]].sum(axis=1)
            verdict = np.where(p_ok >= confidence, OK, np.where(p_ok < 1 - confidence, NOT_OK, NOT_DECIDABLE))
        action = np.where(outside, COLLECT_DATA, uncertainty > self.uncertainty_threshold)
        return ClassCheck(probabilities, uncertainty, np.minimum(p_ok, 1), domain, action, verdict)

    def to_part(self) -> Part:
        settings = {"labels": self.labels, "uncertainty_threshold": self.uncertainty_threshold, "groups": self.groups}
        children = {"source": self.source.to_part()} | ({"domain": self.domain.to_part()} if self.domain else {})
        return Part("class_output", 1, settings, children=children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("class_output", 1)
        stored = part.children["source"]
        source: Classified | Thresholded
        if stored.kind == "thresholded":
            stored.expect("thresholded", 1)
            source = Thresholded(OutputModel.from_part(stored.children["number"]), DefectRule(**stored.settings))
        else:
            stored.expect("classified", 1)
            source = Classified(
                InputScaling.from_part(stored.children["scaling"]), classifier_from_part(stored.children["classifier"])
            )
        domain = Domain.from_part(part.children["domain"]) if "domain" in part.children else None
        return cls(source=source, domain=domain, **part.settings)
