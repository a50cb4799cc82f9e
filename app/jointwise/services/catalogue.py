"""The processes and model versions that this program holds in memory."""

from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sqlalchemy as sa

from jointwise.contract.errors import Conflict
from jointwise.contract.fields import ACCEPTS, label_key, label_text
from jointwise.contract.process import Bounds, Output, Process
from jointwise.core.arrays import Floats
from jointwise.core.points import Points
from jointwise.core.scaling import standardise
from jointwise.core.trust.calibration import groups_needed
from jointwise.core.trust.verdict import Band
from jointwise.core.zoned import ZonedModel
from jointwise.store import parts, processes, versions
from jointwise.store.database import Database
from jointwise.store.processes import StoredProcess


@dataclass(frozen=True)
class LoadedVersion:
    """`spec` is the revision that it was trained under."""

    number: int
    spec: Process
    datasets: list[int]
    model: ZonedModel
    nbytes: int

    @cached_property
    def input_names(self) -> frozenset[str]:
        return frozenset(variable.name for variable in self.spec.inputs)

    @cached_property
    def output_traits(self) -> list[tuple[Output, float, bool]]:
        """Each output with the least of its usual errors, and whether it has a domain of its own."""
        traits = []
        for output in self.spec.outputs:
            if as_class := self.model.classes.get(output.name):
                traits.append((output, 0.0, bool(as_class.domain)))
            else:
                models = [zone.outputs[output.name] for zone in self.model.zones]
                error_size = min(own.calibration.scale.size for own in models)
                traits.append((output, error_size, any(own.domain for own in models)))
        return traits

    @cached_property
    def _spellings(self) -> dict[str, dict[str, str]]:
        labels = self.model.domain.labels | {name: own.labels for name, own in self.model.classes.items()}
        return {name: {label_key(label): label for label in seen} for name, seen in labels.items()}

    @cached_property
    def _labels(self) -> dict[str, set[str]]:
        return {name: set(own.values()) for name, own in self._spellings.items()}

    def spell(self, name: str, values: Sequence[Any]) -> list[str]:
        """A category's values as training spelt them."""
        known, labels = self._spellings[name], self._labels[name]
        spelt = {
            value: value if value in labels else known.get(label_key(value)) or label_text(value)
            for value in set(values)
        }
        return [spelt[value] for value in values]

    def columns_as_points(self, column: Callable[[str], Sequence[Any]], count: int) -> Points:
        domain = self.model.domain
        numbers = np.array([column(name) for name in domain.number_names], float).reshape(-1, count).T
        return self.as_points(numbers, [column(name) for name in domain.category_names])

    def as_points(self, numbers: Floats, categories: Sequence[Sequence[Any]]) -> Points:
        """From rows of numbers and columns of categories, both in the domain's order."""
        domain = self.model.domain
        spelt = list(map(self.spell, domain.category_names, categories))
        labels = np.array(spelt, str).reshape(len(spelt), len(numbers)).T
        return Points(domain.number_names, numbers, domain.category_names, labels)

    def points(self, rows: Sequence[Mapping[str, Any]]) -> Points:
        return self.columns_as_points(lambda name: [row[name] for row in rows], len(rows))

    def can_read(self, inputs: Mapping[str, Any]) -> bool:
        """A request to another version may lack one of this version's inputs."""
        return all(ACCEPTS[variable.kind](inputs.get(variable.name)) for variable in self.spec.inputs)

    def in_steps(self, points: Points) -> Floats:
        """The numbers in twentieths of their ranges: joints within one such step are alike."""
        low, high = self.model.domain.extent
        return standardise(points.numbers, low, np.where(high > low, high - low, 1) / 20)

    def reading_spec(self, current: Process) -> Process:
        """For new data: its own variables, with the missing-value markers and thresholds added since."""
        now = {output.name: output for output in current.outputs}
        # A new material's threshold is added to the process before its runs can be read.
        outputs = [
            now[own.name] if own.name in now and now[own.name].extends(own) else own for own in self.spec.outputs
        ]
        return self.spec.model_copy(update={"missing": [*self.spec.missing, *current.missing], "outputs": outputs})


def load_version(connection: sa.Connection, owner: StoredProcess, number: int) -> LoadedVersion:
    stored = versions.get(connection, owner, number)
    part = parts.load(connection, stored.manifest["children"]["model"])
    spec = processes.get(connection, owner.process.name, stored.revision).process
    model = ZonedModel.from_part(part)
    nbytes = part.nbytes + sum(
        output.predictor.rebuilt_bytes for zone in model.zones for output in zone.outputs.values()
    )
    return LoadedVersion(number, spec, stored.datasets, model, nbytes)


@dataclass(frozen=True, eq=False)
class Serving:
    """A version under its process's current limits and confidence.

    `known_inputs` spans every revision: a line may go on sending an input that a model has no use for.
    """

    process_id: int
    process: Process
    version: LoadedVersion
    known_inputs: frozenset[str]

    @cached_property
    def _outputs(self) -> list[Output]:
        """The version's, as they are now. One since removed or renamed keeps the limits that it was trained with."""
        current = {output.name: output for output in self.process.outputs}
        return [current.get(own.name, own) for own in self.version.spec.outputs]

    @cached_property
    def limits(self) -> dict[str, Bounds]:
        return {output.name: output.limits or Bounds() for output in self._outputs if output.kind == "number"}

    @cached_property
    def bounds(self) -> Floats:
        """The limits as (outputs, min and max, 1), infinite where there is none."""
        bands = [Band.of(1, own.min, own.max) for own in self.limits.values()]
        return np.array(bands).reshape(-1, 2, 1)

    @cached_property
    def acceptable(self) -> dict[str, list[str]]:
        """The good labels of each class output that has any, as its model spells them."""
        return {own.name: self.version.spell(own.name, own.acceptable) for own in self._outputs if own.acceptable}

    @property
    def synthetic(self) -> bool:
        return self.version.spec.synthetic or self.process.synthetic

    @cached_property
    def warnings(self) -> list[str]:
        confidence, version = self.process.confidence, self.version
        own = {variable.name for variable in version.spec.variables}
        groups = [
            (name, each.calibration.groups) for zone in version.model.zones for name, each in zone.outputs.items()
        ]
        groups += [(name, each.groups) for name, each in version.model.classes.items()]
        said = [
            f"'{name}' was trained on {count} distinct settings or groups; {confidence:g} confidence needs "
            f"{groups_needed(confidence)}, so it cannot be decided there."
            for name, count in groups
            if count < groups_needed(confidence)
        ]
        for variable in self.process.variables:
            if variable.name not in own:
                said.append(f"'{variable.name}' is newer than version {version.number}, which ignores it.")
        for then, now in zip(version.spec.outputs, self._outputs, strict=True):
            if then.valid != now.valid or not (then.threshold == now.threshold or now.extends(then)):
                said.append(
                    f"'{now.name}' has a new filter or threshold; version {version.number} applies the old one."
                )
        return said


class Catalogue:
    """For one thread at a time. Call `refresh` or `follow` before each group of requests."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._change_count = -1
        self._servings: dict[tuple[str, int | None], Serving] = {}
        self._versions: OrderedDict[tuple[int, int], LoadedVersion] = OrderedDict()

    def refresh(self, connection: sa.Connection) -> None:
        self.follow(processes.change_count(connection))

    def follow(self, change_count: int) -> None:
        if change_count != self._change_count:
            self._change_count = change_count
            self._servings.clear()

    def fetch(self, database: Database, name: str, number: int | None) -> Serving:
        """As `serving`, opening a connection only where something must be loaded."""
        if (serving := self._servings.get((name, number))) is None:
            with database.reading() as connection:
                return self.serving(connection, name, number)
        self._versions.move_to_end((serving.process_id, serving.version.number))
        return serving

    def serving(self, connection: sa.Connection, name: str, number: int | None) -> Serving:
        """`number` None means the live version."""
        if (serving := self._servings.get((name, number))) is None:
            owner = processes.get(connection, name)
            if (wanted := number or owner.process.live_version) is None:
                raise Conflict(
                    f"Process '{name}' has no model yet. Train one with POST /api/v1/processes/{name}/models."
                )
            known = frozenset(v.name for revision in processes.history(connection, name) for v in revision.inputs)
            serving = Serving(*owner, self._version(connection, owner, wanted), known)
            self._servings[name, number] = serving
        self._versions.move_to_end((serving.process_id, serving.version.number))
        return serving

    def _version(self, connection: sa.Connection, owner: StoredProcess, number: int) -> LoadedVersion:
        if (owner.id, number) not in self._versions:
            self._versions[owner.id, number] = load_version(connection, owner, number)
            while len(self._versions) > 1 and sum(v.nbytes for v in self._versions.values()) > self._most_bytes:
                self._versions.popitem(last=False)
                self._servings.clear()
        return self._versions[owner.id, number]
