"""Where a model has been trained: one region for each combination of categories."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, Mask, deviation
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.trust.factors import Factors
from jointwise.core.trust.region import OUTSIDE, Region

STATUSES = ("inside", "edge", "outside")
_LABELS_LISTED = 12
_MOST_STRAY = 0.2


class DomainCheck(NamedTuple):
    """`status` indexes STATUSES. `unseen` rows hold a category that no model can give a value for."""

    status: Ints
    distance: Floats
    threshold: Floats
    unseen: Mask
    reasons: dict[int, list[str]]


@dataclass(frozen=True)
class Domain:
    number_names: tuple[str, ...]
    category_names: tuple[str, ...]
    regions: dict[tuple[str, ...], Region]
    factors: Factors | None

    @classmethod
    def fit(cls, points: Points, pulse: Callable[[], None] = lambda: None) -> Self:
        settings = points.take(np.unique(points.setting_ids(), return_index=True)[1])
        spread = deviation(settings.numbers)
        # An input that never varied is judged by its range alone.
        scale = np.where(spread > 0, spread, np.maximum(np.abs(settings.numbers[0]), 1) * 1e3)
        regions = {}
        for labels, rows in settings.combinations(settings.category_names).items():
            regions[labels] = Region.fit(settings.numbers[rows], scale, pulse)
        # A threshold from few settings is too often too small, so none is under the typical one.
        typical = np.average(
            [region.threshold for region in regions.values()],
            weights=[len(region.settings) for region in regions.values()],
        )
        for labels, region in regions.items():
            regions[labels] = replace(region, threshold=max(region.threshold, float(typical)))
        return cls(settings.number_names, settings.category_names, regions, Factors.find(points))

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        return {
            name: sorted({labels[index] for labels in self.regions}) for index, name in enumerate(self.category_names)
        }

    def check(self, points: Points, explain: bool = True) -> DomainCheck:
        numbers = points.numbers_of(self.number_names)
        snapped, strays = self._snap(points, numbers)
        combinations = points.combinations(self.category_names)
        if len(combinations) == 1:
            check = self._check_alike(next(iter(combinations)), numbers, snapped, explain)
        else:
            count = len(points)
            check = DomainCheck(np.empty(count, int), np.empty(count), np.empty(count), np.empty(count, bool), {})
            for labels, rows in combinations.items():
                own = self._check_alike(labels, numbers[rows], snapped[rows], explain)
                for whole, piece in zip(check[:-1], own[:-1], strict=True):
                    whole[rows] = piece
                check.reasons.update({int(rows[row]): said for row, said in own.reasons.items()})
        for row, reason in strays.items():
            check.status[row] = OUTSIDE
            check.reasons[row] = [*check.reasons.get(row, []), reason]
        return check

    def _check_alike(self, labels: tuple[str, ...], numbers: Floats, snapped: Floats, explain: bool) -> DomainCheck:
        """Rows of one combination of categories."""
        count, named = len(numbers), dict(zip(self.category_names, labels, strict=True))
        combination = " with ".join([f"{name} = {label}" for name, label in named.items()])
        if region := self.regions.get(labels):
            context = combination and f" for {combination}"
            status, distance, reasons = region.place(numbers, snapped, self.number_names, context, explain)
            return DomainCheck(status, distance, np.full(count, region.threshold), np.zeros(count, bool), reasons)
        said = [self._unseen(name, label) for name, label in named.items() if label not in self.labels[name]]
        distance, threshold = np.full((2, count), np.nan)
        reasons = dict.fromkeys(range(count), said or [f"training never saw {combination}"])
        return DomainCheck(np.full(count, OUTSIDE), distance, threshold, np.full(count, bool(said)), reasons)

    def _snap(self, points: Points, numbers: Floats) -> tuple[Floats, dict[int, str]]:
        """Distance is measured from the nearest level: the space between levels widens the interval instead.

        Also gives a reason for each row whose linked inputs are combined in a way that training never came near.
        """
        if (factors := self.factors) is None or (position := factors.locate(points)) is None:
            return numbers, {}
        linked, levels = factors.members.sum(axis=0) > 1, (factors.apart[:, -1] > 0).sum(axis=1) + 1
        # A gap over twice the mean one is a hole, not a step of the design.
        usual = factors.between(position, factors.apart) * (levels - 1) <= 2.001 * factors.apart.max(axis=(1, 2))
        on_line = position.stray <= np.where(linked, _MOST_STRAY, 1e-5)
        columns = [self.number_names.index(name) for name in factors.names]
        nearest = np.take_along_axis(factors.levels, position.nearest[:, factors.factor], axis=0)
        snapped = numbers.copy()
        snapped[:, columns] = np.where((usual & on_line)[:, factors.factor], nearest, numbers[:, columns])
        strays = {
            row: f"{', '.join(np.array(factors.names)[factors.factor == index])} only varied together in training, "
            "and never like this"
            for row, index in np.argwhere(linked & ~on_line).tolist()
        }
        return snapped, strays

    def _unseen(self, name: str, label: str) -> str:
        seen = self.labels[name]
        more = f" and {len(seen) - _LABELS_LISTED} more" if len(seen) > _LABELS_LISTED else ""
        return f"{name} is '{label}'; training saw only {', '.join(seen[:_LABELS_LISTED])}{more}"

    @cached_property
    def extent(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each number, over all regions."""
        regions = self.regions.values()
        return np.min([region.low for region in regions], axis=0), np.max([region.high for region in regions], axis=0)

    @cached_property
    def linked_names(self) -> set[str]:
        return {name for names, _ in self.factors.linked() for name in names} if self.factors else set()

    def describe(self) -> dict[str, dict[str, Any]]:
        low, high = (bound.tolist() for bound in self.extent)
        ranges = {name: {"min": low[i], "max": high[i]} for i, name in enumerate(self.number_names)}
        return {**{name: {"categories": seen} for name, seen in self.labels.items()}, **ranges}

    def to_part(self) -> Part:
        settings = {
            "numbers": self.number_names,
            "categories": self.category_names,
            "combinations": list(self.regions),
        }
        regions = {str(index): region.to_part() for index, region in enumerate(self.regions.values())}
        return Part(
            "domain", 1, settings, children=regions | ({"factors": self.factors.to_part()} if self.factors else {})
        )

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("domain", 1)
        regions = {
            tuple(labels): Region.from_part(part.children[str(index)])
            for index, labels in enumerate(part.settings["combinations"])
        }
        factors = Factors.from_part(part.children["factors"]) if "factors" in part.children else None
        return cls(tuple(part.settings["numbers"]), tuple(part.settings["categories"]), regions, factors)
