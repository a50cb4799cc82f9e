"""The ways of learning one output that are tried against each other, and how the winner is picked."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jointwise.core.surrogates import BLEND_MEMBERS, METHODS
from jointwise.core.training.blending import Choice, choose
from jointwise.core.training.validation import Design, Learner, Trial


def first_alone(trials: list[Trial], design: Design) -> Choice:
    return Choice(trials[:1], np.ones(1), trials[0].held_out, blended=False)


@dataclass(frozen=True)
class Contest:
    """The first learner also settles whether failed runs' values are used."""

    learners: list[Learner]
    decide: Callable[[list[Trial], Design], Choice] = first_alone
    # In groups: how much the held-out errors flatter the winner, where `decide` picks it by those same errors.
    spent: float = 0.0

    @classmethod
    def of_method(cls, method: str) -> "Contest":
        if method == "auto":
            return cls([Learner.of(member) for member in BLEND_MEMBERS], choose)
        # The ANFIS paper judges it against a linear model.
        return cls([Learner.of(METHODS[name]) for name in ([method, "linear"] if method == "anfis" else [method])])

    def planned_work(self, design: Design) -> float:
        costs = [learner.cost for learner in self.learners]
        return (design.fits + 1) * sum(costs) + (len(design.treatments) - 1) * design.fits * costs[0]
