"""Empty areas among the training settings, in one input or a pair. Distance alone misses them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from jointwise.core.arrays import Floats, Ints, Mask, blocks, evenly_spaced
from jointwise.core.parts import Part
from jointwise.core.trust.factors import MAX_LEVELS

_NODES = 41
_LEAST_REACH, _MOST_REACH = 2.5, 3.5
_MARGIN = 1.3
_PAIR_SPACING = 0.06
_SINGLE_SPACING = 0.04
_MOST_PROBES = 2000


@dataclass(frozen=True)
class Holes:
    """A grid over each pair of inputs that has a hole. A gap in one input pairs it with itself.

    `borders` (d, nodes - 1) cuts each input, scaled to 0-1, into cells; `empty` is (pairs, nodes, nodes).
    """

    borders: Floats
    pairs: Ints
    empty: Mask

    @classmethod
    def find(cls, unit: Floats, pulse: Callable[[], None]) -> Self:
        """From distinct settings, each input scaled to 0-1."""
        levels = [np.unique(column) for column in unit.T]
        # A request snaps to the nearest level, so the space between a factorial's levels is no hole.
        nodes = [seen if len(seen) <= MAX_LEVELS else np.linspace(0, 1, _NODES) for seen in levels]
        borders = np.full((len(nodes), _NODES - 1), np.inf)
        for row, own in zip(borders, nodes, strict=True):
            row[: len(own) - 1] = (own[1:] + own[:-1]) / 2
        probes = unit[evenly_spaced(len(unit), _MOST_PROBES)]
        grids = {}
        for index, seen in enumerate(levels):
            if len(seen) > MAX_LEVELS:
                remoteness = _remoteness(seen[:, None], _SINGLE_SPACING)
                grids[index, index] = np.diag(remoteness(nodes[index][:, None], 1) > _MOST_REACH)
        # Settings that share a fine cell add nothing, and there may be very many.
        cells = (unit * 200).round().astype(np.intp)
        of_nodes, loneliest = {}, np.zeros(len(probes))
        for first, second in combinations([i for i, seen in enumerate(levels) if len(seen) > 1], 2):
            pulse()
            distinct = np.unique(cells[:, first] * 201 + cells[:, second], return_index=True)[1]
            remoteness = _remoteness(unit[:, [first, second]][distinct], _PAIR_SPACING)
            grid = np.stack(np.meshgrid(nodes[first], nodes[second], indexing="ij"), axis=-1)
            of_nodes[first, second] = remoteness(grid, 1).astype(np.float16)
            loneliest = np.maximum(loneliest, remoteness(probes[:, [first, second]], 2))
        # An even design can afford a shorter reach: its own settings, each left out, stay well within it.
        reach = np.clip(_MARGIN * np.quantile(loneliest, 0.99), _LEAST_REACH, _MOST_REACH)
        grids |= {pair: remote > reach for pair, remote in of_nodes.items()}
        grids = {pair: grid for pair, grid in grids.items() if grid.any()}
        empty = np.zeros((len(grids), _NODES, _NODES), dtype=bool)
        for padded, grid in zip(empty, grids.values(), strict=True):
            padded[: grid.shape[0], : grid.shape[1]] = grid
        return cls(borders, np.array(list(grids), dtype=np.int32).reshape(-1, 2), empty)

    def locate(self, unit: Floats) -> Ints:
        """For each row the index in `pairs` of the first hole it lies in, or -1."""
        found = np.full(len(unit), -1)
        if len(self.pairs):
            for rows in blocks(len(unit), 1024):
                cells = (unit[rows, :, None] > self.borders).sum(axis=2)[:, self.pairs]
                hits = self.empty[np.arange(len(self.pairs)), cells[:, :, 0], cells[:, :, 1]]
                found[rows] = np.where(hits.any(axis=1), hits.argmax(axis=1), -1)
        return found

    def to_part(self) -> Part:
        arrays = {"borders": self.borders, "pairs": self.pairs, "empty": np.packbits(self.empty, axis=2)}
        return Part("holes", 1, arrays=arrays)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("holes", 1)
        empty = np.unpackbits(part.arrays["empty"], axis=2, count=part.arrays["empty"].shape[1])
        return cls(part.arrays["borders"], part.arrays["pairs"], empty.astype(bool))


def _remoteness(settings: Floats, least_spacing: float) -> Callable[[Floats, int], Floats]:
    """The distance from places to their k-th nearest setting, in usual distances between neighbours."""
    tree = KDTree(settings)
    neighbour = tree.query(settings[evenly_spaced(len(settings), _MOST_PROBES)], k=2)[0][:, 1]
    spacing = max(least_spacing, float(np.quantile(neighbour, 0.95)))
    return lambda places, k: tree.query(places, k=[k])[0][..., 0] / spacing
