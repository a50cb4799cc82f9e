"""The single classifiers. Each knows some of the classes: `classes` lists their numbers."""

from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from jointwise.core.arrays import Floats, Ints, blocks, squared_distances
from jointwise.core.parts import Part


class Classifier:
    kind: ClassVar[str]
    classes: Ints

    def own_probabilities(self, x: Floats) -> Floats:
        """(n, len(classes))."""
        raise NotImplementedError

    def probabilities(self, x: Floats, count: int) -> Floats:
        """(n, count), with 0 for a class that it never saw."""
        whole = np.zeros((len(x), count))
        for rows in blocks(len(x), 1024):
            whole[rows, self.classes] = self.own_probabilities(x[rows])
        return whole

    def to_part(self) -> Part:
        return Part(self.kind, 1, arrays=dict(vars(self)))


def _from_scores(scores: Floats) -> Floats:
    """Two classes come with one score, the second's log-odds."""
    return softmax(np.column_stack([np.zeros(len(scores)), scores]) if scores.shape[1] == 1 else scores, axis=1)


@dataclass
class Layers(Classifier):
    """A perceptron with one ReLU layer or, with no hidden weights, logistic regression."""

    kind: ClassVar[str] = "layers"
    classes: Ints
    weights: Floats
    bias: Floats
    hidden: Floats
    hidden_bias: Floats

    def own_probabilities(self, x: Floats) -> Floats:
        if self.hidden.size:
            x = np.maximum(x @ self.hidden + self.hidden_bias, 0)
        return _from_scores(x @ self.weights + self.bias)


@dataclass
class Forest(Classifier):
    """Trees in one table of nodes. A leaf is its own child, and holds its classes' shares."""

    kind: ClassVar[str] = "forest"
    classes: Ints
    roots: Ints
    children: Ints
    inputs: Ints
    cuts: Floats
    shares: Floats

    def own_probabilities(self, x: Floats) -> Floats:
        # scikit-learn compares in single precision.
        x = x.astype(np.float32)
        nodes, rows = np.tile(self.roots, len(x)), np.repeat(np.arange(len(x)), len(self.roots))
        moving = np.arange(len(nodes))
        while len(moving):
            at = nodes[moving]
            nodes[moving] = self.children[at, (x[rows[moving], self.inputs[at]] > self.cuts[at]).astype(np.intp)]
            moving = moving[nodes[moving] != at]
        return self.shares[nodes].reshape(len(x), len(self.roots), -1).mean(axis=1)


@dataclass
class Bayes(Classifier):
    kind: ClassVar[str] = "bayes"
    classes: Ints
    priors: Floats
    means: Floats
    variances: Floats

    def own_probabilities(self, x: Floats) -> Floats:
        misfit = (x[:, None, :] - self.means) ** 2 / self.variances + np.log(self.variances)
        return softmax(np.log(self.priors) - misfit.sum(axis=2) / 2, axis=1)


@dataclass
class SupportVectors(Classifier):
    """One column of `weights` for each pair of classes, positive for the pair's second."""

    kind: ClassVar[str] = "support_vectors"
    classes: Ints
    vectors: Floats
    gamma: Floats
    weights: Floats
    bias: Floats

    def decisions(self, x: Floats) -> Floats:
        return np.exp(-np.minimum(self.gamma * squared_distances(x, self.vectors), 100)) @ self.weights + self.bias

    def own_probabilities(self, x: Floats) -> Floats:
        """Each class's decisions summed: a ranking only, until it is calibrated."""
        pairs = np.array(list(combinations(range(len(self.classes)), 2)))
        sides = np.eye(len(self.classes))
        return softmax(self.decisions(x) @ (sides[pairs[:, 1]] - sides[pairs[:, 0]]), axis=1)


@dataclass
class Neighbours(Classifier):
    kind: ClassVar[str] = "neighbours"
    classes: Ints
    rows: Floats
    members: Ints
    count: Ints

    def own_probabilities(self, x: Floats) -> Floats:
        # Rounded and sorted stably, so that a tie falls alike alone and in a batch.
        nearest = squared_distances(x, self.rows).round(9).argsort(axis=1, kind="stable")[:, : int(self.count)]
        return np.eye(len(self.classes))[self.members[nearest]].mean(axis=1)
