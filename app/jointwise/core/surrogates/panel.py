"""Several outputs' predictors asked at once.

On a few rows, NumPy's calls cost more than their arithmetic, so predictors that are alike share each call.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jointwise.core.arrays import Floats
from jointwise.core.points import Points
from jointwise.core.surrogates.blend import Blend, mix
from jointwise.core.surrogates.protocol import Estimate, Predictor, predict_in_blocks

_FEW_ROWS = 48


class _Stack(NamedTuple):
    """It answers for the members at `places`."""

    predictor: Predictor
    places: list[int]
    with_uncertainty: bool


class Panel:
    def __init__(self, predictors: Sequence[Predictor]) -> None:
        self._predictors = predictors
        self._members = [list(own.members.values()) if type(own) is Blend else [own] for own in predictors]

    @cached_property
    def _stacks(self) -> list[_Stack]:
        """Only a blend's first member gives its uncertainty."""
        members = [(member, rank == 0) for own in self._members for rank, member in enumerate(own)]
        alike: defaultdict[tuple[Hashable, bool], list[int]] = defaultdict(list)
        for place, (member, guides) in enumerate(members):
            alike[member.likeness or place, guides].append(place)
        stacks = []
        for (_, guides), places in alike.items():
            first, *others = models = [members[place][0] for place in places]
            stacks.append(_Stack(first.stack(models, guides) if others else first, places, guides))
        return stacks

    def predict(self, points: Points) -> list[Estimate]:
        if len(points) > _FEW_ROWS:
            return [predict_in_blocks(predictor, points) for predictor in self._predictors]
        values: dict[int, Floats] = {}
        guides: dict[int, Estimate] = {}
        for predictor, places, with_uncertainty in self._stacks:
            if not with_uncertainty:
                values.update(zip(places, predictor.value(points).reshape(len(places), -1), strict=True))
            elif len(places) == 1:
                guides[places[0]] = predictor.predict(points)
            else:
                value, uncertainty, _ = predictor.predict(points)
                for index, place in enumerate(places):
                    guides[place] = Estimate(value[index], uncertainty[index])
        estimates, place = [], 0
        for predictor, members in zip(self._predictors, self._members, strict=True):
            estimate = guides[place]
            if type(predictor) is Blend:
                others = (values[other] for other in range(place + 1, place + len(members)))
                estimate = mix(np.array([estimate.value, *others]), predictor.weights, estimate.uncertainty)
            estimates.append(estimate)
            place += len(members)
        return estimates
