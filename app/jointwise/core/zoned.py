"""What a version serves: one model for each zone, such as an original material and one adapted to later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints
from jointwise.core.model import JointCheck, JointModel
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import standardise
from jointwise.core.surrogates.protocol import Estimate, predict_in_blocks
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.settled import Settled
from jointwise.core.trust.verdict import NOT_DECIDABLE, REUSE, SIMULATE_POINT, Band, most_demanding


@dataclass(frozen=True)
class ZonedModel:
    """Each zone has its own domain, intervals and failure model, so adding one cannot move the others."""

    zones: Sequence[JointModel]
    settled: Settled | None = None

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
        status, region = domain.check(points).status, domain.regions[labels]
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

    def check(self, points: Points, limits: Mapping[str, Band], confidence: float = 0.9) -> JointCheck:
        if len(self.zones) == 1:
            check = self.zones[0].check(points, limits, confidence)
        else:
            pieces = []
            for zone, rows in self._by_zone(points):
                own_limits = {name: Band(band.low[rows], band.high[rows]) for name, band in limits.items()}
                pieces.append((zone.check(points.take(rows), own_limits, confidence), rows))
            check = _merged(pieces, len(points))
            if len(strangers := np.flatnonzero(np.isnan(check.domain.distance))):
                reasons = self.domain.check(points.take(strangers)).reasons
                check.domain.reasons.update({int(strangers[row]): said for row, said in reasons.items()})
        if self.settled and (SIMULATE_POINT in check.action or self.settled.runs.failed.any()):
            failed, known = self.settled.at(points)
            for name, output in check.outputs.items():
                output.action[known[name] & (output.action == SIMULATE_POINT)] = REUSE
            check.action[:] = most_demanding([output.action for output in check.outputs.values()])
            check.verdict[failed] = np.maximum(check.verdict[failed], NOT_DECIDABLE)
        return check

    def to_part(self) -> Part:
        children = {str(index): zone.to_part() for index, zone in enumerate(self.zones)}
        if self.settled:
            children["settled"] = self.settled.to_part()
        return Part("zoned_model", 1, {"zones": len(self.zones)}, children=children)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("zoned_model", 1)
        zones = [JointModel.from_part(part.children[str(index)]) for index in range(part.settings["zones"])]
        return cls(zones, Settled.from_part(part.children["settled"]) if "settled" in part.children else None)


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
