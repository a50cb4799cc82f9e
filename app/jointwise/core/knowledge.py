"""A whole model version: what it serves, and what it must remember to be adapted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from jointwise.contract.datasets import Source
from jointwise.contract.training import ClassCard, Findings
from jointwise.core.arrays import Floats
from jointwise.core.class_model import ClassModel
from jointwise.core.model import JointModel
from jointwise.core.parts import Part, columns_of, columns_part
from jointwise.core.runs import Runs
from jointwise.core.surrogates import predictor_from_part
from jointwise.core.surrogates.protocol import Predictor
from jointwise.core.trust.settled import Settled
from jointwise.core.zoned import ZonedModel


class Base(NamedTuple):
    """What a zone was transferred from. Later adaptations start from it again, so that models never pile up."""

    predictors: dict[str, Predictor]
    runs: Runs


class Zone(NamedTuple):
    """`residuals` are held-out truth minus prediction for each of `runs`, NaN where one was not fitted.

    `superseded` runs are no longer the truth, but still say where the zone lies and where joints fail.
    """

    model: JointModel
    findings: Findings
    runs: Runs
    residuals: dict[str, Floats]
    source: Source = "simulation"
    base: Base | None = None
    superseded: Runs | None = None

    @property
    def all_runs(self) -> Runs:
        return self.superseded.then(self.runs) if self.superseded else self.runs

    def as_base(self) -> Base:
        return Base({name: output.predictor for name, output in self.model.outputs.items()}, self.runs)

    def to_part(self) -> Part:
        """Without the model, which is stored where serving can load it alone."""
        children = {"runs": self.runs.to_part(), "residuals": columns_part(self.residuals)}
        if self.superseded:
            children["superseded"] = self.superseded.to_part()
        if self.base:
            children["base_runs"] = self.base.runs.to_part()
            children |= {f"base_{i}": predictor.to_part() for i, predictor in enumerate(self.base.predictors.values())}
        settings = {"source": self.source, "findings": self.findings.model_dump(mode="json")}
        return Part("zone", 1, settings, children=children)

    @classmethod
    def from_part(cls, part: Part, model: JointModel) -> "Zone":
        part.expect("zone", 1)
        children, base = part.children, None
        if "base_runs" in children:
            predictors = {name: predictor_from_part(children[f"base_{i}"]) for i, name in enumerate(model.outputs)}
            base = Base(predictors, Runs.from_part(children["base_runs"]))
        return cls(
            model,
            Findings.model_validate(part.settings["findings"]),
            Runs.from_part(children["runs"]),
            columns_of(children["residuals"]),
            part.settings["source"],
            base,
            Runs.from_part(children["superseded"]) if "superseded" in children else None,
        )


class ClassOutput(NamedTuple):
    """`losses` are the held-out log losses of the classes' runs, NaN where one had no label."""

    model: ClassModel
    card: ClassCard
    losses: Floats


class Classes(NamedTuple):
    """Class outputs know no zones: each is one model of all the runs."""

    runs: Runs
    outputs: dict[str, ClassOutput]

    def to_part(self) -> Part:
        cards = {name: output.card.model_dump(mode="json") for name, output in self.outputs.items()}
        losses = columns_part({name: output.losses for name, output in self.outputs.items()})
        return Part("classes", 1, {"cards": cards}, children={"runs": self.runs.to_part(), "losses": losses})

    @classmethod
    def from_part(cls, part: Part, models: Mapping[str, ClassModel]) -> "Classes":
        part.expect("classes", 1)
        cards, losses = part.settings["cards"], columns_of(part.children["losses"])
        outputs = {
            name: ClassOutput(own, ClassCard.model_validate(cards[name]), losses[name]) for name, own in models.items()
        }
        return cls(Runs.from_part(part.children["runs"]), outputs)


@dataclass(frozen=True)
class Knowledge:
    zones: Sequence[Zone]
    settled: Settled | None = None
    classes: Classes | None = None

    @property
    def model(self) -> ZonedModel:
        classes = {name: output.model for name, output in self.classes.outputs.items()} if self.classes else {}
        return ZonedModel([zone.model for zone in self.zones], self.settled, classes)

    def settling(self, runs: Runs) -> "Knowledge":
        """With these runs known to have been made."""
        if not len(runs):
            return self
        every = self.settled.runs.then(runs) if self.settled else runs
        return replace(self, settled=Settled.of(every, self.zones[0].all_runs.points))

    def to_part(self) -> Part:
        children = {str(index): zone.to_part() for index, zone in enumerate(self.zones)}
        if self.classes:
            children["classes"] = self.classes.to_part()
        return Part("version", 1, children={"model": self.model.to_part(), **children})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("version", 1)
        model = ZonedModel.from_part(part.children["model"])
        zones = [Zone.from_part(part.children[str(index)], zone) for index, zone in enumerate(model.zones)]
        return cls(
            zones, model.settled, Classes.from_part(part.children["classes"], model.classes) if model.classes else None
        )
