"""What a version serves: one model for each zone, such as an original material and one adapted to later."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints
from jointwise.core.checks import JointCheck
from jointwise.core.class_model import ClassModel
from jointwise.core.model import JointModel
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import standardise
from jointwise.core.surrogates.protocol import Estimate, predict_in_blocks
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.settled import Settled
from jointwise.core.trust.verdict import (
    COLLECT_DATA,
    NOT_DECIDABLE,
    REUSE,
    SIMULATE_POINT,
    UNDEFINED,
    Band,
    most_demanding,
)


@dataclass(frozen=True)
class ZonedModel:
    """Each zone has its own domain, intervals and failure model, so adding one cannot move the others."""

    zones: Sequence[JointModel]
    settled: Settled | None = None
    classes: Mapping[str, ClassModel] = field(default_factory=dict)

    @cached_property
    def domain(self) -> Domain:
        """For the names and categories of all zones. A request is checked against its own zone's."""
        regions = {labels: region for zone in self.zones for labels, region in zone.domain.regions.items()}
        return replace(self.zones[0].domain, regions=regions)

    def route(self, points: Points) -> Ints:
        """Each row's zone: the one whose domain holds it best, and the earliest of equals."""
        chosen = np.zeros(len(points), dtype=np.intp)
        if len(self.zones) > 1:
            for labels, rows in points.combinations(self.domain.category_names).items():
                holders = [index for index, zone in enumerate(self.zones) if labels in zone.domain.regions]
                if len(holders) == 1:
                    chosen[rows] = holders[0]
                elif holders:
                    misfits = [self._misfit(self.zones[index].domain, labels, points.take(rows)) for index in holders]
                    chosen[rows] = np.array(holders)[np.argmin(misfits, axis=0)]
        return chosen

    @staticmethod
    def _misfit(domain: Domain, labels: tuple[str, ...], points: Points) -> Floats:
        """The status, and for a row outside also how far it lies beyond the zone's ranges."""
        status, region = domain.check(points, explain=False).status, domain.regions[labels]
        size = np.maximum(np.maximum(np.abs(region.low), np.abs(region.high)), 1e-100)
        values = points.numbers_of(domain.number_names)
        beyond = standardise(values, region.low, size) - (np.clip(values, region.low, region.high) - region.low) / size
        return status + (status == OUTSIDE) * np.abs(beyond).sum(axis=1)

    def _by_zone(self, points: Points) -> list[tuple[JointModel, Ints]]:
        chosen = self.route(points)
        return [(self.zones[index], np.flatnonzero(chosen == index)) for index in sorted(set(chosen.tolist()))]

    def estimate(self, points: Points, output: str) -> Estimate:
        """Unchecked. A category never seen is taken as an average one."""
        pieces = [
            (predict_in_blocks(zone.outputs[output].predictor, points.take(rows)), rows)
            for zone, rows in self._by_zone(points)
        ]
        estimate: Estimate = _merged(pieces, len(points))
        return estimate

    def value(self, points: Points, output: str) -> Floats:
        """As `estimate`, without the cost of the uncertainty."""
        pieces = [
            (zone.outputs[output].predictor.value(points.take(rows)), rows) for zone, rows in self._by_zone(points)
        ]
        return _merged(pieces, len(points))

    def check(
        self,
        points: Points,
        limits: Mapping[str, Band],
        confidence: float = 0.9,
        acceptable: Mapping[str, Collection[str]] | None = None,
        explain: bool = True,
    ) -> JointCheck:
        """`acceptable` gives class outputs' good labels. Without `explain`, domains give no reasons."""
        numbers = self._check_numbers(points, limits, confidence, explain)
        if not self.classes and not self.settled:
            return numbers
        classes = {
            name: own.check(points, (acceptable or {}).get(name), confidence, numbers.domain, explain)
            for name, own in self.classes.items()
        }
        check = numbers._replace(classes=classes)
        if judged := [own for own in classes.values() if UNDEFINED not in own.verdict]:
            limited = np.any([own.verdict != UNDEFINED for own in numbers.outputs.values()], axis=0)
            survives = 1 if numbers.p_failure is None else 1 - np.nan_to_num(numbers.p_failure)
            check.p_ok[:] = np.where(limited, numbers.p_ok, survives) * np.prod([own.p_ok for own in judged], axis=0)
            check.verdict[:] = most_demanding([check.verdict, *(own.verdict for own in judged)])
        actions = {name: own.action for name, own in check.outputs.items()} | {
            name: own.action for name, own in classes.items()
        }
        if self.settled and (any(SIMULATE_POINT in own for own in actions.values()) or self.settled.runs.failed.any()):
            failed, known = self.settled.at(points)
            for name, action in actions.items():
                action[known[name] & (action == SIMULATE_POINT)] = REUSE
            check.verdict[failed] = np.maximum(check.verdict[failed], NOT_DECIDABLE)
        check.action[:] = most_demanding([COLLECT_DATA * (check.domain.status == OUTSIDE), *actions.values()])
        return check

    def _check_numbers(
        self, points: Points, limits: Mapping[str, Band], confidence: float, explain: bool
    ) -> JointCheck:
        if len(self.zones) == 1:
            return self.zones[0].check(points, limits, confidence, explain)
        pieces = []
        for zone, rows in self._by_zone(points):
            own_limits = {name: Band(band.low[rows], band.high[rows]) for name, band in limits.items()}
            pieces.append((zone.check(points.take(rows), own_limits, confidence, explain), rows))
        check: JointCheck = _merged(pieces, len(points))
        if explain and len(strangers := np.flatnonzero(np.isnan(check.domain.distance))):
            reasons = self.domain.check(points.take(strangers)).reasons
            check.domain.reasons.update({int(strangers[row]): said for row, said in reasons.items()})
        return check

    def to_part(self) -> Part:
        children = {str(index): zone.to_part() for index, zone in enumerate(self.zones)}
        children |= {f"class_{index}": own.to_part() for index, own in enumerate(self.classes.values())}
        if self.settled:
            children["settled"] = self.settled.to_part()
        return Part("zoned_model", 1, {"zones": len(self.zones), "classes": list(self.classes)}, children=children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("zoned_model", 1)
        children = part.children
        zones = [JointModel.from_part(children[str(index)]) for index in range(part.settings["zones"])]
        classes = {
            name: ClassModel.from_part(children[f"class_{index}"])
            for index, name in enumerate(part.settings["classes"])
        }
        return cls(zones, Settled.from_part(children["settled"]) if "settled" in children else None, classes)


def _merged(pieces: list[tuple[Any, Ints]], count: int) -> Any:
    """The zones' results, each for its rows, as one result of the same shape. What a zone lacks is NaN."""
    pieces = [(piece, rows) for piece, rows in pieces if piece is not None]
    if not pieces:
        return None
    first, its_rows = pieces[0]
    if len(its_rows) == count:
        return first
    if isinstance(first, np.ndarray):
        whole = np.full(count, np.nan) if first.dtype.kind == "f" else np.zeros(count, first.dtype)
        for piece, rows in pieces:
            whole[rows] = piece
        return whole
    if isinstance(first, tuple):
        return type(first)(*(_merged([(piece[i], rows) for piece, rows in pieces], count) for i in range(len(first))))
    if any(isinstance(key, str) for key in first):
        return {key: _merged([(piece[key], rows) for piece, rows in pieces], count) for key in first}
    return {int(rows[row]): reasons for piece, rows in pieces for row, reasons in piece.items()}
